"""The opening: one climb. Its first sweep solves a linear function and shows which loci matter."""
cimport cython
from libc.string cimport memcpy

from iagacore._core.auto.climber cimport Climber
from iagacore._core.auto.search cimport Search
from iagacore._core.base.memory cimport address
from iagacore._core.base.method cimport Batch

import numpy as np

cdef enum:
    MOST_SWEEPS = 4


@cython.final
cdef class Opening(Search):
    cdef double promise(self) noexcept:
        return 0 if self.board.opened else 1e6

    def strand(self, Batch probe):
        cdef Climber climber = Climber(self.board, probe)
        cdef long long before
        climber.width = self.board.width
        climber.stand_on(self.board.best, self.board.best_score)
        for sweep in range(MOST_SWEEPS):
            before = climber.n_improvements
            yield from climber.sweep(True)
            if sweep == 0:
                self.board.neutrality = <double>climber.n_neutral / self.n_bits
            if climber.n_improvements == before or self.board.neutrality > 0.6:
                break
            self.put_near_misses_first(climber)
        self.board.opened = True

    cdef int put_near_misses_first(self, Climber climber) except -1:
        effects = np.empty(self.n_bits)
        memcpy(address(effects), self.board.effects, self.n_bits * sizeof(double))
        order = np.abs(effects).argsort(kind="stable").astype(np.intc)
        memcpy(climber.order, address(order), self.n_bits * sizeof(int))
        return 0
