"""A set of small ints that can be sampled."""
cimport cython


@cython.final
cdef class Bag(Arena):
    def __init__(self, Py_ssize_t bound):
        self.members = <int*>self.alloc(bound, sizeof(int))
        self.places = <int*>self.alloc(bound, sizeof(int))
