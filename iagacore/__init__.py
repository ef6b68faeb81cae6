"""Find the best bit string for any function."""

from importlib import import_module
from typing import TYPE_CHECKING

from iagacore import problems
from iagacore.evaluation.journal import JournalError, read_journal
from iagacore.evaluation.workers import WorkerError
from iagacore.methods import CLGA, IAGA, TGA, Auto, Event, IAGAPlus, Model, Operator
from iagacore.optimize import maximize, minimize
from iagacore.optimizer import Optimizer
from iagacore.result import Interrupted, Result

__version__ = "0.1.0"
__all__ = [
    "CLGA",
    "IAGA",
    "TGA",
    "Auto",
    "Event",
    "IAGAPlus",
    "Interrupted",
    "JournalError",
    "Model",
    "Operator",
    "Optimizer",
    "Result",
    "WorkerError",
    "maximize",
    "minimize",
    "problems",
    "read_journal",
]

if TYPE_CHECKING:
    from iagacore import experiments as experiments
    from iagacore import plot as plot
else:

    def __getattr__(name: str) -> object:
        if name in ("experiments", "plot", "sklearn"):
            return import_module(f"iagacore.{name}")
        raise AttributeError(f"module 'iagacore' has no attribute {name!r}")
