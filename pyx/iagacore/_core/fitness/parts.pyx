"""The sum-of-parts model behind NK, MaxSAT, patterns, QUBO, Max-Cut and all that Auto learns."""
cimport cython

from iagacore._core.base.bits cimport words_for

import numpy as np


cdef int check_layout(starts, items, Py_ssize_t bound) except -1:
    if starts[0] != 0 or (np.diff(starts) < 0).any():
        raise ValueError("the starts of parts must rise from 0")
    if len(items) and not 0 <= np.min(items) <= np.max(items) < bound:
        raise ValueError("a part names a locus outside the string")
    return 0


@cython.final
cdef class Parts(Arena):
    """A constant, weighted conjunctions and small tables. A weight of -inf forbids."""

    def __init__(self, Py_ssize_t n_bits, double constant, conjunctions=None, tables=None):
        self.n_bits, self.constant = n_bits, constant
        starts, literals, weights = conjunctions or ([0], [], [])
        self.read_conjunctions(starts, literals, weights)
        starts, loci, cells = tables or ([0], [], [])
        self.read_tables(starts, loci, cells)

    def conjunctions(self):
        """Copies of their starts, literals and weights."""
        cdef Py_ssize_t count = self.n_conjunctions
        return (
            np.frombuffer((<char*>self.starts)[:(count + 1) * sizeof(int)], np.intc),
            np.frombuffer((<char*>self.literals)[:self.starts[count] * sizeof(int)], np.intc),
            np.frombuffer((<char*>self.weights)[:count * sizeof(double)]),
        )

    def appraise(self, row, double sign):
        """A packed string's standing, which compares like a score, and whether it is perfect."""
        cdef Arena scratch = Arena()
        cdef bint perfect
        cdef Score score = self.score(
            <word*>scratch.adopt(row, "uint64", words_for(self.n_bits)), sign, &perfect
        )
        return (-score.violation, score.value), perfect

    cdef Score score(self, const word* row, double sign, bint* perfect) noexcept nogil:
        """Summed afresh, without the constant. It is `perfect` if every part is at its best."""
        cdef double cell, total = 0
        cdef Py_ssize_t index, n_violated = 0
        cdef int held, flawless = True
        for c in range(self.n_conjunctions):
            held = 1
            for literal in self.literals[self.starts[c]:self.starts[c + 1]]:
                held &= get_bit(row, literal >> 1) == literal & 1
            n_violated += held & self.is_hard(c)
            cell = 0 if self.is_hard(c) else sign * self.weights[c]
            total, flawless = total + held * cell, flawless & (held == (cell > 0))
        for t in range(self.n_tables):
            index = self.offsets[t] + self.index(t, row)
            cell = sign * self.cells[index]
            total, index = total + cell, self.offsets[t]
            while flawless and index < self.offsets[t + 1]:
                flawless, index = sign * self.cells[index] <= cell, index + 1
        perfect[0] = flawless
        return Score(-INFINITY if n_violated else total, n_violated)

    cdef int read_conjunctions(self, starts, literals, weights) except -1:
        """Keep those that can hold and have a weight, with each locus once."""
        check_layout(starts, literals, 2 * self.n_bits)
        cdef Arena scratch = Arena()
        cdef Py_ssize_t c, i, end, n_given = len(starts) - 1, n_literals = starts[n_given]
        cdef const int* start = <int*>scratch.adopt(starts, "intc", n_given + 1)
        cdef const int* literal = <int*>scratch.adopt(literals, "intc", n_literals)
        cdef const double* weight = <double*>scratch.adopt(weights, float, n_given)
        cdef int* seen_in = <int*>scratch.alloc(2 * self.n_bits, sizeof(int))
        self.starts = <int*>self.alloc(n_given + 1, sizeof(int))
        self.literals = <int*>self.alloc(n_literals, sizeof(int))
        self.weights = <double*>self.alloc(n_given, sizeof(double))
        for c in range(n_given):
            heed(c)
            end = self.starts[self.n_conjunctions]
            for i in range(start[c], start[c + 1]):
                if seen_in[literal[i] ^ 1] == c + 1:
                    break
                if seen_in[literal[i]] != c + 1:
                    seen_in[literal[i]] = <int>c + 1
                    self.literals[end] = literal[i]
                    end += 1
            else:
                if start[c] == start[c + 1] and weight[c] != -INFINITY:
                    self.constant += weight[c]
                elif weight[c] != 0:
                    self.longest = max(self.longest, end - self.starts[self.n_conjunctions])
                    self.n_hard += weight[c] == -INFINITY
                    self.weights[self.n_conjunctions] = weight[c]
                    self.n_conjunctions += 1
                    self.starts[self.n_conjunctions] = <int>end
        return 0

    cdef int read_tables(self, starts, loci, cells) except -1:
        check_layout(starts, loci, self.n_bits)
        cdef Py_ssize_t t, width
        self.n_tables = len(starts) - 1
        self.table_starts = <int*>self.adopt(starts, "intc", self.n_tables + 1)
        self.loci = <int*>self.adopt(loci, "intc", self.table_starts[self.n_tables])
        self.offsets = <Py_ssize_t*>self.alloc(self.n_tables + 1, sizeof(Py_ssize_t))
        for t in range(self.n_tables):
            width = self.table_starts[t + 1] - self.table_starts[t]
            if width > 30:
                raise ValueError(f"a table over {width} loci cannot be indexed")
            self.longest = max(self.longest, width)
            self.offsets[t + 1] = self.offsets[t] + (<Py_ssize_t>1 << width)
        self.cells = <double*>self.adopt(cells, float, self.offsets[self.n_tables])
        return 0
