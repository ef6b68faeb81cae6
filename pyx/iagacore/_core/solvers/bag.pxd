from iagacore._core.base.memory cimport Arena
from iagacore._core.base.rng cimport Rng, rng_below


cdef class Bag(Arena):
    cdef int* members
    cdef int* places  # one past a member's place, or 0
    cdef Py_ssize_t size

    cdef inline void put(self, int member, bint inside) noexcept nogil:
        if inside and not self.places[member]:
            self.members[self.size] = member
            self.size += 1
            self.places[member] = <int>self.size
        elif self.places[member] and not inside:
            self.size -= 1
            self.members[self.places[member] - 1] = self.members[self.size]
            self.places[self.members[self.size]] = self.places[member]
            self.places[member] = 0

    cdef inline int sample(self, Py_ssize_t i, Py_ssize_t most, Rng* rng) noexcept nogil:
        """The i-th of `most` members: of all if they are few, else a random one."""
        return self.members[i if self.size <= most else rng_below(rng, self.size)]
