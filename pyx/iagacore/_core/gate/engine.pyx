"""The compiled loop: propose, gate, learn, until Python is needed."""
cimport cython
from libc.limits cimport LLONG_MAX
from libc.math cimport NAN
from libc.stdint cimport uint8_t

from iagacore._core.base.bits cimport unpack_row
from iagacore._core.base.cpu cimport seconds, word
from iagacore._core.base.memory cimport Arena, address
from iagacore._core.base.method cimport Batch, Method
from iagacore._core.fitness.fitness cimport GROUP, Fitness
from iagacore._core.gate.gate cimport ANSWERED, WAITING, Gate
from iagacore._core.gate.matching cimport match
from iagacore._core.gate.records cimport Records
from iagacore._core.gate.values cimport as_number, as_numbers

import numpy as np

cdef object empty = np.empty, BOOL = np.dtype(bool)

cdef enum:
    MAX_IDLE = 100_000
    CHUNK_BYTES = 1 << 16  # of strings unpacked at once, so that they stay in the CPU's cache

cdef enum Stop:
    RUNNING, TARGET, PROVEN, EXHAUSTED, MAX_EVALS, PATIENCE, GENERATIONS, STALLED

cdef tuple STOPS = (
    None, "target", "proven", "exhausted", "max_evals", "patience", "generations", "stalled"
)


@cython.final
cdef class Engine(Arena):
    cdef Method method
    cdef Gate gate
    cdef Batch batch
    cdef readonly Records records
    cdef bint filled, proven, busy
    cdef long long generation_began_at
    cdef int* asked  # rows last handed out
    cdef Py_ssize_t n_asked, n_offered  # rows past the offered ones have never been handed out

    cdef public long long max_evals, patience, max_generations
    cdef public double target  # signed like a score; NaN for none
    cdef public long long n_strings  # in the whole space, if the cache can hold them
    cdef public long long pause_at  # the generation after which Python is due
    cdef readonly long long n_generations  # completed, the opening included
    cdef long long n_proposed  # in completed batches
    cdef public list log  # if set, it gets the position, string and value of each evaluation
    cdef public object last_error  # that was forgiven

    def __init__(self, Method method not None, Gate gate not None):
        self.method, self.gate = method, gate
        self.batch, self.records = method.batch, gate.records
        self.asked = <int*>self.alloc(self.batch.capacity, sizeof(int))
        self.max_evals = self.patience = self.max_generations = self.n_strings = LLONG_MAX
        self.target, self.pause_at = NAN, 1
        gate.attach(self.batch)

    @property
    def nit(self):
        return max(0, self.n_generations - (self.records.nfev == self.generation_began_at))

    @property
    def stop(self):
        """Why the search cannot go on, or None."""
        return STOPS[self.why()]

    cdef inline bint reached(self) noexcept nogil:
        return (
            self.records.podium.places[0].score.value >= self.target
            and self.records.podium.places[0].score.violation == 0
            and not self.records.provisional
        )

    cdef inline long long room(self) noexcept nogil:
        """Evaluations that the limits allow whatever their values."""
        return min(
            self.max_evals - self.records.nfev,
            self.patience - (self.records.nfev - self.records.improved_at),
        )

    cdef Stop why(self) noexcept nogil:
        cdef bint between_batches = self.gate.n_counted == self.batch.size
        if self.reached():
            return TARGET
        if self.proven:
            return PROVEN
        if between_batches and self.gate.cache is not None:
            if self.gate.cache.size >= self.n_strings:
                return EXHAUSTED
        if self.room() <= 0:
            return MAX_EVALS if self.records.nfev >= self.max_evals else PATIENCE
        if self.n_generations > self.max_generations:
            return GENERATIONS
        if between_batches and self.gate.n_idle >= MAX_IDLE:
            return STALLED
        return RUNNING

    def advance(self, objective, double duration, bint forgiving=False):
        """Search until a stop, a pause or the end of `duration` seconds.

        `objective` is a compiled fitness, a callable on one string, or None to return as soon as
        rows wait for `answer`. If `forgiving`, an exception from the callable counts as NaN.
        Returns whether rows wait.
        """
        self.check_idle()
        self.busy = True
        try:
            self.loop(objective, seconds() + duration, forgiving)
        finally:
            self.busy = False
        if self.gate.n_screened < self.batch.size or self.why() != RUNNING:
            return False
        return self.gate.n_waiting > 0

    cdef int check_idle(self) except -1:
        if self.busy:
            raise RuntimeError("the optimizer cannot be driven from a function that it is calling")
        return 0

    cdef loop(self, objective, double deadline, bint forgiving):
        cdef bint compiled = isinstance(objective, Fitness)
        if compiled and not self.method.needs_gil and self.gate.constraint is self.log is None:
            with nogil:
                while self.prepare(deadline):
                    self.compute(<Fitness>objective, deadline)
                    if not self.conclude() or seconds() > deadline:
                        break
            return
        while self.prepare(deadline):
            if compiled:
                self.compute(<Fitness>objective, deadline)
            elif objective is not None:
                self.call(objective, forgiving, deadline)
            elif self.gate.n_waiting:
                return
            if not self.conclude() or seconds() > deadline:
                return

    cdef int prepare(self, double deadline) except -1 nogil:
        """Bring a batch to where it is screened. 0 means that there is none yet."""
        cdef long long paid
        while not self.filled:
            if self.why() != RUNNING:
                return 0
            self.filled = self.method.fill()
            if not self.filled and seconds() > deadline:
                return 0
        if self.method.moves:  # found beyond the budget, a string is not looked at
            paid = max(0, min(self.method.moves, self.room()))
            self.records.nfev += paid
            self.method.moves -= paid
            self.gate.n_idle = 0
        if self.why() != RUNNING:
            return 0
        while self.gate.constrained and self.gate.n_screened < self.batch.size - 1:
            self.gate.screen(self.gate.n_screened + 1)
            if seconds() > deadline:
                return 0
        self.gate.screen(self.batch.size)
        self.gate.count()
        return 1

    cdef int conclude(self) except -1 nogil:
        """Let the method learn if its batch is complete. 0 means that Python is due."""
        if self.filled and self.gate.n_counted == self.batch.size:
            self.filled = False
            self.proven = self.method.proven
            self.n_proposed += self.batch.size
            self.n_offered = 0
            self.gate.open()
            if self.method.digest():
                self.n_generations += 1
                self.generation_began_at = self.records.nfev
        return self.n_generations < self.pause_at

    cdef int compute(self, Fitness fitness, double deadline) except -1 nogil:
        cdef const word* rows[GROUP]
        cdef double[GROUP] values
        cdef Py_ssize_t work = 0
        while self.gate.n_waiting and self.list_waiting(GROUP):
            for k in range(self.n_asked):
                rows[k] = self.batch.row(self.asked[k])
            fitness.values(values, rows, self.n_asked)
            for k in range(self.n_asked):  # values past the target go unused and uncounted
                self.settle(self.asked[k], values[k])
                if self.reached():
                    break
            work += self.n_asked * fitness.work
            if work > 1 << 20:
                work = 0
                if seconds() > deadline:
                    break
        return 0

    cdef inline int settle(self, Py_ssize_t i, double value) except -1 nogil:
        self.gate.answer(i, value)
        if self.log is not None:
            self.note_down(i, value)
        return self.gate.count()

    cdef int note_down(self, Py_ssize_t i, double value) except -1 with gil:
        self.log.append((self.n_proposed + i, self.batch.bytes_of(i), value))
        return 0

    cdef int call(self, objective, bint forgiving, double deadline) except -1:
        cdef Py_ssize_t k = 0
        if not self.gate.n_waiting:
            return 0
        strings = self.offer(max(1, CHUNK_BYTES // self.gate.n_bits))
        for x in strings if self.n_asked > 1 else (strings[0],):
            try:
                value = objective(x)
            except Exception as error:
                if not forgiving:
                    raise
                value, self.last_error = NAN, repr(error)
            self.settle(self.asked[k], as_number(value, "the objective"))
            k += 1
            if k == self.n_asked or self.reached() or seconds() > deadline:
                break
        return 0

    def ask(self, Py_ssize_t most):
        """The first `most` waiting strings that the limits allow."""
        self.check_idle()
        return self.offer(most)

    cdef Py_ssize_t list_waiting(self, Py_ssize_t most) noexcept nogil:
        cdef long long room = self.room() if self.why() == RUNNING else 0
        self.n_asked = 0
        for i in range(self.gate.n_counted, self.gate.n_screened):
            if room <= 0 or self.n_asked == most:
                break
            room -= self.gate.tickets[i].state >= WAITING
            if self.gate.tickets[i].state == WAITING:
                self.asked[self.n_asked] = <int>i
                self.n_asked += 1
        return self.n_asked

    cdef object offer(self, Py_ssize_t most):
        cdef Py_ssize_t i, n_bits = self.gate.n_bits
        if self.list_waiting(most):
            self.n_offered = max(self.n_offered, self.asked[self.n_asked - 1] + 1)
        matrix = empty((self.n_asked, n_bits), BOOL)
        cdef uint8_t* bits = <uint8_t*>address(matrix)
        for i in range(self.n_asked):
            unpack_row(bits + i * n_bits, self.batch.row(self.asked[i]), n_bits)
        return self.gate.hand_out(matrix)

    def tickets(self):
        """The places in the batch of the strings last asked for."""
        return [self.asked[k] for k in range(self.n_asked)]

    def packed(self, list tickets):
        return [self.batch.bytes_of(self.valid(i)) for i in tickets]

    cdef Py_ssize_t valid(self, Py_ssize_t i) except -1:
        if not 0 <= i < self.gate.n_screened:
            raise IndexError(f"the batch has no row {i}")
        return i

    def tell(self, candidates, values):
        tickets = match(self.gate, self.n_offered, candidates)
        if len(tickets) == 1 and not isinstance(values, (list, tuple)):
            values = values if getattr(values, "ndim", 0) else [values]
        self.answer(tickets, values, "tell")

    def answer(self, list tickets, values, str source):
        """Give waiting rows their values: all of them or, on an error, none."""
        self.check_idle()
        numbers = as_numbers(values, len(tickets), source)
        cdef const double* number = <double*>address(numbers)
        cdef Py_ssize_t k
        for ticket in tickets:
            if self.gate.tickets[self.valid(ticket)].state != WAITING:
                raise ValueError(f"row {ticket} of the batch is not waiting for a value")
        for k in range(len(tickets)):
            self.settle(tickets[k], number[k])
        self.busy = True
        try:
            self.conclude()
        finally:
            self.busy = False

    def held(self):
        """Strings, with their signed values, that were answered ahead of an earlier one."""
        return [
            (self.batch.bytes_of(i), NAN if self.batch.scores[i].violation else
             self.batch.scores[i].value)
            for i in range(self.gate.n_counted, self.gate.n_screened)
            if self.gate.tickets[i].state == ANSWERED
        ]
