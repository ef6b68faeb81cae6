from typing import final

from iagacore._core.base.memory import Arena

@final
class Podium(Arena):
    def __init__(self, n_bits: int, capacity: int) -> None: ...
    def standings(self) -> list[tuple[bytes, float, int]]: ...
