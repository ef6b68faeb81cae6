"""mutation-flex+: a chance for each locus and direction, and its learn-as-you-go."""
cimport cython
from libc.stdint cimport int16_t, int32_t, uint8_t
from libc.string cimport memcpy, memset

from iagacore._core.base.bits cimport last_word_mask
from iagacore._core.base.cpu cimport LANE_WORDS, dispatched, gather_bit, lanes, lowest_bit, word
from iagacore._core.base.memory cimport address, scramble
from iagacore._core.base.rng cimport Rng, rng_uniform, rng_word
from iagacore._core.genetic.operator cimport PLATEAU_WALK, WORSENING, Event, OperatorKernel

import numpy as np

cdef enum:
    N_PLANES = 12  # leading bits of each chance that are compared word-wide
    GROUP = 4  # words mutated side by side
    GROUP_PLANES = 2 * N_PLANES * GROUP
    REWARD = 4
    PENALTY = -1
    LOWEST_SCORE = -4
    HIGHEST_SCORE = 6
    MAX_OBSERVED = 8000  # before a 16-bit score could overflow


cdef dispatched draw_flips(
    word* flips, word* undecided, const word* parent, const word* planes, word* state,
    Py_ssize_t n_groups,
) noexcept nogil:
    """Compare a random fraction with each locus's chance, one binary digit at a time.

    A locus is decided at its first random 1, and flips if its chance has a 1 there too.
    `state` holds four SFC64 generators side by side.
    """
    cdef Py_ssize_t lane, group, k, at
    cdef lanes a, b, c, counter, drawn, x, flip, open
    cdef const word* plane
    for lane in range(GROUP // LANE_WORDS):
        at = lane * LANE_WORDS
        a, b = (<lanes*>(state + at))[0], (<lanes*>(state + GROUP + at))[0]
        c, counter = (<lanes*>(state + 2 * GROUP + at))[0], (<lanes*>(state + 3 * GROUP + at))[0]
        for group in range(n_groups):
            x = (<const lanes*>(parent + GROUP * group + at))[0]
            flip = x ^ x
            open = ~flip
            for k in range(N_PLANES):
                drawn = a + b + counter
                counter = counter + 1
                a = b ^ (b >> 11)
                b = c + (c << 3)
                c = ((c << 24) | (c >> 40)) + drawn
                plane = planes + GROUP_PLANES * group + 2 * GROUP * k + at
                flip |= open & drawn & (
                    (<const lanes*>plane)[0] ^ (x & (<const lanes*>(plane + GROUP))[0])
                )
                open &= ~drawn
            (<lanes*>(flips + GROUP * group + at))[0] = flip
            (<lanes*>(undecided + GROUP * group + at))[0] = open
        (<lanes*>(state + at))[0], (<lanes*>(state + GROUP + at))[0] = a, b
        (<lanes*>(state + 2 * GROUP + at))[0], (<lanes*>(state + 3 * GROUP + at))[0] = c, counter


cdef dispatched slice_chances(
    word* planes, const float* p, float a, Py_ssize_t n_words, Py_ssize_t stride
) noexcept nogil:
    """Plane k holds digit k of the chances 0 to 1, then where those of 1 to 0 differ."""
    cdef Py_ssize_t w, i, k
    cdef int32_t up, down
    cdef uint8_t[4][64] digits
    cdef word* plane
    for w in range(n_words):
        for i in range(64):
            up = min(<int32_t>(a * p[64 * w + i] * <float>4096), 4095)
            down = min(<int32_t>(a * p[stride + 64 * w + i] * <float>4096), 4095) ^ up
            digits[0][i], digits[1][i] = <uint8_t>(up >> 4), <uint8_t>(up << 4)
            digits[2][i], digits[3][i] = <uint8_t>(down >> 4), <uint8_t>(down << 4)
        plane = planes + GROUP_PLANES * (w // GROUP) + w % GROUP
        for k in range(N_PLANES):
            plane[2 * GROUP * k] = gather_word(digits[k >> 3], 7 - (k & 7))
            plane[2 * GROUP * k + GROUP] = gather_word(digits[2 + (k >> 3)], 7 - (k & 7))


cdef inline word gather_word(const uint8_t* digits, int bit) noexcept nogil:
    return (
        gather_bit(digits, bit) | gather_bit(digits + 16, bit) << 16
        | gather_bit(digits + 32, bit) << 32 | gather_bit(digits + 48, bit) << 48
    )


cdef dispatched count_flips(
    word* counts, const word* parent, const word* child, Py_ssize_t n_words
) noexcept nogil:
    """Byte j of word k counts the flips of locus 8 j + k, so a shift and a mask line eight up."""
    cdef word[8] numbers = [0, 1, 2, 3, 4, 5, 6, 7]
    cdef word risen, fallen, lowest = 0x0101010101010101ULL
    cdef lanes shifts
    cdef lanes* up
    cdef lanes* down
    for w in range(n_words):
        risen, fallen = child[w] & ~parent[w], parent[w] & ~child[w]
        up, down = <lanes*>(counts + 8 * w), <lanes*>(counts + 8 * (n_words + w))
        for k in range(8 // LANE_WORDS):
            shifts = (<lanes*>numbers)[k]
            up[k] += ((shifts ^ shifts) | risen) >> shifts & lowest
            down[k] += ((shifts ^ shifts) | fallen) >> shifts & lowest


cdef dispatched add_counts(
    int16_t* scores, word* counts, int16_t weight, Py_ssize_t n_words
) noexcept nogil:
    cdef uint8_t[64] own
    for w in range(n_words):
        memcpy(own, counts + 8 * w, 64)
        memset(counts + 8 * w, 0, 64)
        for j in range(8):
            for k in range(8):
                scores[64 * w + 8 * j + k] += weight * own[8 * k + j]


cdef dispatched apply_scores(
    float* p, int16_t* scores, float lowest, float highest, Py_ssize_t count
) noexcept nogil:
    """Multiply by 2 ** score, which adds to the exponent, and clamp; floats order as their bits."""
    cdef Py_ssize_t i
    cdef int32_t bits, low, high
    memcpy(&low, &lowest, 4)
    memcpy(&high, &highest, 4)
    for i in range(count):
        memcpy(&bits, p + i, 4)
        bits += min(max(<int32_t>scores[i], LOWEST_SCORE), HIGHEST_SCORE) * (1 << 23)
        bits = min(max(bits, low), high)
        memcpy(p + i, &bits, 4)
        scores[i] = 0


@cython.final
cdef class Mutation(OperatorKernel):
    """Flips locus i with chance a * p01[i] or a * p10[i]."""

    cdef readonly double a
    cdef float* p  # p01, then p10 from `stride` on
    cdef int16_t* scores  # laid out like p
    cdef word* counts[2]  # flips not yet in the scores, a byte each: the rewarded, the penalized
    cdef int[2] n_counted
    cdef word* planes
    cdef word* scratch  # the parent, its flips and its undecided loci, in whole groups
    cdef word[4 * GROUP] state
    cdef Py_ssize_t stride, n_groups, n_observed
    cdef bint sliced, seeded, reinforces_plateaus

    def __init__(self, Py_ssize_t n_bits, double a, float p, bint reinforces_plateaus=True):
        super().__init__(n_bits)
        self.allocate(a, reinforces_plateaus)
        for i in range(2 * self.stride):
            self.p[i] = p

    cdef int allocate(self, double a, bint reinforces_plateaus) except -1:
        self.a, self.reinforces_plateaus = a, reinforces_plateaus
        self.stride, self.n_groups = 64 * self.n_words, (self.n_words + GROUP - 1) // GROUP
        self.p = <float*>self.alloc(2 * self.stride, sizeof(float))
        self.scores = <int16_t*>self.alloc(2 * self.stride, sizeof(int16_t))
        self.counts[0] = <word*>self.alloc(32 * self.n_words, sizeof(word))
        self.counts[1] = self.counts[0] + 16 * self.n_words
        self.planes = <word*>self.alloc(GROUP_PLANES * self.n_groups, sizeof(word))
        self.scratch = <word*>self.alloc(3 * GROUP * self.n_groups, sizeof(word))
        return 0

    def blend(self, Mutation mate not None, double a, size_t start, size_t length, bint boost):
        """A child with the mean chances, and one wrapping segment damped or raised to the most."""
        if mate.n_bits != self.n_bits:
            raise ValueError("the mate works on strings of another length")
        cdef Mutation child = Mutation.__new__(Mutation)
        child.n_bits, child.n_words = self.n_bits, self.n_words
        child.n_parents = child.n_children = 1
        child.allocate(a, self.reinforces_plateaus)
        cdef Py_ssize_t i, locus = start % self.n_bits
        cdef float* p = child.p
        for i in range(2 * self.stride):
            p[i] = (self.p[i] + mate.p[i]) * <float>0.5
        for _ in range(length):
            p[locus] = 1 if boost else p[locus] / 32
            p[locus + self.stride] = 1 if boost else p[locus + self.stride] / 32
            locus = locus + 1 if locus + 1 < self.n_bits else 0
        child.update()
        return child

    cdef void score(self, int worse) noexcept nogil:
        if self.n_counted[worse]:
            add_counts(
                self.scores, self.counts[worse], PENALTY if worse else REWARD, 2 * self.n_words
            )
            self.n_counted[worse] = 0

    cdef void update(self) noexcept nogil:
        self.score(False)
        self.score(True)
        apply_scores(self.p, self.scores, 0.1 / self.n_bits, 0.5 / self.a, 2 * self.stride)
        self.sliced, self.n_observed = False, 0

    def chances(self):
        """a * p01 and a * p10, as two rows."""
        table = np.empty((2, self.stride), np.float32)
        memcpy(address(table), self.p, 2 * self.stride * sizeof(float))
        return self.a * table[:, :self.n_bits]

    cdef int apply(self, const word** parents, word* children, Rng* rng) except -1 nogil:
        cdef Py_ssize_t w, n_words = self.n_words
        cdef const word* parent = parents[0]
        cdef word* flips = self.scratch + GROUP * self.n_groups
        cdef word* undecided = flips + GROUP * self.n_groups
        if not self.sliced:
            slice_chances(self.planes, self.p, <float>self.a, n_words, self.stride)
            self.sliced = True
        if not self.seeded:
            for w in range(4 * GROUP):
                self.state[w] = scramble(rng_word(rng))
            self.seeded = True
        if n_words % GROUP:
            memcpy(self.scratch, parent, n_words * sizeof(word))
            parent = self.scratch
        draw_flips(flips, undecided, parent, self.planes, self.state, self.n_groups)
        for w in range(n_words):
            children[w] = parent[w] ^ flips[w]
            if undecided[w]:
                children[w] ^= self.decide(undecided[w], parent[w], w, rng)
        children[n_words - 1] &= last_word_mask(self.n_bits)
        return 0

    cdef word decide(self, word undecided, word parent, Py_ssize_t w, Rng* rng) noexcept nogil:
        """One locus in 4,096 is left to the remaining digits of its chance."""
        cdef word flips = 0
        cdef float scaled
        cdef int bit
        while undecided:
            bit = lowest_bit(undecided)
            scaled = <float>self.a * self.p[(parent >> bit & 1) * self.stride + 64 * w + bit] * 4096
            flips |= <word>(rng_uniform(rng) < scaled - min(<int32_t>scaled, 4095)) << bit
            undecided &= undecided - 1
        return flips

    cdef int observe(self, const word** parents, const word* children, Event event) except -1 nogil:
        cdef int worse = event == WORSENING
        if event != PLATEAU_WALK or self.reinforces_plateaus:
            count_flips(self.counts[worse], parents[0], children, self.n_words)
            self.n_counted[worse] += 1
            if self.n_counted[worse] == 255:
                self.score(worse)
            self.n_observed += 1
            if self.n_observed == MAX_OBSERVED:
                self.update()
        return 0

    cdef void settle(self) noexcept nogil:
        if self.n_observed:
            self.update()
