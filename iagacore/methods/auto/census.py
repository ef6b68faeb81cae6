"""Counting through a small space, once the other searches find little in it that is new."""

import numpy as np

from iagacore._core.base.batch import Batch
from iagacore._core.searches.search import Search, SharedState
from iagacore.checks import Steps

MOST_BITS = 21  # as many strings as the cache is sure to hold
STRIDE = 4096  # strings looked up at once


class Census(Search):
    def __init__(self, shared: SharedState) -> None:
        super().__init__(shared)
        self.finished = False

    def strand(self, probe: Batch) -> Steps[None]:
        gate, total, probe.impatient = self.shared.gate, 1 << self.n_bits, True
        origin = self.shared.best_string[0]
        for first in range(0, total, STRIDE):
            codes = np.arange(first, min(first + STRIDE, total), dtype=np.uint64)
            strings = gate.canonical(codes ^ origin)
            probe.load(strings[gate.are_new(strings)])
            yield
        self.finished = True
