from numpy.typing import ArrayLike
from typing_extensions import disjoint_base

from iagacore._core.base.memory import Arena
from iagacore.checks import Floats

@disjoint_base
class Fitness(Arena):
    def __init__(self, n_bits: int, work: int) -> None: ...
    @property
    def n_bits(self) -> int: ...
    @property
    def constrained(self) -> bool: ...
    def evaluate(self, strings: ArrayLike, violations: bool = False) -> Floats: ...
