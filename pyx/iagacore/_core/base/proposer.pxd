from cpython.ref cimport PyObject

from iagacore._core.base.batch cimport Batch
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.rng cimport Rng
from iagacore._core.base.score cimport Score

cdef enum:
    AGAIN = -1  # from `offer`: there is nothing yet, but it need not wait for a value


cdef class Proposer(Arena):
    cdef readonly Py_ssize_t n_bits
    cdef Py_ssize_t n_words
    cdef readonly long long n_generations  # completed, the opening included
    cdef PyObject* offered  # the batch whose next unsent rows `offer` gave
    cdef bint needs_gil  # so often that releasing it would cost more than it frees
    cdef long long moves  # spent on a stated model, and not yet counted
    cdef bint finished  # the best string that it has observed is a proven optimum
    cdef Py_ssize_t n_open  # strings that wait for a value; the engine sets this
    cdef long long n_idle  # proposals in a row that needed no evaluation; and this

    # Up to `most` strings; 0 if it must first have values.
    cdef Py_ssize_t offer(self, Py_ssize_t most) except -2 nogil
    # An offered row has its score.
    cdef int observe(self, Batch batch, Py_ssize_t i, bint paid) except -1 nogil
    # So has a string that it never proposed.
    cdef int welcome(self, const word* row, Score score) except -1 nogil


cdef class Generational(Proposer):
    cdef readonly Batch batch
    cdef Batch outsiders  # the best of those that were welcomed in this generation
    cdef Py_ssize_t n_opening  # rows of the first batch: the user's strings, then random ones
    cdef Rng rng
    cdef bint begun, filled
    cdef bint proven  # this batch holds a proven optimum

    # A method implements these three. Outsiders follow its own rows in the batch that it reads.
    cdef int begin(self) except -1 nogil  # learn from the opening batch
    cdef int propose(self) except -1 nogil  # fill the batch; 0 asks to be called again
    cdef int learn(self) except -1 nogil  # read the scores; 1 ends a generation

    cdef int digest(self) except -1 nogil
