"""What the searches on a model share: a current string, the best one, and counted work."""
from libc.math cimport INFINITY

from iagacore._core.base.bits cimport copy_row, words_for
from iagacore._core.base.memory cimport address
from iagacore._core.base.rng cimport rng_seed
from iagacore._core.base.score cimport better, worst_score

import numpy as np


cdef object packed(const word* row, Py_ssize_t n_words):
    words = np.empty(n_words, np.uint64)
    copy_row(<word*>address(words), row, n_words)
    return words


cdef class LocalSearch(Arena):
    """A subclass implements `search`, and counts in `work` whatever takes time."""

    deciding = retired = False

    def __init__(self, Landscape landscape not None, word seed):
        self.landscape, self.parts = landscape, landscape.parts
        self.n_bits, self.n_words = landscape.n_bits, words_for(landscape.n_bits)
        rng_seed(&self.rng, seed)
        self.x = <word*>self.alloc(self.n_words, sizeof(word))
        self.best = <word*>self.alloc(self.n_words, sizeof(word))
        self.trail = <int*>self.alloc(self.n_words, sizeof(int))
        self.best_score = worst_score()

    def run(self, double work):
        """Search for about that much work, and for one move at least."""
        with nogil:
            self.search(self.work + 1 + <long long>work)
            self.keep()
            if not self.appraised and self.best_score.violation == 0:
                self.best_score = self.parts.score(self.best, self.landscape.sign, &self.proven)
            self.appraised = True

    def hear(self, row, standing):
        """Take note of another search's record."""

    @property
    def standing(self):
        """Of the best string so far, as a pair that compares like scores."""
        return -self.best_score.violation, self.best_score.value

    def best_row(self):
        return packed(self.best, self.n_words)

    def recent_row(self):
        """A good string of late, which may be a runner-up."""
        return packed(self.x, self.n_words)

    cdef void keep(self) noexcept nogil:
        """Remember the current string if it is the best so far."""
        cdef Score score = Score(-INFINITY if self.n_violated else self.value, self.n_violated)
        if not better(score, self.best_score):
            return
        if self.n_trail <= self.n_words:
            for i in range(self.n_trail):
                flip_bit(self.best, self.trail[i])
        else:
            copy_row(self.best, self.x, self.n_words)
        self.best_score, self.n_trail, self.appraised = score, 0, False

    cdef void search(self, long long until) noexcept nogil:
        pass
