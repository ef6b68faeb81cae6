"""What rounding, jitter and noise add to the evaluations that Auto needs on exact values."""

from hashlib import blake2b
from statistics import geometric_mean, median

import numpy as np
import pytest
from suite import wider

import iagacore as ic

SEEDS, CUT_OFF = range(5), 10
SETS = {
    "suite": "onemax-1000 leading-ones-100 royal-road-64 trap-100 nk-adjacent-100 spin-glass-200",
    "others": "warped-trap-100 knapsack-100 hiff-128 majorities-105 stairs-99 pbo-20 pbo-22",
}
BLURS = "float32 decimals-4 jitter-0.001 jitter-0.02 pairs-0.02 noise-0.001 noise-0.02"


class Solved(BaseException):
    pass


def evaluations(case, blur: str, budget: int, seed: int) -> int:
    """A size is a share of a typical flip's effect. Within four errors of the optimum is solved.

    Jitter is a fixed function of the string, and noise is fresh and declared. `pairs` are weak
    interactions between all bits, which together vary a value by that much.
    """
    rng, calls, n_bits = np.random.default_rng(seed), 0, case.n_bits
    start = rng.random(n_bits) < 0.5
    effects = [
        abs(case.fitness(x) - case.fitness(start)) for x in start ^ np.eye(n_bits, dtype=bool)
    ]
    kind, _, size = blur.partition("-")
    typical = median([effect for effect in effects if effect] or [1])
    error = float(size) * typical if kind in ("jitter", "pairs", "noise") else 0
    couplings = rng.normal(size=(n_bits, n_bits)) / n_bits

    def objective(x):
        nonlocal calls
        calls += 1
        if (value := case.fitness(x)) >= case.target - 4 * error:
            raise Solved
        if kind == "jitter":
            draw = int.from_bytes(blake2b(x.tobytes(), digest_size=4).digest()) / 2**32
            return value + error * 12**0.5 * (draw - 0.5)
        if kind == "pairs":
            return value + error * (2.0 * x - 1) @ couplings @ (2.0 * x - 1)
        if kind == "noise":
            return value + error * rng.normal()
        rounded = {"float32": np.float32(value / 7), "decimals": round(value / 7, 4)}
        return rounded.get(kind, value)

    options = {"max_evals": budget, "noisy": kind == "noise", "method": ic.Auto(surrogate=False)}
    try:
        ic.maximize(objective, n_bits, seed=seed + 1, **options)
    except Solved:
        return calls
    return budget


@pytest.mark.parametrize("group", SETS)
def test_inexact_values(timed, note, group):
    def row(name):
        cases = [wider.make(name, seed) for seed in SEEDS]

        def count(blur, budget):
            return median(evaluations(case, blur, budget, s) for s, case in enumerate(cases))

        exact = count("exact", 10**6)
        return {"exact": exact} | {b: count(b, CUT_OFF * exact) / exact for b in BLURS.split()}

    _, rows = timed(lambda: {name: row(name) for name in SETS[group].split()}, 1)
    means = {b: geometric_mean(row[b] for row in rows.values()) for b in BLURS.split()}
    for name, figures in (rows | {f"geometric mean, {group}": means}).items():
        note("Evaluations over those on exact values", name, **figures)
