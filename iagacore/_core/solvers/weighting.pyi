from typing import final

from iagacore._core.base.memory import Arena
from iagacore._core.solvers.walker import Walker

@final
class Bag(Arena):
    def __init__(self, bound: int) -> None: ...

@final
class Weighting(Walker): ...
