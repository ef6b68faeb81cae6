"""Auto's kernel: it fills each batch from its searches, in proportion to their shares."""
cimport cython
from cpython.ref cimport PyObject

from iagacore._core.auto.search cimport Board, Search
from iagacore._core.base.bits cimport copy_row
from iagacore._core.base.cpu cimport word
from iagacore._core.base.method cimport Batch, Method
from iagacore._core.base.score cimport better
from iagacore._core.gate.gate cimport Gate

cdef enum:
    SHORTEST_ROUND = 16
    LONGEST_ROUND = 2048
    FREE_PER_CALL = 64  # then the engine gets a look at the clock
    MOST_IDLE = 2048  # then a batch leaves part full

cdef double FREE_COST = 0.125  # of a proposal that needs no evaluation: only time
cdef object FINISHED = object()


@cython.final
cdef class Strand:
    cdef Search search
    cdef Batch probe
    cdef object steps
    cdef Py_ssize_t n_sent, n_answered


cdef struct Seat:
    PyObject* search
    double reward, weight, credit
    bint stuck  # until this batch is evaluated
    long long nfev, n_records  # when the round began


@cython.final
cdef class Portfolio(Method):
    cdef Board board
    cdef Gate gate
    cdef list searches
    cdef list ready  # for each search, its strands that have or can make strings
    cdef Seat* seats
    cdef Py_ssize_t n_seats
    cdef list owners  # the strand behind each row of the batch
    cdef Py_ssize_t* places  # and the row's place in its probe
    cdef Py_ssize_t current  # the seat behind the last row
    cdef bint unscreened
    cdef long long round_ends_at

    def __init__(self, Board board not None, list searches, Gate gate not None, word seed):
        # Two strands may propose one string, and the second takes a row but no evaluation.
        capacity = 3 * board.width + 16 * (board.width > 1)
        super().__init__(board.n_bits, board.width, capacity, seed)
        self.board, self.gate, self.needs_gil = board, gate, True
        board.fewest_ones, board.most_ones = gate.fewest_ones, gate.most_ones
        self.searches, self.n_seats = list(searches), len(searches)
        self.ready = [[] for _ in searches]
        self.seats = <Seat*>self.alloc(self.n_seats, sizeof(Seat))
        for i in range(self.n_seats):
            self.seats[i].search, self.seats[i].reward = <PyObject*>(<Search?>searches[i]), 1
        self.owners = [None] * self.batch.capacity
        self.places = <Py_ssize_t*>self.alloc(self.batch.capacity, sizeof(Py_ssize_t))

    def reward(self, list rewards):
        for i in range(self.n_seats):
            self.seats[i].reward = rewards[i]

    def weights(self):
        return [seat.reward * (<Search>seat.search).promise() for seat in self.seats[:self.n_seats]]

    def end_round(self):
        """Each search's records and evaluations since the last call."""
        cdef Search search
        tallies = []
        for i in range(self.n_seats):
            search, seat = self.searches[i], self.seats + i
            tallies.append((search.n_records - seat.n_records, search.nfev - seat.nfev))
            seat.n_records, seat.nfev = search.n_records, search.nfev
        return tallies

    cdef int begin(self) except -1 nogil:
        for i in range(self.batch.size):
            if not self.note(i) and i == 0:
                copy_row(self.board.best, self.batch.rows, self.n_words)
        self.board.nfev = self.batch.size
        self.round_ends_at = self.board.nfev + SHORTEST_ROUND
        return 0

    cdef int propose(self) except -1 nogil:
        with gil:
            return self.gather()

    cdef int learn(self) except -1 nogil:
        with gil:
            for i in range(self.batch.size):
                self.deliver(i, 1)
        for i in range(self.n_seats):
            self.seats[i].stuck = False
        if self.board.nfev < self.round_ends_at:
            return 0
        self.round_ends_at = self.board.nfev + min(
            max(SHORTEST_ROUND, self.board.nfev // 16), LONGEST_ROUND
        )
        return 1

    cdef int gather(self) except -1:
        """Strings that the gate settles for free go straight back, so that batches stay full."""
        cdef Py_ssize_t n_free = 0
        while self.unscreened or not self.is_full():
            if not self.unscreened and not self.draw():
                break
            self.unscreened = False
            if not self.gate.noisy:
                self.unscreened = True  # should the constraint raise, the next call starts here
                self.gate.screen(self.batch.size)
                self.unscreened = False
                self.board.n_idle = self.gate.n_idle
                if self.batch.size - self.gate.n_waiting > 2 * self.board.width:
                    self.seats[self.current].stuck |= self.gate.repeats(self.batch.size - 1)
                if self.gate.take_back():
                    self.seats[self.current].credit += 1 - FREE_COST
                    self.deliver(self.batch.size, 0)
                    n_free += 1
                    if self.batch.size and self.gate.n_idle > MOST_IDLE:
                        break
                    if n_free == FREE_PER_CALL:
                        return 0
        return 1

    cdef inline bint is_full(self) noexcept:
        if self.gate.noisy:
            return self.batch.size == self.board.width
        return self.gate.n_waiting == self.board.width or self.batch.size == len(self.owners)

    cdef bint draw(self) except -1:
        """Add a row from the search that is owed most."""
        cdef Strand strand
        while self.choose():
            strand = self.strand_of(self.current)
            if strand is None:
                self.seats[self.current].stuck = True
                continue
            for i in range(self.n_seats):
                self.seats[i].credit += self.seats[i].weight
            self.seats[self.current].credit -= 1
            self.owners[self.batch.size], self.places[self.batch.size] = strand, strand.n_sent
            self.batch.append(strand.probe.row(strand.n_sent))
            strand.n_sent += 1
            if strand.n_sent == strand.probe.size:
                (<list>self.ready[self.current]).pop()
            return True
        return False

    cdef bint choose(self) noexcept:
        cdef double total = 0, most = -1e300
        cdef Seat* seat
        for i in range(self.n_seats):
            seat = self.seats + i
            seat.weight = 0 if seat.stuck else seat.reward * (<Search>seat.search).promise()
            total += seat.weight
        if total == 0:
            return False
        total = 1 / total
        for i in range(self.n_seats):
            seat = self.seats + i
            seat.weight *= total
            if seat.weight and seat.credit + seat.weight > most:
                self.current, most = i, seat.credit + seat.weight
        return True

    cdef Strand strand_of(self, Py_ssize_t seat):
        """One with a string to send, or None."""
        cdef Search search = self.searches[seat]
        cdef list ready = self.ready[seat]
        cdef Strand strand
        cdef bint fresh = False
        while True:
            if not ready:
                if fresh or not search.wants_strand():
                    return None
                strand, fresh = Strand.__new__(Strand), True
                strand.search, strand.probe = search, Batch(self.n_bits, 1)
                strand.steps = search.strand(strand.probe)
                search.n_strands += 1
                ready.append(strand)
            strand = ready[len(ready) - 1]
            if strand.n_sent < strand.probe.size:
                return strand
            strand.n_sent = strand.n_answered = 0
            try:
                if next(strand.steps, FINISHED) is FINISHED:
                    strand.probe.size = 0
                    search.n_strands -= 1
                    ready.pop()
            except BaseException:  # Ctrl-C ends a generator; the next call sees that it is finished
                strand.probe.size = 0
                raise

    cdef int deliver(self, Py_ssize_t i, int paid) except -1:
        cdef Strand strand = self.owners[i]
        copy_row(strand.probe.row(self.places[i]), self.batch.row(i), self.n_words)
        strand.probe.scores[self.places[i]] = self.batch.scores[i]
        strand.search.n_records += self.note(i)
        strand.search.nfev += paid
        self.board.nfev += paid
        strand.n_answered += 1
        if strand.n_answered == strand.probe.size:
            for seat in range(self.n_seats):
                if self.seats[seat].search == <PyObject*>strand.search:
                    (<list>self.ready[seat]).append(strand)
                    self.seats[seat].stuck = False
        return 0

    cdef bint note(self, Py_ssize_t i) noexcept nogil:
        if not better(self.batch.scores[i], self.board.best_score):
            return False
        copy_row(self.board.best, self.batch.row(i), self.n_words)
        self.board.best_score = self.batch.scores[i]
        self.board.n_records += 1
        return True
