"""One generation of the collective learning genetic algorithm (Riopka 2003, section 2)."""
cimport cython

from iagacore._core.base.bits cimport copy_row
from iagacore._core.base.cpu cimport poll, word
from iagacore._core.base.batch cimport Batch
from iagacore._core.base.proposer cimport Generational
from iagacore._core.base.rng cimport rng_below
from iagacore._core.base.score cimport better, measured
from iagacore._core.clga.detectors cimport Detectors
from iagacore._core.clga.history cimport Histories


@cython.final
cdef class CollectiveLearning(Generational):
    cdef readonly Detectors detectors
    cdef Histories histories
    cdef Batch retained
    cdef Py_ssize_t n_mates, n_sites
    cdef int* party  # a chromosome, then its mates
    cdef int* others  # offsets from a chromosome to the rest, in the order of the last draw

    def __init__(
        self, Py_ssize_t n_bits, sites, word seed, *, Py_ssize_t n_mates, Py_ssize_t history,
        Py_ssize_t n_sites,
    ):
        cdef Py_ssize_t count = len(sites)
        if not 1 <= n_mates < count or history < 1:
            raise ValueError("a chromosome needs mates and a history")
        super().__init__(n_bits, count, count, seed)
        self.n_mates, self.n_sites = n_mates, n_sites
        self.detectors = Detectors(n_bits, sites, n_mates)
        self.histories = Histories(n_bits, count, history)
        self.retained = Batch(n_bits, count)
        self.retained.size = count
        self.party = <int*>self.alloc(n_mates + 1, sizeof(int))
        self.others = <int*>self.alloc(count - 1, sizeof(int))
        for i in range(count - 1):
            self.others[i] = <int>i + 1

    cdef int begin(self) except -1 nogil:
        cdef Py_ssize_t owner, count = self.retained.size
        for i in range(self.batch.size):  # starting strings beyond the population compete
            owner = i % count
            self.histories.remember(self.histories.memories + owner, self.batch.row(i))
            self.inspect(owner, self.batch, i)
            if i < count or better(self.batch.scores[i], self.retained.scores[owner]):
                self.retain(owner, i)
        return 0

    cdef int propose(self) except -1 nogil:
        cdef Py_ssize_t owner, i, j, count = self.retained.size
        cdef double due = 0
        cdef word* string
        for owner in range(count):
            self.party[0] = <int>owner
            for i in range(self.n_mates):
                j = i + rng_below(&self.rng, count - 1 - i)
                self.others[i], self.others[j] = self.others[j], self.others[i]
                j = owner + self.others[i]
                self.party[i + 1] = <int>(j - count if j >= count else j)
                self.inspect(owner, self.retained, self.party[i + 1])
            string = self.batch.row(owner)
            copy_row(string, self.retained.row(owner), self.n_words)
            self.detectors.interrogate(string, self.party, self.n_mates + 1, self.n_sites)
            self.histories.make_new(self.histories.memories + owner, string, &self.rng)
            if self.detectors.ordering.size > 4096 or owner & 255 == 255:
                poll(&due)
        self.batch.size = count
        return 1

    cdef int learn(self) except -1 nogil:
        cdef Py_ssize_t owner, count = self.retained.size
        for i in range(self.batch.size):
            owner = i if i < count else i % count
            self.inspect(owner, self.batch, i)
            if better(self.batch.scores[i], self.retained.scores[owner]):
                self.retain(owner, i)
                self.histories.memories[owner].improved = True
        return 1

    cdef inline void inspect(self, Py_ssize_t owner, Batch batch, Py_ssize_t i) noexcept nogil:
        if measured(batch.scores[i]):
            self.detectors.inspect(owner, batch.row(i), batch.scores[i].value)

    cdef inline void retain(self, Py_ssize_t owner, Py_ssize_t i) noexcept nogil:
        copy_row(self.retained.row(owner), self.batch.row(i), self.n_words)
        self.retained.scores[owner] = self.batch.scores[i]
