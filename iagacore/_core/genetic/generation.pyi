from typing import final

from iagacore._core.base.method import Method
from iagacore._core.genetic.operator import Operator

@final
class GeneticAlgorithm(Method):
    def __init__(
        self,
        operators: list[Operator],
        seed: int,
        *,
        population: int,
        pressure: float,
        guards_clones: bool,
        learns: bool,
        elitist: bool,
    ) -> None: ...
    def install(self, i: int, operator: Operator) -> None: ...
    def allot(self, counts: list[int]) -> None: ...
    def events(self) -> list[tuple[int, int, int, int]]: ...
