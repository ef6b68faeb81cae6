from typing import final

from iagacore._core.base.memory import Arena
from iagacore.checks import Floats, Ints, Words

@final
class Frontier(Arena):
    def __init__(self, n_bits: int) -> None: ...
    def __len__(self) -> int: ...
    def contents(self) -> tuple[Words, Floats, Ints]: ...
