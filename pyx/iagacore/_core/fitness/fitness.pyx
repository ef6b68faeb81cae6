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

    cdef int values(self, double* out, const word** rows, Py_ssize_t count) except -1 nogil:
        for i in range(count):
            out[i] = self.value(rows[i])
        return 0

    cdef double violation(self, const word* row) noexcept nogil:
        return 0

    def evaluate(self, strings, bint violations=False):
        """The values, or the violations, of one string or a matrix of them."""
        packed = pack(strings, self.n_bits, "x")
        results = np.empty(len(packed))
        cdef const word* rows = <word*>address(packed)
        cdef double* result = <double*>address(results)
        cdef Py_ssize_t count, first = 0, n_rows = len(packed)
        cdef const word* group[GROUP]
        cdef double due = 0
        with nogil:
            while first < n_rows:
                count = min(GROUP, n_rows - first)
                for i in range(count):
                    group[i] = rows + (first + i) * self.n_words
                    if violations:
                        result[first + i] = self.violation(group[i])
                if not violations:
                    self.values(result + first, group, count)
                first += count
                if self.work > 10_000:
                    poll(&due)
        return results
