from typing import final

from typing_extensions import disjoint_base

from iagacore._core.base.memory import Arena
from iagacore.checks import Words

@final
class Batch(Arena):
    def __init__(self, n_bits: int, capacity: int) -> None: ...
    @property
    def n_bits(self) -> int: ...
    @property
    def capacity(self) -> int: ...

@disjoint_base
class Method(Arena):
    def __init__(self, n_bits: int, n_opening: int, capacity: int, seed: int) -> None: ...
    @property
    def batch(self) -> Batch: ...
    def start_from(self, packed: Words) -> None: ...
