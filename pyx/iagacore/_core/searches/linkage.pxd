from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.batch cimport Batch
from iagacore._core.base.rng cimport Rng


cdef struct Cluster:  # a run of the tree's leaves
    int start
    int size


cdef class Tree(Arena):
    cdef int* leaves
    cdef Cluster* clusters  # smallest first
    cdef Py_ssize_t n_clusters


cdef class Linkage(Arena):
    cdef Py_ssize_t n_bits
    cdef float* distances
    cdef int* scratch

    cdef Tree grow_tree(self, Batch members, Rng* rng)
    cdef int measure(self, Batch members, const int* loci) except -1
    cdef int agglomerate(self, Tree tree, const int* loci) except -1
