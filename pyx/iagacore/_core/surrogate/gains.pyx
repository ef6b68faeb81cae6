"""Expected improvement."""
from libc.math cimport erfc, exp, sqrt

from iagacore._core.base.memory cimport Arena, address

import numpy as np

cdef double FAR = 30  # deviations below a level, past which the gain would underflow


def expected_gains(predictions, levels):
    """For each mean and deviation, and each level, by how much the value will pass the level."""
    cdef Arena scratch = Arena()
    cdef Py_ssize_t count = predictions.shape[1], n_levels = len(levels)
    cdef const double* mean = <double*>scratch.adopt(predictions, float, 2 * count)
    cdef const double* level = <double*>scratch.adopt(levels, float, n_levels)
    gains = np.empty((count, n_levels))
    cdef double* gain = <double*>address(gains)
    cdef double z
    for i in range(count):
        for k in range(n_levels):
            z = max((mean[i] - level[k]) / mean[count + i], -FAR)
            gain[i * n_levels + k] = mean[count + i] * (
                exp(-z * z / 2) * 0.3989422804014327 + z * erfc(-z * sqrt(0.5)) / 2
            )
    return gains
