"""Built-in fitness beside NumPy, on boolean batches of 500. Our time includes packing."""

import timeit

import numpy as np
import pytest

from iagacore.problems import NK, MaxSAT, Patterns, Peaks, RoyalRoad, SumOfParts

rng = np.random.default_rng(0)


def royal_road():
    road = RoyalRoad(16, 16, seed=1)
    return road, lambda X: (road.target == X).reshape(-1, 16, 16).all(2).sum(1)


def by_tables(loci, tables):
    powers, offsets = 1 << np.arange(loci.shape[1])[::-1], np.arange(len(loci)) * tables.shape[1]
    return lambda X: tables.take(X[:, loci] @ powers + offsets).mean(1)


def nk_adjacent():
    return (nk := NK(100, 4, seed=1)), by_tables(nk.loci, nk.tables)


def nk_random():
    return (nk := NK(100, 4, adjacent=False, seed=1)), by_tables(nk.loci, nk.tables)


def sum_of_parts():
    loci, tables = np.array([rng.permutation(100)[:3] for _ in range(150)]), rng.random((150, 8))
    return SumOfParts(100, zip(loci, tables, strict=True)), by_tables(loci, tables)


def maxsat():
    literals = np.array((sat := MaxSAT.random(100, 430, seed=1)).clauses).T
    loci, signs = np.abs(literals) - 1, literals > 0
    return sat, lambda X: (X[:, loci] == signs).any(1).sum(1)


def patterns():
    symbols = rng.choice(list("01*"), (64, 128), p=[0.03, 0.03, 0.94])
    signs = ((symbols == "1") * 1.0 - (symbols == "0")).T.astype(np.float32)
    ones = (symbols == "1").sum(1)
    return Patterns(["".join(row) for row in symbols]), lambda X: (X @ signs == ones).sum(1)


def peaks_by_comparison():
    peaks = Peaks(100, 500, seed=1)
    return peaks, lambda X: (X[:, None] == peaks.peaks).sum(2).max(1) / 100


def peaks_by_blas():
    spins = (2 * (peaks := Peaks(100, 500, seed=1)).peaks - 1).T.astype(np.float32)
    return peaks, lambda X: (X @ spins + (spins < 0).sum(0, np.float32)).max(1) / 100


FAMILIES = [
    royal_road,
    nk_adjacent,
    nk_random,
    sum_of_parts,
    maxsat,
    patterns,
    peaks_by_comparison,
    peaks_by_blas,
]


@pytest.mark.parametrize("family", FAMILIES)
def test_fitness(timed, note, family):
    problem, twin = family()
    X = rng.random((500, problem.n_bits)) < 0.5
    ours, values = timed(lambda: problem(X), 300)
    assert values == pytest.approx(twin(X))
    numpy = min(timeit.repeat(lambda: twin(X), number=1, repeat=50))
    note(
        "Microseconds for 500 strings",
        family.__name__,
        iagacore=1e6 * ours,
        NumPy=1e6 * numpy,
        ratio=numpy / ours,
    )
