from typing import final

from iagacore._core.fitness.fitness import Fitness
from iagacore._core.fitness.parts import Parts

@final
class SumFitness(Fitness):
    def __init__(self, parts: Parts, divisor: float = 1) -> None: ...
    @property
    def parts(self) -> Parts: ...
