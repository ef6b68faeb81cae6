from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena


cdef class Fitness(Arena):
    cdef readonly Py_ssize_t n_bits
    cdef readonly bint constrained
    cdef Py_ssize_t n_words
    cdef Py_ssize_t work  # rough operations for one value

    # Both only read, so that threads can share a problem.
    cdef double value(self, const word* row) noexcept nogil
    cdef double violation(self, const word* row) noexcept nogil
