from iagacore._core.base.bits cimport flip_bit
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.rng cimport Rng
from iagacore._core.base.score cimport Score
from iagacore._core.fitness.parts cimport Parts
from iagacore._core.solvers.landscape cimport Landscape


cdef object packed(const word* row, Py_ssize_t n_words)


cdef class LocalSearch(Arena):
    cdef Landscape landscape
    cdef Parts parts
    cdef Py_ssize_t n_bits, n_words
    cdef Rng rng
    cdef readonly long long work, moves  # so far

    cdef word* x
    cdef double value  # of the soft parts, signed, without the constant
    cdef Py_ssize_t n_violated

    cdef word* best
    cdef Score best_score
    cdef bint appraised  # its score was summed afresh, and so has not drifted
    cdef readonly bint proven  # it has every part at its best
    cdef int* trail  # flips since the best string, until there are too many to replay
    cdef Py_ssize_t n_trail

    cdef void keep(self) noexcept nogil
    cdef void search(self, long long until) noexcept nogil  # until the work has reached that

    cdef inline void turn_over(self, int locus) noexcept nogil:
        flip_bit(self.x, locus)
        if self.n_trail < self.n_words:
            self.trail[self.n_trail] = locus
        self.n_trail += 1
