"""Draws the manual's pictures into this folder."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import iagacore as ic
from iagacore.problems import NK, MaxCut, RoyalRoad

HERE = Path(__file__).parent


def save(name: str, draw, source, size=(6.4, 3.6)) -> None:
    figure = Figure(size, layout="constrained")
    draw(source, figure.subplots())
    figure.savefig(HERE / f"{name}.png", dpi=100)


methods = ["auto", "iaga+", "iaga", "tga", "clga"]
study = ic.experiments.study(methods, [NK(100, 4, seed=1)], 15, max_evals=100_000, seed=1)
save("convergence", ic.plot.convergence, study)

partway = ic.maximize(RoyalRoad(16, 16, seed=1), method="iaga+", max_evals=40_000, seed=1)
save("flip-probabilities", ic.plot.flip_probabilities, partway)

rng = np.random.default_rng(1)
grid = rng.permutation(48).reshape(6, 8)
ends = np.vstack([np.dstack([grid, np.roll(grid, 1, 1)]), np.dstack([grid[1:], grid[:-1]])])
glass = MaxCut([(u, v, rng.choice([-1, 1])) for u, v in ends.reshape(-1, 2)])
learned = ic.maximize(lambda x: glass(x), 48, max_evals=2000, seed=1)
save("interactions", ic.plot.interaction_graph, learned, (4.4, 4))

figures = ic.plot.certainty_figures(ic.experiments.certainty(workers=-1).study)
figures["lengths"].savefig(HERE / "certainty.png", dpi=100)

space = {
    "solver": ["cg", "gmres", "direct"],
    "block": [16, 32, 64, 128],
    "fused": bool,
    "tolerance": ic.Float(1e-8, 1e-2, log=True),
}


def seconds(s):
    own = {"cg": 3, "gmres": 1, "direct": 5}[s["solver"]]
    return own * (1 + abs(np.log2(s["block"] / 64))) - s["fused"] - np.log10(s["tolerance"])


tuned = ic.minimize(seconds, space, max_evals=100, seed=1)
save("importances", ic.plot.importances, tuned, (6.4, 2.2))
options = {"sense": ("min", "min"), "max_evals": 60, "seed": 1}
front = ic.pareto(lambda s: (seconds(s), s["tolerance"] ** 0.25), space, **options)
save("front", ic.plot.front, front)
