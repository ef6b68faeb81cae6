"""Simulated annealing, restarted with ever longer schedules."""
cimport cython
from libc.math cimport INFINITY, fabs, log, pow

from iagacore._core.base.cpu cimport word
from iagacore._core.base.rng cimport rng_below, rng_uniform
from iagacore._core.solvers.landscape cimport Landscape
from iagacore._core.solvers.walker cimport Walker

cdef enum:
    N_DRAWS = 1 << 12
    STRETCH = 64  # loci that share one random offset into the draws

cdef double HOT = 0.2, COLD = 0.032, GROWTH = 1.3

# Quantiles of the exponential distribution, scattered: a loss under temperature * draw is taken.
cdef double[N_DRAWS + STRETCH] DRAWS


cdef void fill_draws():
    from random import Random
    ranks = list(range(N_DRAWS))
    Random(0).shuffle(ranks)
    for i in range(N_DRAWS + STRETCH):
        DRAWS[i] = -log((<double>ranks[i % N_DRAWS] + 0.5) / N_DRAWS)


fill_draws()


@cython.final
cdef class Annealing(Walker):
    """Temperatures are fractions of the mean loss of a flip at the last local optimum."""

    cdef Py_ssize_t cursor, sweep, n_sweeps, n_flipped
    cdef double length, temperature, cooling

    def __init__(self, Landscape landscape, start, word seed):
        super().__init__(landscape, start, seed)
        self.length = 12

    cdef double search(self, long long n_moves) noexcept nogil:
        cdef Py_ssize_t locus, end
        cdef const double* draws
        cdef const double* way = self.way
        cdef const double* field = self.field
        cdef double bar, work = 2.0 * n_moves
        while n_moves > 0:
            end = min(self.n_bits, self.cursor + min(STRETCH, n_moves))
            draws, bar = DRAWS + rng_below(&self.rng, N_DRAWS), -self.temperature
            for locus in range(self.cursor, end):
                if way[locus] * field[locus] > bar * draws[locus & (STRETCH - 1)]:
                    self.flip(<int>locus)
                    self.n_flipped += 1
            n_moves -= end - self.cursor
            self.cursor = end
            if end == self.n_bits:
                work += self.n_flipped * (self.landscape.work + 20)
                self.end_sweep()
        return work

    cdef void end_sweep(self) noexcept nogil:
        self.keep()
        self.sweep += 1
        self.temperature = self.temperature * self.cooling if self.sweep < self.n_sweeps else 0
        if self.sweep > self.n_sweeps and (self.n_flipped == 0 or self.sweep > self.n_sweeps + 3):
            self.reheat()
        self.cursor = self.n_flipped = 0

    cdef void reheat(self) noexcept nogil:
        cdef Py_ssize_t count
        self.restart(self.x)
        cdef double loss = self.mean_loss(INFINITY, &count)
        # Penalties swamp the mean, so if some losses are far smaller, they get turns of their own.
        cdef double small = self.mean_loss(loss / 16, &count)
        if 25 * count > self.n_bits and rng_below(&self.rng, 2):
            loss = 2 * small
        cdef double hot = HOT * pow(2, rng_uniform(&self.rng) - 0.5)
        self.sweep, self.n_sweeps = 0, <Py_ssize_t>self.length
        self.length *= GROWTH
        self.temperature = hot * loss
        self.cooling = pow(COLD / hot, 1.0 / self.n_sweeps)

    cdef double mean_loss(self, double below, Py_ssize_t* count) noexcept nogil:
        cdef double total = 0
        count[0] = 0
        for field in self.field[:self.n_bits]:
            if 0 < fabs(field) < below:
                total += fabs(field)
                count[0] += 1
        return total / max(count[0], 1)
