"""The `constraint` option: functions and SciPy's constraints, as one violation."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from iagacore import checks
from iagacore.checks import BitArray, Floats
from iagacore.space import BitSpace, Space

SLACK = 1e-12  # of a row's weights, for the rounding of its sum
MOST_DENSE = 20_000  # entries; a product with a larger matrix is quicker in sparse form


class Linear:
    """`low <= matrix @ x <= high`."""

    def __init__(self, given: Any, space: Space) -> None:
        from scipy.sparse import csr_array

        if not isinstance(space, BitSpace):
            raise TypeError("a LinearConstraint is over bits; for named settings give a function")
        self.matrix = csr_array(given.A, dtype=float)
        n_rows, n_columns = self.matrix.shape
        if n_columns != space.n_bits:
            raise ValueError(f"the LinearConstraint has {n_columns} columns, not {space.n_bits}")
        low, high = (np.broadcast_to(np.asarray(b, float), n_rows) for b in (given.lb, given.ub))
        if not (np.isfinite(self.matrix.data).all() and (low <= high).all()):
            raise ValueError("the LinearConstraint needs a finite matrix, and lb <= ub")
        slack = SLACK * abs(self.matrix).sum(1)
        self.bounds, self._low, self._high = (low, high), low - slack, high + slack
        self._rows = self.matrix.toarray() if n_rows * n_columns <= MOST_DENSE else self.matrix

    def __call__(self, x: BitArray) -> Floats:
        sums = self._rows @ x.astype(float)
        excess: Floats = np.maximum(self._low - sums, sums - self._high)
        return excess


class Constraints:
    def __init__(self, given: Any, space: Space) -> None:
        self.parts: list[Callable[[Any], Any]] = []
        for one in given if isinstance(given, list | tuple) else [given]:
            if all(hasattr(one, name) for name in ("A", "lb", "ub")):
                one = Linear(one, space)
            elif all(hasattr(one, name) for name in ("fun", "lb", "ub")):
                one = partial(_outside, one)
            checks.function("a constraint", one)
            self.parts.append(one)

    @property
    def function(self) -> Callable[[Any], Any] | None:
        """It gives a number, a vector, or a list of those."""
        return self._all if len(self.parts) > 1 else self.parts[0] if self.parts else None

    @property
    def linear(self) -> list[Linear]:
        return [part for part in self.parts if isinstance(part, Linear)]

    def _all(self, x: Any) -> list[Any]:
        return [part(x.copy()) for part in self.parts]


def _outside(given: Any, x: Any) -> Any:
    """Of SciPy's `NonlinearConstraint`."""
    values = np.asarray(given.fun(x), float)
    return np.maximum(given.lb - values, values - given.ub)
