from typing_extensions import disjoint_base

from iagacore._core.base.batch import Batch
from iagacore._core.base.memory import Arena
from iagacore.checks import Words

@disjoint_base
class Proposer(Arena):
    def __init__(self, n_bits: int) -> None: ...
    @property
    def n_bits(self) -> int: ...
    @property
    def n_generations(self) -> int: ...

@disjoint_base
class Generational(Proposer):
    def __init__(self, n_bits: int, n_opening: int, capacity: int, seed: int) -> None: ...
    @property
    def batch(self) -> Batch: ...
    def start_from(self, packed: Words) -> None: ...
