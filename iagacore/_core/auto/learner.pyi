from collections.abc import Callable
from typing import Any, final

from iagacore._core.auto.search import Board, Search
from iagacore.checks import Bits

@final
class Learner(Search):
    def __init__(self, board: Board, make_solver: Callable[[Any], Any]) -> None: ...
    def learned(self) -> tuple[Bits, bytes, bytes, bytes, dict[str, Any]] | None: ...
