from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena

cdef enum:
    GROUP = 64  # the most strings that `values` takes


cdef class Fitness(Arena):
    cdef readonly Py_ssize_t n_bits
    cdef readonly bint constrained
    cdef Py_ssize_t n_words
    cdef Py_ssize_t work  # rough operations for one value

    # These only read, so that threads can share a problem.
    cdef double value(self, const word* row) noexcept nogil
    cdef int values(self, double* out, const word** rows, Py_ssize_t count) except -1 nogil
    cdef double violation(self, const word* row) noexcept nogil
