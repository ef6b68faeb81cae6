"""One writer for a journal.

SQLite's own locks will not do: a process loses them when it closes any other handle on the file,
as copying it does. This lock belongs to one handle, on a file beside the journal.
"""

import os
import struct
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO
from weakref import WeakSet

INDEX_IN_USE = 128  # the byte that SQLite's WAL format locks for that

_held: "WeakSet[Lock]" = WeakSet()


class Lock:
    def __init__(self, path: Path) -> None:
        """Raises BlockingIOError if it is held."""
        self._path = path
        while True:
            self._file = path.open("ab")
            try:
                _take(self._file.fileno())
                with suppress(FileNotFoundError):  # the last holder may just have removed it
                    if os.path.samestat(os.fstat(self._file.fileno()), path.stat()):
                        break
            except BaseException:
                self._file.close()
                raise
            self._file.close()
        _held.add(self)

    @property
    def is_held(self) -> bool:
        return not self._file.closed

    def release(self) -> None:
        if self.is_held:
            with suppress(OSError):  # Windows keeps an open file
                self._path.unlink()
            self._file.close()


def guard_index(path: Path) -> IO[bytes] | None:
    """Mark SQLite's shared index as in use, by a lock that closing another handle does not drop.

    Without it, a copy of the folder lets the next reader truncate the index under our feet.
    """
    if sys.platform != "linux":
        return None
    file = path.open("rb")
    lock = struct.pack("hhqqi", fcntl.F_RDLCK, os.SEEK_SET, INDEX_IN_USE, 1, 0)
    with suppress(OSError):  # some file systems have no such locks
        fcntl.fcntl(file, fcntl.F_OFD_SETLK, lock)
    return file


if sys.platform == "win32":
    import msvcrt

    def _take(descriptor: int) -> None:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError as error:
            raise BlockingIOError from error

else:
    import fcntl

    def _take(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _forget() -> None:
        """A forked child must not keep the lock of a parent that is killed."""
        for lock in _held:
            lock._file.close()

    os.register_at_fork(after_in_child=_forget)
