"""The one place where a string meets the objective, for every method and every interface."""
cimport cython
from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, NAN, isnan

from iagacore._core.base.bits cimport count_ones, flip_bit, last_word_mask, unpacked, words_for
from iagacore._core.base.cpu cimport lowest_bit
from iagacore._core.base.rng cimport rng_below, rng_seed
from iagacore._core.base.score cimport better, measured, worst_score
from iagacore._core.gate.cache cimport Entry
from iagacore._core.gate.values cimport as_violation


@cython.final
cdef class Gate(Arena):
    """Rows are screened (repair, cache, constraint), answered in any order, counted in order."""

    def __init__(
        self, Py_ssize_t n_bits, word seed, *, double sign, tuple n_ones, constraint,
        Fitness hard, Cache cache, bint noisy, dtype,
    ):
        self.n_bits, self.n_words = n_bits, words_for(n_bits)
        self.sign, self.noisy, self.cache = sign, noisy, cache
        self.constraint, self.hard = constraint, hard
        self.constrained = constraint is not None or hard is not None
        self.dtype = None if dtype == bool else dtype
        self.fewest_ones, self.most_ones = n_ones
        self.bounded = n_ones != (0, n_bits)
        self.loci = <int*>self.alloc(n_bits if self.bounded else 0, sizeof(int))
        self.records = Records(n_bits)
        rng_seed(&self.rng, seed)

    cdef int attach(self, Batch batch) except -1:
        self.batch = batch
        self.tickets = <Ticket*>self.alloc(batch.capacity, sizeof(Ticket))
        return 0

    cdef void open(self) noexcept nogil:
        """Get ready for the next batch."""
        self.n_screened = self.n_counted = 0

    cdef int screen(self, Py_ssize_t stop) except -1 nogil:
        """Settle what needs no evaluation among the rows before `stop`."""
        cdef Py_ssize_t i
        cdef Ticket* ticket
        cdef Score* score
        cdef bint cached = self.cache is not None
        cdef Entry* entry
        if cached:
            self.cache.reserve(stop - self.n_screened)
        if self.bounded or cached:  # a pass of its own, so that the cache can fetch ahead
            for i in range(self.n_screened, stop):
                if self.bounded:
                    self.repair(self.batch.row(i))
                if cached:
                    self.tickets[i].fingerprint = self.cache.fingerprint(self.batch.row(i))
        for i in range(self.n_screened, stop):
            ticket, score = self.tickets + i, self.batch.scores + i
            entry = self.cache.find(ticket.fingerprint) if cached else NULL
            if entry != NULL:
                score[0] = entry.score
                ticket.state = REPEATED if isnan(score.value) else SETTLED
                self.n_idle += 1
            else:
                score.violation = self.violation(self.batch.row(i)) if self.constrained else 0
                if score.violation:
                    score.value, ticket.state = -INFINITY, SETTLED
                    self.n_idle += 1
                    if better(score[0], self.records.podium.places[0].score):
                        self.records.note(self.batch.row(i), score[0])
                        self.n_idle = 0
                else:
                    score.value, ticket.state = NAN, WAITING
                    self.n_waiting += 1
                    self.n_idle = 0
                if cached:
                    self.cache.add(ticket.fingerprint, score[0])
            self.n_screened = i + 1
        return 0

    cdef void repair(self, word* row) noexcept nogil:
        """Flip as few bits as the bounds on ones demand, chosen uniformly."""
        cdef Py_ssize_t i, j, n_loci = 0, ones = count_ones(row, self.n_words)
        cdef Py_ssize_t n_flips = max(ones - self.most_ones, self.fewest_ones - ones)
        cdef word surplus
        if n_flips <= 0:
            return
        for i in range(self.n_words):
            surplus = row[i] if ones > self.most_ones else ~row[i]
            if i == self.n_words - 1:
                surplus &= last_word_mask(self.n_bits)
            while surplus:
                self.loci[n_loci] = <int>(64 * i + lowest_bit(surplus))
                n_loci += 1
                surplus &= surplus - 1
        for i in range(n_flips):
            j = i + rng_below(&self.rng, n_loci - i)
            flip_bit(row, self.loci[j])
            self.loci[j] = self.loci[i]

    cdef double violation(self, const word* row) except -1 nogil:
        cdef double total = self.hard.violation(row) if self.hard is not None else 0
        if self.constraint is not None:
            with gil:
                total += self.ask_constraint(row)
        return min(total, DBL_MAX)

    cdef double ask_constraint(self, const word* row) except -1:
        x = self.hand_out(unpacked(row, 1, self.n_bits))[0]
        return as_violation(self.constraint(x))

    cdef bint take_back(self) noexcept nogil:
        """Remove the last row if it is settled, which leaves its place to a fresh string."""
        if self.tickets[self.n_screened - 1].state != SETTLED:
            return False
        self.n_screened -= 1
        self.batch.size -= 1
        return True

    cdef void answer(self, Py_ssize_t i, double value) noexcept nogil:
        self.batch.scores[i] = worst_score() if isnan(value) else Score(self.sign * value, 0)
        self.tickets[i].state = ANSWERED
        self.records.n_failed += isnan(value)
        self.n_waiting -= 1

    cdef int count(self) except -1 nogil:
        """Apply answers in proposal order, up to the first row that still waits."""
        cdef Ticket* ticket
        cdef Score* score
        cdef Entry* entry
        while self.n_counted < self.n_screened:
            ticket, score = self.tickets + self.n_counted, self.batch.scores + self.n_counted
            if ticket.state == WAITING:
                break
            entry = NULL
            if ticket.state != SETTLED and self.cache is not None:
                entry = self.cache.find(ticket.fingerprint)
            if ticket.state == REPEATED:
                score[0] = entry.score if entry != NULL else worst_score()
            elif ticket.state == ANSWERED:
                self.records.nfev += 1
                if entry != NULL:
                    entry.score = score[0]
                if not self.noisy or (self.records.n_milestones == 0 and not measured(score[0])):
                    self.records.note(self.batch.row(self.n_counted), score[0])
                elif self.records.podium.places[0].score.value == -INFINITY and measured(score[0]):
                    # Nothing selected this first value, so it is a fair mean of one.
                    self.records.crown(self.batch.row(self.n_counted), score.value)
                    self.records.provisional = True
            self.n_counted += 1
        return 0

    cdef object hand_out(self, object matrix):
        return matrix if self.dtype is None else matrix.astype(self.dtype)
