"""Counting through a small space, once the other searches find little in it that is new."""
cimport cython

from iagacore._core.auto.search cimport Search
from iagacore._core.base.cpu cimport word
from iagacore._core.base.method cimport Batch

cdef enum:
    MOST_BITS = 21


@cython.final
cdef class Census(Search):
    cdef word count, origin

    cdef double promise(self) noexcept:
        if self.n_bits > MOST_BITS or self.count >> self.n_bits:
            return 0
        return 1e3 if self.board.n_idle > 12 else 0

    cdef bint wants_strand(self) noexcept:
        return True

    def strand(self, Batch probe):
        cdef word row
        while True:
            if self.count == 0:
                self.origin = self.board.best[0]
            row = (self.count ^ self.origin) & ((<word>1 << self.n_bits) - 1)
            self.count += 1
            probe.size = 0
            probe.append(&row)
            yield
