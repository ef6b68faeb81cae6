from collections.abc import Callable
from typing import Any, final

from iagacore._core.archive.archive import Archive
from iagacore._core.base.batch import Batch
from iagacore._core.base.proposer import Proposer
from iagacore._core.engine.ledger import Ledger
from iagacore._core.fitness.fitness import Fitness
from iagacore._core.gate.gate import Gate
from iagacore.checks import Words

@final
class Engine:
    width: int
    max_evals: int
    patience: int
    max_generations: int
    target: float
    confirmed: bool
    may_stall: bool
    n_strings: int
    pause_at: int
    policy: Callable[[Engine], None]
    policy_generation: int
    policy_count: int
    on_failure: Callable[[Any], None] | None
    def __init__(self, proposer: Proposer, gate: Gate, archive: Archive) -> None: ...
    @property
    def ledger(self) -> Ledger: ...
    @property
    def n_moves(self) -> int: ...
    @property
    def nit(self) -> int: ...
    @property
    def stop(self) -> str | None: ...
    @property
    def n_out(self) -> int: ...
    def request(self, packed: Words, fresh: bool) -> Batch: ...
    def demand(self, count: int) -> None: ...
    def advance(
        self,
        objective: Fitness | Callable[[Any], Any] | None,
        duration: float,
        vectorized: bool = False,
    ) -> bool: ...
    def ask(self, most: int, again: bool) -> Any: ...
    def ask_at_once(self) -> Any: ...
    def take(self, most: int) -> tuple[list[int], Words]: ...
    def pending(self) -> tuple[list[int], Words]: ...
    def recall(self) -> None: ...
    def answer(self, tickets: list[int], values: object, source: str) -> None: ...
