"""The CLGA's feature detectors: inspection, interrogation, and the statistic behind certainty."""
cimport cython
from libc.math cimport INFINITY, NAN, fabs, sqrt
from libc.stdint cimport INT64_MAX, INT64_MIN
from libc.string cimport memcpy, memset

from iagacore._core.base.bits cimport pack_row, unpack_row
from iagacore._core.base.cpu cimport dispatched
from iagacore._core.base.memory cimport address

import numpy as np


cdef inline int64_t key_of(double total, double count) noexcept nogil:
    """An integer that orders like the mean."""
    cdef double mean = total / count
    cdef int64_t bits, observed
    memcpy(&bits, &mean, 8)
    memcpy(&observed, &count, 8)
    bits = -(bits & INT64_MAX) if bits < 0 else bits
    return bits if observed else INT64_MIN


cdef dispatched inspect_single_sites(
    double* totals, double* counts, int* best_states, int64_t* best_keys, const int* states,
    double fitness, Py_ssize_t n,
) noexcept nogil:
    """With two bins it is quicker to update both, side by side, than to pick one."""
    cdef int64_t zero, one
    for i in range(n):
        totals[i] += fitness * (1 - states[i])
        totals[n + i] += fitness * states[i]
    for i in range(n):
        counts[i] += 1 - states[i]
        counts[n + i] += states[i]
    for i in range(n):
        zero, one = key_of(totals[i], counts[i]), key_of(totals[n + i], counts[n + i])
        best_states[i], best_keys[i] = one > zero, max(zero, one)


@cython.final
cdef class Detectors(Arena):
    def __init__(self, Py_ssize_t n_bits, sites, Py_ssize_t n_mates):
        self.n_bits = n_bits
        self.n_chromosomes, self.n_each, self.size = sites.shape
        if self.size > 30 or not 0 <= sites.min() <= sites.max() < n_bits:
            raise ValueError("the detectors' sites do not fit the string")
        self.sites = <int*>self.adopt(sites, "intc", sites.size)
        self.stride = (self.n_each + 15) & ~15 if self.size == 1 else self.n_each
        cdef Py_ssize_t count = self.n_chromosomes * self.stride
        self.totals = <double*>self.alloc(count << self.size, sizeof(double))
        self.counts = <double*>self.alloc(count << self.size, sizeof(double))
        self.best_states = <int*>self.alloc(count, sizeof(int))
        self.best_keys = <int64_t*>self.alloc(count, sizeof(int64_t))
        for i in range(count):
            self.best_keys[i] = INT64_MIN
        self.ordering = Ordering((n_mates + 1) * self.n_each)
        self.bits = <uint8_t*>self.alloc(n_bits, 1)
        self.written = <uint8_t*>self.alloc(n_bits, 1)
        self.states = <int*>self.alloc(self.stride, sizeof(int))

    cdef void inspect(self, Py_ssize_t owner, const word* string, double fitness) noexcept nogil:
        cdef Py_ssize_t bin, n = self.stride, size = self.size
        cdef const int* sites = self.sites + owner * self.n_each * size
        cdef double* totals = self.totals + (owner * n << size)
        cdef double* counts = self.counts + (owner * n << size)
        cdef int* best_states = self.best_states + owner * n
        cdef int64_t* best_keys = self.best_keys + owner * n
        cdef int* states = self.states
        cdef const uint8_t* bits = self.bits
        cdef int64_t key
        cdef int state
        unpack_row(self.bits, string, self.n_bits)
        if size == 1:
            for i in range(self.n_each):
                states[i] = bits[sites[i]]
            inspect_single_sites(totals, counts, best_states, best_keys, states, fitness, n)
            return
        for i in range(n):
            state = 0
            for j in range(size):
                state |= bits[sites[i * size + j]] << j
            bin = state * n + i
            totals[bin] += fitness
            counts[bin] += 1
            key = key_of(totals[bin], counts[bin])
            if key + (state <= best_states[i]) > best_keys[i]:
                best_states[i], best_keys[i] = state, key
            elif state == best_states[i]:  # the best has fallen, and any may now lead
                best_keys[i] = INT64_MIN
                for state in range(1 << size):
                    key = key_of(totals[state * n + i], counts[state * n + i])
                    best_states[i] = state if key > best_keys[i] else best_states[i]
                    best_keys[i] = max(key, best_keys[i])

    cdef void interrogate(
        self, word* string, const int* party, Py_ssize_t n_party, Py_ssize_t n_sites
    ) noexcept nogil:
        """Write the party's best states, by falling weight, until `n_sites` sites are written."""
        cdef Py_ssize_t member, detector, slot, n = self.n_each, size = self.size, count = 1
        cdef uint8_t* bits = self.bits
        cdef uint8_t* written = self.written
        cdef const int* sites
        cdef int state, clash, item
        for member in range(n_party):
            detector = party[member] * self.stride
            memcpy(self.ordering.keys + member * n, self.best_keys + detector, 8 * n)
        self.ordering.rewind()
        unpack_row(bits, string, self.n_bits)
        memset(written, 0, self.n_bits)
        while n_sites > 0 and count:
            count = self.ordering.next_band(3 + 4 * n_sites // (3 * size))
            for item in self.ordering.band[:count]:
                member = item >= n if n_party == 2 else item // n
                slot, clash = item - member * n, 0
                sites = self.sites + (party[member] * n + slot) * size
                state = self.best_states[party[member] * self.stride + slot]
                if size == 1:  # the same as below, without a branch
                    bits[sites[0]] ^= (bits[sites[0]] ^ state) & (written[sites[0]] - 1)
                    n_sites -= 1 - written[sites[0]]
                    written[sites[0]] = 1
                else:
                    for j in range(size):
                        clash |= written[sites[j]] & (bits[sites[j]] ^ state >> j)
                    for j in range(0 if clash else size):
                        n_sites -= 1 - written[sites[j]]
                        bits[sites[j]], written[sites[j]] = state >> j & 1, 1
                if n_sites <= 0:
                    break
        pack_row(string, bits, self.n_bits)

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
        cdef Py_ssize_t bin
        for owner in range(self.n_chromosomes if self.size == 1 else 0):
            for slot in range(self.n_each):
                state = self.best_states[owner * self.stride + slot]
                bin = (2 * owner + state) * self.stride + slot
                if self.counts[bin] == 0:
                    continue
                own = camp + 8 * self.sites[owner * self.n_each + slot] + 4 * state
                weight = self.totals[bin] / self.counts[bin]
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
