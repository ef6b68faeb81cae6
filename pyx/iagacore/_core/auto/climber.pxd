from iagacore._core.auto.search cimport Board
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.method cimport Batch
from iagacore._core.base.score cimport Score


cdef class Climber(Arena):
    cdef Board board
    cdef Batch probe
    cdef Py_ssize_t n_words
    cdef Py_ssize_t width  # changes tried at once
    cdef word* x
    cdef Score score
    cdef bint unsure  # x joins several changes, and has not been evaluated
    cdef word* fallback  # the best of those alone
    cdef Score fallback_score
    cdef word* joined

    cdef int* order
    cdef long long* tried_at  # the count of improvements when a locus last failed
    cdef long long n_improvements, n_tried, n_neutral

    cdef void stand_on(self, const word* row, Score score) noexcept
    cdef int open(self) except -1
    cdef bint absorb(self, bint ties) noexcept
