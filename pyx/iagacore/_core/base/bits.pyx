"""Conversion between users' arrays, one item a bit, and packed words."""
from iagacore._core.base.cpu cimport gather_any
from iagacore._core.base.memory cimport address

import numpy as np

cdef object empty = np.empty, asarray = np.asarray, contiguous = np.ascontiguousarray
cdef object BOOL = np.dtype(bool), WORD = np.dtype(np.uint64)

cdef word[256] SPREAD  # the eight bits of a byte as eight bytes
SPREAD = [sum([(byte >> bit & 1) << 8 * bit for bit in range(8)]) for byte in list(range(256))]


cdef void pack_row(word* row, const uint8_t* bits, Py_ssize_t n_bits) noexcept nogil:
    """As in NumPy, any byte but 0 is true."""
    cdef Py_ssize_t i = n_bits & ~63
    cdef word last = 0
    for w in range(n_bits >> 6):
        row[w] = (
            gather_any(bits + 64 * w) | gather_any(bits + 64 * w + 16) << 16
            | gather_any(bits + 64 * w + 32) << 32 | gather_any(bits + 64 * w + 48) << 48
        )
    while i < n_bits:
        if i + 16 <= n_bits:
            last |= gather_any(bits + i) << (i & 63)
        elif n_bits >= 16:  # the last sixteen overlap those before
            last |= gather_any(bits + n_bits - 16) >> (i + 16 - n_bits) << (i & 63)
        else:
            for j in range(n_bits):
                last |= <word>(bits[j] != 0) << j
        row[n_bits >> 6] = last
        i += 16


cdef void transpose(word* square) noexcept nogil:
    """Of 64 words, by swapping ever smaller blocks across the diagonal."""
    cdef int first, width = 32
    cdef word swapped, mask = 0xFFFFFFFFULL
    while width:
        first = 0
        while first < 64:
            for i in range(first, first + width):
                swapped = (square[i] >> width ^ square[i + width]) & mask
                square[i] ^= swapped << width
                square[i + width] ^= swapped
            first += 2 * width
        width >>= 1
        mask ^= mask << width


cdef void unpack_row(uint8_t* bits, const word* row, Py_ssize_t n_bits) noexcept nogil:
    cdef const uint8_t* packed = <const uint8_t*>row
    cdef Py_ssize_t i
    for i in range(n_bits >> 3):
        memcpy(bits + 8 * i, &SPREAD[packed[i]], 8)
    for i in range(n_bits & ~7, n_bits):
        bits[i] = get_bit(row, i)


cdef object unpacked(const word* rows, Py_ssize_t n_rows, Py_ssize_t n_bits):
    matrix = empty((n_rows, n_bits), BOOL)
    cdef uint8_t* bits = <uint8_t*>address(matrix)
    cdef Py_ssize_t i
    for i in range(n_rows):
        unpack_row(bits + i * n_bits, rows + i * words_for(n_bits), n_bits)
    return matrix


cpdef object pack(object strings, Py_ssize_t n_bits, str name):
    """Check one string or a matrix of them, and return a matrix of words."""
    try:
        array = asarray(strings)
    except ValueError:
        raise ValueError(f"{name} must be rows of {n_bits} bits each, but is ragged") from None
    cdef tuple shape = array.shape
    if not 1 <= len(shape) <= 2 or shape[len(shape) - 1] != n_bits:
        raise ValueError(f"{name} must have shape ({n_bits},) or (m, {n_bits}), not {shape}")
    if array.dtype is not BOOL:
        if array.dtype.kind not in "biuf":
            raise TypeError(f"{name} must hold the numbers 0 and 1, not {array.dtype} items")
        given, array = array, array == 1
        if not (array == given).all():
            raise ValueError(f"{name} must hold only 0 and 1, not {given[array != given][0]}")
    array = contiguous(array)
    cdef Py_ssize_t i, n_rows = shape[0] if len(shape) == 2 else 1
    packed = empty((n_rows, words_for(n_bits)), WORD)
    cdef word* rows = <word*>address(packed)
    cdef const uint8_t* bits = <const uint8_t*>address(array)
    for i in range(n_rows):
        pack_row(rows + i * words_for(n_bits), bits + i * n_bits, n_bits)
    return packed


cdef object words_of(const word* rows, Py_ssize_t n_rows, Py_ssize_t n_words):
    """A copy, as a matrix of words."""
    packed = empty((n_rows, n_words), WORD)
    if n_rows:
        copy_row(<word*>address(packed), rows, n_rows * n_words)
    return packed


cdef object as_words(object packed, Py_ssize_t n_words):
    return contiguous(packed, WORD).reshape(-1, n_words)


def unpack(object packed, Py_ssize_t n_bits):
    """A boolean matrix from a matrix of words."""
    rows = as_words(packed, words_for(n_bits))
    return unpacked(<const word*>address(rows), len(rows), n_bits)
