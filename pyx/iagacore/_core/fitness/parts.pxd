from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY

from iagacore._core.base.bits cimport get_bit
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.score cimport Score


cdef inline int heed(Py_ssize_t part) except -1:
    """Let Ctrl-C into a pass over the parts that sets something up."""
    return 0 if part & 0xFFF else PyErr_CheckSignals()


cdef class Parts(Arena):
    cdef readonly Py_ssize_t n_bits, n_conjunctions, n_tables, n_hard, longest
    cdef double constant

    # Conjunction c adds weights[c] when literals[starts[c]:starts[c + 1]] all hold.
    # Literal 2 * locus + bit holds when the locus has that bit. No locus occurs twice.
    cdef int* starts
    cdef int* literals
    cdef double* weights

    # Table t adds cells[offsets[t] + index], where the bits of the index, highest first,
    # are those at loci[table_starts[t]:table_starts[t + 1]].
    cdef const int* table_starts
    cdef const int* loci
    cdef Py_ssize_t* offsets
    cdef const double* cells

    cdef int read_conjunctions(self, starts, literals, weights) except -1
    cdef int read_tables(self, starts, loci, cells) except -1
    cdef Score score(self, const word* row, double sign, bint* perfect) noexcept nogil
    cdef inline bint is_hard(self, Py_ssize_t conjunction) noexcept nogil:
        return self.weights[conjunction] == -INFINITY

    cdef inline int index(self, Py_ssize_t table, const word* row) noexcept nogil:
        cdef int i, index = 0
        for i in range(self.table_starts[table], self.table_starts[table + 1]):
            index = 2 * index + get_bit(row, self.loci[i])
        return index
