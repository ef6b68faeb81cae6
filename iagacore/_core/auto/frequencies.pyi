from typing import final

from iagacore._core.auto.search import Board, Search

@final
class Frequencies(Search):
    def __init__(self, board: Board, alone: bool) -> None: ...
