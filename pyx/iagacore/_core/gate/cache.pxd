from libc.stdint cimport uint32_t

from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.score cimport Score


cdef struct Fingerprint:
    word low
    word high


cdef struct Entry:
    Fingerprint fingerprint
    Score score


cdef class Cache(Arena):
    cdef Py_ssize_t n_words, size, n_slots, capacity
    cdef word* keys  # of the hash function
    cdef Entry* entries  # oldest first
    cdef uint32_t* slots  # ten bits of the fingerprint, then the index of an entry

    cdef Fingerprint fingerprint(self, const word* row) noexcept nogil
    cdef int reserve(self, Py_ssize_t count) except -1 nogil
    cdef uint32_t* slot(self, Fingerprint fingerprint) noexcept nogil
    cdef Entry* find(self, Fingerprint fingerprint) noexcept nogil
    cdef void add(self, Fingerprint fingerprint, Score score) noexcept nogil
