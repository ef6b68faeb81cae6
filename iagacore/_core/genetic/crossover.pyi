from typing import final

from iagacore._core.genetic.operator import OperatorKernel

@final
class Crossover(OperatorKernel):
    def __init__(self, n_bits: int, n_cuts: int) -> None: ...
    @property
    def n_cuts(self) -> int: ...
