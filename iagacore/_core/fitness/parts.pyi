from collections.abc import Sequence
from typing import final

from numpy.typing import ArrayLike

from iagacore._core.base.memory import Arena
from iagacore.checks import Floats, Ints, Words

@final
class Parts(Arena):
    def __init__(
        self,
        n_bits: int,
        constant: float,
        conjunctions: Sequence[ArrayLike] | None = None,
        tables: Sequence[ArrayLike] | None = None,
    ) -> None: ...
    @property
    def n_bits(self) -> int: ...
    @property
    def n_conjunctions(self) -> int: ...
    @property
    def n_tables(self) -> int: ...
    @property
    def n_hard(self) -> int: ...
    @property
    def longest(self) -> int: ...
    def conjunctions(self) -> tuple[Ints, Ints, Floats]: ...
    def appraise(self, row: Words, sign: float) -> tuple[tuple[float, float], bool]: ...
