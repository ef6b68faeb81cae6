from collections.abc import Callable
from typing import Any, final

from iagacore._core.base.memory import Arena
from iagacore._core.fitness.fitness import Fitness
from iagacore._core.gate.cache import Cache
from iagacore._core.gate.records import Records
from iagacore.checks import BitArray

@final
class Gate(Arena):
    def __init__(
        self,
        n_bits: int,
        seed: int,
        *,
        sign: float,
        n_ones: tuple[int, int],
        constraint: Callable[[BitArray], Any] | None,
        hard: Fitness | None,
        cache: Cache | None,
        noisy: bool,
        dtype: object,
    ) -> None: ...
    @property
    def records(self) -> Records: ...
