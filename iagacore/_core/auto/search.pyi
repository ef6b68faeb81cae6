from typing import final

from typing_extensions import disjoint_base

from iagacore._core.base.memory import Arena

@final
class Board(Arena):
    def __init__(self, n_bits: int, width: int, seed: int) -> None: ...

@disjoint_base
class Search(Arena):
    def __init__(self, board: Board) -> None: ...
