from iagacore._core.archive.archive cimport Archive, Status
from iagacore._core.base.batch cimport Batch
from iagacore._core.base.cpu cimport word
from iagacore._core.base.proposer cimport Proposer
from iagacore._core.engine.tickets cimport OUT, WAITING, Ticket, Tickets
from iagacore._core.gate.gate cimport Gate


cdef class Ledger:
    cdef Proposer proposer
    cdef Gate gate
    cdef readonly Archive archive
    cdef Tickets tickets
    cdef long long next_position
    cdef long long n_idle  # proposals in a row that needed no evaluation
    cdef public long long n_steps  # of proposing, since the last entry in the archive

    cdef Py_ssize_t admit(self, Batch batch, Py_ssize_t count) except -1 nogil
    cdef int settle(self, Ticket* ticket, const double* values, Status status) except -1 nogil
    cdef int deliver(self, Batch batch, Py_ssize_t i, bint paid) except -1 nogil
    cdef int close(self, Ticket* ticket) except -1 nogil
    cdef int apply(self, bint in_order) except -1 nogil
    cdef long long adopt(
        self, const word* row, const double* values, Status status, double violation
    ) except -2
    cdef inline void hand_out(self, Ticket* ticket) noexcept nogil:
        self.tickets.n_waiting -= ticket.state == WAITING
        self.tickets.n_out += ticket.state == WAITING
        ticket.state = OUT
