"""What stands between a string and the objective: its canonical form, constraints, the cache."""
cimport cython
from libc.float cimport DBL_MAX

from iagacore._core.base.bits cimport as_words, unpacked, words_of
from iagacore._core.base.memory cimport address
from iagacore._core.base.rng cimport rng_seed
from iagacore._core.gate.values cimport as_violation

import numpy as np


@cython.final
cdef class Gate(Arena):
    """It can screen a string for a search, but cannot evaluate one."""

    def __init__(
        self, Layout layout not None, word seed, *, decode=None, constraint=None,
        Fitness hard=None, Cache cache=None,
    ):
        self.layout, self.n_bits, self.n_words = layout, layout.n_bits, layout.n_words
        self.decode, self.constraint, self.hard, self.cache = decode, constraint, hard, cache
        self.constrained = constraint is not None or hard is not None
        self.reshapes = layout.bounded or not layout.binary
        self.loci = <int*>self.alloc(self.n_bits if layout.bounded else 0, sizeof(int))
        rng_seed(&self.rng, seed)

    cdef double violation(self, const word* row) except -1 nogil:
        cdef double total = self.hard.violation(row) if self.hard is not None else 0
        if self.constraint is not None:
            with gil:
                if self.decode is None:
                    strings = unpacked(row, 1, self.n_bits)
                else:
                    strings = self.decode(words_of(row, 1, self.n_words))
                total += as_violation(self.constraint(strings[0]))
        return min(total, DBL_MAX)

    def canonical(self, packed):
        packed = as_words(packed, self.n_words).copy()
        cdef word* rows = <word*>address(packed)
        for i in range(len(packed)):
            self.settle(rows + i * self.n_words)
        return packed

    def violations(self, packed):
        packed = as_words(packed, self.n_words)
        cdef const word* rows = <word*>address(packed)
        return np.array([self.violation(rows + i * self.n_words) for i in range(len(packed))])

    def are_new(self, packed):
        """For each canonical string, whether it has never been proposed or told."""
        packed = as_words(packed, self.n_words)
        answers = np.ones(len(packed), bool)
        cdef const word* rows = <word*>address(packed)
        cdef char* new = <char*>address(answers)
        for i in range(len(packed) if self.cache is not None and self.cache.size else 0):
            new[i] = self.cache.find(self.cache.fingerprint(rows + i * self.n_words)) == NULL
        return answers
