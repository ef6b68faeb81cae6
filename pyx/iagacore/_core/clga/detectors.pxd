from libc.stdint cimport int64_t, uint8_t

from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.clga.ordering cimport Ordering


cdef class Detectors(Arena):
    cdef Py_ssize_t n_bits, n_chromosomes, n_each, size
    cdef Py_ssize_t stride  # n_each, rounded up to whole vectors
    cdef const int* sites  # by chromosome, slot and place; place j is bit j of a state
    cdef double* totals  # of the bins, by chromosome, state and slot
    cdef double* counts
    cdef int* best_states  # by chromosome and slot
    cdef int64_t* best_keys  # order like the best states' weights; lowest while there is none

    cdef Ordering ordering  # of the detectors of a chromosome and its mates
    cdef uint8_t* bits  # the string at hand, a byte a site
    cdef uint8_t* written
    cdef int* states  # that it shows to each detector

    cdef void inspect(self, Py_ssize_t owner, const word* string, double fitness) noexcept nogil
    cdef void interrogate(
        self, word* string, const int* party, Py_ssize_t n_party, Py_ssize_t n_sites
    ) noexcept nogil
