"""Made tasks with floats and conditions. Each is a space, and a cost that is never negative."""

import math

import numpy as np

import iagacore as ic

HARTMANN_A = np.array(
    [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
)
HARTMANN_P = 1e-4 * np.array(
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
)


def floats(count, low, high):
    return {f"x{i}": ic.Float(low, high) for i in range(count)}


def vector(s):
    return np.array([value for name, value in s.items() if name[0] == "x"])


def branin(s):
    x, y = s["a"], s["b"]
    bowl = (y - 5.1 / (4 * math.pi**2) * x**2 + 5 / math.pi * x - 6) ** 2
    return bowl + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x) + 10 - 0.397887


def hartmann(s):
    peaks = np.exp(-(HARTMANN_A * (vector(s) - HARTMANN_P) ** 2).sum(1))
    return 3.32237 - float(np.dot([1, 1.2, 3, 3.2], peaks))


def rosenbrock(s):
    x = vector(s)
    return float((100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum())


def ackley(s):
    x = vector(s) - np.linspace(-2, 3, 8)
    ripples = math.exp(np.cos(2 * math.pi * x).mean())
    return 20 + math.e - 20 * math.exp(-0.2 * math.sqrt((x**2).mean())) - ripples


def training(s):
    """Shaped like a network's loss: the best rate depends on the optimizer, and more diverges."""
    best = {"sgd": -1.3 + s.get("momentum", 0) * -0.8, "adam": -3.0, "rmsprop": -3.4}[
        s["optimizer"]
    ]
    gap = math.log10(s["rate"]) - best - 0.25 * math.log2(s["batch"] / 64)
    if gap > 1.8:
        return math.nan
    size = math.log2(s["width"] * s["depth"])
    cost = 0.15 * gap**2 + 0.02 * (size - 9.5) ** 2 + (s["dropout"] - 0.03 * size) ** 2
    own = {"sgd": 0.3 * (0.9 - s.get("momentum", 0)) ** 2, "adam": 0.03, "rmsprop": 0.08}
    return cost + own[s["optimizer"]] + 0.01 * abs(math.log10(s["decay"]) + 4) + 0.04 * s["tanh"]


def pipeline(s):
    if s["model"] == "forest":
        cost = 0.1 + 2 / s["trees"] + 0.02 * (math.log(s["leaf"]) - 1.2) ** 2
    elif s["model"] == "linear":
        cost = 0.25 + 0.01 * math.log10(s["C"]) ** 2
    elif s["kernel"] == "poly":
        cost = 0.12 + 0.03 * abs(s["degree"] - 3) + 0.02 * (math.log10(s["C"]) - 0.5) ** 2
    else:
        c, g = math.log10(s["C"]) - 1.5, math.log10(s["gamma"]) + 2.5
        cost = 0.4 * (1 - math.exp(-0.3 * (c + g) ** 2 - 0.05 * (c - g) ** 2))
    return cost + 0.1 * (s["model"] != "forest" and not s["scale"]) + 0.2 * (s["keep"] - 0.7) ** 2


TASKS = {
    "branin": ({"a": ic.Float(-5, 10), "b": ic.Float(0, 15)}, branin),
    "hartmann-6": (floats(6, 0, 1), hartmann),
    "rosenbrock-4": (floats(4, -2, 3), rosenbrock),
    "ackley-8": (floats(8, -8, 8), ackley),
    "training": (
        {
            "optimizer": ["sgd", "adam", "rmsprop"],
            "momentum": ic.When(ic.Float(0, 0.99), optimizer="sgd"),
            "rate": ic.Float(1e-5, 1, log=True),
            "batch": [16, 32, 64, 128, 256],
            "width": ic.Int(16, 1024, log=True),
            "depth": ic.Int(1, 6),
            "dropout": ic.Float(0, 0.7),
            "decay": ic.Float(1e-7, 0.1, log=True),
            "tanh": [False, True],
        },
        training,
    ),
    "pipeline": (
        {
            "model": ["forest", "linear", "svm"],
            "trees": ic.When(ic.Int(10, 500, log=True), model="forest"),
            "leaf": ic.When(ic.Int(1, 50, log=True), model="forest"),
            "C": ic.When(ic.Float(1e-3, 1e3, log=True), model=["linear", "svm"]),
            "kernel": ic.When(["rbf", "poly"], model="svm"),
            "gamma": ic.When(ic.Float(1e-5, 10, log=True), kernel="rbf"),
            "degree": ic.When(ic.Int(2, 5), kernel="poly"),
            "scale": [False, True],
            "keep": ic.Float(0.1, 1),
        },
        pipeline,
    ),
}


def suggested(trial, space):
    """The same space, as an Optuna objective would define it."""
    settings = {}
    for name, one in space.items():
        if isinstance(one, ic.When):
            if any(settings.get(k) not in np.ravel(v).tolist() for k, v in one.conditions.items()):
                continue
            one = one.setting
        if isinstance(one, list):
            settings[name] = trial.suggest_categorical(name, one)
        else:
            suggest = trial.suggest_int if isinstance(one, ic.Int) else trial.suggest_float
            settings[name] = suggest(name, one.low, one.high, log=one.log)
    return settings
