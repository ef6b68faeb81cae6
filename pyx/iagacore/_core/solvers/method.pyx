"""The method for a problem that states its structure: it hands on a model solver's strings."""
cimport cython

from iagacore._core.base.bits cimport copy_row
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.proposer cimport Generational
from iagacore._core.base.score cimport better
from iagacore._core.solvers.local cimport packed


@cython.final
cdef class SolverMethod(Generational):
    """Ctrl-C can strike only inside the solver, so it is noted here what was handed on."""

    cdef object solver, handed

    def __init__(self, Py_ssize_t n_bits, solver, word seed):
        super().__init__(n_bits, 1, 1, seed)
        self.solver, self.needs_gil = solver, True
        self.put(solver.opening())

    cdef int put(self, row) except -1:
        cdef Arena scratch = Arena()
        if row is None:
            return 0
        copy_row(self.batch.rows, <word*>scratch.adopt(row, "uint64", self.n_words), self.n_words)
        return 1

    cdef int begin(self) except -1 nogil:
        cdef Py_ssize_t best = 0
        for i in range(self.batch.size):
            best = i if better(self.batch.scores[i], self.batch.scores[best]) else best
        with gil:
            self.solver.start = packed(self.batch.row(best), self.n_words)
        return 0

    cdef int propose(self) except -1 nogil:
        with gil:
            recent, moves = self.solver.step()
            best = self.solver.best
            self.batch.size = self.put(recent if best is self.handed else best.row)
            self.handed, self.moves, self.proven = best, moves, best.proven
        return 1
