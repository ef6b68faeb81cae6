"""Fast values of a sum of parts."""
cimport cython
from libc.stdint cimport uint8_t, uint16_t
from libc.string cimport memcpy

from iagacore._core.base.bits cimport get_bit
from iagacore._core.base.cpu cimport LANE_WORDS, dispatched, lanes, lowest_bit, popcount, word
from iagacore._core.base.memory cimport Arena
from iagacore._core.fitness.fitness cimport Fitness
from iagacore._core.fitness.parts cimport Parts

cdef enum:
    BLOCK_WORDS = 8
    BLOCK_BITS = 64 * BLOCK_WORDS
    BLOCK_INDICES = BLOCK_BITS // 16
    MAX_LOOKUP_BYTES = 1 << 21


cdef dispatched merge_rows(
    word* merged, const word* rows, const uint8_t* string, Py_ssize_t n_bytes
) noexcept nogil:
    cdef Py_ssize_t i, lane
    cdef const lanes* low
    cdef const lanes* high
    cdef lanes[BLOCK_WORDS] total
    for lane in range(BLOCK_WORDS // LANE_WORDS):
        total[lane] = (<const lanes*>rows)[lane] ^ (<const lanes*>rows)[lane]
    for i in range(n_bytes):
        low = <const lanes*>(rows + (32 * i + (string[i] & 15)) * BLOCK_WORDS)
        high = <const lanes*>(rows + (32 * i + 16 + (string[i] >> 4)) * BLOCK_WORDS)
        for lane in range(BLOCK_WORDS // LANE_WORDS):
            total[lane] |= low[lane] | high[lane]
    memcpy(merged, total, BLOCK_WORDS * sizeof(word))


@cython.final
cdef class Lookup(Arena):
    """Flags that literals raise, 512 to a block, read off a string four loci at a time."""

    cdef word* rows  # by block, nibble of the string and value of that nibble
    cdef Py_ssize_t n_bytes, n_blocks

    @staticmethod
    cdef Lookup if_faster(Py_ssize_t n_bits, Py_ssize_t n_flags, Py_ssize_t direct_work):
        cdef Lookup lookup = Lookup()
        lookup.n_bytes = (n_bits + 7) // 8
        lookup.n_blocks = (n_flags + BLOCK_BITS - 1) // BLOCK_BITS
        cdef Py_ssize_t n_words = lookup.n_blocks * lookup.n_bytes * 32 * BLOCK_WORDS
        if 8 * n_words > MAX_LOOKUP_BYTES or 2 * lookup.n_blocks * lookup.n_bytes >= direct_work:
            return None
        lookup.rows = <word*>lookup.alloc(n_words + BLOCK_WORDS, sizeof(word))
        lookup.rows += (-<size_t>lookup.rows & 63) // 8  # a row is then one cache line
        return lookup

    cdef void raise_on(self, Py_ssize_t flag, int literal) noexcept nogil:
        cdef int nibble, locus = literal >> 1
        cdef word* rows = self.rows + (
            (flag // BLOCK_BITS * 2 * self.n_bytes + (locus >> 2)) * 16 * BLOCK_WORDS
        )
        for nibble in range(16):
            if (nibble >> (locus & 3)) & 1 == literal & 1:
                rows[nibble * BLOCK_WORDS + flag % BLOCK_BITS // 64] |= <word>1 << (flag & 63)

    cdef inline void read(self, word* flags, Py_ssize_t block, const word* row) noexcept nogil:
        merge_rows(
            flags, self.rows + block * self.n_bytes * 32 * BLOCK_WORDS, <const uint8_t*>row,
            self.n_bytes,
        )


cdef struct Test:  # what one conjunction asks of one word
    word mask
    word bits
    int index
    bint last


@cython.final
cdef class Conjunctions(Arena):
    """The weight of the soft conjunctions that hold, or the number of the hard ones."""

    cdef Test* tests
    cdef double* weights
    cdef Py_ssize_t count, n_tests
    cdef bint uniform
    cdef Lookup lookup  # flags the conjunctions that fail

    def __init__(self, Parts parts, bint hard):
        cdef Py_ssize_t c, i, flag = 0
        cdef Py_ssize_t n_chosen = parts.n_hard if hard else parts.n_conjunctions - parts.n_hard
        self.weights = <double*>self.alloc(n_chosen, sizeof(double))
        self.tests = <Test*>self.alloc(
            n_chosen and parts.starts[parts.n_conjunctions] + n_chosen, sizeof(Test)
        )
        self.uniform = True
        for c in range(parts.n_conjunctions):
            if parts.is_hard(c) == hard:
                self.weights[self.count] = 1 if hard else parts.weights[c]
                self.uniform &= self.weights[self.count] == self.weights[0]
                self.count += 1
                first = parts.starts[c]
                self.add_tests(parts.literals + first, parts.starts[c + 1] - first)
        self.lookup = Lookup.if_faster(parts.n_bits, self.count, self.n_tests)
        if self.lookup is not None:
            for c in range(parts.n_conjunctions):
                if parts.is_hard(c) == hard:
                    for i in range(parts.starts[c], parts.starts[c + 1]):
                        self.lookup.raise_on(flag, parts.literals[i] ^ 1)
                    flag += 1

    cdef void add_tests(self, const int* literals, Py_ssize_t length) noexcept nogil:
        cdef Test* test = self.tests + self.n_tests
        cdef Py_ssize_t i
        for i in range(length):
            if test.mask and test.index != literals[i] >> 7:
                test += 1
            test.index = literals[i] >> 7
            test.mask |= <word>1 << (literals[i] >> 1 & 63)
            test.bits |= <word>(literals[i] & 1) << (literals[i] >> 1 & 63)
        test.last = True
        self.n_tests = test + 1 - self.tests

    cdef double total(self, const word* row) noexcept nogil:
        return self.tested(row) if self.lookup is None else self.looked_up(row)

    cdef inline double tested(self, const word* row) noexcept nogil:
        cdef Py_ssize_t i, c = 0, n_held = 0
        cdef const Test* tests = self.tests
        cdef word wrong = 0
        cdef double total = 0
        if self.uniform and self.n_tests == self.count:
            for i in range(self.n_tests):
                n_held += row[tests[i].index] & tests[i].mask == tests[i].bits
            return n_held * self.weights[0]
        for i in range(self.n_tests):  # without branches: on random strings they would mispredict
            wrong |= (row[tests[i].index] & tests[i].mask) ^ tests[i].bits
            total += self.weights[c] * ((wrong == 0) & tests[i].last)
            c += tests[i].last
            wrong &= <word>tests[i].last - 1
        return total

    cdef inline double looked_up(self, const word* row) noexcept nogil:
        cdef Py_ssize_t block, i, first, n_held = self.count
        cdef word[BLOCK_WORDS] failed
        cdef word held
        cdef double total = 0
        for block in range(self.lookup.n_blocks):
            self.lookup.read(failed, block, row)
            for i in range(BLOCK_WORDS):
                n_held -= popcount(failed[i])
                first, held = block * BLOCK_BITS + 64 * i, ~failed[i]
                while not self.uniform and held and first + lowest_bit(held) < self.count:
                    total += self.weights[first + lowest_bit(held)]
                    held &= held - 1
        return n_held * self.weights[0] if self.uniform else total


@cython.final
cdef class SumFitness(Fitness):
    """The sum of the parts, over a divisor."""

    cdef readonly Parts parts
    cdef Conjunctions soft, hard
    cdef Lookup indices  # sixteen flags for each table spell its index
    cdef double divisor

    def __init__(self, Parts parts not None, double divisor=1):
        cdef Py_ssize_t t, i, n_loci = parts.table_starts[parts.n_tables]
        super().__init__(parts.n_bits, parts.starts[parts.n_conjunctions] + n_loci)
        self.parts, self.divisor, self.constrained = parts, divisor, parts.n_hard > 0
        self.soft, self.hard = Conjunctions(parts, False), Conjunctions(parts, True)
        if parts.longest <= 16:
            self.indices = Lookup.if_faster(parts.n_bits, 16 * parts.n_tables, n_loci)
        if self.indices is not None:
            for t in range(parts.n_tables):
                for i in range(parts.table_starts[t], parts.table_starts[t + 1]):
                    self.indices.raise_on(
                        16 * t + parts.table_starts[t + 1] - 1 - i, 2 * parts.loci[i] + 1
                    )

    cdef double value(self, const word* row) noexcept nogil:
        cdef double total = self.parts.constant + self.soft.total(row)
        if self.parts.n_tables:
            total += self.gathered(row) if self.indices is None else self.looked_up(row)
        return total if self.divisor == 1 else total / self.divisor

    cdef double violation(self, const word* row) noexcept nogil:
        return self.hard.total(row)

    cdef double gathered(self, const word* row) noexcept nogil:
        cdef Py_ssize_t t, i, index
        cdef double total = 0
        for t in range(self.parts.n_tables):
            index = 0
            for i in range(self.parts.table_starts[t], self.parts.table_starts[t + 1]):
                index = 2 * index + get_bit(row, self.parts.loci[i])
            total += self.parts.cells[self.parts.offsets[t] + index]
        return total

    cdef double looked_up(self, const word* row) noexcept nogil:
        cdef Py_ssize_t block, i, count
        cdef word[BLOCK_WORDS] flags
        cdef uint16_t[BLOCK_INDICES] index
        cdef const double* cells = self.parts.cells
        cdef const Py_ssize_t* offset
        cdef double even = 0, odd = 0  # two sums, so that additions overlap
        for block in range(self.indices.n_blocks):
            self.indices.read(flags, block, row)
            memcpy(index, flags, sizeof(flags))
            offset = self.parts.offsets + block * BLOCK_INDICES
            count = min(BLOCK_INDICES, self.parts.n_tables - block * BLOCK_INDICES)
            for i in range(0, count - 1, 2):
                even += cells[offset[i] + index[i]]
                odd += cells[offset[i + 1] + index[i + 1]]
            if count & 1:
                even += cells[offset[count - 1] + index[count - 1]]
        return even + odd
