"""Closeness to the nearest of some strings."""
cimport cython
from libc.stdint cimport uint8_t

from iagacore._core.base.bits cimport get_bit, pack
from iagacore._core.base.cpu cimport popcount, word
from iagacore._core.fitness.fitness cimport Fitness
from iagacore._core.fitness.lookup cimport BLOCK_WORDS, Lookup


@cython.final
cdef class PeaksFitness(Fitness):
    cdef const word* peaks
    cdef Py_ssize_t n_peaks
    cdef Lookup agreements  # with each peak, in a byte

    def __init__(self, peaks, Py_ssize_t n_bits):
        packed = pack(peaks, n_bits, "peaks")
        super().__init__(n_bits, packed.size)
        self.n_peaks = len(packed)
        self.peaks = <word*>self.adopt(packed, "uint64", self.n_peaks * self.n_words)
        if n_bits <= 255:
            self.agreements = Lookup.if_faster(n_bits, 8 * self.n_peaks, packed.size)
        if self.agreements is not None:
            self.agreements.counts = True
            for peak in range(self.n_peaks):
                for locus in range(<int>n_bits):
                    bit = get_bit(self.peaks + peak * self.n_words, locus)
                    self.agreements.raise_on(8 * peak, 2 * locus + bit)

    cdef double value(self, const word* row) noexcept nogil:
        cdef Py_ssize_t distance, least = self.n_bits
        if self.agreements is not None:
            return <double>self.looked_up(row) / self.n_bits
        for peak in range(self.n_peaks):
            distance = 0
            for i in range(self.n_words):
                distance += popcount(row[i] ^ self.peaks[peak * self.n_words + i])
            least = min(least, distance)
        return <double>(self.n_bits - least) / self.n_bits

    cdef uint8_t looked_up(self, const word* row) noexcept nogil:
        cdef word[BLOCK_WORDS] counts
        cdef uint8_t most = 0
        for block in range(self.agreements.n_blocks):
            self.agreements.read(counts, block, row)
            for i in range(<int>sizeof(counts)):
                most = max(most, (<uint8_t*>counts)[i])
        return most
