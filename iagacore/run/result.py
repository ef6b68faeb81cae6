"""What a run returns."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from iagacore import checks, tables
from iagacore._core.archive.archive import N_KEPT, Archive
from iagacore.archive.rows import Record, Rows
from iagacore.checks import Floats, Series
from iagacore.model import Model
from iagacore.space import Space

MOST_SHOWN = 20  # rows of a front

Standings = list[tuple[bytes, float]]  # packed strings and their signed values, best first


class Solution(NamedTuple):
    x: Any
    fun: float


class Evaluations:
    """The archive as far as it had come. Its rows are copied only when they are read or pickled."""

    def __init__(self, archive: Archive, space: Space) -> None:
        self.space, self._archive, self._count = space, archive, archive.count

    @cached_property
    def rows(self) -> Rows:
        return Rows.held(self._archive, self._count)

    def __getstate__(self) -> dict[str, Any]:
        return {"space": self.space, "rows": self.rows}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Outcome:
    """What a `Result` and a `Front` have in common."""

    nfev: int
    nit: int
    success: bool
    message: str
    # A callback gets one every generation, so the rest is worked out when first read.
    _evaluations: Evaluations
    _trace: Callable[[], Series]

    @cached_property
    def evaluations(self) -> list[Record]:
        """A dict for each evaluation in the archive: its settings or `x`, `fun` and `error`."""
        return self._evaluations.rows.records(self._evaluations.space)

    @cached_property
    def trace(self) -> Series:
        """The method's own series, one row for each recorded generation, against `"nfev"`."""
        return self._trace()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Outcome):
    """The state of a search. Reading it never calls the objective.

    Attributes
    ----------
    fun
        The value of `x`, or NaN if it has none. Under `noisy`, a mean of fresh evaluations.
    x
        The best string evaluated; failing that, the least infeasible. Empty before the first.
    nfev
        Evaluations paid for, in this call or one that it resumes.
    nit
        Generations after the initial one.
    success
        Whether `x` is feasible and has a value, and reaches the target if there is one.
    message
        Why the search stopped.
    proven
        Whether no string is better than `x`, or, without `success`, that none is feasible.
    """

    fun: float
    x: Any
    proven: bool
    _standings: Standings
    _widen: Callable[[Standings, int], Standings] | None  # by what stated structure gives for free
    _history: bytes
    _sign: float
    _sites: Callable[[], Series]
    _model: Callable[[], Model] | None

    @cached_property
    def history(self) -> list[tuple[int, float]]:
        """The evaluation count and the value at each improvement, thinned past 10,000 of them."""
        pairs = np.frombuffer(self._history).reshape(-1, 2).tolist()
        return [(int(nfev), self._sign * value) for nfev, value in pairs]

    @cached_property
    def sites(self) -> Series:
        """What the method has learned of each bit: flip probabilities, or certainty."""
        return self._sites()

    @cached_property
    def model(self) -> Model | None:
        """The structure that `Auto` learned, if it found one that explains the values."""
        return self._model() if self._model else None

    @cached_property
    def importances(self) -> Any:
        """The share of the variation that each explains: an array by bit, or a dict by setting."""
        from iagacore.importances import importances

        evaluations = self._evaluations
        return importances(evaluations.space, evaluations.rows, self.model)

    def top(self, k: int = 10) -> list[Solution]:
        """Up to `k` distinct feasible strings with their values, best first. At most 100."""
        k = checks.integer("k", k, 0, N_KEPT)
        standings = self._widen(self._standings, k) if self._widen else self._standings[:k]
        return [
            Solution(self._evaluations.space.one(packed), self._sign * value)
            for packed, value in standings
            if not math.isnan(value)
        ]

    def __repr__(self) -> str:
        fields = {
            "fun": self.fun,
            "x": tables.clipped(self._evaluations.space.text(self.x)),
            "nfev": self.nfev,
            "success": f"{self.success}{', and proven' * self.proven}",
            "message": self.message,
        }
        return "\n".join(f"{name:>7}: {value}" for name, value in fields.items())


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Front(Outcome):
    """The trade-off between several objectives.

    Attributes
    ----------
    x
        The strings that no other beats in every objective, from the best in the first one on.
    fun
        Their values, one row each.
    sense, nfev, nit, success, message
    """

    fun: Floats
    x: Any
    sense: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.fun)

    def __repr__(self) -> str:
        return f"{self._caption()}\n{tables.aligned(self._table())}"

    def _repr_html_(self) -> str:
        return tables.html(self._table(), self._caption())

    def _caption(self) -> str:
        shown = f", {MOST_SHOWN} shown" * (len(self) > MOST_SHOWN)
        return f"A front of {len(self)}{shown}, after {self.nfev:,} evaluations: {self.message}"

    def _table(self) -> list[list[str]]:
        space = self._evaluations.space
        shown = np.linspace(0, len(self) - 1, min(len(self), MOST_SHOWN)).round().astype(int)
        names = list(getattr(space, "settings", ["x"]))
        rows = [[*(f"{sense} {k}" for k, sense in enumerate(self.sense)), *names]]
        for i in shown.tolist():
            record = space.record(self.x[i])
            rows.append([*map(tables.cell, [*self.fun[i], *(record.get(n, "") for n in names)])])
        return rows


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. `result` holds everything up to it."""

    def __init__(self, result: Any) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        best = f", at the value {self.result.fun}" if isinstance(self.result, Result) else ""
        return f"after {self.result.nfev:,} evaluations{best}"
