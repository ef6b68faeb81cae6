from typing import final

from iagacore._core.solvers.walker import Walker

@final
class Annealing(Walker): ...
