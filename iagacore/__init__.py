"""Find the best bit string, or the best named settings, for any function."""

from importlib import import_module
from typing import TYPE_CHECKING

from iagacore import problems
from iagacore.archive.reading import JournalError, read_journal
from iagacore.evaluation.tasks import WorkerError
from iagacore.methods import CLGA, IAGA, TGA, Auto, Event, IAGAPlus, Operator
from iagacore.model import Model
from iagacore.run.optimize import maximize, minimize, pareto
from iagacore.run.optimizer import Optimizer
from iagacore.run.result import Front, Interrupted, Result
from iagacore.space import Bits, Float, Int, When

__version__ = "0.2.0"
__all__ = [
    "CLGA",
    "IAGA",
    "TGA",
    "Auto",
    "Bits",
    "Event",
    "Float",
    "Front",
    "IAGAPlus",
    "Int",
    "Interrupted",
    "JournalError",
    "Model",
    "Operator",
    "Optimizer",
    "Result",
    "When",
    "WorkerError",
    "maximize",
    "minimize",
    "pareto",
    "problems",
    "read_journal",
]

if TYPE_CHECKING:
    from iagacore import experiments as experiments
    from iagacore import plot as plot
else:

    def __getattr__(name: str) -> object:
        if name in ("experiments", "optuna", "plot", "sklearn"):
            return import_module(f"iagacore.{name}")
        raise AttributeError(f"module 'iagacore' has no attribute {name!r}")
