from typing import final

from iagacore._core.base.batch import Batch
from iagacore._core.searches.search import Search, SharedState
from iagacore.checks import Steps

@final
class Pyramid(Search):
    def __init__(self, shared: SharedState) -> None: ...
    def strand(self, probe: Batch) -> Steps[None]: ...
