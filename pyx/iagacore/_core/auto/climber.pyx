"""A string that keeps the changes that help it, and can try several at once."""
cimport cython

from iagacore._core.base.bits cimport copy_row, flip_bit, get_bit
from iagacore._core.base.rng cimport rng_permutation
from iagacore._core.base.score cimport better, measured, tied


@cython.final
cdef class Climber(Arena):
    """Call `open`, append changed copies of `x` to the probe, yield, then call `absorb`."""

    def __init__(self, Board board not None, Batch probe not None):
        self.board, self.probe, self.n_words, self.width = board, probe, board.n_words, 1
        self.x = <word*>self.alloc(self.n_words, sizeof(word))
        self.fallback = <word*>self.alloc(self.n_words, sizeof(word))
        self.joined = <word*>self.alloc(self.n_words, sizeof(word))
        self.order = <int*>self.alloc(board.n_bits, sizeof(int))
        self.tried_at = <long long*>self.alloc(board.n_bits, sizeof(long long))
        rng_permutation(&board.rng, self.order, board.n_bits)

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
        cdef Py_ssize_t first = self.unsure, n_taken = 0, top = -1
        if self.unsure:
            self.stand_on(probe.rows, probe.scores[0])
        if first and better(self.fallback_score, self.score):  # joined, they did harm
            self.stand_on(self.fallback, self.fallback_score)
        for i in range(first, probe.size):
            if better(probe.scores[i], self.score) or (ties and tied(probe.scores[i], self.score)):
                for w in range(self.n_words):
                    self.joined[w] &= -<word>(n_taken > 0)
                    self.joined[w] |= probe.row(i)[w] ^ self.x[w]
                n_taken += 1
                top = i if top < 0 or better(probe.scores[i], probe.scores[top]) else top
        if n_taken == 0:
            return False
        cdef bint improved = better(probe.scores[top], self.score)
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
        """Flip each locus in a stretch of `order`, unless it has failed since the last improvement.

        If it `measures`, each flip's effect goes on the board.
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
                    flip_bit(probe.append(self.x), self.order[cursor])
                cursor += 1
            if probe.size == first:
                break
            yield
            base, i = probe.scores[0] if first else self.score, first
            for locus in self.order[start:cursor]:
                if self.tried_at[locus] != self.n_improvements:
                    if measures and measured(base) and measured(probe.scores[i]):
                        self.board.effects[locus] = (
                            (probe.scores[i].value - base.value) * (1 - 2 * get_bit(self.x, locus))
                        )
                    self.n_neutral += tied(probe.scores[i], base)
                    self.n_tried += 1
                    i += 1
                self.tried_at[locus] = self.n_improvements
            if self.absorb(False) and probe.size == 1:
                self.tried_at[self.order[cursor - 1]] = self.n_improvements
        yield from self.settle()
