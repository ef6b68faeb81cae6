from typing import final

from iagacore._core.base.memory import Arena

@final
class Histories(Arena):
    def __init__(self, n_bits: int, count: int, length: int) -> None: ...
