import subprocess
import sys
from itertools import product

import numpy as np

from iagacore._core.gate.engine import Engine
from iagacore._core.gate.gate import Gate


def rugged(x):
    """Whole-numbered, with interactions, and far from solved in a few thousand evaluations."""
    x = np.asarray(x, dtype=np.int64)
    weights = np.arange(x.shape[-1]) * 7 % 11 - 4
    return x @ weights + (x * np.roll(x, 3, -1)) @ weights[::-1] + (x @ weights**2) % 5


class Recorder:
    def __init__(self, function=rugged):
        self.function, self.strings, self.values = function, [], []

    def __call__(self, x):
        self.strings.append(x.copy())
        self.values.append(self.function(x))
        return self.values[-1]

    def __len__(self):
        return len(self.strings)

    @property
    def n_distinct(self):
        return len({x.tobytes() for x in self.strings})


def all_strings(n_bits):
    return np.array(list(product([False, True], repeat=n_bits)))


def outcome(result):
    return result.x.tolist(), result.fun, result.nfev, result.nit, result.history


class Bare:
    """A kernel behind a gate that does nothing, a generation at a time."""

    def __init__(self, kernel):
        n = kernel.batch.n_bits
        options = dict.fromkeys(["constraint", "hard", "cache"])
        gate = Gate(n, 0, sign=1, n_ones=(0, n), noisy=False, dtype=bool, **options)
        self.engine = Engine(kernel, gate)

    def ask(self):
        self.engine.advance(None, 10)
        return self.engine.ask(10**9)

    def tell(self, values):
        self.engine.answer(self.engine.tickets(), values, "the test")


def python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
