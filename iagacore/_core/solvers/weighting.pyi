from typing import final

from iagacore._core.solvers.blocked import Blocked
from iagacore._core.solvers.landscape import Landscape
from iagacore._core.solvers.walker import Walker
from iagacore.checks import Words

@final
class Weighting(Walker):
    def __init__(
        self, landscape: Landscape, start: Words, seed: int, blocked: Blocked | None = None
    ) -> None: ...
