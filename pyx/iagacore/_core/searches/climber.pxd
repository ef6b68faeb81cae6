from iagacore._core.searches.search cimport SharedState
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport Arena
from iagacore._core.base.batch cimport Batch
from iagacore._core.base.score cimport Score


cdef class Climber(Arena):
    cdef SharedState shared
    cdef Batch probe
    cdef Py_ssize_t n_words
    cdef public Py_ssize_t width  # changes tried at once
    cdef word* x
    cdef Score score
    cdef bint unsure  # x joins several changes, and has not been evaluated
    cdef word* fallback  # the best of those alone
    cdef Score fallback_score
    cdef word* joined

    cdef int* order  # of the loci
    cdef readonly object order_array
    cdef long long* tried_at  # the count of improvements when a locus last failed
    cdef readonly long long n_improvements
    cdef readonly long long n_blind  # measured flips that showed no effect, for lack of a value

    cdef void stand_on(self, const word* row, Score score) noexcept
    cdef inline double margin(self) noexcept:
        return 3 * self.shared.error  # two errors differ by more one time in thirty

    cdef int open(self) except -1
    cdef bint absorb(self, bint ties) noexcept
