"""With several objectives: breed from the front."""

from iagacore._core.base.batch import Batch
from iagacore._core.searches.moves import offspring
from iagacore._core.searches.search import Search, SharedState
from iagacore.checks import Steps

FEWEST_CHILDREN = 16  # from one look at the front, which costs as much as several of them


class FrontSearch(Search):
    def __init__(self, shared: SharedState) -> None:
        super().__init__(shared, parallel=True)

    def strand(self, probe: Batch) -> Steps[None]:
        probe.impatient = True
        while True:
            parents = self.shared.archive.front.contents()[0]
            probe.load(offspring(self.shared, parents, max(FEWEST_CHILDREN, len(parents) // 2)))
            yield
