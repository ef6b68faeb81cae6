"""The CLGA's feature detectors: inspection, interrogation, and the statistic behind certainty."""
cimport cython
from libc.math cimport INFINITY, NAN, fabs, sqrt
from libc.stdint cimport INT64_MAX, INT64_MIN
from libc.string cimport memcpy, memset

from iagacore._core.base.bits cimport get_bit, put_bit, words_for
from iagacore._core.base.memory cimport address

import numpy as np


cdef inline int64_t key_of(double weight) noexcept nogil:
    cdef int64_t bits
    memcpy(&bits, &weight, 8)
    return -(bits & INT64_MAX) if bits < 0 else bits


cdef inline void add(Bin* bin, double fitness) noexcept nogil:
    bin.total += fitness
    bin.count += 1
    bin.key = key_of(bin.total / bin.count)


@cython.final
cdef class Detectors(Arena):
    def __init__(self, Py_ssize_t n_bits, sites, Py_ssize_t n_mates):
        self.n_bits = n_bits
        self.n_chromosomes, self.n_each, self.size = sites.shape
        if self.size > 30 or not 0 <= sites.min() <= sites.max() < n_bits:
            raise ValueError("the detectors' sites do not fit the string")
        cdef Py_ssize_t count = self.n_chromosomes * self.n_each
        self.sites = <int*>self.adopt(sites, "intc", count * self.size)
        self.bins = <Bin*>self.alloc(count << self.size, sizeof(Bin))
        self.best_states = <int*>self.alloc(count, sizeof(int))
        self.best_keys = <int64_t*>self.alloc(count, sizeof(int64_t))
        for i in range(count << self.size):
            self.bins[i].key = self.best_keys[i >> self.size] = INT64_MIN
        self.n_leaves = 2
        while self.n_leaves < (n_mates + 1) * self.n_each:
            self.n_leaves *= 2
        self.node_keys = <int64_t*>self.alloc(2 * self.n_leaves, sizeof(int64_t))
        self.node_leaves = <int*>self.alloc(2 * self.n_leaves, sizeof(int))
        for i in range(2 * self.n_leaves):
            self.node_keys[i], self.node_leaves[i] = INT64_MIN, <int>(i - self.n_leaves)
        self.written = <word*>self.alloc(words_for(n_bits), sizeof(word))

    cdef void inspect(self, Py_ssize_t owner, const word* string, double fitness) noexcept nogil:
        cdef Py_ssize_t i, j, first = owner * self.n_each, size = self.size
        cdef const int* sites = self.sites
        cdef int* best_states = self.best_states
        cdef int64_t* best_keys = self.best_keys
        cdef Bin* bins
        cdef int state, best
        if size == 1:
            for i in range(first, first + self.n_each):
                bins = self.bins + 2 * i
                add(bins + get_bit(string, sites[i]), fitness)
                best_states[i] = bins[1].key > bins[0].key
                best_keys[i] = max(bins[0].key, bins[1].key)
            return
        for i in range(first, first + self.n_each):
            bins, state, best = self.bins + (i << size), 0, best_states[i]
            for j in range(size):
                state |= get_bit(string, sites[i * size + j]) << j
            add(bins + state, fitness)
            if size <= 3 or (state == best and bins[state].key < best_keys[i]):
                best = 0
                for j in range(1, <Py_ssize_t>1 << size):
                    best = <int>j if bins[j].key > bins[best].key else best
            elif bins[state].key + (state < best) > bins[best].key:
                best = state
            best_states[i], best_keys[i] = best, bins[best].key

    cdef void interrogate(
        self, word* string, const int* party, Py_ssize_t n_party, Py_ssize_t n_sites
    ) noexcept nogil:
        """Write the party's best states, by falling weight, until `n_sites` sites are written."""
        cdef Py_ssize_t j, leaf, member, detector, n_written = 0
        cdef const int* sites
        cdef int state, clash
        self.seed_tournament(party, n_party)
        memset(self.written, 0, words_for(self.n_bits) * sizeof(word))
        while n_written < n_sites and self.node_keys[1] != INT64_MIN:
            leaf = self.pop()
            member = leaf >= self.n_each if n_party == 2 else leaf // self.n_each
            detector = (party[member] - member) * self.n_each + leaf
            sites, state, clash = self.sites + detector * self.size, self.best_states[detector], 0
            for j in range(self.size):
                clash |= get_bit(self.written, sites[j]) & (get_bit(string, sites[j]) ^ state >> j)
            if not clash:
                for j in range(self.size):
                    n_written += 1 - get_bit(self.written, sites[j])
                    put_bit(self.written, sites[j], 1)
                    put_bit(string, sites[j], state >> j & 1)

    cdef void seed_tournament(self, const int* party, Py_ssize_t n_party) noexcept nogil:
        cdef Py_ssize_t i, winner, first = self.n_leaves, count = n_party * self.n_each
        cdef int64_t* keys = self.node_keys
        cdef int* leaves = self.node_leaves
        for i in range(n_party):
            memcpy(
                keys + first + i * self.n_each, self.best_keys + party[i] * self.n_each,
                self.n_each * sizeof(int64_t),
            )
        while first > 1:
            first, count = first // 2, (count + 1) // 2
            for i in range(first, first + count):
                winner = 2 * i + (keys[2 * i + 1] > keys[2 * i])
                keys[i], leaves[i] = keys[winner], leaves[winner]

    cdef inline Py_ssize_t pop(self) noexcept nogil:
        """The leaf of greatest weight; of equals, the first."""
        cdef int64_t* keys = self.node_keys
        cdef int* leaves = self.node_leaves
        cdef int top = leaves[1], leaf = top
        cdef Py_ssize_t node = self.n_leaves + top
        cdef int64_t rival, key = INT64_MIN
        keys[node] = key
        while node > 1:
            rival = keys[node ^ 1]
            leaf ^= (leaf ^ leaves[node ^ 1]) & -<int>(rival + (node & 1) > key)
            key = max(key, rival)
            node >>= 1
            keys[node], leaves[node] = key, leaf
        return top

    def statistics(self):
        """For each site, |t| between the two camps of single-site detectors, and its freedom.

        It is -1 where all agree and NaN where no detector has an opinion.
        """
        results = np.empty((2, self.n_bits), np.float32)
        camps = np.zeros((self.n_bits, 2, 4))
        cdef float* t = <float*>address(results)
        cdef double* camp = <double*>address(camps)  # count, origin, sum, sum of squares
        cdef double* own
        cdef double weight, gap, spread, freedom
        cdef Bin* bin
        for i in range(self.n_chromosomes * self.n_each if self.size == 1 else 0):
            bin = self.bins + 2 * i + self.best_states[i]
            if bin.count:
                own = camp + 8 * self.sites[i] + 4 * self.best_states[i]
                weight = bin.total / bin.count
                own[1] = own[1] if own[0] else weight  # sums about a member keep their digits
                own[0] += 1
                own[2] += weight - own[1]
                own[3] += (weight - own[1]) * (weight - own[1])
        for i in range(self.n_bits):
            own = camp + 8 * i
            freedom = t[self.n_bits + i] = <float>(own[0] + own[4] - 2)
            if own[0] == 0 or own[4] == 0:
                t[i] = -1 if own[0] + own[4] else NAN
                continue
            gap = fabs(own[1] - own[5] + own[2] / own[0] - own[6] / own[4])
            spread = own[3] - own[2] * own[2] / own[0] + own[7] - own[6] * own[6] / own[4]
            if freedom == 0 or gap == 0:
                t[i] = 0
            elif spread > 0:
                t[i] = <float>min(1e30, gap / sqrt(spread / freedom * (1 / own[0] + 1 / own[4])))
            else:
                t[i] = INFINITY
        return results
