from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena

cdef enum:
    BLOCK_WORDS = 8
    BLOCK_BITS = 64 * BLOCK_WORDS


cdef class Lookup(Arena):
    cdef word* rows  # by block, nibble of the string and value of that nibble
    cdef Py_ssize_t n_bytes, n_blocks
    cdef bint counts  # flags that are raised twice carry into the next

    @staticmethod
    cdef Lookup if_faster(Py_ssize_t n_bits, Py_ssize_t n_flags, Py_ssize_t direct_work)
    cdef void raise_on(self, Py_ssize_t flag, int literal) noexcept nogil
    cdef void read(self, word* flags, Py_ssize_t block, const word* row) noexcept nogil
