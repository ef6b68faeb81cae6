from typing import final

from iagacore._core.auto.search import Board, Search

@final
class Boundary(Search):
    def __init__(self, board: Board, rival: Search) -> None: ...
