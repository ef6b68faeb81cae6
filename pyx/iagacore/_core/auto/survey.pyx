"""A cheap look before learning: do random flips add up, on this scale or on some other?"""
from libc.math cimport fabs, frexp, isfinite, ldexp

from iagacore._core.auto.inquiry cimport Hypothesis
from iagacore._core.auto.search cimport Board
from iagacore._core.auto.warp cimport Square, fit_warp
from iagacore._core.base.bits cimport flip_bit
from iagacore._core.base.cpu cimport word
from iagacore._core.base.method cimport Batch
from iagacore._core.base.rng cimport rng_below
from iagacore._core.base.score cimport Score, measured

cdef enum:
    N_PAIRS = 8
    N_TRIPLES = 3
    N_SQUARES = 14
    N_ROUNDS = 5
    FEWEST_BITS = 9  # below this, even a full table is cheap


def survey(Hypothesis hypothesis, Batch probe):
    """Set the hypothesis's scale and warp, or refute it."""
    cdef Board board = hypothesis.board
    cdef int exponent, n_adding, n_telling
    cdef Batch squares
    cdef double largest = 0
    for locus in range(board.n_bits):
        largest = max(largest, fabs(board.effects[locus]))
    frexp(largest if isfinite(largest) else 1, &exponent)
    hypothesis.warp.scale = ldexp(1, exponent - 1)  # a power of two, which rounds nothing
    hypothesis.refuted = not measured(board.best_score)
    if board.n_bits < FEWEST_BITS:
        return
    for order, count in ((2, N_PAIRS), (3, N_TRIPLES)):
        probe.size = 0
        for _ in range(count):
            pose_cube(hypothesis, probe, order, 0)
        if hypothesis.refuted:
            return
        yield
        n_adding = n_telling = 0
        for first in range(0, probe.size, 1 << order):
            if tells(probe, order, first):
                n_adding += adds_up(hypothesis, probe, order, first)
                n_telling += 1
        hypothesis.dense = order == 3
        if 3 * n_adding >= n_telling or hypothesis.refuted:
            return
    hypothesis.dense = False
    squares = Batch(board.n_bits, 4 * N_SQUARES)
    for _ in range(N_ROUNDS):
        probe.size, count = 0, N_SQUARES - squares.size // 4
        for square in range(count):
            pose_cube(hypothesis, probe, 2, (2 * square + 1) * board.n_bits // (2 * count))
        if count == 0 or hypothesis.refuted:
            break
        yield
        for first in range(0, probe.size, 4):
            if tells(probe, 2, first) and is_new(squares, probe.scores + first):
                for corner in range(first, first + 4):
                    squares.scores[squares.size] = probe.scores[corner]
                    squares.size += 1
    hypothesis.refuted |= not find_warp(hypothesis, squares)


cdef bint tells(Batch probe, int order, Py_ssize_t first) noexcept:
    """A flip that changes nothing adds up on every scale."""
    cdef const Score* corners = probe.scores + first
    for axis in range(order):
        if corners[1 << axis].value == corners[0].value and measured(corners[0]):
            return False
    return True


cdef bint is_new(Batch squares, const Score* corners) noexcept:
    """The same values again would confirm nothing, nor would flips that cancel."""
    cdef const Score* known
    for first in range(0, squares.size, 4):
        known = squares.scores + first
        if span(known) == span(corners):
            return False
    return corners[3].value != corners[0].value or corners[1].value != corners[2].value


cdef double span(const Score* corners) noexcept:
    return (corners[0].value + corners[3].value) + (corners[1].value + corners[2].value)


cdef int pose_cube(Hypothesis hypothesis, Batch probe, int order, Py_ssize_t reach) except -1:
    """Every combination of a few random flips, some way from the reference."""
    cdef Board board = hypothesis.board
    cdef Py_ssize_t first = probe.size, locus
    cdef word* row
    probe.reserve(first + (1 << order))
    row = probe.append(hypothesis.reference)
    for _ in range(reach):
        flip_bit(row, rng_below(&board.rng, board.n_bits))
    chosen = set()
    while len(chosen) < order:
        for _ in range(8):
            locus = rng_below(&board.rng, board.n_bits)
            if board.effects[locus]:
                break
        if locus not in chosen:
            chosen.add(locus)
            for corner in range(first, probe.size):
                flip_bit(probe.append(probe.row(corner)), locus)
    for corner in range(first, probe.size):
        hypothesis.refuted |= not board.allows(probe.row(corner))
    return 0


cdef bint adds_up(Hypothesis hypothesis, Batch probe, int order, Py_ssize_t first) noexcept:
    cdef double total = 0
    for corner in range(1 << order):
        total += hypothesis.read(probe.scores[first + corner]) * (
            -1 if (corner ^ corner >> 1 ^ corner >> 2) & 1 else 1
        )
    hypothesis.refuted |= not isfinite(total)
    return hypothesis.is_zero(total)


cdef bint find_warp(Hypothesis hypothesis, Batch probe) noexcept:
    cdef Square[N_SQUARES] squares
    cdef double[4] t
    cdef double lowest = hypothesis.warp.origin
    for score in probe.scores[:probe.size]:
        lowest = min(lowest, score.value)
    hypothesis.warp.scale, hypothesis.spread = hypothesis.warp.origin - lowest, 0
    if not 0 < hypothesis.warp.scale < 1e308:
        return False
    for first in range(0, probe.size, 4):
        for i in range(4):
            t[i] = (probe.scores[first + i].value - hypothesis.warp.origin) / hypothesis.warp.scale
        squares[first // 4] = Square(t[0], t[1], t[2], t[3])
    return fit_warp(&hypothesis.warp, squares, probe.size // 4)
