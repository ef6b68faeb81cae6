from iagacore._core.base.batch cimport Batch
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena

cdef enum:
    MOST_OBJECTIVES = 4


cdef struct Point:
    double[MOST_OBJECTIVES] values  # signed, and 0 past the last objective
    long long position


cdef class Frontier(Arena):
    cdef Batch members
    cdef Point* points

    cdef bint enter(self, const word* row, Point point) except -1 nogil
    cdef void drop(self, Py_ssize_t i) noexcept nogil
