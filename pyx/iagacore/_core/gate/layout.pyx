"""Where settings lie in a string: its one canonical form, and moves by whole settings."""
cimport cython
from libc.math cimport expm1, fabs, floor, log1p, pow

from iagacore._core.base.bits cimport (
    as_words, flip_bit, get_bit, put_bit, random_row, words_for,
)
from iagacore._core.base.cpu cimport lowest_bit, popcount
from iagacore._core.base.memory cimport address
from iagacore._core.base.rng cimport rng_below, rng_uniform, rng_word

import numpy as np


cdef inline word mask_in(const Field* field, Py_ssize_t w) noexcept nogil:
    """The field's bits of one word."""
    cdef long long low = max(field.start - 64 * w, 0), end = field.start + field.width - 64 * w
    return ~(<word>0) << low & ~(<word>0) >> max(64 - end, 0)


cdef inline Py_ssize_t end_word(const Field* field) noexcept nogil:
    return words_for(field.start + field.width)


cdef inline word code_in(const word* row, const Field* field) noexcept nogil:
    cdef Py_ssize_t w = field.start >> 6, shift = field.start & 63
    cdef word code = row[w] >> shift
    if shift + field.width > 64:
        code |= row[w + 1] << (64 - shift)
    return code & ((<word>1 << field.width) - 1)


cdef long long index_in(const word* row, const Field* field) noexcept nogil:
    """A code past the last value reads as if its top bit were clear."""
    cdef word index = code_in(row, field)
    cdef int power
    for power in range(6):
        index ^= index >> (1 << power)
    return index if index < <word>field.count else (<word>1 << field.width) - 1 - index


cdef void put_index(word* row, const Field* field, long long index) noexcept nogil:
    cdef Py_ssize_t w = field.start >> 6, shift = field.start & 63
    cdef word changed = code_in(row, field) ^ <word>(index ^ index >> 1)
    row[w] ^= changed << shift
    if shift + field.width > 64:
        row[w + 1] ^= changed >> (64 - shift)


cdef double place_of(const Field* field, long long index) noexcept nogil:
    """The middle of a value's share of the interval from 0 to 1."""
    cdef double edge = field.log_origin - 0.5
    if field.log_origin:
        return log1p((index + 0.5) / edge) / log1p(field.count / edge)
    return (index + 0.5) / field.count


cdef long long index_at(const Field* field, double place) noexcept nogil:
    cdef double edge = field.log_origin - 0.5, index = place * field.count
    if field.log_origin:
        index = edge * expm1(place * log1p(field.count / edge))
    return max(0, min(<long long>floor(index), field.count - 1))


cdef long long step_from(const Field* field, long long index, Rng* rng) noexcept nogil:
    """Another value. Among ordered ones, steps of every size are about equally likely."""
    cdef long long other, way = 1 if rng_word(rng) & 1 else -1
    if field.kind == UNORDERED or field.count < 3:
        return (index + 1 + rng_below(rng, field.count - 1)) % field.count
    cdef double drawn = rng_uniform(rng)
    if field.count > 4096:  # most of a fine grid's scales are too fine to matter early on
        drawn *= drawn
    other = index_at(field, fabs(place_of(field, index) + way * 0.7 * pow(field.count, -drawn)))
    if other == index:
        other += way if 0 <= index + way < field.count else -way
    return other


cdef Py_ssize_t ones_in(const word* row, const Field* field) noexcept nogil:
    cdef Py_ssize_t w, total = 0
    for w in range(field.start >> 6, end_word(field)):
        total += popcount(row[w] & mask_in(field, w))
    return total


cdef void repair(word* row, const Field* field, Rng* rng, int* loci) noexcept nogil:
    """Flip as few bits as the bounds on ones demand, chosen uniformly."""
    cdef Py_ssize_t w, i, j, n_loci = 0, ones = ones_in(row, field)
    cdef Py_ssize_t n_flips = max(ones - field.most, field.fewest - ones)
    cdef word surplus
    if n_flips <= 0:
        return
    for w in range(field.start >> 6, end_word(field)):
        surplus = (row[w] if ones > field.most else ~row[w]) & mask_in(field, w)
        while surplus:
            loci[n_loci] = <int>(64 * w + lowest_bit(surplus))
            n_loci += 1
            surplus &= surplus - 1
    for i in range(n_flips):
        j = i + rng_below(rng, n_loci - i)
        flip_bit(row, loci[j])
        loci[j] = loci[i]


cdef inline bint is_bounded(const Field* field) noexcept nogil:
    return field.kind == BITS and (field.fewest > 0 or field.most < field.width)


cdef inline void randomize(word* row, const Field* field, Rng* rng) noexcept nogil:
    cdef Py_ssize_t w
    if field.kind != BITS:
        put_index(row, field, index_at(field, rng_uniform(rng)))
        return
    for w in range(field.start >> 6, end_word(field)):
        row[w] ^= rng_word(rng) & mask_in(field, w)


@cython.final
cdef class Layout(Arena):
    """It only reads its tables, so that runs and threads can share it."""

    def __init__(self, fields, conditions):
        """Rows of the numbers in `Field` and in `Condition`."""
        self.tables, self.n_fields = (fields, conditions), len(fields)
        self.fields = <Field*>self.adopt(fields, "int64", 10 * self.n_fields)
        self.conditions = <Condition*>self.adopt(conditions, "int64", 3 * len(conditions))
        self.binary = len(conditions) == 0
        for field in self.fields[:self.n_fields]:
            self.n_bits += field.width
            self.n_variables += field.width if field.kind == BITS else 1
            self.binary &= field.kind == BITS
            self.bounded |= is_bounded(&field)
        self.n_words = words_for(self.n_bits)

    def __reduce__(self):
        return Layout, self.tables

    cdef Field* field_at(self, Py_ssize_t locus) noexcept nogil:
        cdef Py_ssize_t low = 0, high = self.n_fields
        while high - low > 1:
            if self.fields[(low + high) // 2].start <= locus:
                low = (low + high) // 2
            else:
                high = (low + high) // 2
        return self.fields + low

    cdef Py_ssize_t locus_of(self, Py_ssize_t variable) noexcept nogil:
        cdef Py_ssize_t low = 0, high = self.n_fields
        while high - low > 1:
            if self.fields[(low + high) // 2].first_variable <= variable:
                low = (low + high) // 2
            else:
                high = (low + high) // 2
        return self.fields[low].start + variable - self.fields[low].first_variable

    cdef bint is_active(self, const word* row, const Field* field) noexcept nogil:
        cdef const Condition* own = self.conditions + field.first_condition
        cdef const Field* parent
        cdef bint met = False
        for i in range(field.n_conditions):
            parent = self.fields + own[i].parent
            met |= own[i].low <= index_in(row, parent) <= own[i].high
            if i + 1 == field.n_conditions or own[i + 1].parent != own[i].parent:
                if not (met and self.is_active(row, parent)):
                    return False
                met = False
        return True

    cdef void read(self, long long* indices, const word* row) noexcept nogil:
        """Each variable's index, or -1 where it is absent."""
        cdef const Field* field
        cdef bint active
        for f in range(self.n_fields):
            field = self.fields + f
            active = self.is_active(row, field)
            if field.kind != BITS:
                indices[field.first_variable] = index_in(row, field) if active else -1
                continue
            for i in range(field.width):
                indices[field.first_variable + i] = get_bit(row, field.start + i) if active else -1

    cdef bint allows(self, const word* row) noexcept nogil:
        """Whether `settle` will leave the configuration as it is."""
        cdef const Field* field
        for f in range(self.n_fields if self.bounded else 0):
            field = self.fields + f
            if is_bounded(field) and self.is_active(row, field):
                if not field.fewest <= ones_in(row, field) <= field.most:
                    return False
        return True

    cdef void settle(self, word* row, Rng* rng, int* scratch) noexcept nogil:
        """Make a string canonical. If the layout is bounded, `scratch` has room for every locus."""
        cdef const Field* field
        cdef Py_ssize_t w
        for f in range(self.n_fields):
            field = self.fields + f
            if not self.is_active(row, field):
                for w in range(field.start >> 6, end_word(field)):
                    row[w] &= ~mask_in(field, w)
            elif field.kind != BITS:
                put_index(row, field, index_in(row, field))
            elif is_bounded(field):
                repair(row, field, rng, scratch)

    cdef void sample(self, word* row, Rng* rng) noexcept nogil:
        random_row(row, self.n_bits, rng)
        for f in range(0 if self.binary else self.n_fields):
            randomize(row, self.fields + f, rng)

    cdef void wake(self, word* row, Rng* rng) noexcept nogil:
        """Give absent settings random values, in case a change brings them in."""
        for f in range(self.n_fields):
            if not self.is_active(row, self.fields + f):
                randomize(row, self.fields + f, rng)

    cdef void change(self, word* row, Py_ssize_t locus, Rng* rng) noexcept nogil:
        """Give the variable at a locus another value."""
        if self.binary:
            flip_bit(row, locus)
            return
        cdef const Field* field = self.field_at(locus)
        self.wake(row, rng)
        if field.kind == BITS:
            flip_bit(row, locus)
        else:
            put_index(row, field, step_from(field, index_in(row, field), rng))

    cdef void copy_setting(self, word* row, const word* source, Py_ssize_t locus) noexcept nogil:
        cdef const Field* field = self.fields if self.binary else self.field_at(locus)
        if field.kind == BITS:
            put_bit(row, locus, get_bit(source, locus))
        else:
            put_index(row, field, index_in(source, field))

    def count_effects(self):
        """How many numbers describe a sum of the variables' own effects; one, if it is ordered."""
        return sum([
            field.count - 1 if field.kind == UNORDERED else field.width if field.kind == BITS else 1
            for field in self.fields[:self.n_fields]
        ])

    def are_bits(self):
        """For each variable."""
        answers = np.ones(self.n_variables, bool)
        for field in self.fields[:self.n_fields]:
            answers[field.first_variable] = field.kind == BITS
        return answers

    def indices(self, packed):
        """A row for each string, with each variable's index, or -1 where it is absent."""
        packed = as_words(packed, self.n_words)
        table = np.empty((len(packed), self.n_variables), np.int64)
        cdef const word* rows = <word*>address(packed)
        cdef long long* indices = <long long*>address(table)
        for i in range(len(packed)):
            self.read(indices + i * self.n_variables, rows + i * self.n_words)
        return table

    def strings(self, table):
        """The inverse of `indices`. From floats, it reads places between 0 and 1."""
        cdef bint placed = table.dtype.kind == "f"
        table = np.ascontiguousarray(table, float).reshape(-1, self.n_variables)
        packed = np.zeros((len(table), self.n_words), np.uint64)
        cdef word* row = <word*>address(packed)
        cdef const double* given = <double*>address(table)
        cdef double one
        for _ in range(len(table)):
            for field in self.fields[:self.n_fields]:
                for i in range(field.width if field.kind == BITS else 1):
                    one = max(given[field.first_variable + i], 0)
                    if field.kind == BITS:
                        put_bit(row, field.start + i, one >= 0.5)
                    else:
                        put_index(row, &field, index_at(&field, one) if placed else <long long>one)
            row, given = row + self.n_words, given + self.n_variables
        return packed
