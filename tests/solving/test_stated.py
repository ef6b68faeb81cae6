"""What a user gets from a problem that states its structure."""

import pickle
import sys
from fractions import Fraction
from itertools import count
from pathlib import Path
from random import Random

import numpy as np
import pytest
from helpers import all_strings
from scipy.optimize import linear_sum_assignment

import iagacore as ic
from iagacore import solving
from iagacore.problems import NK, QUBO, MaxCut, MaxSAT, StableSet
from iagacore.solving import entrants


def graph(n_vertices, chance):
    return np.argwhere(np.triu(np.random.default_rng(0).random((n_vertices,) * 2) < chance, 1))


def one_hot(size):
    """The matrix of (sum - 1)^2, but for its constant."""
    return np.ones((size, size)) - 2 * np.eye(size)


@pytest.mark.parametrize("limit", [{"max_evals": 1}, {"max_time": 1e-9}])
def test_an_obvious_feasible_string_is_returned_whatever_the_budget(limit):
    rng = np.random.default_rng(0)
    covers, units = rng.integers(1, 201, (900, 3)), np.arange(1, 201)[:, None]
    for problem in (
        StableSet(graph(200, 0.3)),
        MaxSAT(-units, hard=covers),
        MaxSAT(units, hard=covers * [-1, 1, 1]),
        MaxSAT(units * (-1) ** units, hard=covers * [-1, -1, 1]),
    ):
        result = ic.maximize(problem, seed=1, **limit)
        assert (result.success, problem.violation(result.x)) == (True, 0)
        assert result.fun > 5


def test_an_infeasible_start_does_not_use_up_the_budget():
    assert ic.maximize(StableSet(graph(200, 0.3)), x0=[1] * 200, max_evals=1, seed=1).success


@pytest.mark.parametrize("penalty", [1e3, 1e7])
def test_one_hot_penalties_do_not_hide_small_costs(penalty):
    costs = np.random.default_rng(0).integers(1, 100, (30, 25))
    choices = QUBO(penalty * np.kron(np.eye(30), one_hot(25)) + np.diag(costs.ravel()))
    assert ic.minimize(choices, max_evals=2e6, seed=1).fun == costs.min(1).sum() - 30 * penalty
    costs = costs[:12, :12]
    both_ways = np.kron(np.eye(12), one_hot(12)) + np.kron(one_hot(12), np.eye(12))
    result = ic.minimize(QUBO(penalty * both_ways + np.diag(costs.ravel())), max_evals=1e6, seed=1)
    assert result.fun == costs[linear_sum_assignment(costs)].sum() - 24 * penalty


def test_a_model_without_penalties_gets_no_exchanges():
    result = ic.maximize(MaxCut(graph(300, 0.1)), max_evals=2e6, seed=1)
    assert "exchange_share" not in result.trace


@pytest.mark.parametrize("n_bits", [10, 17])
def test_runners_up_are_the_next_best_strings(n_bits):
    rng, X = np.random.default_rng(1), all_strings(n_bits)
    for problem, sign in (
        (QUBO(rng.integers(-9, 9, (n_bits, n_bits))), -1),
        (StableSet(graph(n_bits, 0.1), rng.integers(1, 9, n_bits)), 1),
    ):
        result = pickle.loads(pickle.dumps(ic.Optimizer(n_bits, sense=problem.sense).run(problem)))
        strings, values = map(np.array, zip(*result.top(8), strict=True))
        expected = np.sort(sign * problem(X[problem.violation(X) == 0]))[::-1][:8]
        assert (sign * values).tolist() == expected.tolist()
        assert (strings[0] == result.x).all()
        assert (problem(strings) == values).all()
        assert len(np.unique(strings, axis=0)) == 8


def test_runners_up_never_displace_the_result():
    result = ic.maximize(NK(80, 6, adjacent=False, seed=1), max_evals=1, seed=1)
    values = [value for _, value in result.top(20)]
    assert (len(values), values[0]) == (20, result.fun)
    assert values == sorted(values, reverse=True)


@pytest.mark.parametrize("large", [1e3, 1e12, 1e17, 1e30])
@pytest.mark.parametrize("small", [1, 1e-18])
def test_a_proof_holds_to_the_precision_of_the_value(large, small):
    X, rng, n_proofs = all_strings(5), np.random.default_rng(0), 0
    for _ in range(20):
        weights = rng.integers(-5, 6, (5, 5)) * 1.0
        weights[tuple(rng.integers(0, 5, (2, 2)))] = rng.choice([-large, large], 2)
        weights *= small
        try:
            problem = QUBO(weights)
        except ValueError as error:
            assert "too wide a range" in str(error)
            continue
        result = ic.minimize(problem, max_evals=100, seed=1)
        exact = [sum(map(Fraction, weights[x][:, x].flat)) for x in (result.x, *X)]
        if result.proven:
            assert exact[0] - min(exact) < small / 100 + 1e-15 * abs(result.fun)
            n_proofs += 1
    assert n_proofs == 20 if large == 1e3 else n_proofs > 0


def test_no_step_is_long_when_exact_solving_is():
    """Hundreds of clauses each fill an eighth of a table of a million cells."""
    solver = solving.ModelSolver(MaxSAT.random(20, 3000, seed=1)._parts, 1, Random(1), stated=True)
    solver.start = np.zeros(1, np.uint64)
    solver.work = np.inf  # so that the exact solution is due
    assert next(n_steps for n_steps in count(1) if solver.step() and solver.proven) > 5


def interrupt_at(n_lines):
    """A trace function that raises as Ctrl-C does, on the solver's line of that number."""
    lines, folder = count(1), str(Path(solving.__file__).parent)

    def trace(frame, event, _):
        if event == "line" and next(lines) == n_lines:
            raise KeyboardInterrupt
        return trace if frame.f_code.co_filename.startswith(folder) else None

    return trace


@pytest.mark.parametrize(
    ("problem", "n_lines", "max_evals"),
    [
        (NK(50, 3, seed=1), 50, 10),
        (MaxSAT.random(100, 300, seed=1), 300, 1e5),
        (
            MaxSAT(np.arange(1, 101)[:, None], hard=MaxSAT.random(100, 330, seed=1).clauses),
            2500,
            2000,
        ),
    ],
)
def test_a_run_goes_on_after_ctrl_c_on_any_line(problem, n_lines, max_evals, monkeypatch):
    monkeypatch.setattr(entrants, "SAT_DUE", 0)
    whole, tracing = ic.maximize(problem, max_evals=max_evals, seed=1), sys.gettrace()
    n_interrupts = 0
    for line in range(1, n_lines, 1 + n_lines // 200):
        optimizer = ic.Optimizer(problem.n_bits, max_evals=max_evals, seed=1)
        try:
            sys.settrace(interrupt_at(line))
            optimizer.run(problem)
        except KeyboardInterrupt:
            n_interrupts += 1
        finally:
            sys.settrace(tracing)
        result = optimizer.run(problem)
        assert (result.success, result.proven) == (True, whole.proven)
        assert result.fun == whole.fun or not whole.proven
    assert n_interrupts > 20
