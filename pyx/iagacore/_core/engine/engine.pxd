from cpython.ref cimport PyObject

from iagacore._core.archive.archive cimport Archive
from iagacore._core.base.memory cimport Ints
from iagacore._core.base.proposer cimport Proposer
from iagacore._core.engine.ledger cimport Ledger
from iagacore._core.engine.tickets cimport Ticket, Tickets
from iagacore._core.fitness.fitness cimport Fitness
from iagacore._core.gate.gate cimport Gate

cdef enum:
    MOST_IDLE = 100_000  # proposals in a row that are known or infeasible; then it gives up
    MOST_IDLE_IN_BATCH = 2048  # then a batch leaves part full


cdef enum Stop:
    RUNNING, TARGET, PROVEN, EXHAUSTED, MAX_EVALS, PATIENCE, GENERATIONS, STALLED


cdef class Engine:
    cdef Proposer proposer
    cdef Gate gate
    cdef Archive archive
    cdef Tickets tickets
    cdef readonly Ledger ledger
    cdef list requests  # the run's own batches, which go before the method's
    cdef PyObject* unsent  # the first of those with rows left
    cdef long long owed, most_idle  # strings still to draw, and how hard to try
    cdef Ints listed  # the tickets last chosen for evaluation
    cdef bint busy
    cdef bint slow  # the last step may have been, so the clock is worth a look
    cdef long long generation, generation_began_at

    cdef readonly long long n_moves

    cdef public long long width, max_evals, patience, max_generations
    cdef public double target  # signed like a score; NaN for none
    cdef public bint confirmed  # under noise, that the target is reached
    cdef public bint may_stall
    cdef public long long n_strings  # in the whole space, if the cache can hold them
    cdef public long long pause_at  # the generation after which `advance` returns
    cdef public object policy  # gets the engine before a proposal, once either count is reached
    cdef public long long policy_generation, policy_count
    cdef public object on_failure  # gets the next value that carries an `error`

    cdef void note_generation(self) noexcept nogil
    cdef bint reached(self) noexcept nogil
    cdef long long room(self) noexcept nogil
    cdef bint is_used_up(self) noexcept nogil
    cdef Stop why(self) noexcept nogil
    cdef int enter(self) except -1
    cdef int find_unsent(self) except -1 with gil
    cpdef bint advance(self, objective, double duration, bint vectorized=*) except -1
    cdef int draw(self, double deadline) except -1 nogil
    cdef void spend(self, long long n_moves) noexcept nogil
    cdef int step(self, long long most) except -1 nogil
    cdef Py_ssize_t choose(self, Py_ssize_t most, bint again) except -1 nogil
    cdef int compute(self, Fitness fitness, double deadline) except -1 nogil
    cdef int call(self, objective, double deadline) except -1
    cdef int call_together(self, objective) except -1
    cdef int note_error(self, value, long long position) except -1
    cdef object packed(self)
    cdef object strings(self)
    cdef object string(self)
    cdef inline Ticket* chosen(self, Py_ssize_t k) noexcept nogil:
        return self.tickets.at + self.listed.at[k]
