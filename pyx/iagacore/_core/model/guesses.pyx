"""Sets of loci that are likely to be terms. A hit costs one evaluation, a bisection many."""
cimport cython
from libc.math cimport log2

from iagacore._core.base.odds cimport worth_trying
from iagacore._core.base.memory cimport Chains


@cython.final
cdef class TermGuesses(Arena):
    """For one locus at a time. Each kind is tried for as long as it pays."""

    def __init__(self, Polynomial polynomial not None):
        self.polynomial, self.queue, self.befriended = polynomial, Ints(), Ints()
        self.n_shared = <int*>self.alloc(polynomial.n_bits, sizeof(int))

    cdef int begin(self, int locus) except -1:
        """Start with the neighbours of the locus before, shifted by one: rows, rings and grids."""
        cdef Chains neighbours = self.polynomial.neighbours
        self.locus, self.n_read = locus, self.polynomial.n_terms
        self.payoff = 1 + 0.7 * log2(locus + 1)
        for other in self.befriended.at[:self.befriended.size]:
            self.n_shared[other] = 0
        self.queue.size = self.befriended.size = self.cursor = self.last_friend = 0
        cdef int link = neighbours.heads[locus - 1] if locus else 0
        while link:
            self.suggest_pair(SHIFT, neighbours.items.at[link] + 1)
            link = neighbours.links.at[link]
        return 0

    cdef int next(self, Subset* subset) except -2:
        """Write a set whose own subsets are all measured, and return its kind, or -1."""
        cdef int kind
        while True:
            if self.cursor == self.queue.size:
                self.cursor = self.queue.size = 0
                self.read_friends()
                while self.queue.size == 0 and self.n_read < self.polynomial.n_terms:
                    self.read_term(self.n_read)
                    self.n_read += 1
                if self.queue.size == 0:
                    return -1
            kind, subset.size = self.queue.at[self.cursor], self.queue.at[self.cursor + 1]
            for i in range(subset.size):
                subset.loci[i] = self.queue.at[self.cursor + 2 + i]
            self.cursor += 2 + subset.size
            unknown = self.polynomial.find(subset, ~0u) < 0
            if unknown and worth_trying(self.odds + kind, self.payoff):
                return kind

    cdef int suggest(self, int kind, const Subset* subset) except -1:
        self.queue.push(kind)
        self.queue.push(subset.size)
        for i in range(subset.size):
            self.queue.push(subset.loci[i])
        return 0

    cdef int suggest_pair(self, int kind, int other) except -1:
        cdef Subset pair
        pair.size, pair.loci[0], pair.loci[1] = 2, self.locus, other
        return self.suggest(kind, &pair) if other < self.locus else 0

    cdef int read_friends(self) except -1:
        """The neighbours of new neighbours."""
        cdef Chains chains = self.polynomial.neighbours
        cdef int other, far, near = chains.heads[self.locus]
        while near != self.last_friend:
            far = chains.heads[chains.items.at[near]]
            while far and self.n_shared[self.locus] < 16:  # past that, they suggest nothing new
                other, far = chains.items.at[far], chains.links.at[far]
                if self.n_shared[other] == 0:
                    self.befriended.push(other)
                self.n_shared[other] += 1
                if self.n_shared[other] <= 3:
                    self.suggest_pair(FRIEND + self.n_shared[other] - 1, other)
            near = chains.links.at[near]
        self.last_friend = chains.heads[self.locus]
        return 0

    cdef int read_term(self, Py_ssize_t term) except -1:
        """The term with one more neighbour, if every set one smaller than that is a term."""
        cdef Polynomial polynomial = self.polynomial
        cdef const int* loci = polynomial.loci.at + polynomial.starts.at[term]
        cdef int other, place, size = polynomial.starts.at[term + 1] - polynomial.starts.at[term]
        cdef int link = polynomial.neighbours.heads[self.locus]
        cdef Subset larger
        if loci[0] != self.locus or not 2 <= size < MOST_ORDER:
            return 0
        if not worth_trying(self.odds + CLOSURE + size + 1, self.payoff):
            return 0
        larger.size = size + 1
        while link:
            other, link = polynomial.neighbours.items.at[link], polynomial.neighbours.links.at[link]
            place = 0
            while place < size and loci[place] > other:
                place += 1
            if place == 0 or (place < size and loci[place] == other):
                continue
            for i in range(size):
                larger.loci[i + (i >= place)] = loci[i]
            larger.loci[place] = other
            for i in range(size + 1):
                if polynomial.find(&larger, ~(1u << i)) <= 0:
                    break
            else:
                self.suggest(CLOSURE + size + 1, &larger)
        return 0
