# Packed strings: locus i is bit i % 64 of word i // 64, and spare bits are always zero.
from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from iagacore._core.base.cpu cimport popcount, word
from iagacore._core.base.rng cimport Rng, rng_word


cdef void pack_row(word* row, const uint8_t* bits, Py_ssize_t n_bits) noexcept nogil
cdef void unpack_row(uint8_t* bits, const word* row, Py_ssize_t n_bits) noexcept nogil
cdef void transpose(word* square) noexcept nogil
cdef object unpacked(const word* rows, Py_ssize_t n_rows, Py_ssize_t n_bits)
cpdef object pack(object strings, Py_ssize_t n_bits, str name)
cdef object words_of(const word* rows, Py_ssize_t n_rows, Py_ssize_t n_words)
cdef object as_words(object packed, Py_ssize_t n_words)


cdef inline Py_ssize_t words_for(Py_ssize_t n_bits) noexcept nogil:
    return (n_bits + 63) >> 6


cdef inline word last_word_mask(Py_ssize_t n_bits) noexcept nogil:
    return ~(<word>0) >> (-n_bits & 63)


cdef inline int get_bit(const word* row, Py_ssize_t locus) noexcept nogil:
    return (row[locus >> 6] >> (locus & 63)) & 1


cdef inline void flip_bit(word* row, Py_ssize_t locus) noexcept nogil:
    row[locus >> 6] ^= <word>1 << (locus & 63)


cdef inline void put_bit(word* row, Py_ssize_t locus, int bit) noexcept nogil:
    row[locus >> 6] ^= <word>(get_bit(row, locus) ^ bit) << (locus & 63)


cdef inline void copy_row(word* target, const word* source, Py_ssize_t n_words) noexcept nogil:
    memcpy(target, source, n_words * sizeof(word))


cdef inline bint same_row(const word* a, const word* b, Py_ssize_t n_words) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n_words):
        if a[i] != b[i]:
            return False
    return True


cdef inline Py_ssize_t count_ones(const word* row, Py_ssize_t n_words) noexcept nogil:
    cdef Py_ssize_t i, total = 0
    for i in range(n_words):
        total += popcount(row[i])
    return total


cdef inline void random_row(word* row, Py_ssize_t n_bits, Rng* rng) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(words_for(n_bits)):
        row[i] = rng_word(rng)
    row[words_for(n_bits) - 1] &= last_word_mask(n_bits)
