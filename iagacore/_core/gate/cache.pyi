from typing import final

from iagacore._core.base.memory import Arena

@final
class Cache(Arena):
    def __init__(self, n_words: int, capacity: int = ...) -> None: ...
