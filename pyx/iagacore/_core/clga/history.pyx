"""The CLGA's directed mutation, with each chromosome's memory of its last strings."""
cimport cython

from iagacore._core.base.bits cimport copy_row, flip_bit, same_row, words_for
from iagacore._core.base.rng cimport rng_permutation


cdef inline void move_to_front(Memory* memory, Py_ssize_t i) noexcept nogil:
    while i:
        memory.strings[i], memory.strings[i - 1] = memory.strings[i - 1], memory.strings[i]
        i -= 1


cdef inline void apply_mask(const Memory* memory, word* string) noexcept nogil:
    for i in range(memory.radius):
        flip_bit(string, memory.order[memory.places[i]])


@cython.final
cdef class Histories(Arena):
    def __init__(self, Py_ssize_t n_bits, Py_ssize_t count, Py_ssize_t length):
        if n_bits < 30:
            length = min(length, (1 << n_bits) - 1)  # so that an unseen string always exists
        self.n_bits, self.n_words, self.length = n_bits, words_for(n_bits), length
        self.memories = <Memory*>self.alloc(count, sizeof(Memory))
        cdef word* rows = <word*>self.alloc(count * length * self.n_words, sizeof(word))
        cdef word** strings = <word**>self.alloc(count * length, sizeof(word*))
        cdef int* sites = <int*>self.alloc(2 * count * n_bits, sizeof(int))
        for i in range(count * length):
            strings[i] = rows + i * self.n_words
        for i in range(count):
            self.memories[i] = Memory(
                strings + i * length, 0, sites + i * n_bits, sites + (count + i) * n_bits, 0, False
            )

    cdef Py_ssize_t find(self, Memory* memory, const word* string) noexcept nogil:
        for i in range(memory.n_strings):
            if same_row(memory.strings[i], string, self.n_words):
                return i
        return -1

    cdef void remember(self, Memory* memory, const word* string) noexcept nogil:
        memory.n_strings = min(memory.n_strings + 1, self.length)
        copy_row(memory.strings[memory.n_strings - 1], string, self.n_words)
        move_to_front(memory, memory.n_strings - 1)

    cdef void step(self, Memory* memory, Rng* rng) noexcept nogil:
        """Move the cursor to the next mask: all of one bit, then all of two, and so on."""
        cdef Py_ssize_t i = memory.radius - 1
        while i >= 0 and memory.places[i] == self.n_bits - memory.radius + i:
            i -= 1
        if i >= 0 and not (memory.improved and memory.radius > 1):
            memory.places[i] += 1
        else:
            memory.radius = 1 if memory.improved else memory.radius % self.n_bits + 1
            memory.improved = False
            rng_permutation(rng, memory.order, self.n_bits)
            i = memory.places[0] = 0
        for i in range(i + 1, memory.radius):
            memory.places[i] = memory.places[i - 1] + 1

    cdef void make_new(self, Memory* memory, word* string, Rng* rng) noexcept nogil:
        """Mutate a string that the memory holds into one that it does not, and remember that."""
        cdef Py_ssize_t i = self.find(memory, string)
        if i >= 0:
            move_to_front(memory, i)
            while True:
                self.step(memory, rng)
                apply_mask(memory, string)
                if self.find(memory, string) < 0:
                    break
                apply_mask(memory, string)
        self.remember(memory, string)
