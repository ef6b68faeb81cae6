from typing import final

from iagacore._core.base.memory import Arena
from iagacore._core.fitness.parts import Parts
from iagacore.checks import Words

@final
class Elimination(Arena):
    def __init__(self, parts: Parts, sign: float) -> None: ...
    @property
    def cells(self) -> int: ...
    def solve(self) -> Words: ...
