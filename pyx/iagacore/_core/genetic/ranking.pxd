from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.batch cimport Batch
from iagacore._core.base.rng cimport Rng
from iagacore._core.base.score cimport Score


cdef struct Member:
    Score score
    word* row


cdef void sort_best(Member* members, Py_ssize_t count, Py_ssize_t n_best, Rng* rng) noexcept nogil


cdef class Population(Arena):
    cdef Member* members  # best first
    cdef Py_ssize_t size, capacity, n_words
    cdef Member* merged
    cdef Member* newcomers
    cdef Py_ssize_t n_newcomers
    cdef word* thresholds  # rank r is drawn when a random word is at most thresholds[r]
    cdef int* guide  # the first rank to try, by the word's leading bits
    cdef int guide_shift

    cdef void pick(self, int* ranks, Py_ssize_t count, Rng* rng) noexcept nogil
    cdef int replace(self, Batch offspring, bint elitist, Rng* rng) except -1 nogil
