"""The best strings within two flips of a given one."""
cimport cython
from libc.math cimport INFINITY, fabs

from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.solvers.landscape cimport Landscape
from iagacore._core.solvers.walker cimport Walker

from heapq import heappush, heappushpop

import numpy as np

cdef double MOST_WORK = 2e7  # for the pairs around one string: hundredths of a second


@cython.final
cdef class Neighbours(Walker):
    cdef double worst  # change that leaves a string feasible

    def __init__(self, Landscape landscape, start):
        super().__init__(landscape, start, 0)
        cdef double total = 1e-300
        for c in range(self.parts.n_conjunctions):
            total += fabs(self.tallies[c].weight)
        for c in range(self.parts.n_conjunctions):
            if self.parts.is_hard(c):
                self.tallies[c].weight = -4 * total
        self.worst = -2 * total if self.parts.n_hard else -INFINITY

    def around(self, row, Py_ssize_t count, double least_gain, double most_gain):
        """The loci to flip in a feasible `row` for its `count` best feasible neighbours.

        Only gains above `least_gain` and up to `most_gain` count. On a large model the first of
        two flips is one of the best single ones.
        """
        cdef Arena scratch = Arena()
        cdef int first, second
        cdef double total, bar = max(self.worst, least_gain)
        cdef list heap = []
        self.restart(<word*>scratch.adopt(row, "uint64", self.n_words))
        cdef double* gains = <double*>scratch.alloc(self.n_bits, sizeof(double))
        cdef char* done = <char*>scratch.alloc(self.n_bits, 1)
        for first in range(<int>self.n_bits):
            gains[first] = self.gain(first)
        losses = -np.frombuffer((<char*>gains)[:self.n_bits * sizeof(double)])
        ranked = losses.argsort(kind="stable")
        cdef const int* order = <int*>scratch.adopt(ranked, "intc", self.n_bits)
        self.work = 0
        for first in order[:self.n_bits]:
            if bar < gains[first] <= most_gain:
                bar = enter(heap, count, (gains[first], (first,)), bar)
            if self.work > MOST_WORK:
                continue
            done[first] = True
            self.flip(first)
            for second in range(<int>self.n_bits):
                total = gains[first] + self.gain(second)
                if bar < total <= most_gain and not done[second]:
                    bar = enter(heap, count, (total, (first, second)), bar)
            self.flip(first)
            self.work += self.n_bits
        return [loci for _, loci in heap]


cdef double enter(list heap, Py_ssize_t count, tuple entry, double bar):
    """Keep the `count` best entries, and return the gain that the next must beat."""
    (heappush if len(heap) < count else heappushpop)(heap, entry)
    return heap[0][0] if len(heap) >= count else bar
