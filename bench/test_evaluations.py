"""Auto on black boxes: evaluations and time to the optimum, and scores on small budgets."""

import csv
import math
import time
from pathlib import Path
from statistics import fmean, geometric_mean, median

import numpy as np
import peers
import pytest
from suite import problems, wider

import iagacore as ic

TSV = (Path(__file__).parent / "suite" / "peers.tsv").read_text().splitlines()
RECORDED = {row.pop("problem"): row for row in csv.DictReader(TSV, delimiter="\t")}
BUDGET = 1_000_000


class Counted:
    """Counts distinct strings, as if every peer had a cache."""

    def __init__(self, function, target=math.inf):
        self.function, self.target, self.values, self.solved_at = function, target, {}, math.inf

    def __call__(self, x):
        x = np.asarray(x, bool)
        if x.ndim == 2:
            return np.array([self(row) for row in x])
        if (key := x.tobytes()) not in self.values:
            self.values[key] = self.function(x)
            if self.values[key] >= self.target:
                self.solved_at = min(self.solved_at, len(self.values))
        return self.values[key]


def auto(case, budget, seed, batch_size=1):
    options = {"method": ic.Auto(batch_size=batch_size), "target": case.target, "seed": seed + 1}
    result = ic.maximize(case.fitness, case.n_bits, max_evals=budget, **options)
    return result.nfev if result.success else math.inf


def with_means(note, table, rows, ratios):
    for name, row in rows.items():
        note(table, name, **row)
    note(
        table,
        "geometric mean",
        **{r: geometric_mean(row[r] for row in rows.values()) for r in ratios},
    )


def test_the_suite(timed, note):
    def row(name):
        cases = [wider.make(name, seed) for seed in range(9)]
        ours, batched = (
            median(auto(case, BUDGET, seed, size) for seed, case in enumerate(cases))
            for size in (1, 16)
        )
        rivals = {peer: float(RECORDED[name][peer]) for peer in ("gomea", "p3", "dsmga2", "cgomea")}
        return {"Auto": ours, **rivals} | {
            "over gomea": min(rivals["gomea"], BUDGET) / ours,
            "over best": min(rivals.values()) / ours,
            "batches of 16": batched / ours,
        }

    _, rows = timed(lambda: {name: row(name) for name in problems.SUITE}, 1)
    with_means(
        note,
        "Median evaluations to the optimum",
        rows,
        ["over gomea", "over best", "batches of 16"],
    )


def test_the_wider_set(timed, note):
    """An unsolved run counts as the budget."""
    budget = 100_000

    def row(name):
        ours, theirs = [], []
        for seed in range(5):
            case = wider.make(name, seed)
            counted = Counted(case.fitness, case.target)
            peers.run_gomea(counted, case.n_bits, 2 * budget, 0, seed + 1, case.target)
            ours.append(min(budget, auto(case, budget, seed)))
            theirs.append(min(budget, counted.solved_at))
        return {
            "Auto": median(ours),
            "gomea": median(theirs),
            "ratio": median(theirs) / median(ours),
        }

    _, rows = timed(lambda: {name: row(name) for name in wider.WIDER}, 1)
    with_means(note, "Median evaluations to the optimum, wider set", rows, ["ratio"])


def test_time_to_the_optimum(timed, note):
    """The objective's time is in both. gomea is stopped at 300,000 calls, which flatters it."""

    def seconds(function, *arguments):
        began = time.perf_counter()
        function(*arguments)
        return time.perf_counter() - began

    def row(name):
        cases = list(enumerate(wider.make(name, seed) for seed in range(3)))
        ours = median(seconds(auto, case, BUDGET, seed) for seed, case in cases)
        theirs = median(
            seconds(peers.run_gomea, case.fitness, case.n_bits, 300_000, 0, seed + 1, case.target)
            for seed, case in cases
        )
        return {"Auto": 1e3 * ours, "gomea": 1e3 * theirs, "ratio": theirs / ours}

    _, rows = timed(lambda: {name: row(name) for name in problems.SUITE}, 1)
    with_means(note, "Median milliseconds to the optimum", rows, ["ratio"])


def ridge_score(seed: int):
    """Cross-validated R² of ridge regression, on 100 correlated columns of which 15 matter."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(150, 100)) + rng.normal(size=(150, 8)) @ rng.normal(size=(8, 100)) / 4
    y = X[:, rng.permutation(100)[:15]] @ rng.normal(size=15) + 2 * rng.normal(size=150)
    folds = [np.arange(150) % 3 == fold for fold in range(3)]

    def score(x):
        errors = 0
        for held in folds:
            train = X[~held][:, x]
            weights = np.linalg.solve(train.T @ train + np.eye(x.sum()), train.T @ y[~held])
            errors += ((X[held][:, x] @ weights - y[held]) ** 2).sum()
        return 1 - errors / (y @ y)

    return score


def neighbours_score(seed: int):
    """Leave-one-out accuracy of five nearest neighbours, on 100 columns of which 20 matter."""
    from sklearn.datasets import make_classification

    X, y = make_classification(200, 100, n_informative=10, n_redundant=10, random_state=seed)
    X = X / X.std(0)

    def score(x):
        products = X[:, x] @ X[:, x].T
        distances = products.diagonal() - 2 * products
        np.fill_diagonal(distances, np.inf)
        return ((y[np.argpartition(distances, 5)[:, :5]].sum(1) > 2) == y).mean()

    return score


def linear_score(seed: int):
    """Cross-validated accuracy of a ridge classifier, on 100 columns of which 15 matter."""
    from sklearn.datasets import make_classification

    X, y = make_classification(300, 100, n_informative=10, n_redundant=5, random_state=seed)
    X, y, folds = X / X.std(0), 2 * y - 1, [np.arange(300) % 3 == fold for fold in range(3)]

    def score(x):
        hits = 0
        for held in folds:
            train = X[~held][:, x]
            weights = np.linalg.solve(train.T @ train + np.eye(x.sum()), train.T @ y[~held])
            hits += (np.sign(X[held][:, x] @ weights) == y[held]).sum()
        return hits / len(y)

    return score


def run_auto(objective, n_bits, budget, population, seed):
    ic.maximize(objective, n_bits, max_evals=budget, seed=seed)


RUNNERS = {"Auto": run_auto, "(1+1) EA": peers.run_one_plus_one} | {
    name: peers.PEERS[name] for name in ("gomea", "pymoo", "PyGAD")
}


@pytest.mark.parametrize("task", [ridge_score, neighbours_score, linear_score])
@pytest.mark.parametrize("name", RUNNERS)
def test_feature_selection(timed, note, task, name):
    """The genetic algorithms get a population of 20, which suits these budgets."""

    def best_so_far(seed):
        counted = Counted(task(seed))
        RUNNERS[name](counted, 100, 1000 if name == "Auto" else 1800, 20, seed + 1)
        return np.maximum.accumulate(list(counted.values.values()))

    _, curves = timed(lambda: [best_so_far(seed) for seed in range(100, 130)], 1)
    means = {
        str(budget): fmean(curve[:budget][-1] for curve in curves) for budget in (100, 300, 1000)
    }
    note(f"Mean best {task.__name__} on 100 columns, by evaluations", name, **means)
