"""The conjunctions that hold: by table on short strings, else by word masks or 64 at a time."""
cimport cython
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from iagacore._core.base.bits cimport transpose, words_for
from iagacore._core.base.cpu cimport lowest_bit, popcount
from iagacore._core.base.memory cimport granted
from iagacore._core.fitness.lookup cimport BLOCK_BITS, BLOCK_WORDS
from iagacore._core.fitness.parts cimport heed


@cython.final
cdef class Conjunctions(Arena):
    """The weight of the soft conjunctions that hold, or the number of the hard ones."""

    def __init__(self, Parts parts, bint hard):
        cdef Py_ssize_t c, i, flag = 0
        cdef Py_ssize_t n_chosen = parts.n_hard if hard else parts.n_conjunctions - parts.n_hard
        self.weights = <double*>self.alloc(n_chosen, sizeof(double))
        self.tests = <Test*>self.alloc(
            n_chosen and parts.starts[parts.n_conjunctions] + n_chosen, sizeof(Test)
        )
        self.uniform = True
        for c in range(parts.n_conjunctions):
            heed(c)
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

    cdef bint is_quicker_in_groups(self, Parts parts) noexcept:
        cdef double alone = 4.0 * self.n_tests
        if self.lookup is not None:
            alone = 4.0 * self.lookup.n_blocks * self.lookup.n_bytes
            alone += 0 if self.uniform else self.count
        elif self.uniform and self.n_tests == self.count:
            alone = 1.5 * self.count
        return alone > self.count + (parts.starts[parts.n_conjunctions] + 5 * parts.n_bits) / 30.0

    cdef int total_group(
        self, double* totals, const word** rows, Py_ssize_t count, Parts parts
    ) except -1 nogil:
        """With a word for each locus and a bit for each string. The sums round as in `total`."""
        cdef word held, present = ~(<word>0) >> (64 - count)
        cdef word* columns = <word*>granted(malloc(64 * words_for(parts.n_bits) * sizeof(word)))
        cdef double weight
        for w in range(words_for(parts.n_bits)):
            for i in range(64):
                columns[64 * w + i] = rows[i][w] if i < count else 0
            transpose(columns + 64 * w)
        memset(totals, 0, count * sizeof(double))
        for c in range(parts.n_conjunctions):
            held = 0 if parts.is_hard(c) else present
            for literal in parts.literals[parts.starts[c]:parts.starts[c + 1]]:
                held &= columns[literal >> 1] ^ (<word>(literal & 1) - 1)
            weight = 1 if self.uniform else parts.weights[c]
            while held:
                totals[lowest_bit(held)] += weight
                held &= held - 1
        for i in range(count if self.uniform else 0):
            totals[i] *= self.weights[0]
        free(columns)
        return 0

    cdef double tested(self, const word* row) noexcept nogil:
        cdef Py_ssize_t i, c = 0, n_held = 0
        cdef const Test* tests = self.tests
        cdef word wrong = 0
        cdef int held
        cdef double total = 0
        if self.uniform and self.n_tests == self.count:
            for i in range(self.n_tests):
                n_held += row[tests[i].index] & tests[i].mask == tests[i].bits
            return n_held * self.weights[0]
        for i in range(self.n_tests):  # without branches: on random strings they would mispredict
            wrong |= (row[tests[i].index] & tests[i].mask) ^ tests[i].bits
            held = (wrong == 0) & tests[i].last
            total, n_held = total + self.weights[c] * held, n_held + held
            c += tests[i].last
            wrong &= <word>tests[i].last - 1
        return n_held * self.weights[0] if self.uniform else total

    cdef double looked_up(self, const word* row) noexcept nogil:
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
