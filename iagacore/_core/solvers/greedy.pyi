from typing import final

from iagacore._core.base.memory import Arena
from iagacore._core.solvers.landscape import Landscape
from iagacore.checks import Words

@final
class Greedy(Arena):
    def __init__(self, landscape: Landscape) -> None: ...
    def build(self, bit: bool | None = None) -> Words: ...
