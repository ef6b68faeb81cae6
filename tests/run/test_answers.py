"""No false success, no false proof, and no value changed in silence."""

import sys
from decimal import Decimal

import numpy as np
import pytest
from helpers import Recorder, all_strings

import iagacore as ic
from iagacore.problems import MaxSAT

LIGHT = ic.Auto(surrogate=False)


def test_a_target_under_noise_is_confirmed_on_fresh_values():
    rng, options = np.random.default_rng(0), {"noisy": True, "target": 18, "method": LIGHT}
    runs = [
        ic.maximize(lambda x: x.sum() + rng.normal(0, 3), 20, max_evals=5000, seed=seed, **options)
        for seed in range(60)
    ]
    assert sum(run.success for run in runs) >= 55
    assert sum(run.success and run.x.sum() < 18 for run in runs) <= 3
    assert abs(np.mean([run.fun - run.x.sum() for run in runs])) < 1  # a third of the noise


def test_undeclared_noise_is_no_proof(method):
    rng = np.random.default_rng(0)
    with pytest.warns(RuntimeWarning, match="noisy=True"):
        result = ic.maximize(lambda x: x.sum() + rng.normal(), 4, method=method, seed=1)
    assert (result.message, result.proven, result.nfev) == ("tried every string", False, 17)
    assert ic.maximize(np.sum, 4, method=method, seed=1).proven
    assert not ic.maximize(np.sum, 4, method=method, max_evals=16, seed=1).proven


@pytest.mark.parametrize("kind", [int, np.int64, Decimal])
@pytest.mark.parametrize("vectorized", [False, True])
def test_integers_that_a_float_would_round_are_refused(kind, vectorized):
    def objective(x):
        return np.array([kind(2**60 + 3)] * len(x)) if vectorized else kind(2**60 + 3)

    with pytest.raises(ValueError, match="would round"):
        ic.maximize(objective, 9, vectorized=vectorized)
    with pytest.raises(ValueError, match=r"2\^53"):
        ic.maximize(np.sum, 9, target=2**60 + 3)


@pytest.mark.parametrize("penalty", [sys.maxsize, 10**30, 2**70])
def test_round_penalties_are_not(penalty):
    assert ic.minimize(lambda x: penalty if x[0] else int(x.sum()), 6, seed=1).fun == 0


def containers():
    yield lambda v, gone: np.ma.array(v, mask=gone)
    yield lambda v, gone: list(np.ma.array(v, mask=gone))
    pd = pytest.importorskip("pandas")
    yield lambda v, gone: pd.Series(v, dtype="Int64").mask(gone)
    yield lambda v, gone: pd.Series(v, dtype="Float64").mask(gone).array
    yield lambda v, gone: [pd.NA if g else one for one, g in zip(v, gone, strict=True)]


@pytest.mark.parametrize("vectorized", [False, True])
def test_a_value_that_is_marked_missing_is_a_failure(vectorized):
    for container in containers():

        def objective(X, container=container):
            values = container(np.atleast_2d(X).sum(1), np.atleast_2d(X)[:, 0])
            return values if vectorized else values[0]

        with pytest.warns(RuntimeWarning, match="16 evaluations gave NaN"):
            result = ic.maximize(objective, 5, vectorized=vectorized, seed=1)
        assert (result.fun, result.proven) == (4, False)


def test_a_subclass_keeps_its_hard_clauses(method):
    class Logged(MaxSAT):
        def __call__(self, x):
            return super().__call__(x)

    assert ic.maximize(Logged([[1], [2]], hard=[[-1, -2]]), method=method, seed=1).fun == 1


def test_a_run_with_a_time_limit_does_not_give_up():
    constraint = Recorder(lambda x: 1)
    options = {"constraint": constraint, "method": "tga", "seed": 1}
    assert "100,000 proposals" in ic.maximize(np.sum, 60, **options).message
    options["callback"] = None
    assert "max_time" in ic.maximize(np.sum, 60, max_time=1.5, **options).message


def test_an_infeasible_start_is_named():
    with pytest.warns(RuntimeWarning, match="row 1 of x0 is infeasible"):
        ic.maximize(np.sum, 4, x0=all_strings(4)[[0, 15]], constraint=lambda x: x.sum() - 2)


def test_noise_in_a_tiny_space_uses_the_whole_budget():
    rng = np.random.default_rng(0)
    result = ic.maximize(lambda x: x.sum() + rng.normal(), 3, noisy=True, max_evals=300, seed=1)
    assert (result.nfev, result.x.all()) == (300, True)


def test_a_wrong_given_value_is_no_proof():
    problem = ic.problems.NK(30, 2, seed=1)
    assert not ic.maximize(problem, x0=np.ones(30), y0=1e6).proven
