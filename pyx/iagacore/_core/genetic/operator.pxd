from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.rng cimport Rng


cdef enum Event:  # in the order in which they rank operators
    ABSOLUTE_IMPROVEMENT, IMPROVEMENT, WORSENING, PLATEAU_WALK


cdef class OperatorKernel(Arena):
    cdef readonly Py_ssize_t n_bits, n_parents, n_children
    cdef Py_ssize_t n_words

    cdef int apply(self, const word** parents, word* children, Rng* rng) except -1 nogil
    # Learn-as-you-go: after each application, and at the end of a generation.
    cdef int observe(self, const word** parents, const word* children, Event event) except -1 nogil
    cdef void settle(self) noexcept nogil
