"""Quadratic unconstrained binary optimization."""

import reprlib
from collections.abc import Hashable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from iagacore.checks import Ints
from iagacore.problems.arrays import checked_indices, checked_weights
from iagacore.problems.base import Structured

ENTRIES = "the matrix's entries"


class QUBO(Structured):
    """`x @ matrix @ x`, to be minimized.

    The matrix is dense, SciPy sparse or a dict such as `{(0, 0): -2, (0, 1): 4}`, of any symmetry.

    Attributes
    ----------
    variables
        The label of each bit. Labels in a dict that are all integers from 0 up are positions;
        any others stand in the order in which they first appear.
    """

    sense = "min"

    def __init__(self, matrix: Any) -> None:
        sparse = hasattr(matrix, "tocoo")
        if isinstance(matrix, Mapping) and not sparse:
            self.variables, pairs = _labelled(matrix)
            super().__init__(len(self.variables))
            weights, self._counts = checked_weights(ENTRIES, list(matrix.values()))
            if weights.ndim != 1:
                raise ValueError("each pair in the dict must have one number")
        else:
            matrix = matrix if sparse else np.asarray(matrix)
            if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
                raise ValueError(f"the matrix must be square, not of shape {matrix.shape}")
            super().__init__(matrix.shape[0])
            self.variables = range(self.n_bits)
            if sparse:
                entries = matrix.tocoo()
                weights, self._counts = checked_weights(ENTRIES, entries.data)
                pairs = np.column_stack([entries.row, entries.col])
            else:
                dense, self._counts = checked_weights(ENTRIES, matrix)
                upper = np.triu(dense) + np.tril(dense, -1).T
                pairs, weights = np.argwhere(upper), upper[upper != 0]
        self._state((2, 2 * pairs.astype(np.int64) + 1, weights))


def _labelled(entries: Mapping[Any, Any]) -> tuple[Sequence[Hashable], Ints]:
    """The labels, and each key as a pair of positions."""
    if not entries:
        raise ValueError("the dict must not be empty")
    for key in entries:
        if not isinstance(key, tuple) or len(key) != 2:
            raise TypeError(f"the dict's keys must be pairs, as (0, 1) is, not {reprlib.repr(key)}")
    ends = list(chain.from_iterable(entries))
    places = {label: i for i, label in enumerate(dict.fromkeys(ends))}
    if all(isinstance(label, int | np.integer) and label >= 0 for label in places):
        pairs = checked_indices("integer labels", np.array(ends, float)).reshape(-1, 2)
        return range(pairs.max() + 1), pairs
    return list(places), np.array([places[label] for label in ends]).reshape(-1, 2)
