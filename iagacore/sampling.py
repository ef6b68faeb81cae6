"""Random draws that NumPy does not offer row by row."""

import numpy as np

from iagacore.checks import Ints


def distinct_draws(bound: int, k: int, n_rows: int, rng: "np.random.Generator") -> Ints:
    """Rows of `k` distinct numbers below `bound`; every set is equally likely."""
    if k > 32:
        return np.array([rng.choice(bound, k, replace=False) for _ in range(n_rows)]).reshape(-1, k)
    rows = np.empty((n_rows, k), np.int64)
    for column, top in enumerate(range(bound - k, bound)):  # Floyd's algorithm
        drawn = rng.integers(0, top, n_rows, endpoint=True)
        rows[:, column] = np.where((rows[:, :column] == drawn[:, None]).any(1), top, drawn)
    return rows
