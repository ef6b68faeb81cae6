"""How much sooner Auto has what a peer ends with, on measured tables and wide functions.

The tables are in the folder that IAGACORE_TABLES names. The peers' losses were recorded once.
"""

import csv
import time
from pathlib import Path
from statistics import fmean, geometric_mean

import numpy as np
import pytest
from suite import real

import iagacore as ic

SEEDS, PEERS = range(10), ("tpe", "optuna-gp", "smac", "nevergrad")
TSV = (Path(__file__).parent / "suite" / "real_peers.tsv").read_text().splitlines()
FRONT_PEERS = "tpe", "nsga2", "optuna-gp"
FRONTS = {  # the share of the hypervolume that each of those misses at 100 evaluations
    "x264": (0.0120, 0.0235, 0.0046),
    "storm_wc": (0.1313, 0.1445, 0.1165),
    "nas_macro": (0.1004, 0.1436, 0.0121),
    "vp9": (0.0753, 0.2458, 0.3853),
}
pytestmark = [
    pytest.mark.skipif(not real.TABLES.is_dir(), reason="IAGACORE_TABLES names no folder"),
    pytest.mark.filterwarnings("ignore:.*gave NaN"),
]


def losses(task, seed):
    """After each evaluation; and the library's own seconds."""
    # Unordered values go by meaningless names.
    names = {
        key: {value if key in task.ordered else f"v{i}": value for i, value in enumerate(values)}
        for key, values in task.values.items()
    }
    space = len(names) if task.is_bits else {key: list(own) for key, own in names.items()}
    costs, inside = [], []

    def objective(x):
        began = time.process_time()
        keys = [f"v{int(bit)}" for bit in x] if task.is_bits else x.values()
        costs.append(task.cost([own[key] for own, key in zip(names.values(), keys, strict=True)]))
        inside.append(time.process_time() - began)
        return costs[-1]

    began = time.process_time()
    ic.minimize(objective, space, max_evals=task.budget, seed=seed)
    own = time.process_time() - began - sum(inside)
    return [*map(task.loss, np.minimum.accumulate(np.nan_to_num(costs, nan=np.inf)))], own


def sooner(curve, loss):
    """A loss that is never reached counts as a half."""
    reached = np.flatnonzero(curve <= loss + 1e-6 * abs(loss))
    return len(curve) / (1 + reached[0]) if len(reached) else 0.5


@pytest.mark.parametrize("kind", ["tables", "functions"])
def test_one_objective(timed, note, kind):
    """The tables share a scale, so their curves are averaged; functions are judged one by one."""
    rows = [row for row in csv.DictReader(TSV, delimiter="\t") if row["kind"] == kind]
    _, runs = timed(lambda: [[losses(real.make(r["task"], s), s) for s in SEEDS] for r in rows], 1)
    curves = [np.mean([curve for curve, _ in own], 0) for own in runs]
    figures = {"ms": 1e3 * fmean(own / len(curve) for task in runs for curve, own in task)}
    for peer in PEERS:
        pairs = [(c, float(row[peer])) for c, row in zip(curves, rows, strict=True) if row[peer]]
        if kind == "tables":
            pairs = [(np.mean(curves, 0), fmean(loss for _, loss in pairs))]
        figures[peer] = geometric_mean(sooner(*pair) for pair in pairs)
    note("How much sooner Auto has a peer's final result", kind, **figures)


def hypervolume(costs, corner):
    costs = costs[(costs < corner).all(1)]
    costs = costs[costs[:, 0].argsort()]
    heights = corner[1] - np.minimum.accumulate(costs[:, 1])
    return np.diff(np.r_[costs[:, 0], corner[0]]) @ heights


def test_two_objectives(timed, note):
    """The reference point lies a tenth of the true front's range beyond its worst corner."""

    def ratios(name):
        _, rows = real.load(real.TABLES / f"{name}.csv.xz")
        best = np.array(sorted(map(tuple, rows.values())))
        best = best[np.diff(np.minimum.accumulate(best[:, 1]), prepend=np.inf) < 0]
        corner, curves = best.max(0) + 0.1 * np.ptp(best, 0), []
        for seed in SEEDS:
            options = {"sense": ("min", "min"), "max_evals": 100, "seed": seed}
            front = ic.pareto(lambda s: rows[*s.values()], real.make(name, seed).values, **options)
            costs = np.array([row["fun"] for row in front.evaluations])
            curves.append([hypervolume(costs[:n], corner) for n in range(1, 101)])
        missing = 1 - np.mean(curves, 0) / hypervolume(best, corner)
        return dict(zip(FRONT_PEERS, (sooner(missing, x) for x in FRONTS[name]), strict=True))

    _, rows = timed(lambda: {name: ratios(name) for name in FRONTS}, 1)
    means = {peer: geometric_mean(row[peer] for row in rows.values()) for peer in FRONT_PEERS}
    for name, row in (rows | {"geometric mean": means}).items():
        note("How much sooner Auto has a peer's final front", name, **row)
