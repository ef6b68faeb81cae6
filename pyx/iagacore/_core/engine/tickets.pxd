from cpython.ref cimport PyObject

from iagacore._core.base.batch cimport Batch
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena, Table
from iagacore._core.gate.cache cimport Fingerprint


cdef enum State:
    WAITING  # needs the objective
    OUT  # and has been handed out
    ANSWERED  # has its value, which the method sees in its turn
    TWIN  # equals an earlier string that had no value yet
    CLOSED


cdef struct Ticket:
    PyObject* batch  # holds the string, and takes the score
    word* row
    long long position  # rises with each ticket, and names it
    Fingerprint fingerprint
    int index  # in the batch
    char state
    char paid


cdef class Tickets(Arena):
    cdef Ticket* at
    cdef Py_ssize_t first, end, capacity  # all before the first are closed
    cdef Py_ssize_t n_words
    cdef word* spare  # room for one string
    cdef Py_ssize_t n_waiting, n_out, n_answered
    cdef Table by_string  # made on demand, and void once tickets are added

    cdef Ticket* reserve(self, Py_ssize_t count) except NULL nogil
    cdef Ticket* named(self, long long position) except NULL
    cdef Ticket* holding(self, const word* row, State latest) except? NULL
    cdef inline bint is_empty(self) noexcept nogil:
        return self.first == self.end
