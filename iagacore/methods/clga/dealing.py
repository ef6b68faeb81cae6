"""Dealing the CLGA's detectors: without replacement, and none twice in one chromosome."""

import math
from itertools import chain, combinations

import numpy as np

from iagacore.checks import Ints
from iagacore.sampling import distinct_draws


def deal(n_bits: int, k: int, population: int, detectors: int, seed: int) -> Ints:
    """The sites of each detector, with shape (population, detectors, k)."""
    rng, n_sets = np.random.default_rng(seed), math.comb(n_bits, k)
    if n_sets > 2 * population * detectors:
        return _distinct_sets(n_bits, k, population * detectors, rng).reshape(-1, detectors, k)
    sets = np.fromiter(chain.from_iterable(combinations(range(n_bits), k)), np.intc).reshape(-1, k)
    hands, deck = np.empty((population, detectors), np.intc), np.empty(0, int)
    for hand in hands:
        if len(deck) < detectors:  # its last cards go first, and their twins wait in the new deck
            free = np.ones(n_sets, bool)
            free[deck] = False
            others, n_missing = rng.permutation(np.flatnonzero(free)), detectors - len(deck)
            hand[:] = rng.permutation(np.concatenate([deck, others[:n_missing]]))
            deck = rng.permutation(np.concatenate([deck, others[n_missing:]]))
        else:
            hand[:], deck = deck[:detectors], deck[detectors:]
    return sets[hands]


def _distinct_sets(n_bits: int, k: int, count: int, rng: "np.random.Generator") -> Ints:
    sets = np.empty((0, k), np.int64)
    while len(sets) < count:
        drawn = distinct_draws(n_bits, k, 2 * (count - len(sets)), rng)
        sets = np.unique(np.concatenate([sets, np.sort(drawn)]), axis=0)
    return rng.permutation(sets)[:count]
