"""Named settings with floats and conditions, beside Optuna's TPE: results, and time."""

import time
import warnings

import numpy as np
import optuna
import pytest
from suite.settings import TASKS, suggested

import iagacore as ic

SEEDS = range(15)
optuna.logging.set_verbosity(optuna.logging.CRITICAL)
pytestmark = pytest.mark.filterwarnings("ignore")


def through_optuna(sampler, space, cost, budget=100):
    study = optuna.create_study(sampler=sampler)
    study.optimize(lambda trial: cost(suggested(trial, space)), budget)
    return [np.nan if trial.value is None else trial.value for trial in study.trials]


def in_flight(count, seed, space, cost, budget=100):
    """The oldest string comes back first, and its worker takes a new one."""
    optimizer = ic.Optimizer(space, sense="min", max_evals=budget, seed=seed)
    out, costs = optimizer.ask(count), []
    while out:
        costs.append(cost(out[0]))
        optimizer.tell(out.pop(0), costs[-1])
        out += optimizer.ask(1)
    return costs


def curve(runs):
    """The median best cost after each evaluation."""
    return np.median([np.fmin.accumulate(np.nan_to_num(run, nan=np.inf)) for run in runs], 0)


def count_to(level, runs):
    reached = np.flatnonzero(curve(runs) <= level)
    return 1 + reached[0] if len(reached) else np.inf


@pytest.mark.parametrize("name", TASKS)
def test_evaluations_to_match_tpe(timed, note, name):
    def row():
        task = TASKS[name]
        level = curve(through_optuna(optuna.samplers.TPESampler(seed=s), *task) for s in SEEDS)[-1]
        return {
            "TPE's cost at 100": level,
            "direct": count_to(level, [in_flight(1, s, *task) for s in SEEDS]),
            "sampler": count_to(
                level, [through_optuna(ic.optuna.Sampler(s), *task) for s in SEEDS]
            ),
            "8 in flight": count_to(level, [in_flight(8, s, *task, 150) for s in SEEDS]),
        }

    note("Evaluations to match TPE's 100", name, **timed(row, 1)[1])


@pytest.mark.parametrize("share", [0.03, 0.3])
@pytest.mark.parametrize("name", ["hartmann-6", "training", "pipeline"])
def test_declaring_noise_at_sixty_evaluations(timed, note, name, share):
    """The noise is a share of the middle half of random costs."""
    space, cost = TASKS[name]
    randoms = [cost(s) for s in ic.Optimizer(space, method="tga", seed=0).ask()]
    noise = share * np.ptp(np.nanpercentile(randoms, [25, 75]))

    def true_cost(seed, noisy):
        rng, options = np.random.default_rng(seed), {"noisy": noisy, "max_evals": 60, "seed": seed}
        with warnings.catch_warnings(action="ignore"):
            return cost(ic.minimize(lambda s: cost(s) + noise * rng.normal(), space, **options).x)

    def row():
        return {f"noisy={n}": np.mean([true_cost(s, n) for s in range(60)]) for n in (False, True)}

    note("Mean true cost after 60 noisy evaluations", f"{name}, {share:.0%}", **timed(row, 1)[1])


@pytest.mark.parametrize("budget", [100, 1000])
def test_time_for_each_evaluation(timed, note, budget):
    space, cost = TASKS["training"]
    runs = {
        "TPE": lambda: through_optuna(optuna.samplers.TPESampler(seed=1), space, cost, budget),
        "sampler": lambda: through_optuna(ic.optuna.Sampler(1), space, cost, budget),
        "Auto": lambda: ic.minimize(cost, space, max_evals=budget, seed=1),
        "no surrogate": lambda: ic.minimize(
            cost, space, max_evals=budget, seed=1, method=ic.Auto(surrogate=False)
        ),
        "pareto": lambda: ic.pareto(
            lambda s: (cost(s), s["width"]), space, sense=("min", "min"), max_evals=budget, seed=1
        ),
    }

    def microseconds(run):
        began = time.process_time()
        run()
        return 1e6 * (time.process_time() - began) / budget

    _, row = timed(lambda: {name: microseconds(run) for name, run in runs.items()}, 2)
    note("Microseconds an evaluation on nine settings, by budget", str(budget), **row)
