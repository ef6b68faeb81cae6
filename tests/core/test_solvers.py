from itertools import product

import numpy as np
import pytest
from helpers import all_strings
from hypothesis import given
from hypothesis import strategies as st

from iagacore._core.base.bits import pack, unpack
from iagacore._core.fitness.parts import Parts
from iagacore._core.fitness.sums import SumFitness
from iagacore._core.searches.knapsack import fill
from iagacore._core.solvers.annealing import Annealing
from iagacore._core.solvers.elimination import Elimination
from iagacore._core.solvers.landscape import Landscape
from iagacore._core.solvers.tabu import Tabu
from iagacore._core.solvers.weighting import Weighting

seeds, signs = st.integers(0, 2**32), st.sampled_from([1, -1])


def random_parts(seed, n_bits, hard=False, tables=True):
    """With repeated and contradictory literals, empty parts and zero weights."""
    rng = np.random.default_rng(seed)
    lengths = rng.integers(0, rng.integers(2, 6), rng.integers(0, 4 * n_bits))
    weights = rng.integers(-5, 6, len(lengths)).astype(float)
    weights[(rng.random(len(lengths)) < 0.2 * hard) & (lengths > 1)] = -np.inf
    literals = rng.integers(0, 2 * n_bits, lengths.sum())
    widths = rng.integers(0, min(n_bits, 4) + 1, rng.integers(0, 4) * tables)
    loci = [locus for width in widths for locus in rng.permutation(n_bits)[:width]]
    cells = rng.integers(-9, 9, (2**widths).sum())
    starts = [np.append(0, sizes.cumsum()) for sizes in (lengths, widths)]
    return Parts(n_bits, 0, (starts[0], literals, weights), (starts[1], loci, cells))


@given(seeds, st.integers(1, 10), signs, st.booleans())
def test_elimination_agrees_with_brute_force(seed, n_bits, sign, hard):
    parts = random_parts(seed, n_bits, hard)
    fitness, X = SumFitness(parts), all_strings(n_bits)
    x = unpack(Elimination(parts, sign).solve(), n_bits)
    feasible = X[fitness.evaluate(X, violations=True) == 0]
    if len(feasible):
        assert fitness.evaluate(x, violations=True) == 0
        assert sign * fitness.evaluate(x) == (sign * fitness.evaluate(feasible)).max()


@given(seeds, st.sampled_from([1, 2, 9, 70]), signs, st.sampled_from([Annealing, Tabu, Weighting]))
def test_incremental_values_and_gains_agree_with_full_evaluation(seed, n_bits, sign, kind):
    weighs = kind is Weighting
    parts = random_parts(seed, n_bits, hard=weighs, tables=not weighs)
    fitness = SumFitness(parts)
    walker = kind(Landscape(parts, sign, not weighs), pack(np.zeros(n_bits), n_bits, "x"), seed)
    offsets = set()  # the constant
    for n_moves in (1, 7, 50, 3000):
        walker.run(n_moves)
        x, value, gains = walker.state()
        offsets.add(sign * fitness.evaluate(x).item() - value)
        best = unpack(walker.best_row(), n_bits)
        assert walker.standing[0] == -fitness.evaluate(best, violations=True).item()
        if walker.standing[0] == 0:
            offsets.add(sign * fitness.evaluate(best).item() - walker.standing[1])
        if not weighs:
            neighbours = np.array(x, bool) ^ np.eye(n_bits, dtype=bool)
            assert gains == (sign * (fitness.evaluate(neighbours) - fitness.evaluate(x))).tolist()
    assert len(offsets) == 1


@pytest.mark.parametrize("seed", range(20))
def test_the_knapsack_solver_agrees_with_brute_force(seed):
    values, weights = np.random.default_rng(seed).integers(1, 30, (2, 11)).astype(float)
    capacity, X = 10.0 * seed, np.array(list(product([0, 1], repeat=11)))
    chosen = fill(values, weights, capacity)
    assert weights @ chosen <= capacity
    assert values @ chosen == (X @ values)[X @ weights <= capacity].max()
