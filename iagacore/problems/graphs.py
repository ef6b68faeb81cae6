"""Problems on graphs. Bit i says whether vertex i, counted from 0, is in the set."""

import numpy as np
from numpy.typing import ArrayLike

from iagacore.checks import Floats, Ints
from iagacore.problems.arrays import checked_indices, checked_weights, covering
from iagacore.problems.base import Structured


class MaxCut(Structured):
    """The weight of the edges with one end in the set. An edge is `(u, v)` or `(u, v, weight)`."""

    def __init__(self, edges: ArrayLike, *, n_bits: int | None = None) -> None:
        self.edges, table = _ends(edges, (2, 3))
        super().__init__(covering(n_bits, int(self.edges.max(initial=-1)) + 1, "edges"))
        given = table[:, 2] if table.shape[1] == 3 else np.ones(len(table), int)
        self.weights, self._counts = checked_weights("the weights", given, reach=4)
        self.weights.flags.writeable = False
        # An edge is cut when u + v - 2uv is 1.
        degrees = np.bincount(self.edges.ravel(), np.repeat(self.weights, 2), self.n_bits)
        self._state(
            (1, 2 * np.arange(self.n_bits) + 1, degrees), (2, 2 * self.edges + 1, -2 * self.weights)
        )


class StableSet(Structured):
    """The size of a set with no edge inside it, which is a constraint; or its vertices' `weights`.

    Called on a set that is not stable, it takes off twice the largest weight for each edge inside.
    A vertex with a loop is in no stable set.
    """

    _penalty = 2.0

    def __init__(
        self, edges: ArrayLike, weights: ArrayLike | None = None, *, n_bits: int | None = None
    ) -> None:
        ends, _ = _ends(edges, (2,))
        needed = max(int(ends.max(initial=-1)) + 1, 0 if weights is None else np.size(weights))
        super().__init__(covering(n_bits, needed, "edges" if weights is None else "vertices"))
        self.weights, counts = checked_weights(
            "the weights", np.ones(self.n_bits, int) if weights is None else weights
        )
        if self.weights.shape != (self.n_bits,):
            raise ValueError(f"weights must be {self.n_bits} numbers, one for each vertex")
        self.weights.flags.writeable = False
        self._penalty = 2 * float(np.abs(self.weights).max())
        self._counts = counts and self._penalty * len(ends) < 2**62  # values must fit an int64
        codes = np.unique(ends.min(1) * self.n_bits + ends.max(1))
        self.edges = np.column_stack(np.divmod(codes, self.n_bits))
        self.edges.flags.writeable = False
        self._state(
            (1, 2 * np.arange(self.n_bits) + 1, self.weights),
            (2, 2 * self.edges + 1, np.full(len(self.edges), -np.inf)),
        )

    def _values(self, x: ArrayLike) -> Floats:
        return self._kernel.evaluate(x) - self._penalty * self._kernel.evaluate(x, violations=True)


def _ends(edges: ArrayLike, widths: tuple[int, ...]) -> tuple[Ints, Floats]:
    form = "(u, v)" + " or all (u, v, weight)" * (3 in widths)
    try:
        table = np.asarray(edges if isinstance(edges, np.ndarray) else list(edges))  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise ValueError(f"edges must all be {form}") from None
    table = table if table.size else np.empty((0, 2), int)
    if table.ndim != 2 or table.shape[1] not in widths:
        raise ValueError(f"edges must all be {form}, not an array of shape {table.shape}")
    ends = checked_indices("vertices", table[:, :2])
    if (ends < 0).any():
        raise ValueError(f"vertices count from 0, so {ends.min()} is none")
    ends.flags.writeable = False
    return ends, table
