"""crossover-flex: two complementary children from a given number of distinct cut points."""
cimport cython
from libc.math cimport sqrt

from iagacore._core.base.bits cimport count_ones, get_bit, last_word_mask
from iagacore._core.base.cpu cimport word
from iagacore._core.base.rng cimport Rng, rng_below, rng_word
from iagacore._core.genetic.operator cimport OperatorKernel


@cython.final
cdef class Crossover(OperatorKernel):
    cdef readonly Py_ssize_t n_cuts
    cdef word* cuts  # bit i cuts between loci i - 1 and i
    cdef int density, n_digits  # the first draw cuts with chance density / 2 ** n_digits

    def __init__(self, Py_ssize_t n_bits, Py_ssize_t n_cuts):
        super().__init__(n_bits, 2, 2)
        self.n_cuts = max(0, min(n_cuts, n_bits - 1))
        self.cuts = <word*>self.alloc(self.n_words, sizeof(word))
        if self.n_cuts > 4 * self.n_words:  # then whole words are cheaper than single cuts
            # Aim at the side from which single cuts, drawn at random, mostly hit.
            aim = self.n_cuts + sqrt(self.n_cuts) * (-0.5 if 2 * self.n_cuts <= n_bits else 0.5)
            self.n_digits = 5 if n_bits < 2048 else 8
            self.density = min(<int>(aim / n_bits * (1 << self.n_digits)), (1 << self.n_digits) - 1)
            while self.n_digits and self.density & 1 == 0:
                self.density, self.n_digits = self.density >> 1, self.n_digits - 1

    cdef int apply(self, const word** parents, word* children, Rng* rng) except -1 nogil:
        cdef Py_ssize_t w, n_words = self.n_words
        cdef word swapped, carry = 0
        self.draw_cuts(rng)
        for w in range(n_words):
            swapped = self.cuts[w]  # becomes the parity of the cuts up to each locus
            swapped ^= swapped << 1
            swapped ^= swapped << 2
            swapped ^= swapped << 4
            swapped ^= swapped << 8
            swapped ^= swapped << 16
            swapped ^= swapped << 32 ^ carry
            carry = -(swapped >> 63)
            swapped &= parents[0][w] ^ parents[1][w]
            children[w], children[n_words + w] = parents[0][w] ^ swapped, parents[1][w] ^ swapped
        return 0

    cdef inline void draw_cuts(self, Rng* shared) noexcept nogil:
        """Every set of n_cuts points is equally likely, since no step favours any point."""
        cdef Rng rng = shared[0]
        cdef Py_ssize_t w, digit, point, missing
        cdef word* cuts = self.cuts
        cdef word drawn, coins, hit
        for w in range(self.n_words):
            drawn = 0
            for digit in range(self.n_digits):
                coins = rng_word(&rng)
                drawn = drawn | coins if self.density >> digit & 1 else drawn & coins
            cuts[w] = drawn
        cuts[0] &= ~(<word>1)
        cuts[self.n_words - 1] &= last_word_mask(self.n_bits)
        missing = self.n_cuts - count_ones(cuts, self.n_words)
        cdef int adding = missing > 0
        missing = missing if adding else -missing
        while missing:
            point = 1 + rng_below(&rng, self.n_bits - 1)
            hit = get_bit(cuts, point) ^ adding
            cuts[point >> 6] ^= hit << (point & 63)
            missing -= hit
        shared[0] = rng
