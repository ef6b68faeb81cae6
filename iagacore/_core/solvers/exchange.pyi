from typing import final

from iagacore._core.solvers.annealing import Annealing

@final
class Exchange(Annealing):
    def finds_penalties(self) -> bool: ...
