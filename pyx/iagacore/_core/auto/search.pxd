from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.rng cimport Rng
from iagacore._core.base.score cimport Score


cdef class Board(Arena):
    cdef Py_ssize_t n_bits, n_words, fewest_ones, most_ones
    cdef Py_ssize_t width  # of a batch
    cdef Rng rng
    cdef word* best
    cdef Score best_score
    cdef long long nfev, n_records
    cdef long long n_idle  # proposals in a row that were known already or infeasible
    cdef bint opened  # the opening climb is over
    cdef bint rough  # it found that the effects of flips do not last
    cdef bint leaning  # and so waits while the search by frequencies makes progress
    cdef double neutrality  # the fraction of its flips that changed nothing
    cdef double* effects  # an estimate of the value of a 1 over a 0, at each locus

    cdef bint allows(self, const word* row) noexcept


cdef class Search(Arena):
    cdef Board board
    cdef Rng* rng
    cdef Py_ssize_t n_bits, n_words
    cdef Py_ssize_t n_strands
    cdef long long nfev, n_records

    cdef double promise(self) noexcept  # its own claim on the budget; the pyramid's is 1
    cdef bint wants_strand(self) noexcept
    cdef bint is_struggling(self) noexcept
    cdef word* new_row(self) except NULL
