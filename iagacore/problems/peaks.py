"""The multimodal generator of the CLGA paper."""

from typing import Any

from iagacore import checks
from iagacore._core.fitness.fitness import Fitness
from iagacore._core.fitness.peaks import PeaksFitness
from iagacore.checks import BitArray, Seed
from iagacore.problems.base import Problem


class Peaks(Problem):
    """The fraction of bits shared with the nearest of some random strings, the `peaks`."""

    _known_optimum = 1.0

    def __init__(self, n_bits: int, n_peaks: int, *, seed: Seed = None) -> None:
        super().__init__(n_bits)
        shape = checks.integer("n_peaks", n_peaks), self.n_bits
        checks.within_limit("n_peaks times n_bits", shape[0] * shape[1], checks.MAX_CELLS)
        self.peaks = checks.generator(seed).integers(0, 2, shape, bool)
        self.peaks.flags.writeable = False

    def _compile(self) -> Fitness:
        return PeaksFitness(self.peaks, self.n_bits)

    def _data(self) -> list[Any]:
        return [self.peaks]

    def _optimal_string(self) -> BitArray:
        peak: BitArray = self.peaks[0]
        return peak
