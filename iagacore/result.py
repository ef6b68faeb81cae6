"""What a run returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from iagacore import checks
from iagacore._core.base.bits import unpack
from iagacore._core.gate.records import N_KEPT
from iagacore.checks import Bits

if TYPE_CHECKING:
    from iagacore.methods import Model

Series = dict[str, NDArray[Any]]
Standings = list[tuple[bytes, float]]


class Solution(NamedTuple):
    x: Bits
    fun: float


@dataclass(frozen=True, eq=False)
class Result:
    """The state of a search. Reading it never calls the objective.

    Attributes
    ----------
    x
        The best string evaluated; failing that, the least infeasible. Empty before the first.
    fun
        Its value, or NaN if it has none. Under `noisy`, a mean of fresh evaluations.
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

    x: Bits
    fun: float
    nfev: int
    nit: int
    success: bool
    message: str
    proven: bool
    # A callback gets a result every generation, so the rest is worked out when first read.
    _standings: Standings = field(repr=False)
    _history: bytes = field(repr=False)
    _sign: float = field(repr=False)
    _trace: Callable[[], Series] = field(repr=False)
    _sites: Callable[[], Series] = field(repr=False)
    _model: "Callable[[], Model] | None" = field(repr=False)
    # Adds the runners-up that a stated problem's structure gives without a search.
    _widen: Callable[[Standings, int], Standings] | None = field(repr=False)

    @cached_property
    def history(self) -> list[tuple[int, float]]:
        """The evaluation count and the value at each improvement, thinned past 10,000 of them."""
        pairs = np.frombuffer(self._history).reshape(-1, 2).tolist()
        return [(int(nfev), self._sign * value) for nfev, value in pairs]

    @cached_property
    def trace(self) -> Series:
        """The method's own series, one row for each recorded generation, against `"nfev"`."""
        return self._trace()

    @cached_property
    def sites(self) -> Series:
        """What the method has learned of each bit: flip probabilities, or certainty."""
        return self._sites()

    @cached_property
    def model(self) -> "Model | None":
        """The structure that `Auto` learned, if it found one that explains the values."""
        return self._model() if self._model else None

    def top(self, k: int = 10) -> list[Solution]:
        """Up to `k` distinct feasible strings with their values, best first. At most 100."""
        k = checks.integer("k", k, 0, N_KEPT)
        standings = self._widen(self._standings, k) if self._widen else self._standings[:k]
        return [
            Solution(string_from(packed, len(self.x), self.x.dtype), self._sign * value)
            for packed, value in standings
            if not np.isnan(value)
        ]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. `result` holds everything up to it."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return f"after {self.result.nfev:,} evaluations, at the value {self.result.fun}"


def string_from(packed: bytes, n_bits: int, dtype: np.dtype[Any]) -> Bits:
    string: Bits = unpack(np.frombuffer(packed, np.uint64), n_bits)[0].astype(dtype)
    return string
