"""What a run has achieved: its count, its best strings and the history of its best value."""
cimport cython
from libc.math cimport NAN
from libc.string cimport memmove

from iagacore._core.base.bits cimport copy_row, same_row, words_for
from iagacore._core.base.score cimport better, tied, worst_score

cdef enum:
    MAX_MILESTONES = 10_000

N_KEPT = 100


@cython.final
cdef class Podium(Arena):
    """The best distinct strings entered."""

    def __init__(self, Py_ssize_t n_bits, Py_ssize_t capacity):
        self.n_bits, self.n_words, self.capacity = n_bits, words_for(n_bits), capacity
        self.places = <Place*>self.alloc(capacity, sizeof(Place))
        cdef word* rows = <word*>self.alloc(capacity * self.n_words, sizeof(word))
        for i in range(capacity):
            self.places[i] = Place(worst_score(), 0, rows + i * self.n_words)

    cdef bint enter(self, const word* row, Score score) noexcept nogil:
        """Enter a string that the podium admits, and say whether it is the new best."""
        cdef Py_ssize_t i, rank = 0, span = self.size
        cdef word digest = 0
        while span:
            i = (span + 1) // 2
            rank += i * (not better(score, self.places[rank + i - 1].score))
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
        self.places[rank] = Place(score, digest, spare)
        return rank == 0

    def standings(self):
        """Each place as packed bytes and its value, which is NaN unless the string is feasible."""
        return [
            (
                (<char*>place.row)[:8 * self.n_words],
                NAN if place.score.violation else place.score.value,
            )
            for place in self.places[:self.size]
        ]


@cython.final
cdef class Records(Arena):
    def __init__(self, Py_ssize_t n_bits):
        self.podium = Podium(n_bits, N_KEPT)
        self.milestones = <Milestone*>self.alloc(16, sizeof(Milestone))

    cdef int note(self, const word* row, Score score) except -1 nogil:
        if self.podium.admits(score) and self.podium.enter(row, score) and score.violation == 0:
            self.mark(score.value)
        return 0

    cdef int crown(self, const word* row, double mean) except -1 nogil:
        """Under noise: make this the one result, whatever the value it replaces."""
        cdef Place* best = self.podium.places
        if self.n_milestones and same_row(best.row, row, self.podium.n_words):
            self.milestones[self.n_milestones - 1].value = mean
        else:
            self.mark(mean)
        self.podium.size = 0
        self.podium.enter(row, Score(mean, 0))
        return 0

    cdef int mark(self, double value) except -1 nogil:
        cdef Py_ssize_t i, count = self.n_milestones
        if count == MAX_MILESTONES:
            count //= 2
            for i in range(count):
                self.milestones[i] = self.milestones[2 * i]
        elif count >= 16 and count & (count - 1) == 0:
            self.milestones = <Milestone*>self.grow(self.milestones, 2 * count, sizeof(Milestone))
        self.milestones[count] = Milestone(<double>self.nfev, value)
        self.n_milestones = count + 1
        self.improved_at = self.nfev
        return 0

    @property
    def best(self):
        cdef Score score = self.podium.places[0].score
        return NAN if score.violation else score.value

    def history(self):
        """Pairs of doubles, evaluation count and value, as bytes."""
        return (<char*>self.milestones)[:self.n_milestones * sizeof(Milestone)]
