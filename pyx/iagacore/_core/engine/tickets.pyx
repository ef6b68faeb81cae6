"""The proposals that are under way, in the order in which they were made."""
cimport cython

from iagacore._core.base.bits cimport same_row
from iagacore._core.base.memory cimport scramble

cdef enum:
    MOST_SCANNED = 64  # among more tickets, a string is found by its hash


cdef inline word key_of(const word* row, Py_ssize_t n_words) noexcept nogil:
    cdef word key = 0
    for w in range(n_words):
        key = scramble(key ^ row[w])
    return key


@cython.final
cdef class Tickets(Arena):
    def __init__(self, Py_ssize_t n_words):
        self.n_words, self.capacity = n_words, 16
        self.spare = <word*>self.alloc(n_words, sizeof(word))
        self.at = <Ticket*>self.alloc(self.capacity, sizeof(Ticket))

    cdef Ticket* reserve(self, Py_ssize_t count) except NULL nogil:
        """Room for more at the end. Tickets may move."""
        cdef Py_ssize_t i, n_open = 0
        if self.by_string is not None:
            with gil:
                self.by_string = None
        if self.first == self.end:
            self.first = self.end = 0
        if self.end + count > self.capacity:
            for i in range(self.first, self.end):
                self.at[n_open] = self.at[i]
                n_open += self.at[i].state != CLOSED
            self.first, self.end = 0, n_open
            if 2 * n_open + count > self.capacity:
                self.at = <Ticket*>self.grow(self.at, 2 * n_open + count, sizeof(Ticket))
                self.capacity = 2 * n_open + count
        return self.at + self.end

    cdef Ticket* named(self, long long position) except NULL:
        """The ticket with this position, which must lack a value."""
        cdef Py_ssize_t low = self.first, high = self.end
        while high - low > 1 and self.at[low].position != position:
            if self.at[(low + high) // 2].position <= position:
                low = (low + high) // 2
            else:
                high = (low + high) // 2
        if low == high or self.at[low].position != position or self.at[low].state > OUT:
            raise ValueError(f"ticket {position} is not waiting for a value")
        return self.at + low

    cdef Ticket* holding(self, const word* row, State latest) except? NULL:
        """The first ticket for this string that has not passed a state, or NULL."""
        cdef Py_ssize_t i, start = self.first
        if self.end - start > MOST_SCANNED and not same_row(self.at[start].row, row, self.n_words):
            if self.by_string is None:
                self.by_string = Table()
                for i in range(self.end - 1, start - 1, -1):
                    if self.at[i].state <= OUT:
                        self.by_string.put(key_of(self.at[i].row, self.n_words), <int>i)
            start = self.by_string.get(key_of(row, self.n_words))
            if start < 0:
                return NULL
        for i in range(start, self.end):
            if self.at[i].state <= <char>latest and same_row(self.at[i].row, row, self.n_words):
                return self.at + i
        return NULL
