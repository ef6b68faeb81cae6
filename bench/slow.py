"""Slow objectives, in a module that worker processes can import."""

import time

import numpy as np


def busy(x):
    until = time.thread_time() + 0.01
    while time.thread_time() < until:
        pass
    return np.sin(x @ np.arange(len(x)))


def asleep(x):
    time.sleep(0.1)
    return np.sin(x @ np.arange(len(x)))
