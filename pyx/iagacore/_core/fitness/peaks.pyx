"""Closeness to the nearest of some strings."""
cimport cython

from iagacore._core.base.bits cimport pack
from iagacore._core.base.cpu cimport popcount, word
from iagacore._core.fitness.fitness cimport Fitness


cdef inline Py_ssize_t nearest(
    const word* row, const word* peaks, Py_ssize_t n_peaks, Py_ssize_t n_words
) noexcept nogil:
    cdef Py_ssize_t peak, i, distance, least = 64 * n_words
    for peak in range(n_peaks):
        distance = 0
        for i in range(n_words):
            distance += popcount(row[i] ^ peaks[peak * n_words + i])
        least = min(least, distance)
    return least


@cython.final
cdef class PeaksFitness(Fitness):
    cdef const word* peaks
    cdef Py_ssize_t n_peaks

    def __init__(self, peaks, Py_ssize_t n_bits):
        packed = pack(peaks, n_bits, "peaks")
        super().__init__(n_bits, packed.size)
        self.n_peaks = len(packed)
        self.peaks = <word*>self.adopt(packed, "uint64", self.n_peaks * self.n_words)

    cdef double value(self, const word* row) noexcept nogil:
        cdef Py_ssize_t distance
        if self.n_words == 1:  # a constant width lets the compiler drop the inner loop
            distance = nearest(row, self.peaks, self.n_peaks, 1)
        elif self.n_words == 2:
            distance = nearest(row, self.peaks, self.n_peaks, 2)
        else:
            distance = nearest(row, self.peaks, self.n_peaks, self.n_words)
        return <double>(self.n_bits - distance) / self.n_bits
