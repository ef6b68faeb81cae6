from typing import Any, final

from iagacore._core.base.method import Method

@final
class SolverMethod(Method):
    def __init__(self, n_bits: int, solver: Any, seed: int) -> None: ...
