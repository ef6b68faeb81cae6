"""What every method is: something that fills a batch of strings, then learns from their scores."""
cimport cython

from iagacore._core.base.bits cimport copy_row, random_row, words_for
from iagacore._core.base.rng cimport rng_seed


@cython.final
cdef class Batch(Arena):
    """Packed strings, each with a score."""

    def __init__(self, Py_ssize_t n_bits, Py_ssize_t capacity):
        self.n_bits, self.n_words = n_bits, words_for(n_bits)
        self.reserve(capacity)

    cdef int reserve(self, Py_ssize_t capacity) except -1 nogil:
        if capacity > self.capacity:
            self.rows = <word*>self.grow(self.rows, capacity * self.n_words, sizeof(word))
            self.scores = <Score*>self.grow(self.scores, capacity, sizeof(Score))
            self.capacity = capacity
        return 0

    cdef word* append(self, const word* row) except NULL nogil:
        """Add a copy of a string from elsewhere, and return the copy."""
        if self.size == self.capacity:
            self.reserve(2 * self.size + 1)
        copy_row(self.row(self.size), row, self.n_words)
        self.size += 1
        return self.row(self.size - 1)


cdef class Method(Arena):
    def __init__(self, Py_ssize_t n_bits, Py_ssize_t n_opening, Py_ssize_t capacity, word seed):
        self.n_bits, self.n_words = n_bits, words_for(n_bits)
        self.batch = Batch(n_bits, max(n_opening, capacity))
        self.n_opening = n_opening
        rng_seed(&self.rng, seed)
        for i in range(n_opening):
            random_row(self.batch.row(i), n_bits, &self.rng)

    def start_from(self, packed):
        """Put the user's strings first in the opening batch."""
        cdef Py_ssize_t n_words = len(packed) * self.n_words
        self.n_opening = max(self.n_opening, len(packed))
        self.batch.reserve(self.n_opening)
        copy_row(self.batch.rows, <word*>self.adopt(packed, "uint64", n_words), n_words)

    cdef int begin(self) except -1 nogil:
        return 0

    cdef int propose(self) except -1 nogil:
        return 1

    cdef int learn(self) except -1 nogil:
        return 1

    cdef int fill(self) except -1 nogil:
        if self.begun:
            return self.propose()
        self.batch.size = self.n_opening
        return 1

    cdef int digest(self) except -1 nogil:
        try:
            if self.begun:
                return self.learn()
            self.begun = True
            self.begin()
            return 1
        finally:
            self.batch.size = 0
