from collections.abc import Callable
from typing import Any, final

from iagacore._core.base.memory import Arena
from iagacore._core.fitness.fitness import Fitness
from iagacore._core.gate.cache import Cache
from iagacore._core.gate.layout import Layout
from iagacore.checks import BitArray, Floats, Words

@final
class Gate(Arena):
    def __init__(
        self,
        layout: Layout,
        seed: int,
        *,
        decode: Callable[[Words], Any] | None = None,
        constraint: Callable[[Any], Any] | None = None,
        hard: Fitness | None = None,
        cache: Cache | None = None,
    ) -> None: ...
    @property
    def layout(self) -> Layout: ...
    @property
    def constrained(self) -> bool: ...
    def canonical(self, packed: Words) -> Words: ...
    def violations(self, packed: Words) -> Floats: ...
    def are_new(self, packed: Words) -> BitArray: ...
