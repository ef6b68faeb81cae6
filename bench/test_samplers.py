"""Time to the best known value on one core, beside dwave-samplers.

Everyone starts from a model in memory. A sampler is called again and again, with a few reads at a
time, until it reaches the value; each gets the best of several settings for each file.
"""

import time
from functools import partial
from itertools import count
from statistics import geometric_mean, median

import instances
import numpy as np
import pytest

import iagacore as ic

pytestmark = instances.needs_instances
FILES = [
    *(f"gset/G{number}.txt" for number in (1, 11, 14, 22)),
    *(f"biqmac/{name}" for name in ("be100.1.sparse", "g05_100.0", "pm1s_100.0", "w09_100.0")),
    *(f"bqp/bqp{name}.sparse" for name in ("50-1", "50-2", "250-1", "500-1")),
]
TABLE = "Median milliseconds to the best known value"
GIVE_UP = 3.0
RATIOS = []


def quadratic_model(name: str):
    """To be minimized."""
    import dimod

    rows = np.loadtxt(instances.FOLDER / name, skiprows=1)
    entries = [(int(i), int(j), w) for i, j, w in rows]
    if name.endswith(".sparse"):
        return dimod.BQM.from_qubo({(i, j): w * (1 + (i != j)) for i, j, w in entries}).spin.copy()
    return dimod.BQM({}, {(i, j): w / 2 for i, j, w in entries}, -rows[:, 2].sum() / 2, "SPIN")


def median_time(attempt, n_seeds: int) -> float:
    """`attempt` takes a seed and says whether it reached the value."""
    times, seeds = [], count(1)
    while len(times) < n_seeds and sum(t >= GIVE_UP for t in times) < 2:
        began = time.perf_counter()
        while not attempt(next(seeds)) and time.perf_counter() < began + GIVE_UP:
            pass
        times.append(time.perf_counter() - began)
    return median(times)


def samplers(model, energy: float):
    from dwave.samplers import SimulatedAnnealingSampler, TabuSampler
    from dwave.samplers.sa.sampler import default_beta_range

    def reaches(sampler, seed, **settings):
        return sampler.sample(model, seed=seed, **settings).record.energy.min() <= energy + 1e-6

    annealer, betas = SimulatedAnnealingSampler(), default_beta_range(model)  # found once, untimed
    sweeps = (1000, 10_000) if len(model) > 500 else (30, 100, 1000)
    return {
        "annealing": [
            partial(reaches, annealer, num_sweeps=n, num_reads=max(1, 300 // n), beta_range=betas)
            for n in sweeps
        ],
        "tabu": [
            partial(reaches, TabuSampler(), timeout=ms)
            for ms in ((500,) if len(model) > 500 else (1, 20))
        ],
    }


@pytest.mark.parametrize("name", FILES)
def test_time_to_target(timed, note, name):
    target = instances.best_known(name) * (0.998 if name[5:8] in ("G14", "G22") else 1)
    problem = instances.read(name)
    solve = partial(ic.maximize if problem.sense == "max" else ic.minimize, problem, target=target)
    _, ours = timed(
        lambda: median_time(lambda seed: solve(seed=seed, max_time=GIVE_UP).success, 31), 1
    )
    rivals = {
        kind: min(median_time(attempt, 11) for attempt in attempts)
        for kind, attempts in samplers(quadratic_model(name), -abs(target)).items()
    }
    RATIOS.append(min(rivals.values()) / ours)
    note(
        TABLE,
        name,
        iagacore=1e3 * ours,
        **{k: 1e3 * t for k, t in rivals.items()},
        ratio=RATIOS[-1],
    )
    if len(RATIOS) == len(FILES):
        note(TABLE, "geometric mean", ratio=geometric_mean(RATIOS))
