from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.rng cimport Rng
from iagacore._core.fitness.fitness cimport Fitness
from iagacore._core.gate.cache cimport Cache
from iagacore._core.gate.layout cimport Layout


cdef class Gate(Arena):
    cdef readonly Layout layout
    cdef Py_ssize_t n_bits, n_words
    cdef bint reshapes  # some strings are not canonical
    cdef readonly bint constrained
    cdef object decode  # packed strings to what the user's functions take; None for booleans
    cdef object constraint
    cdef Fitness hard  # a built-in problem with constraints of its own
    cdef Cache cache
    cdef Rng rng
    cdef int* loci  # scratch for repairs

    cdef double violation(self, const word* row) except -1 nogil
    cdef inline void settle(self, word* row) noexcept nogil:
        if self.reshapes:
            self.layout.settle(row, &self.rng, self.loci)
