"""Conversion between users' arrays, one item a bit, and packed words."""
from iagacore._core.base.cpu cimport gather_bit
from iagacore._core.base.memory cimport address

import numpy as np

cdef object empty = np.empty, asarray = np.asarray, contiguous = np.ascontiguousarray
cdef object BOOL = np.dtype(bool), WORD = np.dtype(np.uint64)

cdef word[256] SPREAD  # the eight bits of a byte as eight bytes
SPREAD = [sum([(byte >> bit & 1) << 8 * bit for bit in range(8)]) for byte in list(range(256))]


cdef bint pack_row(word* row, const uint8_t* bits, Py_ssize_t n_bits) noexcept nogil:
    """Pack bytes, and say whether all were 0 or 1."""
    cdef Py_ssize_t i, n_whole = n_bits >> 4
    cdef word half, seen = 0
    cdef unsigned short sixteen
    row[words_for(n_bits) - 1] = 0
    for i in range(n_whole):
        sixteen = <unsigned short>gather_bit(bits + 16 * i, 0)
        memcpy(<char*>row + 2 * i, &sixteen, 2)
    for i in range(2 * n_whole):
        memcpy(&half, bits + 8 * i, 8)
        seen |= half
    half = 0
    for i in range(16 * n_whole, n_bits):
        half |= <word>(bits[i] & 1) << (i & 63)
        seen |= bits[i]
    row[words_for(n_bits) - 1] |= half
    return seen & ~SPREAD[255] == 0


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
        if not pack_row(rows + i * words_for(n_bits), bits + i * n_bits, n_bits):
            return pack(array.view(np.uint8) != 0, n_bits, name)  # NumPy takes any byte as True
    return packed


def unpack(object packed, Py_ssize_t n_bits):
    """A boolean matrix from a matrix of words."""
    rows = contiguous(packed, WORD).reshape(-1, words_for(n_bits))
    return unpacked(<const word*>address(rows), len(rows), n_bits)
