"""The outcome of a study, as tidy rows."""

import csv
import math
import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, median
from typing import Any, Self

import numpy as np

from iagacore import tables
from iagacore.checks import Sense, Series
from iagacore.run.result import Result

Row = dict[str, Any]
COLUMNS = "problem", "method", "run", "seed", "fun", "nfev", "nit", "success"


@dataclass(frozen=True)
class Run:
    """One run, without its strings. Runs that differ only in `seconds` are equal."""

    problem: str
    method: str
    run: int
    seed: int
    fun: float
    nfev: int
    nit: int
    success: bool
    sense: Sense
    seconds: float = field(compare=False)
    history: list[tuple[int, float]] = field(repr=False)
    trace: Series = field(repr=False, compare=False)

    @classmethod
    def of(
        cls,
        method: str,
        problem: str,
        run: int,
        seed: int,
        sense: Sense,
        result: Result,
        seconds: float,
    ) -> Self:
        trace = {name: series for name, series in result.trace.items() if np.ndim(series) == 1}
        outcome = result.fun, result.nfev, result.nit, result.success
        return cls(problem, method, run, seed, *outcome, sense, seconds, result.history, trace)


@dataclass(frozen=True, repr=False)
class Study:
    """`pandas.DataFrame(study.rows)` and `pandas.DataFrame(study.summary())` both work."""

    runs: list[Run]

    @property
    def rows(self) -> list[Row]:
        """One for each run."""
        return [{name: getattr(run, name) for name in COLUMNS} for run in self.runs]

    def cells(self) -> dict[tuple[str, str], list[Run]]:
        """The runs of each pair of problem and method."""
        cells = defaultdict(list)
        for run in self.runs:
            cells[run.problem, run.method].append(run)
        return dict(cells)

    def summary(self) -> list[Row]:
        """One row for each problem and method.

        `median_nfev` takes a failed run as endless. `ert`, the expected running time, is all the
        evaluations over the number of successes. Without a target, every run with a value succeeds.
        """
        return [
            {
                "problem": problem,
                "method": method,
                "runs": len(runs),
                "success_rate": (rate := fmean(run.success for run in runs)),
                "median_nfev": median(run.nfev if run.success else math.inf for run in runs),
                "ert": fmean(run.nfev for run in runs) / rate if rate else math.inf,
                "median_fun": float(np.median([run.fun for run in runs])),
            }
            for (problem, method), runs in self.cells().items()
        ]

    def to_csv(self, path: str | os.PathLike[str], *, summary: bool = False) -> None:
        """A name that a spreadsheet would run as a formula gets an apostrophe in front."""
        rows = self.summary() if summary else self.rows
        with Path(path).open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(rows[0] if rows else COLUMNS)
            writer.writerows(map(_inert, row.values()) for row in rows)

    def __repr__(self) -> str:
        return tables.aligned(self._table()) if self.runs else "no runs"

    def _repr_html_(self) -> str | None:
        return tables.html(self._table()) if self.runs else None

    def _table(self) -> list[list[str]]:
        rows = self.summary()
        return [list(rows[0]), *([*map(tables.cell, row.values())] for row in rows)]


def _inert(value: Any) -> Any:
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value
