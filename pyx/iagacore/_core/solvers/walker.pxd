from iagacore._core.base.cpu cimport word
from iagacore._core.solvers.local cimport LocalSearch


cdef struct Tally:  # of one conjunction
    double weight  # as the search sees it
    int n_failing  # literals
    int failing  # the xor of their loci, which names the last one


cdef class Walker(LocalSearch):
    cdef double* field  # the value with a locus at 1, minus that with it at 0
    cdef double* way  # +1 where a flip sets the locus, -1 where it clears it
    cdef Tally* tallies
    cdef int* indices  # of the tables
    cdef bint watched  # whether to call the two hooks

    cdef void restart(self, const word* row) noexcept nogil
    cdef void flip(self, int locus) noexcept nogil
    cdef void flip_conjunctions(self, int locus) noexcept nogil
    cdef void flip_tables(self, int locus) noexcept nogil
    cdef void share_out(self, int c, double weight) noexcept nogil
    cdef void share_table(self, int t, double factor) noexcept nogil
    cdef void credit(self, int locus, double gain) noexcept nogil
    cdef void toggle(self, int c, int held) noexcept nogil
    cdef void on_gain(self, int locus) noexcept nogil
    cdef void on_toggle(self, int c, int held) noexcept nogil

    cdef inline double gain(self, Py_ssize_t locus) noexcept nogil:
        return self.way[locus] * self.field[locus]
