"""A string that keeps the changes that help it, and can try several at once."""
cimport cython

from iagacore._core.base.bits cimport copy_row, get_bit, words_of
from iagacore._core.base.memory cimport address
from iagacore._core.base.rng cimport rng_permutation
from iagacore._core.base.score cimport better, clearly_better, measured

import numpy as np


@cython.final
cdef class Climber(Arena):
    """Call `open`, append changed copies of `x` to the probe, yield, then call `absorb`."""

    def __init__(self, SharedState shared not None, Batch probe not None):
        self.shared, self.probe, self.n_words, self.width = shared, probe, shared.n_words, 1
        self.x = <word*>self.alloc(self.n_words, sizeof(word))
        self.fallback = <word*>self.alloc(self.n_words, sizeof(word))
        self.joined = <word*>self.alloc(self.n_words, sizeof(word))
        self.order_array = np.empty(shared.n_bits, np.intc)
        self.order = <int*>address(self.order_array)
        self.tried_at = <long long*>self.alloc(shared.n_bits, sizeof(long long))
        rng_permutation(&shared.rng, self.order, shared.n_bits)

    @property
    def string(self):
        return words_of(self.x, 1, self.n_words)

    @property
    def value(self):
        return self.score.value

    def catch_up(self):
        """Stand on the best string if that is better, or if it has none yet, and say so."""
        if self.n_improvements and not clearly_better(
            self.shared.best_score, self.score, self.margin()
        ):
            return False
        self.stand_on(self.shared.best, self.shared.best_score)
        return True

    cdef void stand_on(self, const word* row, Score score) noexcept:
        copy_row(self.x, row, self.n_words)
        self.score, self.unsure = score, False
        self.n_improvements += 1

    cdef int open(self) except -1:
        self.probe.size = 0
        if self.unsure:
            self.probe.append(self.x)
        return 0

    cdef bint absorb(self, bint ties) noexcept:
        """Join all the changes that helped, and say whether any did."""
        cdef Batch probe = self.probe
        cdef double margin = self.margin()
        cdef Py_ssize_t first = self.unsure, n_taken = 0, top = -1
        if self.unsure:
            self.stand_on(probe.rows, probe.scores[0])
        if first and better(self.fallback_score, self.score):  # joined, they did harm
            self.stand_on(self.fallback, self.fallback_score)
        for i in range(first, probe.size):
            if clearly_better(probe.scores[i], self.score, margin) or (
                ties and not clearly_better(self.score, probe.scores[i], margin)
            ):
                for w in range(self.n_words):
                    self.joined[w] &= -<word>(n_taken > 0)
                    self.joined[w] |= probe.row(i)[w] ^ self.x[w]
                n_taken += 1
                top = i if top < 0 or better(probe.scores[i], probe.scores[top]) else top
        if n_taken == 0:
            return False
        cdef bint improved = clearly_better(probe.scores[top], self.score, margin)
        self.n_improvements += improved
        self.score = self.fallback_score = probe.scores[top]
        self.unsure = n_taken > 1 and improved
        if self.unsure:
            copy_row(self.fallback, probe.row(top), self.n_words)
            for w in range(self.n_words):
                self.x[w] ^= self.joined[w]
        else:
            copy_row(self.x, probe.row(top), self.n_words)
        return improved

    def settle(self):
        """Find out what a joined string is worth."""
        if self.unsure:
            self.open()
            yield
            self.absorb(False)

    def sweep(self, Py_ssize_t cursor, Py_ssize_t end, bint measures):
        """Change each locus in a stretch of `order`, unless that has failed since the last gain.

        If it `measures`, each flip's effect goes on the shared.
        """
        cdef Py_ssize_t i, first, start
        cdef int locus
        cdef Score base
        cdef Batch probe = self.probe
        while cursor < end:
            self.open()
            first, start = probe.size, cursor
            while cursor < end and probe.size < max(self.width, first + 1):
                if self.tried_at[self.order[cursor]] != self.n_improvements:
                    self.shared.layout.change(
                        probe.append(self.x), self.order[cursor], &self.shared.rng
                    )
                cursor += 1
            if probe.size == first:
                break
            yield
            base, i = probe.scores[0] if first else self.score, first
            for locus in self.order[start:cursor]:
                if self.tried_at[locus] != self.n_improvements:
                    if measures:
                        self.n_blind += not (measured(base) and measured(probe.scores[i]))
                    if measures and measured(base) and measured(probe.scores[i]):
                        self.shared.effects[locus] = (
                            (probe.scores[i].value - base.value) * (1 - 2 * get_bit(self.x, locus))
                        )
                    i += 1
                self.tried_at[locus] = self.n_improvements
            if self.absorb(False) and probe.size == 1:
                self.tried_at[self.order[cursor - 1]] = self.n_improvements
        yield from self.settle()
