from typing import final

from iagacore._core.base.memory import Arena

@final
class Bag(Arena):
    def __init__(self, bound: int) -> None: ...
