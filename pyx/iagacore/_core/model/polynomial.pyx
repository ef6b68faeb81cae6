"""A sparse polynomial in the loci flipped from a reference string."""
cimport cython

from iagacore._core.base.bits cimport get_bit, words_for
from iagacore._core.base.memory cimport scramble


cdef inline word key_of(const Subset* subset, unsigned chosen) noexcept:
    cdef word key = 0
    for i in range(subset.size):
        key ^= scramble(subset.loci[i]) if chosen >> i & 1 else 0
    return key


@cython.final
cdef class Polynomial(Arena):
    """Its methods name a set of loci by the bits of `chosen` among those of a subset."""

    def __init__(self, Py_ssize_t n_bits):
        self.n_bits, self.starts, self.loci = n_bits, Ints(), Ints()
        self.known, self.pairs = Table(), Table()
        self.by_last, self.neighbours = Chains(n_bits), Chains(n_bits)
        self.starts.push(0)
        self.known.put(0, 0)

    cdef int find(self, const Subset* subset, unsigned chosen) noexcept:
        """1 + the set's term; 0 if it is known to have none; -1 if it is not measured."""
        return self.known.get(key_of(subset, chosen))

    cdef int add(self, const Subset* subset, unsigned chosen, double coefficient) except -1:
        cdef Py_ssize_t first = self.loci.size
        if coefficient == 0:
            return self.known.put(key_of(subset, chosen), 0)
        if self.n_terms & (self.n_terms - 1) == 0:
            self.coefficients = <double*>self.grow(
                self.coefficients, 2 * self.n_terms + 1, sizeof(double)
            )
        for i in range(subset.size):
            if chosen >> i & 1:
                for other in self.loci.at[first:self.loci.size]:
                    if not self.adjacent(other, subset.loci[i]):
                        self.pairs.put(<word>other << 32 | subset.loci[i], 0)
                        self.neighbours.push(other, subset.loci[i])
                        self.neighbours.push(subset.loci[i], other)
                self.loci.push(subset.loci[i])
        self.starts.push(<int>self.loci.size)
        self.by_last.push(self.loci.at[first], <int>self.n_terms)
        self.coefficients[self.n_terms] = coefficient
        self.n_terms += 1
        self.order = max(self.order, self.loci.size - first)
        return self.known.put(key_of(subset, chosen), <int>self.n_terms)

    cdef bint adjacent(self, int one, int other) noexcept:
        return self.pairs.get(<word>max(one, other) << 32 | min(one, other)) >= 0

    cdef bint holds(self, Py_ssize_t term, const word* flipped) noexcept:
        cdef int held = 1
        for locus in self.loci.at[self.starts.at[term]:self.starts.at[term + 1]]:
            held &= get_bit(flipped, locus)
        return held

    cdef double ending_at(self, int locus, const word* flipped) noexcept:
        cdef int term, link = self.by_last.heads[locus]
        cdef double total = 0
        while link:
            term, link = self.by_last.items.at[link], self.by_last.links.at[link]
            total += self.coefficients[term] * self.holds(term, flipped)
        return total

    cdef double variance_at(self, int locus, const word* flipped) noexcept:
        """Of a flip's effect less `ending_at`. The errors of its pairs add up in step."""
        cdef int term, link = self.by_last.heads[locus]
        cdef double n_held = 0, n_pairs = 0
        while link:
            term, link = self.by_last.items.at[link], self.by_last.links.at[link]
            if self.holds(term, flipped):
                n_held += 1
                n_pairs += self.starts.at[term + 1] - self.starts.at[term] == 2
        return 2 + 2 * n_held + 2 * n_pairs * n_pairs

    cdef double value(self, const word* flipped) noexcept:
        cdef double total = 0
        for term in range(self.n_terms):
            total += self.coefficients[term] * self.holds(term, flipped)
        return total

    def layout(self):
        """The starts of the terms, their loci and their coefficients, as bytes."""
        return (
            (<char*>self.starts.at)[:self.starts.size * sizeof(int)],
            (<char*>self.loci.at)[:self.loci.size * sizeof(int)],
            (<char*>self.coefficients)[:self.n_terms * sizeof(double)],
        )


@cython.final
cdef class Mask(Arena):
    """A set of loci, with the polynomial's value on each of its prefixes."""

    def __init__(self, Polynomial polynomial not None):
        self.polynomial = polynomial
        self.bits = <word*>self.alloc(words_for(polynomial.n_bits), sizeof(word))
        self.sums = <double*>self.alloc(polynomial.n_bits + 1, sizeof(double))

    cdef double below(self, Py_ssize_t cut) noexcept:
        cdef Polynomial polynomial = self.polynomial
        cdef Py_ssize_t node
        cdef double total = 0
        for term in range(self.n_synced, polynomial.n_terms):
            if polynomial.holds(term, self.bits):
                node = polynomial.loci.at[polynomial.starts.at[term]] + 1
                while node <= polynomial.n_bits:
                    self.sums[node] += polynomial.coefficients[term]
                    node += node & -node
        self.n_synced = polynomial.n_terms
        while cut:
            total += self.sums[cut]
            cut &= cut - 1
        return total
