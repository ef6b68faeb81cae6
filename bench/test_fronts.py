"""Evaluations to a whole front, and the time for each, beside pymoo's NSGA-II."""

import contextlib
import time
from statistics import geometric_mean, median

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.optimize import minimize

import iagacore as ic

SEEDS, BUDGET = range(3), 50_000


def one_min_max(seed):
    return 40, lambda x: (x.sum(), (~x).sum()), {(k, 40 - k) for k in range(41)}


def lotz(seed):
    def objective(x):
        return x.cumprod().sum(), (~x[::-1]).cumprod().sum()

    return 30, objective, {(k, 30 - k) for k in range(31)}


def traps(seed):
    trap = np.array([4, 3, 2, 1, 0, 5])

    def objective(x):
        ones = x.reshape(-1, 5).sum(1)
        return trap[ones].sum(), trap[5 - ones].sum()

    return 50, objective, {(40 + k, 50 - k) for k in range(11)}


def nk_pair(seed):
    """Small enough for the true front to be found by trying every string."""
    pair = [ic.problems.NK(20, 3, seed=2 * seed + k) for k in range(2)]
    strings = (np.arange(2**20)[:, None] >> np.arange(20) & 1).astype(bool)
    values = np.column_stack([problem(strings) for problem in pair])
    values = values[np.lexsort(-values.T[::-1])]
    front = values[np.diff(np.maximum.accumulate(values[:, 1]), prepend=-np.inf) > 0]
    return 20, lambda x: (pair[0](x), pair[1](x)), set(map(tuple, front.tolist()))


def run_auto(objective, n_bits, seed):
    ic.pareto(objective, n_bits, sense=("max", "max"), max_evals=BUDGET, seed=seed)


def run_nsga2(objective, n_bits, seed):
    class Negated(Problem):
        def _evaluate(self, X, out):
            out["F"] = -np.array([objective(x) for x in X.astype(bool)], float)

    operators = {"crossover": TwoPointCrossover(), "mutation": BitflipMutation()}
    algorithm = NSGA2(100, BinaryRandomSampling(), eliminate_duplicates=True, **operators)
    minimize(Negated(n_bits, 2), algorithm, ("n_eval", BUDGET), seed=seed)


class Complete(BaseException):
    pass


def cost(run, task, seed):
    """Distinct strings until the front is whole or the run ends, and µs of overhead for each."""
    n_bits, function, missing = task(seed)
    rng, seen, inside = np.random.default_rng(seed), set(), 0.0
    order, flips = rng.permutation(n_bits), rng.random(n_bits) < 0.5

    def objective(x):
        nonlocal inside
        began = time.process_time()
        seen.add(x.tobytes())
        missing.discard(values := function(x[order] ^ flips))
        inside += time.process_time() - began
        if not missing:
            raise Complete
        return values

    began = time.process_time()
    with contextlib.suppress(Complete):
        run(objective, n_bits, seed + 1)
    overhead = 1e6 * (time.process_time() - began - inside) / len(seen)
    return len(seen), overhead, not missing


def test_whole_fronts(timed, note):
    def row(task):
        figures = {}
        for name, run in ("Auto", run_auto), ("NSGA-II", run_nsga2):
            counts, overheads, whole = zip(*(cost(run, task, s) for s in SEEDS), strict=True)
            figures |= {name: median(counts), f"{name}, whole": sum(whole)}
            figures[f"{name}, µs"] = median(overheads)
        return figures | {"ratio": figures["NSGA-II"] / figures["Auto"]}

    tasks = one_min_max, lotz, traps, nk_pair
    _, rows = timed(lambda: {task.__name__: row(task) for task in tasks}, 1)
    rows["geometric mean"] = {"ratio": geometric_mean(row["ratio"] for row in rows.values())}
    for name, figures in rows.items():
        note("Evaluations to the whole front", name, **figures)
