"""Annealing on the core of a sparse pair model, whose fringe is solved exactly.

A locus with at most two partners can be replaced by its best response to them, which is again a
pair term. That may leave others with two, so whole trees and chains go.
"""

from typing import NamedTuple

import numpy as np

from iagacore._core.base.bits import pack, unpack
from iagacore._core.fitness.parts import Parts
from iagacore._core.solvers.annealing import Annealing
from iagacore._core.solvers.landscape import Landscape
from iagacore.checks import BitArray, Floats, Ints, Words
from iagacore.solving.search import NO_STANDING, Standing

MOST_LAYERS = 30  # each takes a good part of what is left of the fringe


class Layer(NamedTuple):
    """Loci that are no partners of each other. A missing partner has the weight 0."""

    loci: Ints
    linear: Floats
    partners: Ints  # two for each
    weights: Floats


class Core:
    """A model of pairs, signed so that more is better, with its fringe peeled off."""

    def __init__(self, parts: Parts, sign: float) -> None:
        starts, literals, weights = parts.conjunctions()
        self._n_bits, self._layers = parts.n_bits, list[Layer]()
        self._linear = np.zeros(parts.n_bits)
        self._pairs, self._weights = np.empty((0, 2), np.int64), np.empty(0)
        ends = np.column_stack([literals[starts[:-1]], literals[starts[1:] - 1]]).astype(np.int64)
        cells = np.zeros((len(ends), 2, 2))
        cells[np.arange(len(ends)), ends[:, 0] & 1, ends[:, 1] & 1] = sign * weights
        self._add(ends >> 1, cells)
        self._left = np.ones(parts.n_bits, bool)
        while len(self._layers) < MOST_LAYERS and self._peel():
            pass
        self.loci = np.flatnonzero(self._left)

    def parts(self) -> Parts:
        """Over `loci` alone."""
        n_loci, places = len(self.loci), np.cumsum(self._left) - 1
        starts = np.append(np.arange(n_loci), n_loci + 2 * np.arange(len(self._pairs) + 1))
        literals = 2 * np.append(np.arange(n_loci), places[self._pairs]) + 1
        return Parts(
            n_loci, 0, (starts, literals, np.append(self._linear[self.loci], self._weights))
        )

    def completed(self, bits: BitArray) -> BitArray:
        """The best string that has these bits at `loci`."""
        x = np.zeros(self._n_bits, bool)
        x[self.loci] = bits
        for loci, linear, partners, weights in reversed(self._layers):
            x[loci] = linear + (weights * x[partners]).sum(1) > 0
        return x

    def _add(self, pairs: Ints, cells: Floats) -> None:
        """Add a table of two by two cells on each pair, which may name one locus twice."""
        n_bits, base, alone = self._n_bits, cells[:, 0, 0], pairs[:, 0] == pairs[:, 1]
        first, second = cells[:, 1, 0] - base, cells[:, 0, 1] - base
        product = cells[:, 1, 1] - base - first - second
        self._linear += np.bincount(pairs[:, 0], first + alone * product, n_bits)
        self._linear += np.bincount(pairs[:, 1], second, n_bits)
        pairs = np.sort(np.vstack([self._pairs, pairs[~alone]]))
        codes, places = np.unique(pairs[:, 0] * n_bits + pairs[:, 1], return_inverse=True)
        weights = np.bincount(places, np.append(self._weights, product[~alone]), len(codes))
        self._pairs = np.column_stack(np.divmod(codes[weights != 0], n_bits))
        self._weights = weights[weights != 0]

    def _peel(self) -> bool:
        pairs, weights = self._pairs, self._weights
        chosen = self._left & (np.bincount(pairs.ravel(), minlength=self._n_bits) <= 2)
        # Of two partners one must wait. Scrambled ranks keep a numbered chain from going singly.
        rivals = pairs[chosen[pairs].all(1)]
        ranks = rivals * (2_654_435_761 + 2 * len(self._layers)) % 2**32
        chosen[rivals[np.arange(len(rivals)), ranks.argmax(1)]] = False
        loci = np.flatnonzero(chosen)
        if not len(loci):
            return False
        edges, sides = chosen[pairs].nonzero()
        order = np.argsort(pairs[edges, sides], kind="stable")
        edges, sides = edges[order], sides[order]
        rows = loci.searchsorted(pairs[edges, sides])
        slots = np.arange(len(rows)) - rows.searchsorted(rows)
        partners, pulls = np.column_stack([loci, loci]), np.zeros((len(loci), 2))
        partners[rows, slots], pulls[rows, slots] = pairs[edges, 1 - sides], weights[edges]
        self._layers.append(Layer(loci, self._linear[loci], partners, pulls))
        self._left[loci] = False
        self._pairs, self._weights = np.delete(pairs, edges, 0), np.delete(weights, edges)
        first, second = pulls[:, :1, None] * [[0], [1]], pulls[:, 1:, None] * [0, 1]
        self._add(partners, np.maximum(0, self._linear[loci, None, None] + first + second))
        return True


class CoreAnnealing(Annealing):
    """Strings go in and out in the terms of the whole model."""

    def __init__(self, parts: Parts, sign: float, core: Core, start: Words, seed: int) -> None:
        bits = unpack(start, parts.n_bits)[0][core.loci]
        landscape = Landscape(core.parts(), 1, folds_pairs=True)
        super().__init__(landscape, pack(bits, len(bits), "the start"), seed)
        self._whole, self._sign, self._core = parts, sign, core
        self._known = NO_STANDING, NO_STANDING  # of the best string: in the core, and in the whole

    @property
    def standing(self) -> Standing:
        if self._known[0] != super().standing:
            self._known = super().standing, self._whole.appraise(self.best_row(), self._sign)[0]
        return self._known[1]

    @property
    def proven(self) -> bool:
        return False  # the core's weights are rounded

    def best_row(self) -> Words:
        x = self._core.completed(unpack(super().best_row(), len(self._core.loci))[0])
        return pack(x, len(x), "a solution")

    def recent_row(self) -> None:
        return None
