from typing import Any, final

from iagacore._core.base.memory import Arena
from iagacore._core.model.polynomial import Polynomial
from iagacore._core.searches.search import SharedState

@final
class Hypothesis(Arena):
    warp: dict[str, Any]
    error: float
    most_error: float
    paired: bool
    frontier: int
    refuted: bool
    blocked: bool
    def __init__(self, shared: SharedState) -> None: ...
    @property
    def polynomial(self) -> Polynomial: ...
