"""A file as lines of tokens, and errors that say where they are."""

import math
import reprlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TextIO

MAX_FILE_BYTES = 2**29
MAX_LINE_CHARACTERS = 2**26
OPENERS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}


class FormatError(ValueError):
    """An instance file is malformed, truncated or too large."""


class Lines:
    """Iterates over the lines that are neither blank nor comments, each split into tokens."""

    def __init__(self, file: TextIO) -> None:
        self.number = 0
        self.comment_marks = "cC#"
        self.ended = True  # whether a line end followed the last tokens
        self._tokens = self._split(file)

    def __iter__(self) -> Iterator[list[str]]:
        return self._tokens

    def first(self) -> list[str]:
        for tokens in self._tokens:
            return tokens
        raise ValueError("the file holds no data")

    def _split(self, file: TextIO) -> Iterator[list[str]]:
        for self.number, line in enumerate(
            iter(partial(file.readline, MAX_LINE_CHARACTERS), ""), 1
        ):
            if len(line) == MAX_LINE_CHARACTERS:
                raise ValueError(f"the line passes the limit of {MAX_LINE_CHARACTERS:,} characters")
            if "\0" in line:
                raise ValueError("this is not UTF-8 text; is it UTF-16, or compressed?")
            if (tokens := line.split()) and tokens[0][0] not in self.comment_marks:
                if "_" in line:  # Python would read 1_0 as ten
                    raise ValueError("an underscore is no part of a number")
                self.ended = line[-1] == "\n"
                yield tokens


@contextmanager
def opened(path: Path) -> Iterator[Lines]:
    """A ValueError from the reader comes out as a FormatError with the file and the line."""
    module = OPENERS.get(path.suffix.lower())
    opener = import_module(module or "io").open
    size = 0 if module else path.stat().st_size
    if module:  # measured first, since parsing is a hundred times slower
        with opener(path, "rb") as file:
            try:
                while size <= MAX_FILE_BYTES and (chunk := file.read(2**20)):
                    size += len(chunk)
            except Exception as error:  # each library has error types of its own
                raise FormatError(f"{path}: cannot be decompressed: {error}") from error
    if size > MAX_FILE_BYTES:
        raise FormatError(f"{path}: the text passes the limit of {MAX_FILE_BYTES >> 20} MiB")
    with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        lines = Lines(file)
        try:
            yield lines
        except ValueError as error:
            raise FormatError(f"{path}, line {max(lines.number, 1)}: {error}") from None


def whole(token: str, what: str, low: int, high: int) -> int:
    try:
        value = int(token)
    except ValueError:
        value = _written_as_float(token, what)
    if not low <= value <= high:
        raise ValueError(f"{what} is {reprlib.repr(value)}, outside the limits {low} to {high:,}")
    return value


def _written_as_float(token: str, what: str) -> int:
    """As numpy.savetxt writes every number."""
    with suppress(ValueError):
        if float(token).is_integer():
            return int(float(token))
    raise ValueError(f"{what} must be an integer, not {reprlib.repr(token)}") from None


def number(token: str, what: str) -> int | float:
    """Integers stay exact."""
    try:
        value = int(token) if token.lstrip("+-").isdigit() else float(token)
        if math.isfinite(value):
            return value
    except (ValueError, OverflowError):
        pass
    raise ValueError(f"{what} must be a finite number, not {reprlib.repr(token)}")


def unexpected(expected: str, tokens: list[str]) -> ValueError:
    return ValueError(f"expected {expected}, not {reprlib.repr(' '.join(tokens[:8]))}")


def check_count(what: str, found: int, declared: int) -> None:
    if found < declared:
        raise ValueError(f"the file ends after {found} of its {declared} {what}; is it truncated?")
    if found > declared:
        raise ValueError(f"there are more {what} than the {declared} that the header declares")
