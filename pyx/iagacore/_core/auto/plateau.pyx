"""Plateau search: freeze the loci that are known to matter, and resample all the others."""
cimport cython
from libc.math cimport pow

from iagacore._core.auto.search cimport Board, Search
from iagacore._core.base.bits cimport copy_row, count_ones, last_word_mask
from iagacore._core.base.cpu cimport popcount, word
from iagacore._core.base.method cimport Batch
from iagacore._core.base.rng cimport rng_below, rng_word
from iagacore._core.base.score cimport Score, better


@cython.final
cdef class Plateau(Search):
    cdef word* x
    cdef Score score
    cdef word* free
    cdef Py_ssize_t n_free
    cdef long long epoch  # strands from before the last move of x are out of date
    cdef long long improved_at

    def __init__(self, Board board):
        super().__init__(board)
        self.x, self.free = self.new_row(), self.new_row()

    cdef double promise(self) noexcept:
        if not self.board.opened or self.board.neutrality == 0:
            return 0
        if self.epoch and self.n_free < 2 and not better(self.board.best_score, self.score):
            return 0
        cdef double fresh = (self.improved_at + 20.0 * self.n_bits) / (self.nfev + 20.0 * self.n_bits)
        return 40 * pow(self.board.neutrality, 6) * fresh

    cdef bint wants_strand(self) noexcept:
        return True

    def strand(self, Batch probe):
        """One sample. If it is worse, bisect the changed loci for a culprit."""
        cdef Batch own = Batch(self.n_bits, 2)
        cdef word* base = own.row(0)  # no worse than x, but worse with all the suspects flipped
        cdef word* suspects = own.row(1)
        cdef word* row
        cdef Py_ssize_t w, n_suspects
        if self.epoch == 0 or better(self.board.best_score, self.score):
            self.adopt_best()
        cdef long long epoch = self.epoch
        copy_row(base, self.x, self.n_words)
        row = probe.append(base)
        for w in range(self.n_words):
            row[w] ^= self.free[w] & rng_word(self.rng)
        yield
        for w in range(self.n_words):
            suspects[w] = probe.rows[w] ^ base[w]
        if self.accept(probe):
            return
        n_suspects = count_ones(suspects, self.n_words)
        while n_suspects > 1 and epoch == self.epoch and self.all_free(suspects):
            probe.size = 0
            self.flip_half(probe.append(base), suspects, n_suspects)
            yield
            if self.accept(probe):
                for w in range(self.n_words):
                    suspects[w] &= ~(probe.rows[w] ^ base[w])
                    base[w] = probe.rows[w]
            else:
                for w in range(self.n_words):
                    suspects[w] &= probe.rows[w] ^ base[w]
            w, n_suspects = n_suspects, count_ones(suspects, self.n_words)
            if n_suspects == w:  # a repair undid the flips
                return
        if n_suspects == 1 and epoch == self.epoch:
            for w in range(self.n_words):
                self.free[w] &= ~suspects[w]
            self.n_free = count_ones(self.free, self.n_words)

    cdef void adopt_best(self) noexcept:
        """Another search is ahead. What was frozen stays so where the two strings agree."""
        cdef bint anew = self.epoch == 0 or self.n_free < 2
        for w in range(self.n_words):
            self.free[w] = ~(<word>0) if anew else self.free[w] | (self.x[w] ^ self.board.best[w])
        self.free[self.n_words - 1] &= last_word_mask(self.n_bits)
        self.n_free = count_ones(self.free, self.n_words)
        copy_row(self.x, self.board.best, self.n_words)
        self.score = self.board.best_score
        self.epoch += 1

    cdef bint accept(self, Batch probe) noexcept:
        if better(self.score, probe.scores[0]):
            return False
        if better(probe.scores[0], self.score):
            self.epoch += 1
            self.improved_at = self.nfev
        copy_row(self.x, probe.rows, self.n_words)
        self.score = probe.scores[0]
        return True

    cdef bint all_free(self, const word* suspects) noexcept:
        """Otherwise another strand has found a culprit among them."""
        for w in range(self.n_words):
            if suspects[w] & ~self.free[w]:
                return False
        return True

    cdef void flip_half(self, word* row, const word* suspects, Py_ssize_t count) noexcept:
        """A run of them that wraps around, from a random word on."""
        cdef Py_ssize_t left = count // 2, w = rng_below(self.rng, self.n_words)
        cdef word rest
        cdef int turn = <int>rng_below(self.rng, 64)
        while left and popcount(suspects[w]) <= left:
            row[w] ^= suspects[w]
            left -= popcount(suspects[w])
            w = (w + 1) % self.n_words
        while left:
            rest = suspects[w] & <word>1 << turn
            row[w] ^= rest
            left -= rest != 0
            turn = (turn + 1) & 63
