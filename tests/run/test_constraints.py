import numpy as np
import pytest
from helpers import Recorder, all_strings
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

import iagacore as ic

LIGHT = ic.Auto(surrogate=False)
RNG = np.random.default_rng(0)
A, VALUES = RNG.integers(0, 9, (3, 10)), RNG.normal(size=10) + 1


@pytest.mark.parametrize(
    "constraint",
    [
        lambda x: A @ x - 20,
        lambda x: (A @ x - 20).tolist(),
        [lambda x, row=row: row @ x - 20 for row in A],
        LinearConstraint(A, ub=20),
        [LinearConstraint(sparse.csr_array(A[:2]), ub=20), lambda x: A[2] @ x - 20],
    ],
)
def test_every_form_gives_the_same_optimum(constraint):
    X, objective = all_strings(10), Recorder(lambda x: x @ VALUES)
    result = ic.maximize(objective, 10, constraint=constraint, seed=1)
    assert result.fun == pytest.approx((X @ VALUES)[(X @ A.T <= 20).all(1)].max())
    assert (np.array(objective.strings) @ A.T <= 20).all()


@pytest.mark.parametrize(
    ("constraint", "cause"),
    [
        (lambda x: A @ x <= 20, "size of the violation"),
        ([np.sum, 3], "callable"),
        (LinearConstraint(A[:, :9], ub=20), "9 columns"),
    ],
)
def test_bad_constraints_are_named(constraint, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        ic.maximize(np.sum, 10, constraint=constraint)


GROUPS = np.kron(np.eye(20), np.ones(5))


@pytest.mark.parametrize(
    "constraint",
    [
        lambda x: np.abs(GROUPS @ x - 1).sum(),
        lambda x: np.abs(GROUPS @ x - 1),
        LinearConstraint(GROUPS, 1, 1),
    ],
)
def test_one_option_in_each_group(constraint):
    gains = np.random.default_rng(1).normal(size=100)
    best = gains.reshape(20, 5).max(1).sum()
    options = {"constraint": constraint, "target": best - 1e-9, "max_evals": 600, "seed": 1}
    assert ic.maximize(lambda x: gains @ x, 100, **options).success


def test_a_linear_cost_under_a_covering_constraint():
    rng = np.random.default_rng(0)
    covers, cost = rng.random((150, 80)) < 0.08, rng.integers(1, 30, 80)
    covers[np.arange(150), rng.integers(80, size=150)] = True
    rows = LinearConstraint(covers, 1)
    least = milp(cost, constraints=rows, integrality=1, bounds=Bounds(0, 1)).fun
    for constraint, slack in (rows, 1e-9), (lambda x: (~(covers @ x)).sum(), 0.05):
        options = {"constraint": constraint, "target": least * (1 + slack), "method": LIGHT}
        assert ic.minimize(lambda x: cost @ x, 80, max_evals=1500, seed=1, **options).success


@pytest.mark.parametrize(
    "limit", [{"n_ones": (0, 6)}, {"n_ones": 6}, {"constraint": lambda x: x.sum() - 6}]
)
def test_a_model_is_learned_from_feasible_strings_alone(limit):
    rng = np.random.default_rng(0)
    Q = np.diag(rng.normal(size=18) + 1) + np.diag(rng.normal(size=17), 1)
    X = all_strings(18)
    X = X[X.sum(1) == 6]
    result = ic.maximize(lambda x: x @ Q @ x, 18, max_evals=1200, method=LIGHT, seed=1, **limit)
    values = ((X @ Q) * X).sum(1)
    assert result.fun >= values.max() - 1e-9
    assert result.model(X) == pytest.approx(values, abs=1e-6)


@pytest.mark.parametrize("surrogate", [True, False])
def test_settings_move_along_an_equality(surrogate):
    options = {"constraint": lambda s: abs(sum(s.values()) - 100), "target": 0, "seed": 1}
    options |= {"method": ic.Auto(surrogate=surrogate), "max_evals": 400 if surrogate else 2000}
    space = dict.fromkeys("abcde", range(101))
    assert ic.minimize(lambda s: sum((v - 20) ** 2 for v in s.values()), space, **options).success
