from typing_extensions import disjoint_base

from iagacore._core.solvers.landscape import Landscape
from iagacore._core.solvers.local import LocalSearch
from iagacore.checks import Words

@disjoint_base
class Walker(LocalSearch):
    def __init__(self, landscape: Landscape, start: Words, seed: int) -> None: ...
    def state(self) -> tuple[list[int], float, list[float]]: ...
