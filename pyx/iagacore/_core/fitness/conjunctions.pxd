from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.fitness.lookup cimport Lookup
from iagacore._core.fitness.parts cimport Parts


cdef struct Test:  # what one conjunction asks of one word
    word mask
    word bits
    int index
    bint last


cdef class Conjunctions(Arena):
    cdef Test* tests
    cdef double* weights
    cdef Py_ssize_t count, n_tests
    cdef bint uniform
    cdef Lookup lookup  # flags the conjunctions that fail

    cdef void add_tests(self, const int* literals, Py_ssize_t length) noexcept nogil
    cdef double total(self, const word* row) noexcept nogil
    cdef bint is_quicker_in_groups(self, Parts parts) noexcept
    cdef int total_group(
        self, double* totals, const word** rows, Py_ssize_t count, Parts parts
    ) except -1 nogil
    cdef double tested(self, const word* row) noexcept nogil
    cdef double looked_up(self, const word* row) noexcept nogil
