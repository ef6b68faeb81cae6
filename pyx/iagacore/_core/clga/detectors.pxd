from libc.stdint cimport int64_t

from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena


cdef struct Bin:
    double total
    double count
    int64_t key  # orders like total / count; lowest while the bin is unobserved


cdef class Detectors(Arena):
    cdef Py_ssize_t n_bits, n_chromosomes, n_each, size
    cdef const int* sites  # by chromosome, slot and place; place j is bit j of a state
    cdef Bin* bins  # by chromosome, slot and state
    cdef int* best_states  # by chromosome and slot
    cdef int64_t* best_keys

    # A tournament over the detectors of a chromosome and its mates, one leaf each.
    cdef int64_t* node_keys
    cdef int* node_leaves
    cdef Py_ssize_t n_leaves
    cdef word* written

    cdef void inspect(self, Py_ssize_t owner, const word* string, double fitness) noexcept nogil
    cdef void interrogate(
        self, word* string, const int* party, Py_ssize_t n_party, Py_ssize_t n_sites
    ) noexcept nogil
    cdef void seed_tournament(self, const int* party, Py_ssize_t n_party) noexcept nogil
    cdef Py_ssize_t pop(self) noexcept nogil
