"""Clause weighting: at a local optimum, the parts that are not met grow heavier."""
cimport cython
from libc.math cimport fabs, round

from iagacore._core.base.bits cimport get_bit
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.rng cimport rng_below
from iagacore._core.solvers.landscape cimport Landscape
from iagacore._core.solvers.walker cimport Walker

cdef enum:
    N_SAMPLED = 32  # flips compared, or parts raised, in one step
    FIRST_PHASE = 2000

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
    cdef long long clock, n_raises, n_phases, phase_ends_at
    cdef int delay  # raises from one easing of the weights to the next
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
            mean += fabs(self.tallies[c].weight)
        mean = max(mean / max(1, n_parts - self.parts.n_hard), 5e-324)
        for c in range(n_parts):
            self.units[c] = -1 if self.parts.is_hard(c) else self.tallies[c].weight / mean
            if fabs(self.units[c]) < 1e-300:  # underflow
                self.units[c] = 1e-300 if self.tallies[c].weight > 0 else -1e-300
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
            if self.clock > self.phase_ends_at:
                self.begin_phase()
            if self.rising.size:
                self.move(self.best_rising())
            elif self.unmet_hard.size:
                self.escape(self.unmet_hard)
            elif self.unmet_soft.size:
                self.escape(self.unmet_soft)
        return self.work

    cdef void begin_phase(self) noexcept nogil:
        """No one delay suits all problems, so phases take turns with several, each afresh."""
        cdef int c
        while self.raised.size:
            c = self.raised.members[0]
            self.reweigh(c, 1 - round(self.tallies[c].weight / self.units[c]))
        self.delay = 3 << (self.n_phases % 6)
        self.n_phases += 1
        self.phase_ends_at = self.clock + FIRST_PHASE + 4 * self.n_bits + self.clock // 12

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
        for i in range(min(unmet.size, N_SAMPLED)):
            self.reweigh(self.sample(unmet, i, N_SAMPLED), 1)
        self.n_raises += 1
        if self.n_raises % self.delay == 0:
            for i in range(self.raised.size - 1, -1, -1):
                self.reweigh(self.raised.members[i], -1)
        if not self.rising.size:
            c = unmet.members[rng_below(&self.rng, unmet.size)]
            self.meet(c)

    cdef inline void reweigh(self, int c, double steps) noexcept nogil:
        self.tallies[c].weight += steps * self.units[c]
        self.share_out(c, steps * self.units[c])
        self.raised.put(c, self.tallies[c].weight / self.units[c] > 1.5)
        self.work += 30

    cdef void meet(self, int c) noexcept nogil:
        """Complete a wanted conjunction, or break an unwanted one if that is free."""
        cdef int literal, chosen = -1
        for i in range(self.parts.starts[c], self.parts.starts[c + 1]):
            literal = self.parts.literals[i]
            if self.units[c] > 0:
                if get_bit(self.x, literal >> 1) != literal & 1:
                    self.move(literal >> 1)
            elif chosen < 0 or self.beats(literal >> 1, chosen):
                chosen = literal >> 1
        if chosen >= 0 and self.gain(chosen) > -TINY:
            self.move(chosen)
