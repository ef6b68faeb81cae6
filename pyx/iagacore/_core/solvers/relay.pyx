"""The method for a problem that states its structure: it hands on a model solver's records."""
cimport cython

from iagacore._core.base.bits cimport copy_row
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena, address
from iagacore._core.base.proposer cimport Generational
from iagacore._core.base.score cimport better

import numpy as np


@cython.final
cdef class Relay(Generational):
    cdef object solver

    def __init__(self, Py_ssize_t n_bits, solver, word seed):
        super().__init__(n_bits, 1, 1, seed)
        self.solver, self.needs_gil = solver, True

    cdef int begin(self) except -1 nogil:
        cdef Py_ssize_t best = 0
        for i in range(self.batch.size):
            best = i if better(self.batch.scores[i], self.batch.scores[best]) else best
        with gil:
            start = np.empty(self.n_words, np.uint64)
            copy_row(<word*>address(start), self.batch.row(best), self.n_words)
            self.solver.start = start
        return 0

    cdef int propose(self) except -1 nogil:
        with gil:
            record, self.moves = self.solver.step()
            self.proven = self.solver.proven
            self.batch.size = record is not None
            if record is not None:
                scratch = Arena()
                copy_row(
                    self.batch.rows, <word*>scratch.adopt(record, "uint64", self.n_words),
                    self.n_words,
                )
        return 1
