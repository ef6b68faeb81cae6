"""What the engine asks of a method: to offer strings, and to observe their scores."""
from iagacore._core.base.batch cimport WHOLE
from iagacore._core.base.bits cimport copy_row, random_row, words_for
from iagacore._core.base.rng cimport rng_seed
from iagacore._core.base.score cimport better

cdef enum:
    MOST_OUTSIDERS = 128  # more than a population breeds from


cdef class Proposer(Arena):
    def __init__(self, Py_ssize_t n_bits):
        self.n_bits, self.n_words = n_bits, words_for(n_bits)

    cdef Py_ssize_t offer(self, Py_ssize_t most) except -2 nogil:
        return 0

    cdef int observe(self, Batch batch, Py_ssize_t i, bint paid) except -1 nogil:
        return 0

    cdef int welcome(self, const word* row, Score score) except -1 nogil:
        return 0


cdef class Generational(Proposer):
    """Fills one batch at a time, and learns from it when all of it has scores."""

    def __init__(self, Py_ssize_t n_bits, Py_ssize_t n_opening, Py_ssize_t capacity, word seed):
        super().__init__(n_bits)
        self.batch, self.outsiders = Batch(n_bits, max(n_opening, capacity)), Batch(n_bits, 1)
        self.offered, self.n_opening = <PyObject*>self.batch, n_opening
        self.batch.owner = WHOLE
        rng_seed(&self.rng, seed)
        for i in range(n_opening):
            random_row(self.batch.row(i), n_bits, &self.rng)

    def start_from(self, packed):
        """Put the user's strings first in the opening batch."""
        self.batch.load(packed)
        self.n_opening, self.batch.size = max(self.n_opening, self.batch.size), 0

    cdef int begin(self) except -1 nogil:
        return 0

    cdef int propose(self) except -1 nogil:
        return 1

    cdef int learn(self) except -1 nogil:
        return 1

    cdef Py_ssize_t offer(self, Py_ssize_t most) except -2 nogil:
        if not self.filled:
            if not self.begun:
                self.batch.size = self.n_opening
            elif not self.propose():
                return AGAIN
            self.filled = True
            if self.batch.size == 0:
                self.digest()
                return AGAIN
        return min(most, self.batch.size - self.batch.n_sent)

    cdef int observe(self, Batch batch, Py_ssize_t i, bint paid) except -1 nogil:
        return self.digest()

    cdef int welcome(self, const word* row, Score score) except -1 nogil:
        cdef Py_ssize_t place = self.outsiders.size
        if place < MOST_OUTSIDERS:
            self.outsiders.append(row)
        else:
            place = 0
            for i in range(MOST_OUTSIDERS):
                if better(self.outsiders.scores[place], self.outsiders.scores[i]):
                    place = i
            if not better(score, self.outsiders.scores[place]):
                return 0
            copy_row(self.outsiders.row(place), row, self.n_words)
        self.outsiders.scores[place] = score
        return 0

    cdef int digest(self) except -1 nogil:
        try:
            for i in range(self.outsiders.size):
                self.batch.append(self.outsiders.row(i))
                self.batch.scores[self.batch.size - 1] = self.outsiders.scores[i]
            self.finished = self.proven
            if self.begun:
                self.n_generations += self.learn()
            else:
                self.begun, self.n_generations = True, 1
                self.begin()
            return 0
        finally:
            self.batch.size = self.batch.n_sent = self.batch.n_answered = self.outsiders.size = 0
            self.filled = False
