"""A string built one locus at a time, with whatever the hard parts then force."""
cimport cython
from libc.math cimport fabs
from libc.string cimport memset

from iagacore._core.base.bits cimport put_bit, words_for
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena, address
from iagacore._core.fitness.parts cimport Parts, heed
from iagacore._core.solvers.landscape cimport Landscape, Link

import numpy as np


@cython.final
cdef class Greedy(Arena):
    cdef Landscape landscape
    cdef Parts parts
    cdef double* wishes  # above 0 if the soft parts would have a locus at 1
    cdef int* order  # strong wishes first, and of those the loci in few parts
    cdef int* n_open  # literals of a hard part that do not hold yet
    cdef char* is_set
    cdef int* queue  # the literals that were made to hold
    cdef Py_ssize_t n_set

    def __init__(self, Landscape landscape not None):
        cdef Parts parts = landscape.parts
        cdef const int* starts = landscape.conjunction_starts
        cdef Py_ssize_t n = parts.n_bits
        cdef Link link
        self.landscape, self.parts = landscape, parts
        self.wishes = <double*>self.alloc(n, sizeof(double))
        self.n_open = <int*>self.alloc(parts.n_conjunctions, sizeof(int))
        self.is_set, self.queue = <char*>self.alloc(n, 1), <int*>self.alloc(n, sizeof(int))
        ranks = np.empty(n)
        cdef double* rank = <double*>address(ranks)
        for locus in range(n):
            heed(locus)
            for link in landscape.conjunction_links[starts[locus]:starts[locus + 1]]:
                if not parts.is_hard(link.part):
                    weight = landscape.sign * parts.weights[link.part]
                    self.wishes[locus] += weight if link.detail else -weight
            rank[locus] = -fabs(self.wishes[locus]) / max(1, starts[locus + 1] - starts[locus])
        self.order = <int*>self.adopt(np.argsort(ranks, kind="stable"), "intc", n)

    def build(self, bit=None):
        """A free locus gets `bit`, or by default its wish. The string may be infeasible."""
        cdef Parts parts = self.parts
        cdef int locus, literal, given = -1 if bit is None else bool(bit)
        cdef Py_ssize_t n_ordered = 0
        cdef const int* starts = self.landscape.conjunction_starts
        cdef Link link
        words = np.zeros(words_for(parts.n_bits), np.uint64)
        cdef word* row = <word*>address(words)
        memset(self.is_set, 0, parts.n_bits)
        self.n_set = 0
        for c in range(parts.n_conjunctions):
            self.n_open[c] = parts.starts[c + 1] - parts.starts[c]
            self.guard(c)
        for done in range(parts.n_bits):
            heed(done)
            while done == self.n_set:
                locus = self.order[n_ordered]
                self.assign(2 * locus + (self.wishes[locus] > 0 if given < 0 else given))
                n_ordered += 1
            literal = self.queue[done]
            locus = literal >> 1
            put_bit(row, locus, literal & 1)
            for link in self.landscape.conjunction_links[starts[locus]:starts[locus + 1]]:
                if link.detail == literal & 1:
                    self.n_open[link.part] -= 1
                    self.guard(link.part)
        return words

    cdef inline void guard(self, Py_ssize_t c) noexcept:
        """Keep the last open literal of a hard part from holding."""
        if self.n_open[c] == 1 and self.parts.is_hard(c):
            for literal in self.parts.literals[self.parts.starts[c]:self.parts.starts[c + 1]]:
                self.assign(literal ^ 1)

    cdef inline void assign(self, int literal) noexcept:
        if not self.is_set[literal >> 1]:
            self.is_set[literal >> 1] = True
            self.queue[self.n_set] = literal
            self.n_set += 1
