"""Items by falling key, a band at a time, since interrogation reads only the first few of many.

Counting passes vectorize and never mispredict, so they find each band's floor and sort short runs.
"""
cimport cython
from libc.stdint cimport INT64_MAX, INT64_MIN, UINT64_MAX, uint64_t
from libc.string cimport memcpy

from iagacore._core.base.cpu cimport dispatched

cdef enum:
    MOST_PASSES = 16
    RUN = 64  # sorted by counting, before any merge


cdef dispatched find_floor(
    int64_t* found, const int64_t* keys, Py_ssize_t size, int64_t ceiling, Py_ssize_t fewest,
    Py_ssize_t most,
) noexcept nogil:
    """The greatest key under the ceiling, then a floor with `fewest` to `most` keys on or above."""
    cdef int64_t middle, count, high, low = INT64_MAX
    cdef uint64_t gap = UINT64_MAX
    cdef int64_t n_low = size, n_high = 0
    cdef double share
    for i in range(size):
        # Subtraction wraps the keys that do not count around to the far end.
        low = min(low, <int64_t>(<uint64_t>keys[i] - 1))
        gap = min(gap, <uint64_t>ceiling - 1 - <uint64_t>keys[i])
    high = <int64_t>(<uint64_t>ceiling - 1 - gap)
    high, low = high if high < ceiling else INT64_MIN, <int64_t>(<uint64_t>low + 1)
    found[0] = middle = high
    for _ in range(MOST_PASSES):
        count = 0
        for i in range(size):
            count += keys[i] >= middle
        if fewest <= count <= most or low >= high or (count > most and middle == found[0]):
            high = middle
            break
        if count > most:
            low, n_low = middle, count
        else:
            high, n_high = middle, count
        # Interpolate, but never close to an end, which an outlier would make crawl.
        share = min(max(((fewest + most) / 2.0 - n_high) / (n_low - n_high + 1), 0.15), 0.85)
        middle = high - <uint64_t>(share * (<uint64_t>high - low))
    found[1] = high


cdef dispatched sort_run(
    int* items, int64_t* keys, const int* given_items, const int64_t* given, Py_ssize_t count
) noexcept nogil:
    cdef int64_t[RUN] own
    cdef int64_t[RUN] ranks
    cdef int64_t key
    cdef Py_ssize_t padded = (count + 7) & ~7
    for i in range(padded):
        own[i], ranks[i] = given[i], 0
    for j in range(count):
        key = own[j]
        for i in range(padded):
            ranks[i] += key + (j < i) > own[i]
    for i in range(count):
        items[ranks[i]], keys[ranks[i]] = given_items[i], own[i]


cdef inline void merge(
    int* items, int64_t* keys, const int* given_items, const int64_t* given, Py_ssize_t left,
    Py_ssize_t middle, Py_ssize_t end,
) noexcept nogil:
    cdef Py_ssize_t taken, from_right, right = middle, i = left
    while left < middle and right < end:
        from_right = given[right] > given[left]
        taken = left + ((right - left) & -from_right)
        items[i], keys[i] = given_items[taken], given[taken]
        left, right, i = left + 1 - from_right, right + from_right, i + 1
    taken = left if left < middle else right
    memcpy(items + i, given_items + taken, (end - i) * sizeof(int))
    memcpy(keys + i, given + taken, (end - i) * sizeof(int64_t))


@cython.final
cdef class Ordering(Arena):
    def __init__(self, Py_ssize_t size):
        self.size = size = (size + 15) & ~15  # whole vectors
        self.keys = <int64_t*>self.alloc(size, sizeof(int64_t))
        for i in range(size):
            self.keys[i] = INT64_MIN
        self.band_keys = <int64_t*>self.alloc(size + 8, sizeof(int64_t))
        self.spare_keys = <int64_t*>self.alloc(size + 8, sizeof(int64_t))
        self.band = <int*>self.alloc(size + 1, sizeof(int))
        self.spare = <int*>self.alloc(size + 1, sizeof(int))

    cdef void rewind(self) noexcept nogil:
        self.n_done, self.floor = 0, INT64_MAX

    cdef Py_ssize_t next_band(self, Py_ssize_t wanted) noexcept nogil:
        """Put about that many further items in `band`, and return how many; 0 at the end."""
        cdef int64_t[2] found
        cdef Py_ssize_t first, count = 0, fewest = self.n_done + wanted
        cdef const int64_t* keys = self.keys
        cdef int64_t* picked_keys = self.spare_keys
        cdef int* picked = self.spare
        cdef int64_t key
        find_floor(found, keys, self.size, self.floor, fewest, fewest + wanted // 8 + 10)
        if found[0] == INT64_MIN:
            return 0
        cdef uint64_t floor = found[1], span = <uint64_t>found[0] - floor
        for i in range(self.size):
            key = keys[i]
            picked[count], picked_keys[count] = <int>i, key
            count += <uint64_t>key - floor <= span
        self.n_done, self.floor = self.n_done + count, found[1]
        if span == 0:
            self.band, self.spare = self.spare, self.band
            return count
        for run in range((count + RUN - 1) // RUN):
            first = run * RUN
            sort_run(
                self.band + first, self.band_keys + first, picked + first, picked_keys + first,
                min(RUN, count - first),
            )
        self.merge_sort(count)
        return count

    cdef void merge_sort(self, Py_ssize_t count) noexcept nogil:
        cdef Py_ssize_t first, end, width = RUN
        while width < count:
            first = 0
            while first < count:
                end = min(first + 2 * width, count)
                merge(
                    self.spare, self.spare_keys, self.band, self.band_keys, first,
                    min(first + width, count), end,
                )
                first = end
            self.band, self.spare = self.spare, self.band
            self.band_keys, self.spare_keys = self.spare_keys, self.band_keys
            width *= 2
