import pickle
from itertools import combinations

import numpy as np
import pytest
import twins
from helpers import all_strings
from scipy import sparse

from iagacore.problems import (
    NK,
    QUBO,
    MaxCut,
    MaxSAT,
    Patterns,
    Peaks,
    RoyalRoad,
    StableSet,
    SumOfParts,
)


def random_patterns(n, rng):
    chance = min(0.3, 2 / n)
    return [
        "".join(rng.choice(list("01*"), n, p=[chance, chance, 1 - 2 * chance])) for _ in range(14)
    ]


def families(n, seed):
    """Each problem with its twin."""
    rng = np.random.default_rng(seed)
    road = RoyalRoad(*((n // 5, 5) if n % 5 == 0 else (1, n)), seed=seed)
    yield road, lambda X: (road.target == X).reshape(len(X), road.n_blocks, -1).all(2).sum(1)
    texts = random_patterns(n, rng)
    yield Patterns(texts), lambda X: twins.patterns(texts, X)
    for adjacent in (True, False):
        nk = NK(n, min(n - 1, 3), adjacent=adjacent, seed=seed)
        yield nk, lambda X, nk=nk: twins.tables(nk.loci, nk.tables, X)
    loci = [rng.permutation(n)[: rng.integers(1, 4)] for _ in range(9)]
    tables = [rng.normal(size=2 ** len(own)) for own in loci]
    yield SumOfParts(n, zip(loci, tables, strict=True)), lambda X: twins.tables(loci, tables, X)
    sat = MaxSAT.random(n, 700, min(n, 3), seed=seed)
    yield sat, lambda X: twins.maxsat(sat.clauses, [1] * 700, X)
    clauses = [
        (rng.integers(1, n + 1, k) * rng.choice([-1, 1], k)).tolist()
        for k in rng.integers(0, 6, 600)
    ]
    weights = rng.integers(-4, 9, 600)
    yield MaxSAT(clauses, weights, n_bits=n), lambda X: twins.maxsat(clauses, weights, X)
    peaks = Peaks(n, 7 if n % 2 else 150, seed=seed)
    yield peaks, lambda X: (X[:, None] == peaks.peaks).mean(2).max(1)
    edges = np.column_stack([rng.integers(0, n, (40, 2)), rng.normal(size=40)])
    yield MaxCut(edges, n_bits=n), lambda X: twins.cut(edges, X)
    matrix = sparse.coo_array((edges[:, 2], edges[:, :2].T.astype(int)), (n, n))
    for form in (matrix, matrix.tocsr(), matrix.toarray(), matrix.todok()):
        yield QUBO(form), lambda X: ((X * 1.0 @ matrix) * X).sum(1)
    entries = {(n - 1, n - 1): 0, **dict(matrix.tocsr().todok().items())}
    yield QUBO(entries), lambda X: ((X * 1.0 @ matrix) * X).sum(1)
    pairs = sorted({tuple(sorted(pair)) for pair in edges[: n // 2 + 1, :2].astype(int).tolist()})
    yield StableSet(pairs, n_bits=n), lambda X: X.sum(1) - 2 * X[:, pairs].all(2).sum(1)
    prizes = np.append(rng.integers(-3, 9, n - 1), 9)
    yield StableSet(pairs, prizes), lambda X: X @ prizes - 18 * X[:, pairs].all(2).sum(1)


@pytest.mark.parametrize("n", [1, 10, 63, 64, 65, 130, 3000])
def test_values_agree_with_the_twins(n):
    for problem, twin in families(n, n):
        X = np.random.default_rng(0).random((30, n)) < 0.5
        if isinstance(problem, RoyalRoad):
            X[:15] = problem.target ^ (np.random.default_rng(1).random((15, n)) < 1 / n)
        assert problem(X) == pytest.approx(twin(X)), problem
        assert problem(X[0].astype(int).tolist()) == problem(X)[0]
        assert (pickle.loads(pickle.dumps(problem))(np.asfortranarray(X)) == problem(X)).all()


@pytest.mark.parametrize("seed", range(6))
def test_optima_agree_with_brute_force(seed):
    X = all_strings(5 + seed)
    for problem, _ in families(5 + seed, seed):
        best = getattr(np, problem.sense)(problem(X[problem.violation(X) == 0]))
        assert problem.optimum == pytest.approx(best, abs=1e-12), problem


def test_a_wide_problem_has_no_optimum_and_a_long_narrow_one_has():
    assert NK(200, 6, adjacent=False, seed=1).optimum is None
    assert 0.74 < NK(20_000, 3, seed=1).optimum < 0.78


def test_counting_problems_return_integers():
    assert type(RoyalRoad(2, 2)([0, 0, 0, 0])) is int
    sat = MaxSAT([[1], [-1], [2]], [3, 4, 5], hard=[[-2]])
    assert (sat([1, 1]), sat.cost([1, 1]), sat.violation([1, 1]), sat.optimum) == (8, 4, 1, 4)


def test_a_qubo_may_have_labels():
    problem = QUBO({("b", "b"): -2, ("b", ("x", 1)): 5, (("x", 1), "b"): 1, (7, 7): -1})
    assert problem.variables == ["b", ("x", 1), 7]
    assert problem([[1, 1, 0], [1, 0, 1]]).tolist() == [4, -3]


def test_parts_may_be_functions():
    problem = SumOfParts(3, [([2, 0], lambda bits: bits[0] and not bits[1]), ([1], [0, 4])])
    assert problem([[0, 0, 1], [1, 1, 0]]).tolist() == [0.5, 2]


@pytest.mark.parametrize("seed", range(5))
def test_hybridizing_keeps_the_essence_graph(seed):
    texts = random_patterns(8, np.random.default_rng(seed))
    conflicts = [
        [i, j]
        for (i, a), (j, b) in combinations(enumerate(texts), 2)
        if any(p + q in ("01", "10") for p, q in zip(a, b, strict=True))
    ]
    problem = Patterns(texts)
    hybrid = problem.hybridize(9)
    assert problem.essence_graph().tolist() == hybrid.essence_graph().tolist() == conflicts
    assert hybrid.patterns == ["".join(9 * symbol for symbol in text) for text in texts]
    assert hybrid.optimum == problem.optimum


def test_generators_follow_their_definitions():
    assert NK(5, 2).loci.tolist() == [[0, 1, 2], [1, 2, 3], [2, 3, 4], [3, 4, 0], [4, 0, 1]]
    assert all(len(set(own)) == 6 for own in NK(7, 5, adjacent=False, seed=1).loci.tolist())
    literals = np.array(MaxSAT.random(6, 6000, 4, seed=1).clauses)
    assert all(len(set(clause)) == 4 for clause in np.abs(literals).tolist())
    assert np.unique(literals, return_counts=True)[1] == pytest.approx([2000] * 12, rel=0.08)
    assert 0.4 < RoyalRoad(30, 30, seed=1).target.mean() < 0.6


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Patterns(["1*", "1"]), "one length"),
        (lambda: Patterns(["1x*"]), "'x'"),
        (lambda: Patterns("1**"), "list of strings"),
        (lambda: NK(5, 5), "k must be at most 4"),
        (lambda: NK(100, 60), "limit"),
        (lambda: RoyalRoad(10**6, 10**6), "limit"),
        (lambda: Peaks(10**6, 10**6), "limit"),
        (lambda: MaxSAT.random(10, 10**12), "n_clauses"),
        (lambda: SumOfParts(50, [(range(50), sum)]), "limit"),
        (lambda: SumOfParts(3, [([0, 3], [1, 2, 3, 4])]), "must lie in"),
        (lambda: SumOfParts(3, [([0, 1], [1, 2])]), "needs 4 values"),
        (lambda: MaxSAT([[1, 0]]), "other than 0"),
        (lambda: MaxSAT([1, 2]), "lists of integers"),
        (lambda: MaxSAT([[1.5]]), "integers"),
        (lambda: MaxSAT([[5]], n_bits=3), "need 5 bits"),
        (lambda: MaxSAT([[1], [2]], [2**53, 1]), "2\\^53"),
        (lambda: MaxSAT([[1]], [10**30]), "2\\^53"),
        (lambda: QUBO(np.ones((2, 3))), "square"),
        (lambda: QUBO({}), "empty"),
        (lambda: QUBO({0: 1}), "pairs"),
        (lambda: QUBO({(0, 1): "1"}), "real numbers"),
        (lambda: QUBO({(0, 10**12): 1}), "limit"),
        (lambda: StableSet([(0, 2)], [1, 2]), "3 numbers"),
        (lambda: MaxCut([(0, 1, 4e17), (1, 2, -5.0)]), "too wide a range"),
        (lambda: MaxSAT([[1], [2]], [1e17, 3.0]), "too wide a range"),
        (lambda: QUBO([[1e17, -1e17], [0, 3]]), "too wide a range"),
        (lambda: StableSet([], [1e17, -1e17, 3]), "too wide a range"),
        (lambda: SumOfParts(1, [([0], [1e17, 3]), ([0], [-1e17, 0])]), "too wide a range"),
        (lambda: QUBO([[np.nan]]), "finite"),
        (lambda: MaxCut([(0, -1)]), "count from 0"),
        (lambda: MaxCut([(0, 1), (1, 2, 3)]), "edges must all be"),
        (lambda: RoyalRoad(2, 2)([0, 1]), "shape"),
        (lambda: RoyalRoad(1, 2)([0, 2]), "only 0 and 1"),
    ],
)
def test_bad_input_names_its_cause(make, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        make()


def test_a_wide_essence_graph_is_solved_as_an_integer_program():
    rivals = ["*" * i + "1" + "0" * (29 - i) for i in range(30)]  # every pair conflicts
    assert Patterns([text + "*" for text in rivals] + ["*" * 30 + "1"]).optimum == 2
