"""Values that come by their strings, not their tickets: from the user, or from a journal."""
from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport uint8_t

from iagacore._core.archive.archive cimport GIVEN, PAID, REFUNDED, Status
from iagacore._core.base.batch cimport Batch
from iagacore._core.base.bits cimport as_words, pack_row, same_row
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena, address
from iagacore._core.engine.engine cimport MOST_IDLE_IN_BATCH, Engine
from iagacore._core.engine.ledger cimport Ledger
from iagacore._core.engine.tickets cimport OUT, WAITING, Ticket, Tickets
from iagacore._core.gate.values cimport as_values

import numpy as np

cdef object ndarray = np.ndarray, BOOL = np.dtype(bool)


def tell(Engine engine not None, packed, values):
    """Give values to canonical strings, whether they are out or not: all or, on an error, none."""
    cdef Ledger ledger = engine.ledger
    cdef Py_ssize_t k, count = len(packed), m = engine.archive.n_objectives
    cdef Py_ssize_t n_words = engine.gate.n_words
    cdef const word* rows = <word*>address(packed)
    cdef Ticket* ticket
    cdef dict violations = {}
    numbers = as_values(values, count, m, "tell")
    cdef const double* number = <double*>address(numbers)
    engine.enter()
    try:
        for k in range(count if engine.gate.constrained else 0):
            if engine.tickets.holding(rows + k * n_words, OUT) == NULL:
                violations[k] = engine.gate.violation(rows + k * n_words)
        for k in range(count):
            ticket = engine.tickets.holding(rows + k * n_words, OUT)
            if ticket == NULL:
                ledger.adopt(rows + k * n_words, number + k * m, GIVEN, violations.get(k, 0))
            else:
                ledger.settle(ticket, number + k * m, PAID if ticket.state == OUT else GIVEN)
                ledger.apply(True)
        engine.note_generation()
    finally:
        engine.busy = False


def tell_at_once(Engine engine not None, strings, values):
    """The usual case, quickly: a boolean matrix of the first strings that are out, as they went.

    Returns False, and does nothing, in any other case.
    """
    cdef Tickets tickets = engine.tickets
    cdef Py_ssize_t k, count, n_bits = engine.gate.n_bits
    cdef Py_buffer view
    if type(strings) is not ndarray or strings.dtype is not BOOL:
        return False
    if engine.busy or engine.archive.n_objectives > 1:
        return False
    PyObject_GetBuffer(strings, &view, PyBUF_STRIDES)
    try:
        if view.ndim != 2 or view.shape[1] != n_bits:
            return False
        count = view.shape[0]
        if view.strides[1] != 1 or count > tickets.end - tickets.first:
            return False
        for k in range(count):
            pack_row(tickets.spare, <uint8_t*>view.buf + k * view.strides[0], n_bits)
            if tickets.at[tickets.first + k].state != OUT or not same_row(
                tickets.spare, tickets.at[tickets.first + k].row, tickets.n_words
            ):
                return False
    finally:
        PyBuffer_Release(&view)
    if type(values) is not list and not (type(values) is ndarray and values.ndim):
        return False
    numbers = as_values(values, count, 1, "tell")
    cdef const double* number = <double*>address(numbers)
    engine.busy = True
    try:
        for k in range(count):
            engine.ledger.settle(tickets.at + tickets.first + k, number + k, PAID)
        engine.ledger.apply(True)
        engine.note_generation()
    finally:
        engine.busy = False
    return True


def replay(Engine engine not None, stored, bint following):
    """Take `Rows` as if they arrived now, after as many steps as they did then.

    At the first paid row that the method has not proposed, the search has changed: it takes no
    more steps, and the rest are strings from elsewhere. Returns whether it is still `following`.
    """
    cdef Py_ssize_t k, count = len(stored), m = engine.archive.n_objectives
    cdef Py_ssize_t n_words = engine.gate.n_words
    cdef Arena scratch = Arena()
    cdef const word* rows = <word*>scratch.adopt(stored.packed, "uint64", count * n_words)
    cdef const double* values = <double*>scratch.adopt(stored.values, float, count * m)
    cdef const long long* statuses = <long long*>scratch.adopt(stored.statuses, "int64", count)
    cdef const long long* steps = <long long*>scratch.adopt(stored.steps, "int64", count)
    cdef dict errors = stored.errors
    cdef const word* row
    cdef Ticket* ticket
    cdef long long position
    for k in range(count):
        if following:
            retrace(engine, steps[k])
        if statuses[k] == REFUNDED:
            following = False
            continue
        row = rows + k * n_words
        ticket = engine.tickets.holding(row, OUT)
        if ticket != NULL:
            position = ticket.position
            engine.ledger.settle(ticket, values + k * m, <Status>statuses[k])
            engine.ledger.apply(True)
        else:
            following &= statuses[k] != PAID
            position = engine.ledger.adopt(
                row, values + k * m, <Status>statuses[k], engine.gate.violation(row)
            )
        engine.note_generation()
        if errors and k in errors:
            engine.archive.errors[position] = errors[k]
    return following


cpdef retrace(Engine engine, long long n_steps):
    """Take this many steps since the last entry, whatever the limits; -1 for a whole batch."""
    engine.owed = engine.width if n_steps < 0 and engine.tickets.is_empty() else 0
    while not engine.proposer.finished:
        if n_steps >= 0:
            engine.owed = n_steps - engine.ledger.n_steps
        if engine.owed <= 0 or (n_steps < 0 and engine.ledger.n_idle >= MOST_IDLE_IN_BATCH):
            break
        engine.step(engine.owed)
        engine.note_generation()
        if engine.proposer.moves:
            engine.spend(engine.proposer.moves)
    engine.owed = 0


def credit(Engine engine not None, long long n_moves):
    """Count the moves of an earlier run, which are not made again."""
    engine.spend(max(0, n_moves - engine.n_moves))


def restore(Engine engine not None, packed, bint only_waiting=False):
    """These strings are out, whether or not this search would have proposed them."""
    packed = as_words(packed, engine.gate.n_words)
    cdef const word* rows = <word*>address(packed)
    cdef Batch batch
    cdef Ticket* ticket
    cdef long long n_steps = engine.ledger.n_steps
    for k in range(len(packed)):
        ticket = engine.tickets.holding(rows + k * engine.gate.n_words, WAITING)
        if ticket == NULL and not only_waiting:
            batch = engine.request(packed[k], engine.archive.noisy)
            engine.ledger.admit(batch, 1)
            engine.find_unsent()
            ticket = engine.tickets.holding(batch.rows, WAITING)
        if ticket != NULL:
            engine.ledger.hand_out(ticket)
    engine.ledger.n_steps = n_steps
