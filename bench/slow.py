"""Slow objectives, in a module that worker processes can import."""

import os
import time
from pathlib import Path

import numpy as np


def busy(x):
    until = time.thread_time() + 0.01
    while time.thread_time() < until:
        pass
    return np.sin(x @ np.arange(len(x)))


def asleep(x):
    time.sleep(0.1)
    return np.sin(x @ np.arange(len(x)))


def uneven(x):
    """Sleeps from 10 ms to a second, evenly in the logarithm, and notes when."""
    began = time.time()
    time.sleep(0.01 * 100 ** np.random.default_rng().random())
    with Path(os.environ["IAGACORE_BUSY_LOG"]).open("a") as log:
        log.write(f"{began} {time.time()}\n")
    return np.sin(x @ np.arange(len(x)))
