from collections.abc import Callable
from typing import Any, final

from numpy.typing import ArrayLike

from iagacore._core.base.memory import Arena
from iagacore._core.base.proposer import Generational
from iagacore._core.fitness.fitness import Fitness
from iagacore._core.gate.gate import Gate
from iagacore._core.gate.records import Records
from iagacore.checks import BitArray

@final
class Engine(Arena):
    max_evals: int
    patience: int
    max_generations: int
    target: float
    n_strings: int
    pause_at: int
    last_error: str | None
    log: list[tuple[int, bytes, float]] | None
    def __init__(self, method: Method, gate: Gate) -> None: ...
    @property
    def records(self) -> Records: ...
    @property
    def n_generations(self) -> int: ...
    @property
    def nit(self) -> int: ...
    @property
    def stop(self) -> str | None: ...
    def advance(
        self,
        objective: Fitness | Callable[[BitArray], Any] | None,
        duration: float,
        forgiving: bool = False,
    ) -> bool: ...
    def ask(self, most: int) -> BitArray: ...
    def tickets(self) -> list[int]: ...
    def packed(self, tickets: list[int]) -> list[bytes]: ...
    def tell(self, candidates: ArrayLike, values: ArrayLike) -> None: ...
    def answer(self, tickets: list[int], values: object, source: str) -> None: ...
    def held(self) -> list[tuple[bytes, float]]: ...
