from iagacore._core.base.memory cimport Arena
from iagacore._core.fitness.parts cimport Parts


cdef struct Link:  # from a locus to one of its parts
    int part
    int detail  # for a conjunction the bit it wants, for a table the locus's bit of the index


cdef class Landscape(Arena):
    cdef Parts parts
    cdef readonly Py_ssize_t n_bits
    cdef readonly double work  # of one flip, on average
    cdef double sign

    # Soft conjunctions of one or two literals, unless they are to be counted like the rest.
    cdef bint folds_pairs
    cdef double base
    cdef double* linear
    cdef double* dense  # rows of pair weights, or NULL if they are kept as lists
    cdef int* pair_starts
    cdef int* partners
    cdef double* pair_weights

    cdef int* conjunction_starts
    cdef Link* conjunction_links
    cdef int* table_starts
    cdef Link* table_links

    cdef int link(self) except -1
    cdef int fold(self) except -1
    cdef inline bint is_folded(self, Py_ssize_t c) noexcept nogil:
        return self.folds_pairs and self.parts.starts[c + 1] - self.parts.starts[c] <= 2
