from iagacore._core.auto.polynomial cimport Mask, Polynomial, Subset
from iagacore._core.auto.search cimport Board
from iagacore._core.auto.warp cimport Warp
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.method cimport Batch
from iagacore._core.base.score cimport Score


cdef class Hypothesis(Arena):
    cdef Board board
    cdef word* reference
    cdef Warp warp
    cdef Polynomial polynomial
    cdef double spread  # the largest unwarped value seen, which sets the tolerance
    cdef Py_ssize_t frontier  # all terms below this locus are thought to be known
    cdef Py_ssize_t n_fruitless
    cdef bint dense  # most pairs interact
    cdef bint refuted

    cdef double read(self, Score score) noexcept
    cdef bint is_zero(self, double residual) noexcept


cdef class Inquiry(Arena):
    cdef Hypothesis hypothesis
    cdef Polynomial polynomial
    cdef Batch probe
    cdef Py_ssize_t n_words
    cdef word* flipped
    cdef Subset fixed
    cdef bint owned  # the first fixed locus is the one being admitted
    cdef bint posed  # within the bounds on ones
    cdef bint blind  # the last test had no value

    cdef word* pose_subset(self, const Subset* subset, unsigned chosen) except NULL
    cdef int pose(self, Mask mask, Py_ssize_t cut) except -1
    cdef bint has_residual(self, Mask mask, Py_ssize_t cut) noexcept
