import os
import signal
import subprocess
import sys
import time
from itertools import product

import numpy as np

from iagacore._core.archive.archive import Archive
from iagacore._core.engine.engine import Engine
from iagacore._core.gate.gate import Gate
from iagacore.space import BitSpace


def rugged(x):
    """Whole-numbered, with interactions, and far from solved in a few thousand evaluations."""
    x = np.asarray(x, dtype=np.int64)
    weights = np.arange(x.shape[-1]) * 7 % 11 - 4
    return x @ weights + (x * np.roll(x, 3, -1)) @ weights[::-1] + (x @ weights**2) % 5


def dying(x):
    return os.kill(os.getpid(), signal.SIGKILL) if x[:3].all() else x.sum()


def hanging(x):
    return time.sleep(1e5) if x[:3].all() else x.sum()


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

    def __init__(self, kernel, cache=None):
        self.space = BitSpace(kernel.n_bits)
        gate = Gate(self.space.layout, 0, cache=cache)
        self.engine = Engine(kernel, gate, Archive(kernel.n_bits, (1.0,)))

    def ask(self):
        self.engine.advance(None, 10)
        self.tickets, packed = self.engine.take(10**9)
        return self.space.decode(packed)

    def tell(self, values):
        self.engine.answer(self.tickets, values, "the test")


def python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
