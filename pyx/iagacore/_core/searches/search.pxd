from iagacore._core.archive.archive cimport Archive
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.rng cimport Rng
from iagacore._core.base.score cimport Score
from iagacore._core.gate.gate cimport Gate
from iagacore._core.gate.layout cimport Layout


cdef class SharedState(Arena):
    cdef readonly Gate gate
    cdef readonly Layout layout
    cdef readonly Archive archive
    cdef readonly Py_ssize_t n_bits, fewest_ones, most_ones
    cdef Py_ssize_t n_words
    cdef readonly Py_ssize_t width  # strings that are out at once
    cdef Rng rng
    cdef readonly bint started  # some string has been observed
    cdef word* best
    cdef Score best_score
    cdef readonly long long nfev, n_records
    cdef readonly long long n_free  # proposals that were known already or infeasible
    cdef long long n_idle  # and how many of those in a row
    cdef public double error  # the standard deviation of a value about its structure
    cdef public bint stale  # a search has changed in a way that the shares should follow
    cdef double* effects  # an estimate of the value of a 1 over a 0, at each locus
    cdef readonly object effect_array

    cdef inline bint allows(self, const word* row) noexcept:
        """Whether the gate will leave the string as it is."""
        return not self.layout.bounded or self.layout.allows(row)


cdef class Search(Arena):
    cdef readonly SharedState shared
    cdef Rng* rng
    cdef readonly Py_ssize_t n_bits, n_strands
    cdef Py_ssize_t n_words
    cdef public bint parallel  # several strands can run side by side
    cdef readonly long long nfev, n_records
    cdef readonly long long improved_at  # its own count at its last record

    cdef word* new_row(self) except NULL
