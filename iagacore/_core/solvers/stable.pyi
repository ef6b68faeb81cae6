from typing import final

from iagacore._core.fitness.parts import Parts
from iagacore._core.solvers.landscape import Landscape
from iagacore._core.solvers.local import LocalSearch
from iagacore.checks import Words

def is_stable_set(parts: Parts) -> bool: ...

@final
class Pushing(LocalSearch):
    def __init__(self, landscape: Landscape, start: Words, seed: int) -> None: ...
