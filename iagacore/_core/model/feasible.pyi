from typing import final

from iagacore._core.base.memory import Arena
from iagacore._core.searches.search import SharedState
from iagacore.checks import Floats, Ints, Steps, Words

def mended(shared: SharedState, packed: Words) -> Steps[Words | None]: ...

@final
class FeasibleAnnealing(Arena):
    def __init__(
        self, shared: SharedState, reference: Words, starts: Ints, loci: Ints, coefficients: Floats
    ) -> None: ...
    @property
    def n_calls(self) -> int: ...
    def cool(self, n_moves: int, strict: bool) -> Steps[Words | None]: ...
