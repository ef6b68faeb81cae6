from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.rng cimport Rng


cdef struct Memory:
    word** strings  # most recently made or repeated first
    Py_ssize_t n_strings
    int* order  # of the sites in this sweep of the cursor
    int* places  # the cursor: `radius` rising places in that order
    Py_ssize_t radius
    bint improved


cdef class Histories(Arena):
    cdef Py_ssize_t n_bits, n_words, length
    cdef Memory* memories

    cdef Py_ssize_t find(self, Memory* memory, const word* string) noexcept nogil
    cdef void remember(self, Memory* memory, const word* string) noexcept nogil
    cdef void step(self, Memory* memory, Rng* rng) noexcept nogil
    cdef void make_new(self, Memory* memory, word* string, Rng* rng) noexcept nogil
