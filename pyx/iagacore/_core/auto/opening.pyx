"""The opening: one climb. Its first sweep solves a linear function and shows which loci matter."""
cimport cython
from libc.math cimport fabs
from libc.string cimport memcpy

from iagacore._core.auto.climber cimport Climber
from iagacore._core.auto.search cimport Search
from iagacore._core.base.bits cimport flip_bit, get_bit
from iagacore._core.base.memory cimport address
from iagacore._core.base.method cimport Batch
from iagacore._core.base.score cimport better, measured

import numpy as np

cdef enum:
    MOST_SWEEPS = 6
    N_FIRST = 12  # flips made before asking whether their effects last
    N_RETESTED = 8
    FEWEST_BITS = 32  # on shorter strings every flip upsets the others


@cython.final
cdef class Opening(Search):
    cdef double promise(self) noexcept:
        return 0 if self.board.opened or self.board.leaning else 1e6

    def strand(self, Batch probe):
        cdef Climber climber = Climber(self.board, probe)
        cdef long long before
        cdef Py_ssize_t first = 0
        climber.width = self.board.width
        climber.stand_on(self.board.best, self.board.best_score)
        if self.n_bits >= FEWEST_BITS:
            first = min(self.n_bits, max(N_FIRST, self.board.width))
            yield from climber.sweep(0, first, True)
            yield from self.test_roughness(climber, probe)
        for sweep in range(MOST_SWEEPS):
            if better(self.board.best_score, climber.score):
                climber.stand_on(self.board.best, self.board.best_score)
                first = 0
            before = 0 if sweep == 0 else climber.n_improvements
            yield from climber.sweep(first, self.n_bits, True)
            if sweep == 0:
                self.board.neutrality = <double>climber.n_neutral / max(1, climber.n_tried)
            if climber.n_improvements == before:
                break
            if self.board.neutrality > 0.6 or self.board.rough:
                break
            first = 0
            for _ in range(MOST_SWEEPS):  # most later gains lie among the near misses
                self.put_near_misses_first(climber)
                before = climber.n_improvements
                yield from climber.sweep(0, self.n_bits // 4, True)
                if climber.n_improvements == before:
                    break
        self.board.opened = True

    def test_roughness(self, Climber climber, Batch probe):
        """If a few other flips scramble a flip's effect, as with accuracies, climbing is blind.

        The search by frequencies then goes first.
        """
        cdef double old, new
        cdef Py_ssize_t n_steady = 0, n_upset = 0, n_tested = 0
        cdef int locus
        sizes = sorted([fabs(self.board.effects[locus]) for locus in climber.order[:N_FIRST]])
        n_sizes = 1 + sum([sizes[i] > sizes[i - 1] * (1 + 1e-9) for i in range(1, N_FIRST)])
        if n_sizes <= 1 + (sizes[0] == 0 and sizes[N_FIRST // 2] == 0):
            return  # a plain count, or a plateau
        if self.board.fewest_ones == self.board.most_ones:
            return
        # Coarse values often repeat by chance, and coarse fractions mark a score on a test set.
        fractional = any([size % 1 for size in sizes])
        cdef Py_ssize_t enough = 7 if n_sizes >= N_FIRST - 1 else 2 if fractional else 4
        # A warp rescales all effects a little, but it leaves none at exactly 0.
        cdef double notable = 0.2 if sizes[0] == 0 else 0.45
        while n_upset < enough and n_steady <= N_RETESTED - enough and measured(climber.score):
            probe.size = 0
            for locus in climber.order[n_tested:min(n_tested + self.board.width, N_RETESTED)]:
                flip_bit(probe.append(climber.x), locus)
            yield
            for i in range(probe.size):
                locus = climber.order[n_tested]
                old = self.board.effects[locus] * (1 - 2 * get_bit(climber.x, locus))
                new = probe.scores[i].value - climber.score.value
                n_upset += fabs(new - old) > notable * max(fabs(new), fabs(old))
                n_tested += 1
                n_steady = n_tested - n_upset
        self.board.rough = self.board.leaning = n_upset >= enough

    cdef int put_near_misses_first(self, Climber climber) except -1:
        effects = np.empty(self.n_bits)
        memcpy(address(effects), self.board.effects, self.n_bits * sizeof(double))
        order = np.abs(effects).argsort(kind="stable").astype(np.intc)
        memcpy(climber.order, address(order), self.n_bits * sizeof(int))
        return 0
