from iagacore._core.model.polynomial cimport Mask, Polynomial, Subset
from iagacore._core.searches.search cimport SharedState
from iagacore._core.model.warp cimport Warp
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.batch cimport Batch
from iagacore._core.base.score cimport Score


cdef class Hypothesis(Arena):
    cdef SharedState shared
    cdef word* reference
    cdef public Warp warp
    cdef readonly Polynomial polynomial
    cdef public double error  # of one value, on the polynomial's scale
    cdef public double most_error  # that it may turn out to be
    cdef public bint paired  # errors would add up, so each test has a twin without its locus
    cdef double spread  # the largest unwarped value seen, which sets the tolerance
    cdef public Py_ssize_t frontier  # all terms below this locus are thought to be known
    cdef Py_ssize_t n_fruitless
    cdef public bint refuted
    cdef public bint blocked  # by a string that is infeasible or has no value

    cdef double read(self, Score score) noexcept
    cdef bint is_zero(self, double residual, double variance) noexcept
    cdef double variance_of_all(self) noexcept
    cdef void doubt(self) noexcept


cdef class Prober(Arena):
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
