from typing import final

from iagacore._core.fitness.fitness import Fitness
from iagacore.checks import BitArray

@final
class PeaksFitness(Fitness):
    def __init__(self, peaks: BitArray, n_bits: int) -> None: ...
