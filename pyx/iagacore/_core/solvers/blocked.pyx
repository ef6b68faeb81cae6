"""Hard parts that a search can ignore, since one harmless flip mends each: blocked clauses.

Encoders define a helper variable in both directions where one would do. The other direction makes
a local search drag helpers along with every flip.
"""
cimport cython

from iagacore._core.base.bits cimport flip_bit, get_bit, words_for
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena, Ints
from iagacore._core.fitness.parts cimport Parts
from iagacore._core.solvers.landscape cimport Landscape, Link

cdef enum:
    MOST_LINKS = 24  # of a locus that is tried as the mender; helpers have few
    MOST_WORK = 8_000_000  # literals compared, so that set-up stays short


@cython.final
cdef class Blocked(Arena):
    cdef Landscape landscape
    cdef Parts parts
    cdef Ints blocked, menders  # each part, and the locus whose flip mends it
    cdef char* is_blocked
    cdef int* named_by  # for each literal, one past the last part under test that has it
    cdef Py_ssize_t work

    def __init__(self, Landscape landscape not None):
        cdef Parts parts = landscape.parts
        self.landscape, self.parts = landscape, parts
        self.blocked, self.menders = Ints(), Ints()
        self.is_blocked = <char*>self.alloc(parts.n_conjunctions, 1)
        self.named_by = <int*>self.alloc(2 * parts.n_bits, sizeof(int))
        for c in range(<int>parts.n_conjunctions):
            if not parts.is_hard(c) or self.work > MOST_WORK:
                continue
            for literal in parts.literals[parts.starts[c]:parts.starts[c + 1]]:
                self.named_by[literal] = c + 1
            for literal in parts.literals[parts.starts[c]:parts.starts[c + 1]]:
                if self.mends(literal, c):
                    self.is_blocked[c] = True
                    self.blocked.push(c)
                    self.menders.push(literal >> 1)
                    break

    def __len__(self):
        return self.blocked.size

    def rest(self):
        """The model without the blocked parts."""
        starts, literals, weights = self.parts.conjunctions()
        weights = weights.copy()
        weights[[c for c in self.blocked.at[:self.blocked.size]]] = 0
        return Parts(self.parts.n_bits, 0, (starts, literals, weights))

    def mend(self, row):
        """A string that is feasible for the `rest`, made feasible for all at the same value."""
        cdef Arena scratch = Arena()
        mended = row.copy()
        cdef word* x = <word*>scratch.adopt(mended, "uint64", words_for(self.parts.n_bits))
        for i in range(self.blocked.size - 1, -1, -1):
            c = self.blocked.at[i]
            for literal in self.parts.literals[self.parts.starts[c]:self.parts.starts[c + 1]]:
                if get_bit(x, literal >> 1) != literal & 1:
                    break
            else:
                flip_bit(x, self.menders.at[i])
        return mended

    cdef bint mends(self, int literal, int c) noexcept:
        """Whether a flip against this literal, while part c holds, can do no harm."""
        cdef const int* starts = self.landscape.conjunction_starts + (literal >> 1)
        cdef Link link
        if starts[1] - starts[0] > MOST_LINKS:
            return False
        for link in self.landscape.conjunction_links[starts[0]:starts[1]]:
            self.work += 1
            if not self.parts.is_hard(link.part):
                return False
            if link.detail != literal & 1 and not self.is_blocked[link.part]:
                if not self.contradicts(link.part, c, literal >> 1):
                    return False
        return True

    cdef bint contradicts(self, int other, int c, int apart_from) noexcept:
        self.work += 4 + self.parts.starts[other + 1] - self.parts.starts[other]
        for literal in self.parts.literals[self.parts.starts[other]:self.parts.starts[other + 1]]:
            if self.named_by[literal ^ 1] == c + 1 and literal >> 1 != apart_from:
                return True
        return False
