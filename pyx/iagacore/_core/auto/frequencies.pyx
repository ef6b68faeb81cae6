"""Sampling from bit frequencies that drift towards the better samples.

It trusts no single value, so it suits noise, and landscapes that are rough up close.
"""
cimport cython
from libc.math cimport sqrt
from libc.stdint cimport uint8_t, uint16_t
from libc.string cimport memcpy

from iagacore._core.auto.search cimport Board, Search
from iagacore._core.base.bits cimport get_bit, pack_row, unpack_row
from iagacore._core.base.cpu cimport word
from iagacore._core.base.method cimport Batch
from iagacore._core.base.rng cimport rng_word
from iagacore._core.base.score cimport better
from iagacore._core.genetic.ranking cimport Member, sort_best

cdef enum:
    FEWEST_SAMPLES = 12


@cython.final
cdef class Frequencies(Search):
    cdef float* chances
    cdef uint16_t* draws
    cdef uint8_t* bits
    cdef Member* ranked
    cdef Py_ssize_t n_samples
    cdef double rate
    cdef bint alone

    def __init__(self, Board board, bint alone):
        super().__init__(board)
        self.alone = alone
        self.n_samples = (FEWEST_SAMPLES + board.width - 1) // board.width * board.width
        self.chances = <float*>self.alloc(self.n_bits, sizeof(float))
        self.draws = <uint16_t*>self.alloc(self.n_bits + 3, sizeof(uint16_t))
        self.bits = <uint8_t*>self.alloc(self.n_bits, 1)
        self.ranked = <Member*>self.alloc(self.n_samples, sizeof(Member))
        self.rate = 1 / (2 + sqrt(self.n_bits))

    cdef double promise(self) noexcept:
        return 1 if self.alone else 0.15 * self.board.opened

    def strand(self, Batch probe):
        """One run, until the frequencies have long been settled. The next learns half as fast."""
        cdef long long n_steps = 0, settled_at = 0
        cdef float lean = 0.2 if self.alone and self.nfev == 0 else 0  # towards a given start
        for locus in range(self.n_bits):
            self.chances[locus] = 0.5 + lean * (2 * get_bit(self.board.best, locus) - 1)
        probe.reserve(self.n_samples)
        while settled_at == 0 or n_steps < 1.5 * settled_at:
            probe.size = self.n_samples
            for i in range(self.n_samples):
                self.sample(probe.row(i))
            yield
            n_steps += 1
            if self.update(probe) and settled_at == 0:
                settled_at = n_steps
        self.rate = max(self.rate / 2, 1e-6)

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

    cdef bint update(self, Batch probe) noexcept:
        """Move towards the better half and away from the worse; say whether they have settled."""
        cdef Py_ssize_t first = 0, end, count = probe.size, n_bits = self.n_bits
        cdef float* chances = self.chances
        cdef const uint8_t* bits = self.bits
        cdef float step, margin = <float>max(1.0 / (n_bits + 2), 2e-5)
        cdef double spread = 0
        for i in range(count):
            self.ranked[i] = Member(probe.scores[i], probe.row(i))
        sort_best(self.ranked, count, count, self.rng)
        while first < count:
            end = first + 1
            while end < count and not better(self.ranked[first].score, self.ranked[end].score):
                end += 1
            step = <float>(min(self.rate, 2.0 / count) * (count - first - end) / count)
            for i in range(first, end if step else first):
                unpack_row(self.bits, self.ranked[i].row, n_bits)
                for locus in range(n_bits):
                    chances[locus] += step * bits[locus]
            first = end
        for locus in range(n_bits):
            chances[locus] = min(max(chances[locus], margin), 1 - margin)
            spread += min(chances[locus], 1 - chances[locus]) - margin
        return spread < 0.03 * n_bits
