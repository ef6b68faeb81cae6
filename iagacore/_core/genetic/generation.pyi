from typing import final

from iagacore._core.base.proposer import Generational
from iagacore._core.genetic.operator import OperatorKernel

@final
class GeneticAlgorithm(Generational):
    def __init__(
        self,
        operators: list[OperatorKernel],
        seed: int,
        *,
        population: int,
        pressure: float,
        guards_clones: bool,
        learns: bool,
        elitist: bool,
    ) -> None: ...
    def install(self, i: int, operator: OperatorKernel) -> None: ...
    def allot(self, counts: list[int]) -> None: ...
    def events(self) -> list[tuple[int, int, int, int]]: ...
