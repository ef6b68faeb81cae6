from collections.abc import Sequence
from typing import Any, final

from typing_extensions import disjoint_base

from iagacore._core.base.memory import Arena

@disjoint_base
class OperatorKernel(Arena):
    def __init__(self, n_bits: int, n_parents: int = 1, n_children: int = 1) -> None: ...
    @property
    def n_bits(self) -> int: ...
    @property
    def n_parents(self) -> int: ...
    @property
    def n_children(self) -> int: ...

@final
class PythonOperator(OperatorKernel):
    def __init__(
        self, n_bits: int, operator: Any, generator: Any, events: Sequence[int] | None
    ) -> None: ...
    @property
    def operator(self) -> Any: ...
