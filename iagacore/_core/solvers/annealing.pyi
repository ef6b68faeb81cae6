from typing_extensions import disjoint_base

from iagacore._core.solvers.walker import Walker

@disjoint_base
class Annealing(Walker): ...
