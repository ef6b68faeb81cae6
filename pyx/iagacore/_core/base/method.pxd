from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.rng cimport Rng
from iagacore._core.base.score cimport Score


cdef class Batch(Arena):
    cdef readonly Py_ssize_t n_bits, capacity
    cdef Py_ssize_t n_words, size
    cdef word* rows
    cdef Score* scores

    cdef int reserve(self, Py_ssize_t capacity) except -1 nogil
    cdef word* append(self, const word* row) except NULL nogil
    cdef inline word* row(self, Py_ssize_t i) noexcept nogil:
        return self.rows + i * self.n_words

    cdef inline bytes bytes_of(self, Py_ssize_t i):
        return (<char*>self.row(i))[:8 * self.n_words]


cdef class Method(Arena):
    cdef readonly Batch batch
    cdef Py_ssize_t n_bits, n_words
    cdef Py_ssize_t n_opening  # rows of the first batch: the user's strings, then random ones
    cdef Rng rng
    cdef bint begun
    cdef bint needs_gil  # so often that releasing it would cost more than it frees
    cdef long long moves  # spent on a stated model to find this batch
    cdef bint proven  # this batch holds a proven optimum

    # A method implements these three.
    cdef int begin(self) except -1 nogil  # learn from the opening batch
    cdef int propose(self) except -1 nogil  # fill the batch; 0 asks to be called again
    cdef int learn(self) except -1 nogil  # read the scores; 1 ends a generation

    # The engine calls these two.
    cdef int fill(self) except -1 nogil
    cdef int digest(self) except -1 nogil
