"""What Auto's searches are, and the board on which they share what they find."""
cimport cython

from iagacore._core.base.bits cimport count_ones, words_for
from iagacore._core.base.rng cimport rng_seed
from iagacore._core.base.score cimport worst_score


@cython.final
cdef class Board(Arena):
    def __init__(self, Py_ssize_t n_bits, Py_ssize_t width, word seed):
        self.n_bits, self.n_words, self.width = n_bits, words_for(n_bits), width
        self.most_ones = n_bits
        self.best = <word*>self.alloc(self.n_words, sizeof(word))
        self.best_score = worst_score()
        self.effects = <double*>self.alloc(n_bits, sizeof(double))
        rng_seed(&self.rng, seed)

    cdef bint allows(self, const word* row) noexcept:
        """Whether the gate will leave the string as it is."""
        if self.fewest_ones == 0 and self.most_ones == self.n_bits:
            return True
        return self.fewest_ones <= count_ones(row, self.n_words) <= self.most_ones


cdef class Search(Arena):
    """A search is a generator method, `strand(probe)`.

    It appends strings to the probe and yields. When it resumes, the probe holds them as they
    were evaluated, with their scores. Several strands of one search can fill a batch together.
    """

    def __init__(self, Board board not None):
        self.board, self.rng = board, &board.rng
        self.n_bits, self.n_words = board.n_bits, board.n_words

    cdef double promise(self) noexcept:
        return 0

    cdef bint wants_strand(self) noexcept:
        return self.n_strands == 0

    cdef bint is_struggling(self) noexcept:
        return False

    cdef word* new_row(self) except NULL:
        return <word*>self.alloc(self.n_words, sizeof(word))
