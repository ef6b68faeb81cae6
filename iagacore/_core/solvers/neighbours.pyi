from typing import final

from iagacore._core.solvers.landscape import Landscape
from iagacore._core.solvers.walker import Walker
from iagacore.checks import Words

@final
class Neighbours(Walker):
    def __init__(self, landscape: Landscape, start: Words) -> None: ...
    def around(
        self, row: Words, count: int, least_gain: float, most_gain: float
    ) -> list[tuple[int, ...]]: ...
