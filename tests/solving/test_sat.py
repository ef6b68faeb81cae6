import numpy as np
from helpers import all_strings, outcome
from hypothesis import given
from hypothesis import strategies as st

import iagacore as ic
from iagacore._core.base.bits import pack, unpack
from iagacore.problems import MaxSAT
from iagacore.solving.sat import SatSearch

clauses = st.lists(st.integers(-6, 6).filter(bool), min_size=1, max_size=3)


def searched(problem, sign, work):
    start = pack(np.zeros(problem.n_bits), problem.n_bits, "x")
    search = SatSearch(problem._parts, sign, start, 1)
    search.run(work)
    return search, unpack(search.best_row(), problem.n_bits)[0]


def parities(n_bits, n_rows, seed, *, consistent=True):
    """Equations modulo 2 over three bits each, on which local search is lost."""
    rng = np.random.default_rng(seed)
    hidden, rows = rng.random(n_bits) < 0.5, []
    for _ in range(n_rows):
        loci = rng.choice(n_bits, 3, replace=False)
        odd = hidden[loci].sum() % 2 if consistent else rng.integers(2)
        rows += [np.where(x, -1, 1) * (loci + 1) for x in all_strings(3) if x.sum() % 2 != odd]
    return [row.tolist() for row in rows]


@given(
    st.lists(st.tuples(clauses, st.integers(-4, 9)), max_size=9),
    st.lists(clauses, min_size=1, max_size=12),
    st.sampled_from([1, -1]),
)
def test_it_agrees_with_brute_force(soft, hard, sign):
    weights = np.array([weight for _, weight in soft], int)
    problem = MaxSAT([clause for clause, _ in soft], weights, hard=[*hard, [7, 8]], n_bits=9)
    X = all_strings(9)
    feasible = X[problem.violation(X) == 0]
    search, x = searched(problem, sign, 1e6)
    if len(feasible):
        assert problem.violation(x) == 0
        assert sign * problem(x) == (sign * problem(feasible)).max()
    else:
        assert (search.proven, search.standing[0]) == (True, -np.inf)


@given(st.lists(clauses, min_size=1, max_size=25))
def test_without_hard_clauses_it_satisfies_all_or_retires(soft):
    problem = MaxSAT(soft, n_bits=6)
    search, x = searched(problem, 1, 1e6)
    satisfiable = problem.cost(all_strings(6)).min() == 0
    assert (search.proven, search.retired) == (satisfiable, not satisfiable)
    assert problem.cost(x) == 0 or not satisfiable


def test_a_feasible_string_that_takes_reasoning_is_found_within_one_evaluation():
    problem = MaxSAT([[i] for i in range(1, 121)], hard=parities(120, 130, 1))
    result = ic.maximize(problem, max_evals=1, seed=1)
    assert (result.success, problem.violation(result.x), result.nfev) == (True, 0, 1)


def test_a_wide_contradiction_is_proven():
    result = ic.maximize(MaxSAT([[1]], hard=parities(90, 250, 1, consistent=False)), seed=1)
    assert (result.proven, result.message) == (True, "there is no feasible string")


def test_runs_repeat():
    soft, weights = MaxSAT.random(150, 200, 2, seed=1).clauses, np.arange(200) % 7 + 1
    problem = MaxSAT(soft, weights, hard=parities(150, 110, 1))
    first, second = (ic.maximize(problem, max_evals=100_000, seed=1) for _ in range(2))
    assert first.trace["sat_share"][-1] > 0
    assert outcome(first) == outcome(second)
