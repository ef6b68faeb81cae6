from typing import Any, final

from iagacore._core.base.proposer import Generational

@final
class SolverMethod(Generational):
    def __init__(self, n_bits: int, solver: Any, seed: int) -> None: ...
