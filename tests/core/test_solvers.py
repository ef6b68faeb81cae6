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
from iagacore._core.solvers.blocked import Blocked
from iagacore._core.solvers.elimination import Elimination
from iagacore._core.solvers.exchange import Exchange
from iagacore._core.solvers.greedy import Greedy
from iagacore._core.solvers.landscape import Landscape
from iagacore._core.solvers.neighbours import Neighbours
from iagacore._core.solvers.stable import Pushing, is_stable_set
from iagacore._core.solvers.tabu import Tabu
from iagacore._core.solvers.weighting import Weighting
from iagacore.problems import MaxCut, MaxSAT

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


def packed(x):
    return pack(x, np.shape(x)[-1], "x")


@given(seeds, st.integers(1, 10), signs, st.booleans(), st.sampled_from([0, 500, 1e9]))
def test_elimination_agrees_with_brute_force_however_it_is_paused(seed, n_bits, sign, hard, work):
    parts = random_parts(seed, n_bits, hard)
    fitness, X = SumFitness(parts), all_strings(n_bits)
    exact, row = Elimination(parts, sign), None
    while not exact.plan(work):
        pass
    while row is None:
        row = exact.solve(work)
    x = unpack(row, n_bits)
    assert exact.certifies(row)
    feasible = X[fitness.evaluate(X, violations=True) == 0]
    if len(feasible):
        assert fitness.evaluate(x, violations=True) == 0
        assert sign * fitness.evaluate(x) == (sign * fitness.evaluate(feasible)).max()


@given(
    seeds,
    st.sampled_from([1, 2, 9, 70]),
    signs,
    st.sampled_from([Annealing, Exchange, Tabu, Weighting]),
)
def test_incremental_values_and_gains_agree_with_full_evaluation(seed, n_bits, sign, kind):
    weighs = kind is Weighting
    parts = random_parts(seed, n_bits, hard=weighs, tables=not weighs)
    fitness = SumFitness(parts)
    walker = kind(Landscape(parts, sign, not weighs), pack(np.zeros(n_bits), n_bits, "x"), seed)
    offsets = set()  # the constant
    for work in (1, 300, 5000, 500_000):
        walker.run(work)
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


def test_annealing_merges_what_its_runs_found_in_separate_regions():
    """No single run gets all of 300 frustrated clusters right."""
    rng = np.random.default_rng(0)
    pairs = np.argwhere(np.triu(np.ones((8, 8)), 1))
    blocks = [np.column_stack([pairs, rng.integers(-9, 10, len(pairs))]) for _ in range(300)]
    problem = MaxCut(np.vstack([block + np.array([8, 8, 0]) * i for i, block in enumerate(blocks)]))
    search = Annealing(Landscape(problem._parts, 1, True), packed(np.zeros(2400)), 1)
    search.run(3e7)
    assert search.standing[1] == problem.optimum


def test_no_search_overruns_its_work_on_a_long_clause():
    n_bits = 20_000
    problem = MaxSAT(-np.arange(1, n_bits + 1)[:, None], hard=[range(1, n_bits + 1)])
    search = Weighting(Landscape(problem._parts, 1, False), packed(np.zeros(n_bits)), 1)
    search.run(1e7)
    assert search.moves < 1e7 / n_bits
    assert search.standing == (0, -1)


@given(seeds, st.integers(1, 10), signs)
def test_pushing_finds_the_best_stable_set_whichever_bit_stands_for_inside(seed, n_bits, sign):
    rng, X = np.random.default_rng(seed), all_strings(n_bits)
    inside = np.arange(1, n_bits + 1) * rng.choice([-1, 1], n_bits)
    edges = inside[rng.integers(0, n_bits, (rng.integers(1, 15), 2))]
    units = rng.choice([*inside, *-inside], (2 * n_bits, 1))
    problem = MaxSAT(units, rng.integers(-3, 9, len(units)), hard=-edges, n_bits=n_bits)
    assert is_stable_set(problem._parts)
    search = Pushing(Landscape(problem._parts, sign, False), packed(rng.choice(X)), seed)
    search.run(1e6)
    x = unpack(search.best_row(), n_bits)[0]
    assert problem.violation(x) == 0
    assert sign * problem(x) == (sign * problem(X[problem.violation(X) == 0])).max()


@pytest.mark.parametrize(
    ("soft", "hard"),
    [([[1]], [[1, 2], [-1, 3]]), ([[1]], [[1, 2, 3]]), ([[1, 3]], [[1, 2]]), ([[1]], [[]])],
)
def test_other_clauses_are_no_stable_set(soft, hard):
    assert not is_stable_set(MaxSAT(soft, hard=hard)._parts)


@given(seeds, st.booleans())
def test_greedy_strings_satisfy_any_satisfiable_horn_formula(seed, bit):
    rng, X = np.random.default_rng(seed), all_strings(8)
    clauses = [-1 - rng.permutation(8)[: rng.integers(1, 4)] for _ in range(12)]
    for clause in clauses[2:]:
        clause[0] *= -1
    problem = MaxSAT([[1], [-2, 3]], hard=[-c if bit else c for c in clauses], n_bits=8)
    x = unpack(Greedy(Landscape(problem._parts, 1, False)).build(bit), 8)[0]
    assert (problem.violation(x) == 0) == (problem.violation(X) == 0).any()


def test_mending_blocked_parts_gives_feasible_strings_of_the_same_value():
    X, n_blocked = all_strings(7), 0
    for seed in range(60):
        hard = MaxSAT.random(7, 4 + seed % 9, 2 + seed % 2, seed=seed).clauses
        problem = MaxSAT([[1], [-2]], [3, 5], hard=hard, n_bits=7)
        blocked = Blocked(Landscape(problem._parts, 1, False))
        allowed = X[SumFitness(blocked.rest()).evaluate(X, violations=True) == 0]
        for x in allowed:
            mended = unpack(blocked.mend(packed(x)), 7)[0]
            assert (problem.violation(mended), problem(mended)) == (0, problem(x))
        n_blocked += len(blocked)
    assert n_blocked > 60


@given(seeds, signs, st.booleans())
def test_neighbours_are_the_best_within_two_flips(seed, sign, hard):
    parts, X = random_parts(seed, 7, hard, tables=not hard), all_strings(7)
    fitness = SumFitness(parts)
    X = X[fitness.evaluate(X, violations=True) == 0]
    for x in X[:2]:
        values = sign * fitness.evaluate(X)
        distances, own = (x != X).sum(1), sign * fitness.evaluate(x).item()
        near = values[(distances > 0) & (distances <= 2) & (values <= own + 1)]
        neighbours = Neighbours(Landscape(parts, sign, not parts.n_hard), packed(x))
        flips = neighbours.around(packed(x), 5, -np.inf, 1)
        found = [sign * fitness.evaluate(x ^ np.isin(range(7), loci)).item() for loci in flips]
        assert sorted(found) == sorted(near)[-5:]


@pytest.mark.parametrize("seed", range(20))
def test_the_knapsack_solver_agrees_with_brute_force(seed):
    values, weights = np.random.default_rng(seed).integers(1, 30, (2, 11)).astype(float)
    capacity, X = 10.0 * seed, np.array(list(product([0, 1], repeat=11)))
    chosen = fill(values, weights, capacity)
    assert weights @ chosen <= capacity
    assert values @ chosen == (X @ values)[X @ weights <= capacity].max()
