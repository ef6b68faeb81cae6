from typing import final

from numpy.typing import ArrayLike

from iagacore._core.base.proposer import Generational
from iagacore._core.clga.detectors import Detectors

@final
class CollectiveLearning(Generational):
    def __init__(
        self, n_bits: int, sites: ArrayLike, seed: int, *, n_mates: int, history: int, n_sites: int
    ) -> None: ...
    @property
    def detectors(self) -> Detectors: ...
