"""Instance files."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from iagacore import checks
from iagacore.problems.base import Problem
from iagacore.problems.reading import clauses, graphs, matrices
from iagacore.problems.reading.lines import OPENERS, FormatError, Lines, opened

__all__ = ["FORMATS", "FormatError", "read"]

READERS: dict[str, Callable[[Lines], Problem]] = {
    "cnf": clauses.read_cnf,
    "wcnf": clauses.read_wcnf,
    "maxcut": matrices.read_maxcut,
    "biqmac": matrices.read_biqmac,
    "qubo": matrices.read_qubo,
    "stable-set": partial(graphs.read_graph, complement=False),
    "clique": partial(graphs.read_graph, complement=True),
}
FORMATS = tuple(READERS)
SUFFIXES = {
    ".cnf": "cnf",
    ".wcnf": "wcnf",
    ".sparse": "biqmac",
    ".qubo": "qubo",
    ".mis": "stable-set",
    ".clq": "clique",
}


def read(path: str | os.PathLike[str], format: str | None = None) -> Problem:
    """Read an instance file, plain or compressed (.gz, .bz2, .xz).

    The suffix gives the format unless `format` does. The content never does, since a Max-Cut
    file and a Biq Mac matrix look alike.
    """
    path = Path(path)
    path.stat()
    if format is None:
        inner = path.with_suffix("") if path.suffix.lower() in OPENERS else path
        if (format := SUFFIXES.get(inner.suffix.lower())) is None:
            raise FormatError(
                f"{path}: the suffix does not tell the format; "
                f"give format as one of {', '.join(FORMATS)}"
            )
    checks.choice("format", format, *FORMATS)
    with opened(path) as lines:
        return READERS[format](lines)
