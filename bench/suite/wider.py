"""More black-box families, most of them not sums of small parts. Needs NumPy and ioh."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np
from suite import problems
from suite.problems import Built, Case

Builder = Callable[[int, np.random.Generator], Built]


def warped(inner: Builder, curve: Callable[[float], float]) -> Builder:
    def build(n: int, rng: np.random.Generator) -> Built:
        fitness, optimum = inner(n, rng)
        return lambda x: curve(fitness(x) / optimum), curve(1.0)

    return build


def penalized_knapsack(penalty: Callable[[float, float], float], fraction: float) -> Builder:
    def build(n: int, rng: np.random.Generator) -> Built:
        weight, value = rng.integers(1, 101, (2, n))
        capacity = int(fraction * weight.sum())
        best = np.zeros(capacity + 1, dtype=int)
        for w, v in zip(weight, value, strict=True):
            best[w:] = np.maximum(best[w:], best[:-w] + v)

        def fitness(x: np.ndarray) -> float:
            excess = weight @ x - capacity
            return penalty(value @ x, excess) if excess > 0 else value @ x

        return fitness, best[-1]

    return build


def cardinality(n: int, rng: np.random.Generator) -> Built:
    """Choose exactly a fifth of the items, under a penalty for any other number."""
    value = rng.random(n)
    return lambda x: value @ x - 2 * abs(int(x.sum()) - n // 5), np.sort(value)[-(n // 5) :].sum()


def regression(n: int, rng: np.random.Generator, correlation: float) -> Built:
    """Minus the BIC of least squares on a subset; the target is what the true subset scores."""
    rows = 3 * n
    columns = rng.standard_normal((rows, n))
    for j in range(1, n):
        columns[:, j] = (
            correlation * columns[:, j - 1] + (1 - correlation**2) ** 0.5 * columns[:, j]
        )
    true = np.zeros(n, bool)
    true[rng.choice(n, n // 6, replace=False)] = True
    y = columns[:, true] @ rng.choice([-1, 1], true.sum()) + rng.standard_normal(rows)
    gram, moment = columns.T @ columns, columns.T @ y

    def fitness(x: np.ndarray) -> float:
        explained = moment[x] @ np.linalg.solve(gram[np.ix_(x, x)], moment[x])
        return -rows * np.log(y @ y - explained) - 2 * np.log(rows) * x.sum()

    return fitness, fitness(true)


def coverage(n: int, rng: np.random.Generator) -> Built:
    """Set cover with a planted partition among random sets of the same size."""
    n_planted, size = n // 5, 8
    sets = np.zeros((n, n_planted * size), bool)
    sets[:n_planted] = np.repeat(np.eye(n_planted, dtype=bool), size, axis=1)
    for row in sets[n_planted:]:
        row[rng.choice(len(row), size, replace=False)] = True
    return lambda x: -x.sum() - 2 * (~sets[x].any(0)).sum(), -n_planted


def facilities(n: int, rng: np.random.Generator) -> Built:
    """Uncapacitated facility location, solved as an integer program."""
    from scipy import optimize, sparse

    distance = np.linalg.norm(rng.random((n, 1, 2)) - rng.random((1, n, 2)), axis=2)
    opening = 0.3 + 0.3 * rng.random(n)
    served = sparse.hstack([sparse.csr_array((n, n)), sparse.kron(np.ones((1, n)), sparse.eye(n))])
    opened = sparse.hstack([-sparse.kron(sparse.eye(n), np.ones((n, 1))), sparse.eye(n * n)])
    plan = optimize.milp(
        np.concatenate([opening, distance.ravel()]),
        constraints=[
            optimize.LinearConstraint(served, 1, 1),
            optimize.LinearConstraint(opened, ub=0),
        ],
        integrality=np.arange(n + n * n) < n,
        bounds=optimize.Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )

    def fitness(x: np.ndarray) -> float:
        return -opening @ x - distance[x].min(0, initial=2).sum()

    return fitness, fitness(plan.x[:n] > 0.5)


def stairs(n: int, rng: np.random.Generator) -> Built:
    return lambda x: np.count_nonzero(x) // 3, n // 3


def majorities(n: int, rng: np.random.Generator) -> Built:
    return lambda x: np.count_nonzero(x.reshape(-1, 7).sum(1) >= 6), n // 7


def bimodal(n: int, rng: np.random.Generator) -> Built:
    score = np.array([1, 0, 0.360384, 0.640576, 0.360384, 0, 1])
    return lambda x: score[x.reshape(-1, 6).sum(1)].sum(), n // 6


def product(n: int, rng: np.random.Generator) -> Built:
    """One half's traps times the other half's ones."""
    trap, _ = problems.trap(n // 2, rng)
    return lambda x: (1 + trap(x[: n // 2])) * (1 + x[n // 2 :].sum()), (1 + n // 2) ** 2


def weakest(n: int, rng: np.random.Generator) -> Built:
    """The least of five groups' weighted sums, with the total to break ties."""
    weight = rng.random((5, n // 5))

    def fitness(x: np.ndarray) -> float:
        sums = (weight * x.reshape(5, -1)).sum(1)
        return sums.min() + 0.01 * sums.sum()

    return fitness, fitness(np.ones(n, bool))


def dense_qubo(n: int, rng: np.random.Generator) -> Built:
    """Pairs agree with a planted string, under heavy noise; the target is that string's value."""
    coupling = np.zeros((n, n))
    for i, j in combinations(range(n), 2):
        coupling[i, j] = rng.normal(1.6 / n**0.5)
    return lambda x: (2 * x - 1) @ coupling @ (2 * x - 1), coupling.sum()


def pbo(number: int) -> Builder:
    def build(n: int, rng: np.random.Generator) -> Built:
        import ioh

        problem = ioh.get_problem(number, 1, n, ioh.ProblemClass.PBO)
        return lambda x: problem(x.astype(int)), problem.optimum.y

    return build


WIDER: dict[str, tuple[Builder, int]] = {
    "exp-nk-60": (warped(problems.nk_adjacent, lambda t: np.exp(6 * t)), 60),
    "log-spin-glass-100": (warped(problems.spin_glass, lambda t: np.log(2 + t)), 100),
    "tanh-sat-60": (warped(problems.planted_sat, lambda t: np.tanh(8 * (t - 0.9))), 60),
    "wavy-nk-60": (warped(problems.nk_adjacent, lambda t: t + np.sin(20 * t) / 25), 60),
    "linear-penalty-80": (penalized_knapsack(lambda v, excess: v - 100 * excess, 0.25), 80),
    "square-penalty-80": (penalized_knapsack(lambda v, excess: v - 100 * excess**2, 0.4), 80),
    "death-penalty-50": (penalized_knapsack(lambda v, excess: 0, 0.5), 50),
    "cardinality-100": (cardinality, 100),
    "regression-60": (partial(regression, correlation=0.5), 60),
    "collinear-60": (partial(regression, correlation=0.93), 60),
    "set-cover-80": (coverage, 80),
    "facilities-50": (facilities, 50),
    "stairs-99": (stairs, 99),
    "majorities-105": (majorities, 105),
    "bimodal-90": (bimodal, 90),
    "product-100": (product, 100),
    "weakest-100": (weakest, 100),
    "dense-qubo-60": (dense_qubo, 60),
    **{f"pbo-{number}": (pbo(number), 100) for number in (6, 7, 8, 9, 10, 13, 14, 15, 16, 17)},
    **{f"pbo-{number}": (pbo(number), 100) for number in (19, 20, 21, 22, 24)},
    "pbo-23": (pbo(23), 64),
}


def make(name: str, seed: int) -> Case:
    return problems.disguised(*(WIDER | problems.SUITE)[name], seed)
