"""What Auto's searches are, and the state that they share."""
cimport cython

from iagacore._core.base.bits cimport words_of
from iagacore._core.base.memory cimport address
from iagacore._core.base.rng cimport rng_seed, rng_word
from iagacore._core.base.score cimport worst_score

import numpy as np


@cython.final
cdef class SharedState(Arena):
    def __init__(self, Gate gate not None, Archive archive not None, Py_ssize_t width, word seed):
        self.gate, self.layout, self.archive, self.width = gate, gate.layout, archive, width
        self.n_bits, self.n_words, self.most_ones = gate.n_bits, gate.n_words, gate.n_bits
        if self.layout.binary and self.layout.n_fields == 1:
            self.fewest_ones, self.most_ones = self.layout.fields.fewest, self.layout.fields.most
        self.best = <word*>self.alloc(self.n_words, sizeof(word))
        self.best_score = worst_score()
        self.effect_array = np.zeros(self.n_bits)
        self.effects = <double*>address(self.effect_array)
        rng_seed(&self.rng, seed)

    @property
    def best_string(self):
        """Packed, as a matrix of one row."""
        return words_of(self.best, 1, self.n_words)

    @property
    def best_value(self):
        """Signed; -inf unless it is feasible and has a value."""
        return self.best_score.value

    def seed(self):
        return rng_word(&self.rng)


cdef class Search(Arena):
    """A search is a generator method, `strand(probe)`, in Python or Cython.

    It puts strings in the probe and yields. When it resumes, the probe holds them as they were
    evaluated, with their scores. An empty probe only lets the engine look at the clock.
    """

    def __init__(self, SharedState shared not None, bint parallel=False):
        self.shared, self.rng, self.parallel = shared, &shared.rng, parallel
        self.n_bits, self.n_words = shared.n_bits, shared.n_words

    cdef word* new_row(self) except NULL:
        return <word*>self.alloc(self.n_words, sizeof(word))
