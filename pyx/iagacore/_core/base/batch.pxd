from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.score cimport Score

cdef enum:  # owners
    REQUESTED = -1  # the run itself wants these strings evaluated
    WHOLE = -2  # the proposer need observe only the last row to get its score


cdef class Batch(Arena):
    cdef readonly Py_ssize_t n_bits, capacity, size
    cdef Py_ssize_t n_words
    cdef word* rows
    cdef Score* scores

    # For a batch that is offered to the engine, which neither moves nor frees it meanwhile.
    cdef readonly Py_ssize_t n_sent, n_answered
    cdef Py_ssize_t owner  # the proposer's own mark
    cdef public bint fresh  # evaluate even the strings that are known
    cdef public bint impatient  # a string that is out already ranks worst, and is not waited for

    cdef int reserve(self, Py_ssize_t capacity) except -1 nogil
    cdef word* append(self, const word* row) except NULL nogil
    cdef inline word* row(self, Py_ssize_t i) noexcept nogil:
        return self.rows + i * self.n_words
