"""Quadratic unconstrained binary optimization."""

from typing import Any

import numpy as np

from iagacore.problems.arrays import checked_weights
from iagacore.problems.base import Structured


class QUBO(Structured):
    """`x @ matrix @ x`, to be minimized. The matrix is dense or SciPy sparse, of any symmetry."""

    sense = "min"

    def __init__(self, matrix: Any) -> None:
        sparse = hasattr(matrix, "tocoo")
        matrix = matrix if sparse else np.asarray(matrix)
        if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
            raise ValueError(f"the matrix must be square, not of shape {matrix.shape}")
        super().__init__(matrix.shape[0])
        if sparse:
            entries = matrix.tocoo()
            weights, self._counts = checked_weights("the matrix's entries", entries.data)
            rows, columns = entries.row, entries.col
        else:
            dense, self._counts = checked_weights("the matrix's entries", matrix)
            upper = np.triu(dense) + np.tril(dense, -1).T
            rows, columns = upper.nonzero()
            weights = upper[rows, columns]
        self._state((2, 2 * np.column_stack([rows, columns]).astype(np.int64) + 1, weights))
