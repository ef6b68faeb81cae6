"""The strings that no other beats in every objective. Of those that tie in all, the first."""
cimport cython

from iagacore._core.base.bits cimport copy_row

import numpy as np


cdef inline bint covers(const Point* one, const Point* other) noexcept nogil:
    cdef bint everywhere = True
    for k in range(MOST_OBJECTIVES):
        everywhere &= one.values[k] >= other.values[k]
    return everywhere


@cython.final
cdef class Frontier(Arena):
    def __init__(self, Py_ssize_t n_bits):
        self.members = Batch(n_bits, 1)
        self.points = <Point*>self.alloc(1, sizeof(Point))

    cdef bint enter(self, const word* row, Point point) except -1 nogil:
        cdef Py_ssize_t i, capacity = self.members.capacity
        for i in range(self.members.size - 1, -1, -1):
            if covers(self.points + i, &point):
                if point.position >= self.points[i].position or not covers(&point, self.points + i):
                    return False
        for i in range(self.members.size - 1, -1, -1):
            if covers(&point, self.points + i):
                self.drop(i)
        self.members.append(row)
        if self.members.capacity > capacity:
            self.points = <Point*>self.grow(self.points, self.members.capacity, sizeof(Point))
        self.points[self.members.size - 1] = point
        return True

    cdef void drop(self, Py_ssize_t i) noexcept nogil:
        self.members.size -= 1
        if i < self.members.size:
            self.points[i] = self.points[self.members.size]
            copy_row(self.members.row(i), self.members.row(self.members.size), self.members.n_words)

    def __len__(self):
        return self.members.size

    def contents(self):
        """Packed strings, their signed values and their positions, by falling first value."""
        points = np.frombuffer(
            (<char*>self.points)[:self.members.size * sizeof(Point)],
            [("values", float, MOST_OBJECTIVES), ("position", np.int64)],
        )
        order = np.lexsort(-points["values"].T[::-1])
        return self.members.packed()[order], points["values"][order], points["position"][order]
