from typing import final

from iagacore._core.genetic.operator import OperatorKernel
from iagacore.checks import Floats

@final
class Mutation(OperatorKernel):
    def __init__(
        self, n_bits: int, a: float, p: float, reinforces_plateaus: bool = True
    ) -> None: ...
    @property
    def a(self) -> float: ...
    def blend(self, mate: Mutation, a: float, start: int, length: int, boost: bool) -> Mutation: ...
    def chances(self) -> Floats: ...
