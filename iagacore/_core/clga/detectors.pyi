from typing import final

from numpy.typing import ArrayLike

from iagacore._core.base.memory import Arena
from iagacore.checks import Floats

@final
class Detectors(Arena):
    def __init__(self, n_bits: int, sites: ArrayLike, n_mates: int) -> None: ...
    def statistics(self) -> Floats: ...
