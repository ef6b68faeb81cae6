from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.score cimport Score


cdef struct Place:
    Score score
    long long position  # in the order of the search
    word digest  # tells most unequal strings apart
    word* row


cdef class Podium(Arena):
    cdef Py_ssize_t n_words, size, capacity
    cdef Place* places  # best first; of tied strings, the one proposed earlier first

    cdef bint enter(self, const word* row, Score score, long long position) noexcept nogil
    cdef void remove(self, const word* row) noexcept nogil
    cdef inline bint admits(self, Score score, long long position) noexcept nogil:
        return self.size < self.capacity or precedes(score, position, self.places + self.size - 1)


cdef inline bint precedes(Score score, long long position, const Place* place) noexcept nogil:
    if score.value != place.score.value:
        return score.value > place.score.value
    if score.violation != place.score.violation:
        return score.violation < place.score.violation
    return position < place.position
