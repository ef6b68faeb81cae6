# SFC64, inlined. From the same state it gives the stream of numpy.random.SFC64.
from iagacore._core.base.cpu cimport multiply_high, word


cdef struct Rng:
    word a
    word b
    word c
    word counter


cdef inline word rng_word(Rng* rng) noexcept nogil:
    cdef word drawn = rng.a + rng.b + rng.counter
    rng.counter += 1
    rng.a = rng.b ^ (rng.b >> 11)
    rng.b = rng.c + (rng.c << 3)
    rng.c = ((rng.c << 24) | (rng.c >> 40)) + drawn
    return drawn


cdef inline void rng_seed(Rng* rng, word seed) noexcept nogil:
    rng[0] = Rng(seed, seed, seed, 1)
    for _ in range(12):
        rng_word(rng)


cdef inline Py_ssize_t rng_below(Rng* rng, Py_ssize_t bound) noexcept nogil:
    return <Py_ssize_t>multiply_high(rng_word(rng), <word>bound)


cdef inline double rng_uniform(Rng* rng) noexcept nogil:
    return <double><long long>(rng_word(rng) >> 11) * (1.0 / 9007199254740992.0)


cdef inline void rng_shuffle(Rng* rng, int* items, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i, j
    for i in range(count - 1, 0, -1):
        j = rng_below(rng, i + 1)
        items[i], items[j] = items[j], items[i]


cdef inline void rng_permutation(Rng* rng, int* items, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        items[i] = <int>i
    rng_shuffle(rng, items, count)
