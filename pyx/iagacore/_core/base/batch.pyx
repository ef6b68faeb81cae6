"""Packed strings, each with a score."""
cimport cython

from iagacore._core.base.bits cimport as_words, copy_row, words_for, words_of
from iagacore._core.base.memory cimport address

import numpy as np


@cython.final
cdef class Batch(Arena):
    def __init__(self, Py_ssize_t n_bits, Py_ssize_t capacity):
        self.n_bits, self.n_words = n_bits, words_for(n_bits)
        self.reserve(max(capacity, 1))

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

    def load(self, packed):
        """Hold these strings and no others."""
        packed = as_words(packed, self.n_words)
        self.reserve(len(packed))
        self.size = len(packed)
        copy_row(self.rows, <word*>address(packed), self.size * self.n_words)

    def packed(self):
        return words_of(self.rows, self.size, self.n_words)

    def results(self):
        """A row for each string: its signed value, and its violation."""
        scores = np.empty((self.size, 2))
        copy_row(<word*>address(scores), <word*>self.scores, 2 * self.size)
        return scores
