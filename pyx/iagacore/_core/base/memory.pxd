from iagacore._core.base.cpu cimport word


cdef void* address(object array) except NULL
cdef void* granted(void* block) except NULL nogil


cdef class Arena:
    cdef void** blocks
    cdef Py_ssize_t n_blocks
    cdef list arrays

    cdef void* alloc(self, Py_ssize_t count, size_t size) except NULL nogil
    cdef void* grow(self, void* block, Py_ssize_t count, size_t size) except NULL nogil
    cdef void* adopt(self, object values, object dtype, Py_ssize_t count) except NULL


cdef class Ints:
    cdef int* at
    cdef Py_ssize_t size, capacity

    cdef int push(self, int item) except -1 nogil


cdef class Table:
    cdef word* keys
    cdef int* items  # item + 1, so that 0 marks a free slot
    cdef Py_ssize_t size, n_slots

    cdef Py_ssize_t slot(self, word key) noexcept nogil
    cdef int get(self, word key) noexcept nogil
    cdef int put(self, word key, int item) except -1 nogil


cdef class Chains(Arena):
    cdef int* heads  # the newest link of each stack
    cdef Ints items, links  # by link: its item, and the link before it

    cdef int push(self, Py_ssize_t stack, int item) except -1 nogil
    cdef int pop(self, Py_ssize_t stack) noexcept nogil


cdef inline word scramble(word x) noexcept nogil:
    """The SplitMix64 step: a bijection whose every output bit depends on every input bit."""
    x += 0x9E3779B97F4A7C15ULL
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL
    return x ^ (x >> 31)
