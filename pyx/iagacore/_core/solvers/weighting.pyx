"""Clause weighting: at a local optimum, the parts that are not met grow heavier."""
cimport cython
from libc.math cimport INFINITY, fabs

from iagacore._core.base.bits cimport get_bit
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.rng cimport rng_below
from iagacore._core.solvers.landscape cimport Landscape
from iagacore._core.solvers.walker cimport Walker

import os
cdef int N_SAMPLED = int(os.environ.get("NS", 32)), DELAY=int(os.environ.get("DELAY", 10)), MAX_RAISED = int(os.environ.get("MR", 32))
cdef double SOFT = float(os.environ.get("SOFT", 1))

cdef double TINY = 1e-9  # gains below this are rounding; weights are scaled to about 1


@cython.final
cdef class Bag(Arena):
    """A set of small ints that can be sampled."""

    cdef int* members
    cdef int* places  # one past a member's place, or 0
    cdef Py_ssize_t size

    def __init__(self, Py_ssize_t bound):
        self.members = <int*>self.alloc(bound, sizeof(int))
        self.places = <int*>self.alloc(bound, sizeof(int))

    cdef inline void put(self, int member, bint inside) noexcept nogil:
        if inside and not self.places[member]:
            self.members[self.size] = member
            self.size += 1
            self.places[member] = <int>self.size
        elif self.places[member] and not inside:
            self.size -= 1
            self.members[self.places[member] - 1] = self.members[self.size]
            self.places[self.members[self.size]] = self.places[member]
            self.places[member] = 0


@cython.final
cdef class Weighting(Walker):
    cdef Bag rising  # loci whose flip gains
    cdef Bag unmet_hard, unmet_soft
    cdef Bag raised  # parts above their own weight
    cdef double* units  # a part's own weight, signed; it grows and shrinks by as much
    cdef long long* flipped_at
    cdef long long clock, n_raises
    cdef double work

    def __init__(self, Landscape landscape, start, word seed):
        super().__init__(landscape, start, seed)
        cdef Py_ssize_t n_parts = self.parts.n_conjunctions
        cdef double mean = 0
        self.rising, self.raised = Bag(self.n_bits), Bag(n_parts)
        self.unmet_hard, self.unmet_soft = Bag(n_parts), Bag(n_parts)
        self.units = <double*>self.alloc(n_parts, sizeof(double))
        self.flipped_at = <long long*>self.alloc(self.n_bits, sizeof(long long))
        for c in range(n_parts):
            mean += fabs(self.tallies[c].weight) / max(1, n_parts - self.parts.n_hard)
        for c in range(n_parts):
            self.units[c] = -1 if self.parts.is_hard(c) else self.tallies[c].weight / mean
            self.tallies[c].weight = self.units[c]
            self.on_toggle(<int>c, -1)
        self.watched = True
        self.restart(self.x)

    cdef void on_gain(self, int locus) noexcept nogil:
        self.rising.put(locus, self.gain(locus) > TINY)

    cdef void on_toggle(self, int c, int held) noexcept nogil:
        if not self.parts.is_hard(c):
            self.unmet_soft.put(c, held * self.units[c] < 0)
        elif self.parts.starts[c + 1] > self.parts.starts[c]:
            self.unmet_hard.put(c, held > 0)

    cdef double search(self, long long n_moves) noexcept nogil:
        cdef long long end = self.clock + n_moves
        self.work = n_moves * (3 * self.landscape.work + 60)
        while self.clock < end:
            self.clock += 1
            if self.rising.size:
                self.move(self.best_rising())
            elif self.unmet_hard.size:
                self.escape(self.unmet_hard)
            elif self.unmet_soft.size:
                self.escape(self.unmet_soft)
        return self.work

    cdef inline void move(self, int locus) noexcept nogil:
        self.flip(locus)
        self.flipped_at[locus] = self.clock
        self.on_gain(locus)
        if self.n_violated <= self.best_score.violation:
            self.keep()

    cdef inline bint beats(self, int locus, int rival) noexcept nogil:
        cdef double lead = self.gain(locus) - self.gain(rival)
        return lead > TINY or (lead > -TINY and self.flipped_at[locus] < self.flipped_at[rival])

    cdef inline int sample(self, Bag bag, Py_ssize_t i, Py_ssize_t most) noexcept nogil:
        """The i-th of `most` members: of all if they are few, else a random one."""
        return bag.members[i if bag.size <= most else rng_below(&self.rng, bag.size)]

    cdef int best_rising(self) noexcept nogil:
        cdef int locus, chosen = self.sample(self.rising, 0, N_SAMPLED)
        for i in range(1, min(self.rising.size, N_SAMPLED)):
            locus = self.sample(self.rising, i, N_SAMPLED)
            if self.beats(locus, chosen):
                chosen = locus
        return chosen

    cdef void escape(self, Bag unmet) noexcept nogil:
        cdef int c
        for i in range(min(unmet.size, MAX_RAISED)):
            self.reweigh(self.sample(unmet, i, MAX_RAISED), 1)
        self.n_raises += 1
        if self.n_raises % DELAY == 0:
            for i in range(min(self.raised.size, DELAY * MAX_RAISED) - 1, -1, -1):
                self.reweigh(self.sample(self.raised, min(i, self.raised.size - 1), DELAY * MAX_RAISED), -1)
        if not self.rising.size:
            c = unmet.members[rng_below(&self.rng, unmet.size)]
            self.meet(c)

    cdef inline void reweigh(self, int c, int steps) noexcept nogil:
        self.tallies[c].weight += steps * self.units[c]
        self.share_out(c, steps * self.units[c])
        self.raised.put(c, self.tallies[c].weight / self.units[c] > 1.5)
        self.work += 30

    cdef void meet(self, int c) noexcept nogil:
        """Complete a wanted conjunction, or break an unwanted one at its cheapest locus."""
        cdef int literal, chosen = -1
        for i in range(self.parts.starts[c], self.parts.starts[c + 1]):
            literal = self.parts.literals[i]
            if self.units[c] > 0:
                if get_bit(self.x, literal >> 1) != literal & 1:
                    self.move(literal >> 1)
            elif chosen < 0 or self.beats(literal >> 1, chosen):
                chosen = literal >> 1
        if chosen >= 0 and self.gain(chosen) > -SOFT:
            self.move(chosen)
