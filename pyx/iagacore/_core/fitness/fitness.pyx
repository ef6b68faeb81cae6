"""The base of compiled objectives."""
from iagacore._core.base.bits cimport pack, words_for
from iagacore._core.base.cpu cimport poll
from iagacore._core.base.memory cimport address

import numpy as np


cdef class Fitness(Arena):
    def __init__(self, Py_ssize_t n_bits, Py_ssize_t work):
        self.n_bits, self.n_words, self.work = n_bits, words_for(n_bits), work + 16

    cdef double value(self, const word* row) noexcept nogil:
        return 0

    cdef double violation(self, const word* row) noexcept nogil:
        return 0

    def evaluate(self, strings, bint violations=False):
        """The values, or the violations, of one string or a matrix of them."""
        packed = pack(strings, self.n_bits, "x")
        results = np.empty(len(packed))
        cdef const word* rows = <word*>address(packed)
        cdef double* result = <double*>address(results)
        cdef Py_ssize_t i, n_rows = len(packed)
        cdef double due = 0
        with nogil:
            for i in range(n_rows):
                if violations:
                    result[i] = self.violation(rows + i * self.n_words)
                else:
                    result[i] = self.value(rows + i * self.n_words)
                if self.work > 10_000:
                    poll(&due)
        return results
