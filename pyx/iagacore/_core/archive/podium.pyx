"""The best distinct strings, whatever the order in which their values came."""
cimport cython
from libc.math cimport NAN
from libc.string cimport memmove

from iagacore._core.base.bits cimport copy_row, same_row, words_for
from iagacore._core.base.score cimport tied, worst_score


@cython.final
cdef class Podium(Arena):
    def __init__(self, Py_ssize_t n_bits, Py_ssize_t capacity):
        self.n_words, self.capacity = words_for(n_bits), capacity
        self.places = <Place*>self.alloc(capacity, sizeof(Place))
        cdef word* rows = <word*>self.alloc(capacity * self.n_words, sizeof(word))
        for i in range(capacity):
            self.places[i] = Place(worst_score(), 0, 0, rows + i * self.n_words)

    cdef bint enter(self, const word* row, Score score, long long position) noexcept nogil:
        """Enter a string that the podium admits, and say whether it is the new best."""
        cdef Py_ssize_t i, rank = 0, span = self.size
        cdef word digest = 0
        while span:
            i = (span + 1) // 2
            rank += i * (not precedes(score, position, self.places + rank + i - 1))
            span -= i
        for i in range(self.n_words):
            digest += row[i] * <word>(2 * i + 1)
        for i in range(rank - 1, -1, -1):
            if not tied(self.places[i].score, score):
                break
            if self.places[i].digest == digest and same_row(self.places[i].row, row, self.n_words):
                return False
        self.size = min(self.size + 1, self.capacity)
        cdef word* spare = self.places[self.size - 1].row
        memmove(self.places + rank + 1, self.places + rank, (self.size - 1 - rank) * sizeof(Place))
        copy_row(spare, row, self.n_words)
        self.places[rank] = Place(score, position, digest, spare)
        return rank == 0

    cdef void remove(self, const word* row) noexcept nogil:
        cdef word* spare
        for rank in range(self.size - 1, -1, -1):
            if same_row(self.places[rank].row, row, self.n_words):
                spare, self.size = self.places[rank].row, self.size - 1
                memmove(
                    self.places + rank, self.places + rank + 1, (self.size - rank) * sizeof(Place)
                )
                self.places[self.size] = Place(worst_score(), 0, 0, spare)

    def standings(self):
        """Each place as packed bytes, its signed value or NaN, and its position."""
        return [
            (
                (<char*>place.row)[:8 * self.n_words],
                NAN if place.score.violation else place.score.value,
                place.position,
            )
            for place in self.places[:self.size]
        ]
