"""The checkpoint file: SQLite, with the settings of a run and every string and value in it."""

import json
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from iagacore._core.base.bits import unpack
from iagacore.checks import Bits, Floats

if TYPE_CHECKING:
    import sqlite3

APPLICATION_ID = int.from_bytes(b"IAGA")
FORMAT_VERSION = 1
SCHEMA = f"""
    BEGIN;
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);
    CREATE TABLE evaluations (position INTEGER NOT NULL, string BLOB NOT NULL, value REAL);
    COMMIT;
"""


class JournalError(ValueError, OSError):
    """A checkpoint cannot be used: it is the wrong file, it is in use, or the disk failed."""


class Journal:
    """Holds the file for itself from its first use until `close`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()
        self._connection: sqlite3.Connection | None = None

    def __del__(self) -> None:
        if getattr(self, "_connection", None):
            self.close()

    def settings(self) -> dict[str, Any]:
        with self._database() as database:
            rows = database.execute("SELECT name, json FROM settings").fetchall()
        return {name: json.loads(text) for name, text in rows}

    def store(self, **settings: Any) -> None:
        with self._database() as database:
            rows = [(name, json.dumps(value)) for name, value in settings.items()]
            database.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)
            database.commit()

    def evaluations(self, n_bits: int) -> list[tuple[bytes, float]]:
        """Packed strings and their values, in the order in which they were proposed."""
        query = "SELECT string, value FROM evaluations ORDER BY position, rowid"
        with self._database() as database:
            rows = [(x, math.nan if y is None else y) for x, y in database.execute(query)]
        size = (n_bits + 63) // 64 * 8
        if not all(type(x) is bytes and len(x) == size and type(y) is float for x, y in rows):
            raise self.refusal("is damaged: a row is not a string with its value")
        return rows

    def append(self, rows: Iterable[tuple[int, bytes, float]]) -> None:
        with self._database() as database, database:  # one transaction
            database.executemany("INSERT INTO evaluations VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def refusal(self, cause: str) -> JournalError:
        return JournalError(f"checkpoint {self.path} {cause}")

    @contextmanager
    def _database(self) -> "Iterator[sqlite3.Connection]":
        import sqlite3

        try:
            yield self._connection or self._open()
        except sqlite3.Error as error:
            causes = {
                sqlite3.SQLITE_BUSY: "is in use by another run",
                sqlite3.SQLITE_NOTADB: "is not an iagacore journal",
                sqlite3.SQLITE_CORRUPT: "is damaged",
                sqlite3.SQLITE_CANTOPEN: "cannot be opened; is it a file in a folder that exists?",
                sqlite3.SQLITE_FULL: "cannot be written, as the disk is full",
                sqlite3.SQLITE_IOERR: "cannot be read or written; is the disk full?",
            }
            cause = causes.get(getattr(error, "sqlite_errorcode", 0) & 255, "cannot be used")
            raise self.refusal(f"{cause} ({error})") from error

    def _open(self) -> "sqlite3.Connection":
        import sqlite3

        if self.path.is_file() and 0 < self.path.stat().st_size < 512:  # SQLite would overwrite
            raise self.refusal("is not an iagacore journal")
        database = sqlite3.connect(self.path, timeout=0, check_same_thread=False)
        try:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            n_pages, owner, version = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("page_count", "application_id", "user_version")
            )
            if n_pages == 0:
                database.executescript(SCHEMA)
            elif owner != APPLICATION_ID:
                raise self.refusal("is not an iagacore journal")
            elif version > FORMAT_VERSION:
                raise self.refusal(f"has format version {version}, which needs a newer iagacore")
            # A commit then survives a kill at once, and no power cut can corrupt the file.
            database.execute("PRAGMA journal_mode = WAL")
            database.execute("PRAGMA synchronous = NORMAL")
        except BaseException:
            database.close()
            raise
        self._connection = database
        return database


def read_journal(path: str | os.PathLike[str]) -> tuple[Bits, Floats]:
    """Every string in a checkpoint, one a row, and the values, in the order of the search."""
    with closing(Journal(path)) as journal:
        if not journal.path.stat().st_size:
            raise journal.refusal("is empty")
        n_bits = journal.settings().get("n_bits", 1)
        rows = journal.evaluations(n_bits)
    words = np.frombuffer(b"".join(string for string, _ in rows), np.uint64)
    return unpack(words, n_bits), np.array([value for _, value in rows])
