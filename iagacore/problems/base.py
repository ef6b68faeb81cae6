"""What all built-in problems share."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from iagacore import checks
from iagacore._core.base.bits import unpack
from iagacore._core.fitness.fitness import Fitness
from iagacore._core.fitness.parts import Parts
from iagacore._core.fitness.sums import SumFitness
from iagacore._core.solvers.elimination import Elimination
from iagacore.checks import BitArray, Floats, Ints, Sense

Layout = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]  # starts, items, and numbers

WORK_AT_ONCE = 20_000_000  # Ctrl-C is heard between such slices


class Problem(ABC):
    """An objective with compiled fitness.

    Attributes
    ----------
    n_bits
    sense
        Whether the problem is meant to be maximized or minimized.
    """

    sense: Sense = "max"
    _counts = False  # whether every value is a whole number
    _known_optimum: float | None = None  # without search
    _is_black_box = False

    def __init__(self, n_bits: int) -> None:
        self.n_bits = checks.integer("n_bits", n_bits, 1, checks.MAX_BITS)

    def __call__(self, x: ArrayLike) -> Any:
        """The value of one string, or an array of the values of a matrix's rows."""
        return self._typed(self._values(x), x)

    def violation(self, x: ArrayLike) -> Any:
        """The number of the problem's own constraints that are broken."""
        counts = self._kernel.evaluate(x, violations=True).astype(int)
        return counts if np.ndim(x) == 2 else counts.item()

    @cached_property
    def optimum(self) -> float | None:
        """The best value, or None if it cannot be had exactly or no string is feasible."""
        x = self._optimal_string()
        return None if x is None or self.violation(x) else self(x)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.n_bits} bits>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_kernel"}

    @property
    def _parts(self) -> Parts | None:
        """The structure that the problem states."""
        return None

    @property
    def _sign(self) -> float:
        return 1.0 if self.sense == "max" else -1.0

    @cached_property
    def _kernel(self) -> Fitness:
        return self._compile()

    @cached_property
    def _digest(self) -> str:
        from hashlib import sha256

        digest = sha256()
        for array in [self.n_bits, *self._data()]:
            digest.update(np.append(np.size(array), array).astype("<f8").data)
        return digest.hexdigest()

    def _values(self, x: ArrayLike) -> Floats:
        return self._kernel.evaluate(x)

    def _typed(self, values: Floats, x: ArrayLike) -> Any:
        typed = values.astype(np.int64) if self._counts else values
        return typed if np.ndim(x) == 2 else typed.item()

    @abstractmethod
    def _compile(self) -> Fitness: ...

    @abstractmethod
    def _data(self) -> list[Any]:
        """The arrays that define the values."""

    @abstractmethod
    def _optimal_string(self) -> BitArray | None: ...


class Structured(Problem):
    """A problem that states itself as a sum of parts: conjunctions of literals, or tables."""

    _constant = 0.0
    _divisor = 1
    _conjunctions: Layout | None = None
    _tables: Layout | None = None

    @property
    def _parts(self) -> Parts:
        assert isinstance(self._kernel, SumFitness)
        return self._kernel.parts

    def _state(self, *groups: tuple[ArrayLike, Ints, ArrayLike]) -> None:
        """Each group has conjunctions' lengths, their literals (2 * locus + bit), and weights."""
        lengths = [np.broadcast_to(length, np.shape(weights)) for length, _, weights in groups]
        checks.within_limit("the parts", sum(map(len, lengths)), checks.MAX_PARTS)
        checks.within_limit("the literals", sum(g[1].size for g in groups), checks.MAX_CELLS)
        self._conjunctions = (
            starts_of(np.concatenate(lengths)),
            np.concatenate([literals.ravel() for _, literals, _ in groups], dtype=np.intc),
            np.concatenate([weights for _, _, weights in groups], dtype=float),
        )

    def _compile(self) -> Fitness:
        parts = Parts(self.n_bits, self._constant, self._conjunctions, self._tables)
        return SumFitness(parts, self._divisor)

    def _data(self) -> list[Any]:
        return [self._constant, self._divisor, *(self._conjunctions or ()), *(self._tables or ())]

    def _optimal_string(self) -> BitArray | None:
        exact = Elimination(self._parts, self._sign)
        while not exact.plan(WORK_AT_ONCE):
            pass
        row = None
        while exact.cells and row is None:
            row = exact.solve(WORK_AT_ONCE)
        return None if row is None or not exact.certifies(row) else unpack(row, self.n_bits)[0]


def starts_of(lengths: ArrayLike) -> NDArray[np.intc]:
    return np.append(0, np.cumsum(lengths)).astype(np.intc)
