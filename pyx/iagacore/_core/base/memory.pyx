"""Owners of raw memory: an arena, growing lists and a hash table."""
cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from libc.stdlib cimport calloc, free, realloc

import numpy as np


cdef void* address(object array) except NULL:
    """The data of a C-contiguous array, valid while the caller holds the array."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_SIMPLE)
    cdef void* data = view.buf
    PyBuffer_Release(&view)
    return data


cdef void* out_of_memory() except NULL with gil:
    raise MemoryError("the search needs more memory than the system grants")


cdef void* granted(void* block) except NULL nogil:
    return block if block != NULL else out_of_memory()


cdef class Arena:
    """Base of the kernels: whatever one allocates lives as long as it does."""

    def __dealloc__(self):
        for i in range(self.n_blocks):
            free(self.blocks[i])
        free(self.blocks)

    cdef void* alloc(self, Py_ssize_t count, size_t size) except NULL nogil:
        """A zeroed block."""
        if self.n_blocks % 32 == 0:
            self.blocks = <void**>granted(
                realloc(self.blocks, (self.n_blocks + 32) * sizeof(void*))
            )
        self.blocks[self.n_blocks] = granted(calloc(max(count, 1), size))
        self.n_blocks += 1
        return self.blocks[self.n_blocks - 1]

    cdef void* grow(self, void* block, Py_ssize_t count, size_t size) except NULL nogil:
        """Resize a block, or make one from NULL. Added space is not zeroed."""
        cdef Py_ssize_t i = 0
        if block == NULL:
            return self.alloc(count, size)
        while self.blocks[i] != block:
            i += 1
        self.blocks[i] = granted(realloc(block, max(count, 1) * size))
        return self.blocks[i]

    cdef void* adopt(self, object values, object dtype, Py_ssize_t count) except NULL:
        """The data of `values` as exactly `count` items of `dtype`."""
        array = np.ascontiguousarray(values, dtype)
        if array.size != count:
            raise ValueError(f"expected {count} items, got {array.size}")
        if self.arrays is None:
            self.arrays = []
        self.arrays.append(array)
        return address(array)


@cython.final
cdef class Ints:
    def __cinit__(self):
        self.at = <int*>granted(calloc(1, sizeof(int)))  # never NULL, which qsort must not get

    def __dealloc__(self):
        free(self.at)

    cdef int push(self, int item) except -1 nogil:
        if self.size == self.capacity:
            self.at = <int*>granted(realloc(self.at, (2 * self.size + 16) * sizeof(int)))
            self.capacity = 2 * self.size + 16
        self.at[self.size] = item
        self.size += 1
        return 0


@cython.final
cdef class Table:
    """A map from words to non-negative ints, by linear probing."""

    def __dealloc__(self):
        free(self.keys)

    cdef Py_ssize_t slot(self, word key) noexcept nogil:
        cdef Py_ssize_t i = scramble(key) & (self.n_slots - 1)
        while self.items[i] and self.keys[i] != key:
            i = (i + 1) & (self.n_slots - 1)
        return i

    cdef int get(self, word key) noexcept nogil:
        """The item, or -1."""
        return self.items[self.slot(key)] - 1 if self.size else -1

    cdef int put(self, word key, int item) except -1 nogil:
        cdef Py_ssize_t i, n_old = self.n_slots, n_new = max(256, 2 * self.n_slots)
        cdef word* old_keys = self.keys
        cdef int* old_items = self.items
        if 2 * self.size >= n_old:
            self.keys = <word*>granted(calloc(n_new, sizeof(word) + sizeof(int)))
            self.items = <int*>(self.keys + n_new)
            self.n_slots, self.size = n_new, 0
            for i in range(n_old):
                if old_items[i]:
                    self.put(old_keys[i], old_items[i] - 1)
            free(old_keys)
        i = self.slot(key)
        self.size += self.items[i] == 0
        self.keys[i], self.items[i] = key, item + 1
        return 0


@cython.final
cdef class Chains(Arena):
    """Many short stacks of ints in two shared lists."""

    def __init__(self, Py_ssize_t count):
        self.heads = <int*>self.alloc(count, sizeof(int))
        self.items, self.links = Ints(), Ints()
        self.items.push(-1)  # link 0 ends every chain
        self.links.push(0)

    cdef int push(self, Py_ssize_t stack, int item) except -1 nogil:
        self.items.push(item)
        self.links.push(self.heads[stack])
        self.heads[stack] = <int>self.items.size - 1
        return 0

    cdef int pop(self, Py_ssize_t stack) noexcept nogil:
        """The newest item, or -1."""
        cdef int link = self.heads[stack]
        self.heads[stack] = self.links.at[link]
        return self.items.at[link]
