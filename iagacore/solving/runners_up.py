"""The next best strings of a stated problem, which a search that heads for the best passes by."""

import math
from heapq import nlargest

import numpy as np

from iagacore._core.base.bits import pack, unpack
from iagacore._core.solvers.landscape import Landscape
from iagacore._core.solvers.neighbours import Neighbours
from iagacore.checks import BitArray
from iagacore.problems.statement import Statement

Standings = list[tuple[bytes, float]]  # packed strings and their signed values, best first

MOST_BITS_LISTED = 16  # so short that all strings are tried


def with_runners_up(stated: Statement, sign: float, standings: Standings, count: int) -> Standings:
    """The `count` best of these strings and of all within two flips of one that is returned.

    The first stays first: a string that beats it is no runner-up.
    """
    parts, kernel, n_bits = stated.parts, stated.fitness, stated.problem.n_bits
    known = {row: value for row, value in standings if not math.isnan(value)}
    if parts is None or kernel is None or not known or count < 2:
        return standings[:count]
    top = standings[0][1]

    def best_with(strings: BitArray) -> Standings:
        values = sign * kernel.evaluate(strings)
        fit = np.flatnonzero((values <= top) & (kernel.evaluate(strings, violations=True) == 0))
        fit = fit[np.argsort(-values[fit], kind="stable")[:count]]
        for row, value in zip(pack(strings[fit], n_bits, "x"), values[fit].tolist(), strict=True):
            known.setdefault(row.tobytes(), value)
        return nlargest(count, known.items(), key=lambda entry: entry[1])

    if n_bits <= MOST_BITS_LISTED:
        return best_with(np.arange(2**n_bits)[:, None] >> np.arange(n_bits) & 1)
    landscape = Landscape(parts, sign, folds_pairs=not parts.n_hard)
    neighbours = Neighbours(landscape, np.frombuffer(standings[0][0], np.uint64))
    best, visited = standings[:1], set()
    while unvisited := [entry for entry in best if entry[0] not in visited]:
        packed, value = unvisited[0]
        visited.add(packed)
        row = np.frombuffer(packed, np.uint64)
        floor = best[-1][1] if len(best) == count else -math.inf
        flips = neighbours.around(row, count, floor - value, top - value)
        strings = unpack(row, n_bits).repeat(len(flips), 0)
        for string, loci in zip(strings, flips, strict=True):
            string[list(loci)] ^= True
        best = best_with(strings)
    return best
