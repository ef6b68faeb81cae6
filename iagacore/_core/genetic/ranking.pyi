from typing import final

from iagacore._core.base.memory import Arena

@final
class Population(Arena):
    def __init__(self, n_bits: int, size: int, pressure: float, at_least: int) -> None: ...
