from iagacore._core.base.odds cimport Odds
from iagacore._core.model.polynomial cimport MOST_ORDER, Polynomial, Subset
from iagacore._core.base.memory cimport Arena, Ints

cdef enum:  # kinds of guess
    SHIFT = 0
    FRIEND = 1  # and the two after it, by the number of shared neighbours
    CLOSURE = 1  # plus the order, from three on
    N_KINDS = MOST_ORDER + 2


cdef class TermGuesses(Arena):
    cdef Polynomial polynomial
    cdef Odds* odds  # for each kind, shared by all strands
    cdef int locus
    cdef double payoff
    cdef Py_ssize_t n_read  # terms that have been looked at
    cdef Ints queue  # kind, size and loci of each guess
    cdef Py_ssize_t cursor
    cdef int* n_shared
    cdef Ints befriended
    cdef int last_friend  # the newest link among the locus's neighbours that has been read

    cdef int begin(self, int locus) except -1
    cdef int next(self, Subset* subset) except -2
    cdef int suggest(self, int kind, const Subset* subset) except -1
    cdef int suggest_pair(self, int kind, int other) except -1
    cdef int read_friends(self) except -1
    cdef int read_term(self, Py_ssize_t term) except -1
