"""The exact optimum of a narrow sum of parts, by variable elimination."""
cimport cython
from libc.math cimport INFINITY, log2
from libc.stdlib cimport qsort
from libc.string cimport memset

from iagacore._core.base.bits cimport flip_bit, get_bit, put_bit, words_for
from iagacore._core.base.cpu cimport lowest_bit, poll, word
from iagacore._core.base.memory cimport Arena, Chains, Ints, Table, address
from iagacore._core.fitness.parts cimport Parts

import numpy as np

cdef enum:
    MAX_WIDTH = 20  # neighbours of a locus when its turn comes
    MAX_CELLS = 1 << 28
    FREE = 2


cdef int ascending(const void* a, const void* b) noexcept nogil:
    return (<const int*>a)[0] - (<const int*>b)[0]


@cython.final
cdef class Elimination(Arena):
    """Plans on construction. `cells` is the work that `solve` needs, or 0 if it is too much."""

    cdef readonly long long cells
    cdef Parts parts
    cdef double sign
    cdef char* pinned  # the bit that is never worse at a locus, or FREE
    cdef Ints order, scopes, scope_starts  # each eliminated locus, and its neighbours then
    cdef int* turn  # a locus's place in the order
    cdef int* degree
    cdef Table edges
    cdef Chains neighbours, by_degree

    def __init__(self, Parts parts not None, double sign):
        self.parts, self.sign = parts, sign
        self.pinned = <char*>self.alloc(parts.n_bits, 1)
        self.turn = <int*>self.alloc(parts.n_bits, sizeof(int))
        self.degree = <int*>self.alloc(parts.n_bits, sizeof(int))
        self.order, self.scopes, self.scope_starts = Ints(), Ints(), Ints()
        self.edges, self.neighbours = Table(), Chains(parts.n_bits)
        self.by_degree = Chains(MAX_WIDTH + 1)
        with nogil:
            self.pin()
            if not (self.connect() and self.plan()):
                self.cells = 0
        self.edges = self.neighbours = self.by_degree = None

    cdef inline double weight(self, Py_ssize_t c) noexcept nogil:
        return -INFINITY if self.parts.is_hard(c) else self.sign * self.parts.weights[c]

    cdef void pin(self) noexcept nogil:
        """Fix each locus whose parts all want the same bit."""
        cdef int literal
        for c in range(self.parts.n_conjunctions):
            for i in range(self.parts.starts[c], self.parts.starts[c + 1]):
                literal = self.parts.literals[i] ^ (self.weight(c) < 0)
                self.pinned[literal >> 1] |= 1 << (literal & 1)
        for i in range(self.parts.table_starts[self.parts.n_tables]):
            self.pinned[self.parts.loci[i]] = 3
        for i in range(self.parts.n_bits):
            self.pinned[i] = FREE if self.pinned[i] == 3 else self.pinned[i] >> 1

    cdef int free_loci(self, Py_ssize_t part, int* loci) noexcept nogil:
        """Of a conjunction, or past those of a table. -1 if they are too many."""
        cdef int literal, count = 0
        if part >= self.parts.n_conjunctions:
            part -= self.parts.n_conjunctions
            count = self.parts.table_starts[part + 1] - self.parts.table_starts[part]
            for i in range(min(count, MAX_WIDTH + 1)):
                loci[i] = self.parts.loci[self.parts.table_starts[part] + i]
        else:
            for i in range(self.parts.starts[part], self.parts.starts[part + 1]):
                literal = self.parts.literals[i]
                if self.pinned[literal >> 1] == FREE:
                    loci[min(count, MAX_WIDTH)] = literal >> 1
                    count += 1
                elif self.pinned[literal >> 1] != literal & 1:
                    return 0
        return count if count <= MAX_WIDTH + 1 else -1

    cdef int join(self, const int* loci, Py_ssize_t count) except -1 nogil:
        cdef word key
        for i in range(count):
            for j in range(i):
                key = <word>min(loci[i], loci[j]) << 32 | max(loci[i], loci[j])
                if loci[i] != loci[j] and self.edges.get(key) < 0:
                    self.edges.put(key, 0)
                    self.neighbours.push(loci[i], loci[j])
                    self.neighbours.push(loci[j], loci[i])
                    self.degree[loci[i]] += 1
                    self.degree[loci[j]] += 1
        return 0

    cdef int connect(self) except -1 nogil:
        cdef int[MAX_WIDTH + 1] loci
        cdef double due = 0
        # Each edge counts in one locus's width, and widths cost cells exponentially.
        cdef double n_bits = self.parts.n_bits
        cdef double most_edges = n_bits * min(MAX_WIDTH, log2(MAX_CELLS / n_bits))
        for part in range(self.parts.n_conjunctions + self.parts.n_tables):
            count = self.free_loci(part, loci)
            if count < 0 or self.edges.size > most_edges:
                return False
            self.join(loci, count)
            if part & 4095 == 4095:
                poll(&due)
        return True

    cdef int plan(self) except -1 nogil:
        """Always take a locus with the fewest neighbours, and join those."""
        cdef int locus, other, width = 0
        cdef int* scope
        cdef double due = 0
        cdef Py_ssize_t n_free = 0
        for locus in range(<int>self.parts.n_bits):
            self.turn[locus] = -1
            n_free += self.pinned[locus] == FREE
            if self.pinned[locus] == FREE and self.degree[locus] <= MAX_WIDTH:
                self.by_degree.push(self.degree[locus], locus)
        self.scope_starts.push(0)
        self.cells = 1
        while width <= MAX_WIDTH and self.cells <= MAX_CELLS:
            locus = self.by_degree.pop(width)
            if locus < 0:
                width += 1
            elif self.turn[locus] < 0 and self.degree[locus] == width:
                self.turn[locus] = <int>self.order.size
                self.order.push(locus)
                other = self.neighbours.pop(locus)
                while other >= 0:
                    if self.turn[other] < 0:
                        self.scopes.push(other)
                    other = self.neighbours.pop(locus)
                self.scope_starts.push(<int>self.scopes.size)
                scope = self.scopes.at + self.scopes.size - width
                self.join(scope, width)
                for i in range(width):
                    self.degree[scope[i]] -= 1
                    if self.degree[scope[i]] <= MAX_WIDTH:
                        self.by_degree.push(self.degree[scope[i]], scope[i])
                self.cells += 2 << width
                width = max(0, width - 1)
                if self.order.size & 1023 == 0:
                    poll(&due)
        return self.order.size == n_free and self.cells <= MAX_CELLS

    def solve(self):
        """An optimal string as packed words. If no string is feasible, neither is this one."""
        if self.cells == 0:
            raise ValueError("the model is too wide to solve exactly")
        cdef Arena scratch = Arena()
        cdef word* choices = <word*>scratch.alloc(words_for(self.cells), sizeof(word))
        packed = np.zeros(words_for(self.parts.n_bits), np.uint64)
        cdef word* row = <word*>address(packed)
        cdef Py_ssize_t index, first = self.forward(choices)
        for locus in range(self.parts.n_bits):
            put_bit(row, locus, self.pinned[locus] == 1)
        for step in range(self.order.size - 1, -1, -1):
            first -= 1 << self.width(step)
            index = 0
            for i in range(self.width(step)):
                index |= get_bit(row, self.order.at[self.scope(step)[i]]) << i
            put_bit(row, self.order.at[step], get_bit(choices, first + index))
        return packed

    cdef inline int width(self, Py_ssize_t step) noexcept nogil:
        return self.scope_starts.at[step + 1] - self.scope_starts.at[step]

    cdef inline int* scope(self, Py_ssize_t step) noexcept nogil:
        return self.scopes.at + self.scope_starts.at[step]

    cdef Py_ssize_t forward(self, word* choices) except -1:
        """Sum each locus's parts into a table, note its best bit per cell, and pass the rest on."""
        cdef Py_ssize_t n_parts = self.parts.n_conjunctions + self.parts.n_tables, first = 0
        cdef Chains buckets = Chains(self.order.size)
        cdef int[MAX_WIDTH + 1] loci
        cdef int part, earliest
        cdef int* place = self.degree  # of a turn in the current table's index
        cdef double* table
        cdef double due = 0
        for i in range(self.scopes.size):
            self.scopes.at[i] = self.turn[self.scopes.at[i]]  # from here on, scopes hold turns
        for part in range(<int>n_parts):
            count = self.free_loci(part, loci)
            earliest = <int>self.order.size
            for i in range(count):
                earliest = min(earliest, self.turn[loci[i]])
            if count:
                buckets.push(earliest, part)
        cdef dict messages = {}
        cdef Arena block
        for step in range(self.order.size):
            width = self.width(step)
            qsort(self.scope(step), width, sizeof(int), ascending)
            place[step] = 0
            for i in range(width):
                place[self.scope(step)[i]] = i + 1
            block = Arena()
            table = <double*>block.alloc(2 << width, sizeof(double))
            part = buckets.pop(step)
            while part >= 0:
                if part >= n_parts:
                    self.add_message(table, width, place, part - n_parts, messages.pop(part))
                elif part >= self.parts.n_conjunctions:
                    self.add_table(table, width, place, part - self.parts.n_conjunctions)
                else:
                    self.add_conjunction(table, width, place, part)
                part = buckets.pop(step)
            for cell in range(<Py_ssize_t>1 << width):
                if table[2 * cell + 1] > table[2 * cell]:
                    flip_bit(choices, first + cell)
                table[cell] = max(table[2 * cell], table[2 * cell + 1])
            first += 1 << width
            if width:
                messages[n_parts + step] = block
                buckets.push(self.scope(step)[0], <int>(n_parts + step))
            poll(&due)
        self.cells = 0  # the scopes are spent
        return first

    cdef void add_conjunction(self, double* table, int width, const int* place, int c) noexcept:
        cdef unsigned bit, free = (2u << width) - 1, wanted = 0, subset = 0
        cdef int literal
        cdef double weight = self.weight(c)
        for i in range(self.parts.starts[c], self.parts.starts[c + 1]):
            literal = self.parts.literals[i]
            if self.pinned[literal >> 1] == FREE:
                bit = 1u << place[self.turn[literal >> 1]]
                free ^= bit
                wanted |= bit * (literal & 1)
        while True:
            table[wanted | subset] += weight
            subset = (subset - free) & free
            if subset == 0:
                break

    cdef void add_table(self, double* table, int width, const int* place, Py_ssize_t t) noexcept:
        cdef int[MAX_WIDTH + 2] strides
        memset(strides, 0, sizeof(strides))
        cdef int end = self.parts.table_starts[t + 1]
        for i in range(self.parts.table_starts[t], end):
            strides[place[self.turn[self.parts.loci[i]]]] += 1 << (end - 1 - i)
        add_strided(table, width, self.parts.cells + self.parts.offsets[t], strides, self.sign)

    cdef void add_message(
        self, double* table, int width, const int* place, Py_ssize_t step, Arena message
    ) noexcept:
        cdef int[MAX_WIDTH + 2] strides
        memset(strides, 0, sizeof(strides))
        for i in range(self.width(step)):
            strides[place[self.scope(step)[i]]] = 1 << i
        add_strided(table, width, <double*>message.blocks[0], strides, 1)


cdef void add_strided(
    double* table, int width, const double* source, int* strides, double factor
) noexcept nogil:
    """Add a smaller table, in which bit i of the cell's index is worth strides[i]."""
    cdef Py_ssize_t cell, at = 0, below = 0
    cdef int own = strides[0]
    for i in range(1, width + 2):  # becomes the jump when a count carries into bit i
        strides[i], below = <int>(strides[i] - below), below + strides[i]
    for cell in range(2, (<Py_ssize_t>2 << width) + 2, 2):
        table[cell - 2] += factor * source[at]
        table[cell - 1] += factor * source[at + own]
        at += strides[lowest_bit(cell)]
