from iagacore._core.base.cpu cimport word
from iagacore._core.solvers.walker cimport Walker


cdef class Annealing(Walker):
    cdef Py_ssize_t cursor, sweep, n_sweeps, n_flipped
    cdef double length, temperature, cooling
    cdef word* settled  # where the last schedule ended
    cdef int* cluster  # scratch for `cross`; NULL unless the model is one of sparse pairs

    cdef void try_loci(self, Py_ssize_t end, const double* draws) noexcept nogil
    cdef void end_sweep(self) noexcept nogil
    cdef void cross(self) noexcept nogil
    cdef void reheat(self) noexcept nogil
    cdef double typical_loss(self) noexcept nogil
    cdef double mean_loss(self, double below, Py_ssize_t* count) noexcept nogil
