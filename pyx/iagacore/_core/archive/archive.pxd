from iagacore._core.archive.front cimport MOST_OBJECTIVES, Frontier
from iagacore._core.archive.podium cimport Podium
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.score cimport Score, worst_score


cpdef enum Status:  # the numbers are part of the journal's format
    PAID = 0
    GIVEN = 1  # by `y0` or `tell`, at no cost
    REFUNDED = 2  # a failure that turned out to be passing
    CORRECTION = 3  # of the value of an earlier entry


cdef struct Entry:
    long long position  # in the order of the search, which is not that of the answers
    int n_steps  # of proposing since the entry before, which a replay takes again
    char status
    char counts  # feasible, and no second measurement of an exact objective


cdef struct Milestone:
    double nfev
    double value


cdef class Archive(Arena):
    cdef readonly Py_ssize_t n_bits, n_objectives
    cdef Py_ssize_t n_words
    cdef double[MOST_OBJECTIVES] signs  # turn the user's values into ones to maximize
    cdef readonly tuple senses  # the same, for Python
    cdef readonly long long nfev, n_failed, n_corrections
    cdef readonly Podium podium
    cdef readonly Frontier front  # with several objectives

    cdef readonly long long first, count  # the entries that are held, and all that there were
    cdef public long long n_saved  # entries from here on stay until the journal has them
    cdef Py_ssize_t capacity, most_held
    cdef Entry* entries
    cdef word* rows
    cdef object row_array
    cdef double* values
    cdef public dict errors  # by position

    cdef readonly bint noisy  # the history is then the audit's
    cdef long long n_applied, improved_at
    cdef Milestone* milestones
    cdef Py_ssize_t n_milestones

    cdef int keep(self, const word* row, const double* values, Entry entry) except -1 nogil
    cdef int rank(self, const word* row, const double* values, long long position) except -1 nogil
    cdef int make_room(self) except -1 with gil
    cdef int note_progress(self, Score score, long long position) except -1 nogil
    cdef int correct(self, const word* row, const double* values) except -1
    cdef int note(self, double value) except -1 nogil

    cdef inline int add(self, const word* row, const double* values, Entry entry) except -1 nogil:
        cdef Score score = self.score_of(values)
        if self.most_held:
            self.keep(row, values, entry)
        self.nfev += entry.status == PAID
        self.n_failed += score.violation > 0 and entry.status != CORRECTION
        if entry.counts and (self.n_objectives > 1 or self.podium.admits(score, entry.position)):
            self.rank(row, values, entry.position)
        return 0

    cdef inline int apply(self, Score score, long long position, bint paid) except -1 nogil:
        """Take an entry's turn in the history."""
        self.n_applied += paid
        if self.n_milestones and score.value <= self.milestones[self.n_milestones - 1].value:
            return 0
        return self.note_progress(score, position)

    cdef inline Score score_of(self, const double* values) noexcept nogil:
        """With several objectives, the kernels see the first."""
        cdef bint failed = values[0] != values[0]
        for k in range(1, self.n_objectives):
            failed |= values[k] != values[k]
        return worst_score() if failed else Score(self.signs[0] * values[0], 0)
