"""The way of one string: from proposal to ticket, and from value to archive and method."""
cimport cython
from cpython.ref cimport PyObject
from libc.math cimport INFINITY, NAN, isnan

from iagacore._core.archive.archive cimport CORRECTION, PAID, Entry
from iagacore._core.base.batch cimport REQUESTED, WHOLE
from iagacore._core.base.score cimport Score, better, tied, worst_score
from iagacore._core.engine.tickets cimport ANSWERED, CLOSED, TWIN
from iagacore._core.gate.cache cimport Entry as Known
from iagacore._core.gate.cache cimport Fingerprint


@cython.final
cdef class Ledger:
    def __init__(self, Proposer proposer not None, Gate gate not None, Archive archive not None):
        self.proposer, self.gate, self.archive = proposer, gate, archive
        self.tickets = Tickets(gate.n_words)

    cdef Py_ssize_t admit(self, Batch batch, Py_ssize_t count) except -1 nogil:
        """Screen the next rows of a batch, and say how many of them need the objective."""
        cdef Py_ssize_t i, first = batch.n_sent, n_waiting = 0
        cdef bint cached = self.gate.cache is not None and not batch.fresh
        cdef Ticket* spare = self.tickets.reserve(count)
        cdef Ticket* ticket
        cdef Score* score
        cdef Known* known
        cdef word* row
        if cached:
            self.gate.cache.reserve(count)
        for i in range(count if cached or self.gate.reshapes else 0):  # lets the cache fetch ahead
            self.gate.settle(batch.row(first + i))
            if cached:
                spare[i].fingerprint = self.gate.cache.fingerprint(batch.row(first + i))
        if not (cached or self.gate.constrained):  # every row needs the objective
            for i in range(count):
                spare[i].batch, spare[i].row = <PyObject*>batch, batch.row(first + i)
                spare[i].position, spare[i].index = self.next_position + i, <int>(first + i)
                spare[i].state = WAITING
            batch.n_sent, self.n_idle, self.n_steps = first + count, 0, self.n_steps + count
            self.next_position += count
            self.tickets.end += count
            self.tickets.n_waiting += count
            return count
        for i in range(first, first + count):
            row, score, ticket = batch.row(i), batch.scores + i, self.tickets.at + self.tickets.end
            known = self.gate.cache.find(spare[i - first].fingerprint) if cached else NULL
            if known != NULL:
                score[0] = worst_score() if isnan(known.score.value) and batch.impatient else (
                    known.score
                )
            else:
                score.violation = self.gate.violation(row) if self.gate.constrained else 0
                score.value = -INFINITY if score.violation else NAN
                if cached:
                    self.gate.cache.add(spare[i - first].fingerprint, score[0])
            batch.n_sent, self.n_idle, self.n_steps = i + 1, self.n_idle + 1, self.n_steps + 1
            if isnan(score.value):
                ticket.fingerprint = spare[i - first].fingerprint
                ticket.batch, ticket.row, ticket.index = <PyObject*>batch, row, <int>i
                ticket.position, ticket.state = self.next_position, TWIN
                self.next_position += 1
                self.tickets.end += 1
                if known == NULL:
                    ticket.state, self.n_idle, n_waiting = WAITING, 0, n_waiting + 1
                    self.tickets.n_waiting += 1
                continue
            if known == NULL and better(score[0], self.archive.podium.places[0].score):
                self.archive.podium.enter(row, score[0], self.next_position)  # the least infeasible
                self.n_idle = 0
            self.deliver(batch, i, False)
        return n_waiting

    cdef int settle(self, Ticket* ticket, const double* values, Status status) except -1 nogil:
        """Give a ticket its value. The archive has it at once, the method after `apply`."""
        cdef Score score = self.archive.score_of(values)
        cdef bint fresh = (<Batch>ticket.batch).fresh
        cdef Known* known
        self.archive.add(
            ticket.row, values,
            Entry(ticket.position, <int>self.n_steps, status, self.archive.noisy or not fresh),
        )
        (<Batch>ticket.batch).scores[ticket.index] = score
        if self.gate.cache is not None and not fresh:
            known = self.gate.cache.find(ticket.fingerprint)
            if known != NULL:
                known.score = score
        self.tickets.n_waiting -= ticket.state == WAITING
        self.tickets.n_out -= ticket.state == OUT
        self.tickets.n_answered += 1
        ticket.state, ticket.paid, self.n_steps, self.n_idle = ANSWERED, status == PAID, 0, 0
        return 0

    cdef int apply(self, bint in_order) except -1 nogil:
        """Let the method see values. In order, one that is missing holds up those after it."""
        cdef Ticket* ticket
        for i in range(self.tickets.first, self.tickets.end):
            ticket = self.tickets.at + i
            if ticket.state == ANSWERED or ticket.state == TWIN:
                self.close(ticket)
            if ticket.state != CLOSED and in_order:
                break
        return 0

    cdef int close(self, Ticket* ticket) except -1 nogil:
        cdef Score* score = (<Batch>ticket.batch).scores + ticket.index
        cdef bint paid = ticket.state == ANSWERED and ticket.paid
        cdef Known* known
        if ticket.state == TWIN:
            known = self.gate.cache.find(ticket.fingerprint)
            if known != NULL and isnan(known.score.value):
                return 0
            score[0] = known.score if known != NULL else worst_score()
        else:
            self.tickets.n_answered -= 1
            if (<Batch>ticket.batch).fresh and not self.archive.noisy:
                self.archive.apply(worst_score(), ticket.position, paid)
            else:
                self.archive.apply(score[0], ticket.position, paid)
        ticket.state = CLOSED
        while not self.tickets.is_empty() and self.tickets.at[self.tickets.first].state == CLOSED:
            self.tickets.first += 1
        return self.deliver(<Batch>ticket.batch, ticket.index, paid)

    cdef int deliver(self, Batch batch, Py_ssize_t i, bint paid) except -1 nogil:
        batch.n_answered += 1
        if batch.owner == WHOLE and batch.n_answered < batch.size:
            return 0
        if batch.owner != REQUESTED:
            return self.proposer.observe(batch, i, paid)
        return 0 if batch.fresh else self.proposer.welcome(batch.row(i), batch.scores[i])

    cdef long long adopt(
        self, const word* row, const double* values, Status status, double violation
    ) except -2:
        """Take the value of a string without a ticket. Returns its position, or -1 for no news."""
        cdef Score score = Score(-INFINITY, violation) if violation else (
            self.archive.score_of(values)
        )
        cdef Entry entry = Entry(self.next_position, <int>self.n_steps, status, violation == 0)
        cdef Fingerprint fingerprint
        cdef Known* known = NULL
        if self.gate.cache is not None:
            self.gate.cache.reserve(1)
            fingerprint = self.gate.cache.fingerprint(row)
            known = self.gate.cache.find(fingerprint)
            if known == NULL:
                self.gate.cache.add(fingerprint, score)
        if known != NULL and entry.counts and not self.archive.noisy:
            entry.counts = False
            if status != PAID:
                if tied(known.score, score) and self.archive.n_objectives == 1:
                    return -1
                entry.status, known.score = CORRECTION, score
                self.apply(False)
                self.archive.correct(row, values)
        self.archive.add(row, values, entry)
        self.next_position, self.n_steps = self.next_position + 1, 0
        self.archive.apply(score if entry.counts else worst_score(), entry.position, status == PAID)
        if entry.counts or entry.status == CORRECTION:
            self.proposer.welcome(row, score)
        return entry.position
