from libc.stdint cimport int64_t

from iagacore._core.base.memory cimport Arena


cdef class Ordering(Arena):
    cdef int64_t* keys  # the caller fills these; INT64_MIN leaves an item out
    cdef Py_ssize_t size
    cdef int* band  # the items of the last band, by falling key and then in their own order

    cdef Py_ssize_t n_done
    cdef int64_t floor  # of the last band
    cdef int64_t* band_keys
    cdef int* spare
    cdef int64_t* spare_keys

    cdef void rewind(self) noexcept nogil
    cdef Py_ssize_t next_band(self, Py_ssize_t wanted) noexcept nogil
    cdef void merge_sort(self, Py_ssize_t count) noexcept nogil
