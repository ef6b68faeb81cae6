from typing import final

from iagacore._core.base.memory import Arena
from iagacore._core.fitness.parts import Parts

@final
class Landscape(Arena):
    def __init__(self, parts: Parts, sign: float, folds_pairs: bool) -> None: ...
    @property
    def n_bits(self) -> int: ...
    @property
    def work(self) -> float: ...
