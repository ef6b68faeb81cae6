"""Tabu search: always the best flip that was not made lately."""
cimport cython
from libc.math cimport INFINITY

from iagacore._core.base.cpu cimport word
from iagacore._core.base.rng cimport rng_below
from iagacore._core.solvers.landscape cimport Landscape
from iagacore._core.solvers.walker cimport Walker


@cython.final
cdef class Tabu(Walker):
    """A move scans all loci, so this suits models in which a flip touches a good part of them."""

    cdef long long* free_at
    cdef long long improved_at
    cdef double peak  # the best value since the last kick

    def __init__(self, Landscape landscape, start, word seed):
        super().__init__(landscape, start, seed)
        self.free_at = <long long*>self.alloc(self.n_bits, sizeof(long long))
        self.peak = self.value

    cdef void search(self, long long until) noexcept nogil:
        cdef Py_ssize_t locus, n = self.n_bits
        while self.work < until:
            self.work += 60 + 2 * n
            self.moves += 1
            locus = self.choose()
            if self.gain(locus) <= 0 and self.value > self.best_score.value:
                self.keep()
            self.flip(<int>locus)
            tenure = n // 64 + rng_below(&self.rng, min(n, 12 + n // 32))
            self.free_at[locus] = self.moves + 1 + tenure
            if self.value > self.peak:
                self.peak, self.improved_at = self.value, self.moves
            elif self.moves - self.improved_at > 4 * n:
                self.kick()

    cdef inline Py_ssize_t choose(self) noexcept nogil:
        """Scanning from a random locus breaks ties at random."""
        cdef Py_ssize_t locus, lap, first = rng_below(&self.rng, self.n_bits), chosen = first
        cdef double gain, top = -INFINITY, record = self.best_score.value - self.value
        for lap in range(2):
            for locus in range(0 if lap else first, first if lap else self.n_bits):
                gain = self.gain(locus)
                if gain > top and (self.free_at[locus] <= self.moves or gain > record):
                    chosen, top = locus, gain
        return chosen

    cdef void kick(self) noexcept nogil:
        self.restart(self.x)
        for _ in range(1 + rng_below(&self.rng, 1 + self.n_bits // 2)):
            self.flip(<int>rng_below(&self.rng, self.n_bits))
        self.peak, self.improved_at = self.value, self.moves
