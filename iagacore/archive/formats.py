"""The journal's tables in each released format, and the steps from one format to the next."""

APPLICATION_ID = int.from_bytes(b"IAGA")

# Script n leads from version n to n + 1. Together they run as one transaction.
MIGRATIONS = [
    f"""
    PRAGMA application_id = {APPLICATION_ID};
    CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);
    CREATE TABLE evaluations (position INTEGER NOT NULL, string BLOB NOT NULL, value REAL);
    """,
    """
    ALTER TABLE evaluations RENAME TO old;
    CREATE TABLE evaluations (
        number INTEGER PRIMARY KEY, position INTEGER NOT NULL, string BLOB NOT NULL, value REAL,
        steps INTEGER NOT NULL, status INTEGER NOT NULL, others BLOB, error TEXT
    );
    INSERT INTO evaluations (position, string, value, steps, status)
        SELECT position, string, value, -1, 0 FROM old ORDER BY position, rowid;
    DROP TABLE old;
    CREATE TABLE pending (position INTEGER PRIMARY KEY, string BLOB NOT NULL);
    """,
]
VERSION = len(MIGRATIONS)

# Reading changes no file, so each format has its own query.
EVALUATIONS = {
    1: "SELECT string, value, position, 0, -1, NULL, NULL FROM evaluations"
    " ORDER BY position, rowid",
    2: "SELECT string, value, position, status, steps, others, error FROM evaluations"
    " ORDER BY number",
}


def migration_from(version: int) -> str:
    steps = "".join(MIGRATIONS[version:])
    return f"BEGIN IMMEDIATE; {steps} PRAGMA user_version = {VERSION}; COMMIT;"
