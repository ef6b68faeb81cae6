"""Under a constraint that few strings meet: change the best string, and mend what that breaks."""

from iagacore._core.base.batch import Batch
from iagacore._core.model.feasible import mended
from iagacore._core.searches.moves import offspring
from iagacore._core.searches.search import Search, SharedState
from iagacore.checks import Steps
from iagacore.methods.auto.probes import thinking


class Mending(Search):
    def __init__(self, shared: SharedState) -> None:
        super().__init__(shared, parallel=True)
        self.n_misses = 0  # turns in a row without a new feasible string

    def strand(self, probe: Batch) -> Steps[None]:
        shared, probe.impatient = self.shared, True
        while True:
            front = shared.archive.front
            child = offspring(shared, front.contents()[0] if front else shared.best_string, 1)
            found = yield from thinking(probe, mended(shared, child))
            is_new = found is not None and shared.gate.are_new(found)[0]
            self.n_misses = 0 if is_new else self.n_misses + 1
            shared.stale |= self.n_misses > 0
            probe.load(child if found is None else found)
            yield
