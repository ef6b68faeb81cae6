"""A cheap look before learning: do random flips add up, on this scale or on some other?"""
from libc.math cimport fabs, frexp, isfinite, ldexp

from iagacore._core.auto.inquiry cimport Hypothesis
from iagacore._core.auto.search cimport Board
from iagacore._core.auto.warp cimport Square, fit_warp
from iagacore._core.base.bits cimport flip_bit
from iagacore._core.base.cpu cimport word
from iagacore._core.base.method cimport Batch
from iagacore._core.base.rng cimport rng_below
from iagacore._core.base.score cimport measured

cdef enum:
    N_PAIRS = 6
    N_TRIPLES = 3
    N_SQUARES = 14
    FEWEST_BITS = 9  # below this, even a full table is cheap


def survey(Hypothesis hypothesis, Batch probe):
    """Set the hypothesis's scale and warp, or refute it."""
    cdef Board board = hypothesis.board
    cdef int exponent, n_adding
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
        n_adding = 0
        for cube in range(count):
            n_adding += adds_up(hypothesis, probe, order, cube << order)
        if 2 * n_adding >= count or hypothesis.refuted:
            return
    probe.size = 0
    for square in range(N_SQUARES):
        pose_cube(hypothesis, probe, 2, square * board.n_bits // N_SQUARES)
    yield
    hypothesis.refuted |= not find_warp(hypothesis, probe)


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
        locus = rng_below(&board.rng, board.n_bits)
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
    cdef Py_ssize_t count = 0
    cdef double lowest = hypothesis.warp.origin
    for score in probe.scores[:probe.size]:
        lowest = min(lowest, score.value)
    hypothesis.warp.scale, hypothesis.spread = hypothesis.warp.origin - lowest, 0
    if not 0 < hypothesis.warp.scale < 1e308:
        return False
    for first in range(0, probe.size, 4):
        for i in range(4):
            t[i] = (probe.scores[first + i].value - hypothesis.warp.origin) / hypothesis.warp.scale
        if t[1] == t[0] or t[2] == t[0] or t[3] == t[1] or t[3] == t[2]:
            continue  # a neutral flip adds up on every scale
        for earlier in squares[:count]:
            if fabs(earlier.neither + earlier.one + earlier.other + earlier.both - t[0] - t[1] - t[2] - t[3]) < 1e-12:
                break  # the same values again confirm nothing
        else:
            squares[count] = Square(t[0], t[1], t[2], t[3])
            count += 1
    return fit_warp(&hypothesis.warp, squares, count)
