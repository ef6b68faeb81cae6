from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.score cimport Score


cdef struct Place:
    Score score
    word digest  # tells most unequal strings apart
    word* row


cdef struct Milestone:
    double nfev
    double value


cdef class Podium(Arena):
    cdef Py_ssize_t n_bits, n_words, size, capacity
    cdef Place* places  # best first; of tied strings, the earlier first

    cdef bint enter(self, const word* row, Score score) noexcept nogil
    cdef inline bint admits(self, Score score) noexcept nogil:
        cdef Score last = self.places[self.capacity - 1].score
        return (
            self.size < self.capacity or score.value > last.value
            or score.violation < last.violation
        )


cdef class Records(Arena):
    cdef readonly long long nfev, n_failed
    cdef long long improved_at
    cdef readonly bint provisional  # under noise, the best value is still a single sample
    cdef readonly Podium podium
    cdef Milestone* milestones
    cdef Py_ssize_t n_milestones

    cdef int note(self, const word* row, Score score) except -1 nogil
    cdef int crown(self, const word* row, double mean) except -1 nogil
    cdef int mark(self, double value) except -1 nogil
