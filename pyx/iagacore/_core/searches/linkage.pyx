"""The linkage tree of a population: loci clustered by how much they tell of each other."""
cimport cython
from libc.math cimport INFINITY, log
from libc.stdlib cimport qsort

from iagacore._core.base.bits cimport count_ones, get_bit, put_bit, words_for
from iagacore._core.base.cpu cimport poll, popcount
from iagacore._core.base.rng cimport rng_below, rng_permutation

cdef enum:
    MOST_BITS = 2500  # time and memory grow with the square; longer strings get runs of neighbours


cdef int by_size(const void* a, const void* b) noexcept nogil:
    cdef const Cluster* one = <const Cluster*>a
    cdef const Cluster* other = <const Cluster*>b
    return one.size - other.size or one.start - other.start


@cython.final
cdef class Tree(Arena):
    def __init__(self, Py_ssize_t n_bits):
        self.leaves = <int*>self.alloc(n_bits, sizeof(int))
        self.clusters = <Cluster*>self.alloc(2 * n_bits, sizeof(Cluster))


@cython.final
cdef class Linkage(Arena):
    """Working memory that all the trees of a run share."""

    def __init__(self, Py_ssize_t n_bits):
        self.n_bits = n_bits
        if n_bits <= MOST_BITS:
            self.distances = <float*>self.alloc(n_bits * n_bits, sizeof(float))
            self.scratch = <int*>self.alloc(10 * n_bits, sizeof(int))

    cdef Tree grow_tree(self, Batch members, Rng* rng):
        cdef Tree tree = Tree(self.n_bits)
        cdef int size = 2, n = <int>self.n_bits
        if self.distances != NULL:
            rng_permutation(rng, self.scratch, n)  # so that ties fall at random
            self.measure(members, self.scratch)
            self.agglomerate(tree, self.scratch)
            qsort(tree.clusters, tree.n_clusters, sizeof(Cluster), by_size)
            return tree
        for locus in range(n):
            tree.leaves[locus] = locus
        while size < n:
            for start in range(rng_below(rng, size), n, size):
                tree.clusters[tree.n_clusters] = Cluster(<int>start, min(size, n - <int>start))
                tree.n_clusters += 1
            size *= 2
        return tree

    cdef int measure(self, Batch members, const int* loci) except -1:
        """Distance is one minus the mutual information over the joint entropy."""
        cdef Arena scratch = Arena()
        cdef Py_ssize_t both, n = self.n_bits, count = members.size, n_words = words_for(count)
        cdef word* columns = <word*>scratch.alloc(n * n_words, sizeof(word))
        cdef float* surprise = <float*>scratch.alloc(count + 1, sizeof(float))
        cdef float* entropy = <float*>scratch.alloc(n, sizeof(float))
        cdef int* ones = self.scratch + n
        cdef float joint
        cdef double due = 0
        for k in range(1, count):
            surprise[k] = <float>(-k * log(<double>k / count))
        for k in range(count):
            for i in range(n):
                put_bit(columns + i * n_words, k, get_bit(members.row(k), loci[i]))
        for i in range(n):
            ones[i] = <int>count_ones(columns + i * n_words, n_words)
            entropy[i] = surprise[ones[i]] + surprise[count - ones[i]]
        for i in range(n):
            for j in range(n):
                both = 0
                for w in range(n_words):
                    both += popcount(columns[i * n_words + w] & columns[j * n_words + w])
                joint = (surprise[both] + surprise[count - ones[i] - ones[j] + both]) + (
                    surprise[ones[i] - both] + surprise[ones[j] - both]
                )
                self.distances[i * n + j] = 2 - (entropy[i] + entropy[j]) / joint if joint else 0
            self.distances[i * n + i] = INFINITY
            poll(&due)
        return 0

    cdef int agglomerate(self, Tree tree, const int* loci) except -1:
        """Average linkage by the nearest-neighbour chain. A cluster is named by its first leaf."""
        cdef Py_ssize_t n = self.n_bits, n_chained = 0, n_alive = n
        cdef int* sizes = self.scratch + n
        cdef int* lasts = sizes + n
        cdef int* nexts = lasts + n
        cdef int* chain = nexts + n
        cdef int* alive = chain + n
        cdef int* places = alive + n
        cdef float* near
        cdef float* far
        cdef float least, share
        cdef int one, other, k
        for k in range(<int>n):
            sizes[k], lasts[k], alive[k] = 1, k, k
        while n_alive > 1:
            if n_chained == 0:
                chain[0], n_chained = alive[0], 1
            one = chain[n_chained - 1]
            near = self.distances + one * n
            other = chain[n_chained - 2] if n_chained > 1 else one
            least = near[other]
            for k in alive[:n_alive]:
                if near[k] < least:
                    other, least = k, near[k]
            if n_chained == 1 or (other != chain[n_chained - 2] and n_chained < n_alive):
                chain[n_chained] = other
                n_chained += 1
                continue
            other = chain[n_chained - 2]
            n_chained -= 2
            for k in (one, other):  # loci that always go together are never tried apart
                if least > 1e-6 and sizes[k] > 1:
                    tree.clusters[tree.n_clusters] = Cluster(k, sizes[k])
                    tree.n_clusters += 1
            far = self.distances + other * n
            share = <float>sizes[other] / (sizes[one] + sizes[other])
            n_alive -= 1
            for i in range(n_alive + 1):
                if alive[i] == other:
                    alive[i] = alive[n_alive]
                    break
            for k in alive[:n_alive]:
                if k != one:
                    near[k] = self.distances[k * n + one] = max(
                        min(near[k], far[k]), near[k] + share * (far[k] - near[k])
                    )
            nexts[lasts[one]], lasts[one] = other, lasts[other]
            sizes[one] += sizes[other]
        k = alive[0]
        for i in range(n):
            tree.leaves[i], places[k] = loci[k], <int>i
            k = nexts[k]
        for i in range(tree.n_clusters):
            tree.clusters[i].start = places[tree.clusters[i].start]
        return 0
