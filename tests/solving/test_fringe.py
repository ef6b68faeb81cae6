from itertools import pairwise

import numpy as np
from helpers import all_strings
from hypothesis import given
from hypothesis import strategies as st

import iagacore as ic
from iagacore._core.fitness.sums import SumFitness
from iagacore.problems import MaxCut, MaxSAT
from iagacore.solving import entrants
from iagacore.solving.fringe import Core


@given(st.integers(0, 2**32), st.integers(1, 40), st.sampled_from([1, -1]))
def test_a_completed_string_is_the_best_with_its_core(seed, n_clauses, sign):
    rng, X = np.random.default_rng(seed), all_strings(9)
    clauses = rng.integers(1, 10, (n_clauses, 2)) * rng.choice([-1, 1], (n_clauses, 2))
    problem = MaxSAT(clauses, rng.integers(-5, 9, n_clauses), n_bits=9)
    core, values, offsets = Core(problem._parts, sign), sign * problem(X), set()
    for bits in rng.random((4, len(core.loci))) < 0.5:
        value = sign * problem(core.completed(bits))
        assert value == values[(X[:, core.loci] == bits).all(1)].max()
        offsets.add(value - (SumFitness(core.parts()).evaluate(bits).item() if len(bits) else 0))
    assert len(offsets) == 1


def test_a_long_chain_goes_whole():
    assert len(Core(MaxCut([(i, i + 1) for i in range(5000)])._parts, 1).loci) == 0


def test_the_core_is_annealed_in_place_of_long_chains(monkeypatch):
    """Paths of odd length between the two sides of a dense graph can all be cut."""
    monkeypatch.setattr(entrants, "CORE_DUE", 0)
    ends = [(u, v) for u in range(25) for v in range(25, 50)]
    paths = [[u, *range(50 + 20 * i, 70 + 20 * i), v] for i, (u, v) in enumerate(ends)]
    problem = MaxCut([edge for path in paths for edge in pairwise(path)])
    assert ic.maximize(problem, max_evals=400_000, seed=1).fun == len(problem.edges)
