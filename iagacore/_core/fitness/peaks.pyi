from typing import final

from iagacore._core.fitness.fitness import Fitness
from iagacore.checks import Bits

@final
class PeaksFitness(Fitness):
    def __init__(self, peaks: Bits, n_bits: int) -> None: ...
