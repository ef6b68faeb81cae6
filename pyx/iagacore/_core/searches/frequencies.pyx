"""Sampling from bit frequencies that drift towards the better samples.

It trusts no single value, so it suits noise, and landscapes that are rough up close.
"""
cimport cython
from libc.math cimport sqrt
from libc.stdint cimport uint8_t, uint16_t
from libc.string cimport memcpy

from iagacore._core.searches.search cimport SharedState, Search
from iagacore._core.base.bits cimport get_bit, pack_row, unpack_row
from iagacore._core.base.cpu cimport word
from iagacore._core.base.batch cimport Batch
from iagacore._core.base.rng cimport rng_word
from iagacore._core.base.score cimport Score, better

cdef enum:
    WINDOW = 8  # earlier samples that a sample is ranked among


@cython.final
cdef class Frequencies(Search):
    cdef float* chances
    cdef uint16_t* draws
    cdef uint8_t* bits
    cdef Score[WINDOW] recent
    cdef long long n_steps
    cdef double rate
    cdef readonly bint has_stalled  # at least once

    def __init__(self, SharedState shared):
        super().__init__(shared)
        self.chances = <float*>self.alloc(self.n_bits, sizeof(float))
        self.draws = <uint16_t*>self.alloc(self.n_bits + 3, sizeof(uint16_t))
        self.bits = <uint8_t*>self.alloc(self.n_bits, 1)
        self.rate = min(0.4, 3.3 / sqrt(self.n_bits))

    def strand(self, Batch probe):
        """One run, until the frequencies have long been settled. The next learns half as fast."""
        cdef long long n_records, settled_at = 0, improved_at = 0
        cdef double lean = 0.2 if self.nfev == 0 else 0  # towards the best string so far
        cdef double ones = max(self.n_bits / 2.0, self.shared.fewest_ones)
        ones = min(ones, self.shared.most_ones)
        for locus in range(self.n_bits):
            self.chances[locus] = <float>(
                (1 - lean) * ones / self.n_bits + lean * get_bit(self.shared.best, locus)
            )
        self.n_steps, probe.fresh = 0, self.shared.archive.noisy
        while settled_at == 0 or self.n_steps < 2 * max(settled_at, improved_at):
            probe.reserve(self.shared.width)
            probe.size, n_records = self.shared.width, self.n_records
            for i in range(probe.size):
                self.sample(probe.row(i))
            yield
            for i in range(probe.size):
                self.update(probe.row(i), probe.scores[i])
            if self.n_records > n_records:
                improved_at = self.n_steps
            self.has_stalled |= self.n_steps > 2 * improved_at + 3 * self.n_bits
            if settled_at == 0 and self.n_steps % 16 < probe.size and self.is_settled():
                settled_at = self.n_steps
        self.rate, self.has_stalled = max(self.rate / 2, 1e-6), True

    cdef void sample(self, word* row) noexcept:
        cdef Py_ssize_t n_bits = self.n_bits
        cdef uint16_t* draws = self.draws
        cdef uint8_t* bits = self.bits
        cdef const float* chances = self.chances
        cdef word drawn
        for i in range(0, n_bits, 4):
            drawn = rng_word(self.rng)
            memcpy(draws + i, &drawn, 8)
        for i in range(n_bits):
            bits[i] = draws[i] < <int>(chances[i] * <float>65536 + <float>0.5)
        pack_row(row, bits, n_bits)

    cdef void update(self, const word* row, Score score) noexcept:
        """Move towards a sample that beats most recent ones, or away from one that loses."""
        cdef Py_ssize_t n_bits = self.n_bits
        cdef float* chances = self.chances
        cdef const uint8_t* bits = self.bits
        cdef float low = self.margin(), high = 1 - low, moved
        cdef int lead = 0
        for i in range(min(self.n_steps, WINDOW)):
            lead += better(score, self.recent[i]) - better(self.recent[i], score)
        self.recent[self.n_steps % WINDOW] = score
        self.n_steps += 1
        cdef float step = <float>(
            self.rate * lead / (WINDOW + 1) / min(4, 1 + self.n_steps / (2.0 * n_bits))
        )
        unpack_row(self.bits, row, n_bits)
        for locus in range(n_bits if lead else 0):
            moved = chances[locus] + step * (bits[locus] - chances[locus])
            moved = moved if moved > low else low
            chances[locus] = moved if moved < high else high

    cdef inline float margin(self) noexcept:
        return <float>max(1.5 / (self.n_bits + 4), 2e-5)

    cdef bint is_settled(self) noexcept:
        cdef Py_ssize_t n_open = 0
        cdef float low = <float>0.1 + self.margin()
        for locus in range(self.n_bits):
            n_open += (self.chances[locus] > low) & (self.chances[locus] < 1 - low)
        return 8 * n_open <= self.n_bits
