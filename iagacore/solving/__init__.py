"""Optimizing a sum of parts, whether a problem states it or Auto has learned it."""

from iagacore.solving.runners_up import with_runners_up
from iagacore.solving.solver import ModelSolver

__all__ = ["ModelSolver", "with_runners_up"]
