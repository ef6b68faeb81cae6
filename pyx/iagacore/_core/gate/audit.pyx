"""Noise: between a method's proposals, measure its most promising strings again."""
cimport cython
from libc.math cimport INFINITY

from iagacore._core.base.bits cimport copy_row, same_row
from iagacore._core.base.cpu cimport word
from iagacore._core.base.method cimport Batch, Method
from iagacore._core.base.score cimport measured
from iagacore._core.gate.records cimport Podium, Records

cdef enum:
    N_CHALLENGERS = 3
    MAX_REPEATS = 64
    SHORTEST_ROUND = 24

cdef enum Phase:
    SEARCH, RACE, CONFIRM


cdef struct Mean:
    double value
    long long count


cdef inline void add(Mean* mean, double value) noexcept nogil:
    mean.count += 1
    mean.value += value / mean.count - mean.value / mean.count


@cython.final
cdef class Audit(Method):
    """Wraps a method. Each round its luckiest strings race the incumbent on fresh values.

    The winner is then measured once more. Only those last values make the reported mean, since
    the ones that picked it are biased upwards.
    """

    cdef Method inner
    cdef Records records
    cdef Podium challengers
    cdef Batch runners  # the incumbent first
    cdef Mean incumbent
    cdef Phase phase
    cdef bint inner_filled
    cdef Py_ssize_t n_passed  # rows of the inner batch that have a score
    cdef Py_ssize_t n_left, n_repeats, winner

    def __init__(self, Method inner not None, Records records not None):
        super().__init__(
            inner.n_bits, 0, max(inner.batch.capacity, (N_CHALLENGERS + 1) * MAX_REPEATS), 0
        )
        self.inner, self.records = inner, records
        self.begun, self.needs_gil = True, inner.needs_gil
        self.challengers = Podium(inner.n_bits, N_CHALLENGERS)
        self.runners = Batch(inner.n_bits, N_CHALLENGERS + 1)
        self.n_left, self.n_repeats = SHORTEST_ROUND // 2, 1

    cdef int propose(self) except -1 nogil:
        cdef Py_ssize_t i
        if self.phase == SEARCH:
            if not self.inner_filled:
                self.inner_filled, self.n_passed = self.inner.fill(), 0
                if not self.inner_filled:
                    return 0
            self.batch.size = self.inner.batch.size - self.n_passed
            if self.batch.size > 2 * self.n_left + SHORTEST_ROUND:
                self.batch.size = self.n_left
            copy_row(
                self.batch.rows, self.inner.batch.row(self.n_passed), self.batch.size * self.n_words
            )
            return 1
        self.batch.size = self.n_repeats * (self.runners.size if self.phase == RACE else 2)
        for i in range(self.batch.size):
            copy_row(
                self.batch.row(i),
                self.runners.row(i % self.runners.size if self.phase == RACE else self.winner),
                self.n_words,
            )
        return 1

    cdef int learn(self) except -1 nogil:
        if self.phase == SEARCH:
            return self.pass_on()
        if self.phase == RACE:
            self.pick_winner()
            self.phase = CONFIRM
        else:
            self.confirm()
            self.next_round()
        return 0

    cdef int pass_on(self) except -1 nogil:
        cdef Py_ssize_t i
        for i in range(self.batch.size):
            copy_row(self.inner.batch.row(self.n_passed), self.batch.row(i), self.n_words)
            self.inner.batch.scores[self.n_passed] = self.batch.scores[i]
            self.n_passed += 1
            if measured(self.batch.scores[i]):
                self.n_left -= 1
                if self.challengers.admits(self.batch.scores[i]):
                    self.challengers.enter(self.batch.row(i), self.batch.scores[i])
        if self.n_left <= 0:
            self.runners.size = 0
            self.line_up(self.records.podium.places[0].row)
            for i in range(self.challengers.size):
                self.line_up(self.challengers.places[i].row)
            self.phase = RACE
        if self.n_passed < self.inner.batch.size:
            return 0
        self.inner_filled = False
        return self.inner.digest()

    cdef void line_up(self, const word* row) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.runners.size):
            if same_row(self.runners.row(i), row, self.n_words):
                return
        copy_row(self.runners.row(self.runners.size), row, self.n_words)
        self.runners.size += 1

    cdef void pick_winner(self) noexcept nogil:
        cdef Py_ssize_t runner, repeat, i
        cdef double lead = -INFINITY
        cdef Mean mean
        self.winner = 0
        for runner in range(self.runners.size):
            mean = self.incumbent if runner == 0 else Mean(0, 0)
            for repeat in range(self.n_repeats):
                i = repeat * self.runners.size + runner
                if measured(self.batch.scores[i]):
                    add(&mean, self.batch.scores[i].value)
            if mean.count and mean.value > lead:
                self.winner, lead = runner, mean.value

    cdef int confirm(self) except -1 nogil:
        cdef Mean mean = self.incumbent if self.winner == 0 else Mean(0, 0)
        cdef Py_ssize_t i
        for i in range(self.batch.size):
            if measured(self.batch.scores[i]):
                add(&mean, self.batch.scores[i].value)
        if mean.count:
            self.incumbent = mean
            self.records.crown(self.runners.row(self.winner), mean.value)
            self.records.provisional = False
        return 0

    cdef void next_round(self) noexcept nogil:
        """Rounds grow with the run, and audits take at most a fifth of it."""
        self.phase, self.challengers.size = SEARCH, 0
        self.n_left = max(SHORTEST_ROUND, self.records.nfev // 8)
        self.n_repeats = min(MAX_REPEATS, self.n_left // SHORTEST_ROUND)
