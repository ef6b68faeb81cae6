from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.method cimport Batch
from iagacore._core.base.rng cimport Rng
from iagacore._core.base.score cimport Score
from iagacore._core.fitness.fitness cimport Fitness
from iagacore._core.gate.cache cimport Cache, Fingerprint
from iagacore._core.gate.records cimport Records


cdef enum State:
    SETTLED  # has its score, at no cost
    REPEATED  # equals an earlier row of this batch
    WAITING  # needs the objective
    ANSWERED  # has its value, and is counted when the rows before it are


cdef struct Ticket:
    State state
    Fingerprint fingerprint


cdef class Gate(Arena):
    cdef readonly Records records
    cdef Py_ssize_t n_bits, n_words
    cdef Py_ssize_t fewest_ones, most_ones
    cdef double sign  # turns the user's values into ones to maximize
    cdef bint noisy, bounded, constrained
    cdef object dtype, constraint
    cdef Fitness hard  # a built-in problem with constraints of its own
    cdef Cache cache
    cdef Rng rng
    cdef int* loci  # scratch for repairs

    cdef Batch batch
    cdef Ticket* tickets  # one for each row of the batch
    cdef Py_ssize_t n_screened, n_counted, n_waiting
    cdef long long n_idle  # proposals in a row that needed no evaluation

    cdef int attach(self, Batch batch) except -1
    cdef void open(self) noexcept nogil
    cdef int screen(self, Py_ssize_t stop) except -1 nogil
    cdef void repair(self, word* row) noexcept nogil
    cdef double violation(self, const word* row) except -1 nogil
    cdef double ask_constraint(self, const word* row) except -1
    cdef bint take_back(self) noexcept nogil
    cdef void answer(self, Py_ssize_t i, double value) noexcept nogil
    cdef int count(self) except -1 nogil
    cdef object hand_out(self, object matrix)
    cdef inline bint repeats(self, Py_ssize_t i) noexcept nogil:
        return self.tickets[i].state == REPEATED
