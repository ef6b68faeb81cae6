"""Writing the checkpoint: the archive's copy on disk, in SQLite."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import IO, TYPE_CHECKING, Any

from iagacore._core.archive.archive import Status
from iagacore.archive import formats
from iagacore.archive.lock import Lock, guard_index
from iagacore.archive.reading import Contents, connect, explained, load, refusal, version_of
from iagacore.archive.rows import Rows

if TYPE_CHECKING:
    from sqlite3 import Connection

# A commit survives a kill at once. Surviving a power cut means waiting for the disk, which may
# take this share of the time, and this many seconds in a burst.
SYNC_SHARE = 0.005
SYNC_BURST = 0.05


class Journal:
    """The one writer of a file, from its first use until `close`. Readers are welcome."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._lock: Lock | None = None
        self._connection: Connection | None = None
        self.path = Path(path).expanduser().resolve()
        self._log = Path(f"{self.path}-wal")
        self._writing = self._unsynced = False
        self._log_id: int | None = None
        self._guard: IO[bytes] | None = None
        self._sync_credit, self._credited_at = 0.0, monotonic()

    def __del__(self) -> None:
        self.close()

    @property
    def is_open(self) -> bool:
        return self._lock is not None

    def load(self) -> Contents:
        with explained(self.path):
            return load(self._open(), self.path)

    def count(self) -> int:
        with self.writing() as database:
            return int(database.execute("SELECT count(*) FROM evaluations").fetchone()[0])

    @contextmanager
    def writing(self) -> "Iterator[Connection]":
        """One transaction. A file that is only read or refused stays as it was."""
        with explained(self.path):
            self._check_log()
            database = self._open()
            if not self._writing:
                if (version := version_of(database, self.path)) < formats.VERSION:
                    with database:
                        database.executescript(formats.migration_from(version))
                database.execute("PRAGMA journal_mode = WAL")
                database.execute("PRAGMA synchronous = NORMAL")
                version_of(database, self.path)  # a read, which makes the index
                self._writing, self._guard = True, guard_index(Path(f"{self.path}-shm"))
            with database:
                yield database
            self._unsynced = True
            self._check_log()

    def sync(self) -> None:
        """Move the log into the file and onto the disk, unless that has taken its share."""
        now = monotonic()
        earned = SYNC_SHARE * (now - self._credited_at)
        self._sync_credit, self._credited_at = min(self._sync_credit + earned, SYNC_BURST), now
        if self._unsynced and self._connection and self._sync_credit > 0:
            with explained(self.path):
                self._connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
            self._sync_credit -= monotonic() - now
            self._unsynced = False

    def close(self) -> None:
        if self._lock is None or not self._lock.is_held:  # as in a forked child
            return
        if self._writing and self._connection:
            # Without a log, the file can be read where nothing can be written.
            with suppress(self._connection.Error):
                self._connection.execute("PRAGMA busy_timeout = 0")
                self._connection.execute("PRAGMA journal_mode = DELETE")
        self._disconnect()
        self._lock.release()
        self._lock = None

    def _check_log(self) -> None:
        """Once a copy has dropped SQLite's locks, a visitor may remove the log as its last user.

        Closing then writes what we still hold of it into the file.
        """
        if self._writing:
            now = -1
            with suppress(FileNotFoundError):
                now = self._log.stat().st_ino
            if now == -1 or self._log_id not in (None, now):
                self._disconnect()
            else:
                self._log_id = now

    def _disconnect(self) -> None:
        self._log_id = None
        connection, self._connection, self._writing = self._connection, None, False
        if connection:
            connection.close()
        if self._guard:
            self._guard.close()

    def _open(self) -> "Connection":
        if self._lock is None:
            try:
                self._lock = Lock(Path(f"{self.path}-lock"))
            except BlockingIOError:
                raise refusal(self.path, "is in use by another run") from None
            except OSError as error:
                cause = "is it a file in a folder that exists, and that you may write to?"
                raise refusal(self.path, f"cannot be opened; {cause} ({error.strerror})") from error
        self._connection = self._connection or connect(self.path, "rwc")
        return self._connection


def store(database: "Connection", **settings: Any) -> None:
    rows = [(name, json.dumps(value)) for name, value in settings.items()]
    database.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)


def append(database: "Connection", first: int, rows: Rows, shift: int) -> None:
    """Rows are numbered from `first`, so writing them twice does no harm."""
    numbers = range(first, first + len(rows))
    columns = rows.values[:, 0], rows.positions + shift, rows.steps, rows.statuses
    database.executemany(
        "INSERT OR IGNORE INTO evaluations (number, string, value, position, steps, status)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        zip(numbers, rows.strings(), *(column.tolist() for column in columns), strict=True),
    )
    if rows.values.shape[1] > 1:
        others = (row.tobytes() for row in rows.values[:, 1:])
        _update(database, "others", zip(others, numbers, strict=True))
    if rows.errors:
        texts = ((t.encode(errors="replace").decode(), first + i) for i, t in rows.errors.items())
        _update(database, "error", texts)


def refund(database: "Connection", numbers: Iterable[int]) -> None:
    _update(database, "status", ((int(Status.REFUNDED), number) for number in numbers))


def change_pending(database: "Connection", new: dict[int, bytes], gone: Iterable[int]) -> None:
    database.executemany("DELETE FROM pending WHERE position = ?", zip(gone))
    database.executemany("INSERT OR REPLACE INTO pending VALUES (?, ?)", new.items())


def _update(database: "Connection", column: str, pairs: Iterable[tuple[Any, int]]) -> None:
    database.executemany(f"UPDATE evaluations SET {column} = ? WHERE number = ?", pairs)
