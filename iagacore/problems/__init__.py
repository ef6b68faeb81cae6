"""Problems with compiled fitness. Each is callable on one string or on a matrix of them."""

from iagacore.problems.base import Problem
from iagacore.problems.graphs import MaxCut, StableSet
from iagacore.problems.maxsat import MaxSAT
from iagacore.problems.patterns import Patterns, RoyalRoad
from iagacore.problems.peaks import Peaks
from iagacore.problems.qubo import QUBO
from iagacore.problems.reading import FORMATS, FormatError, read
from iagacore.problems.tables import NK, SumOfParts

__all__ = [
    "FORMATS",
    "NK",
    "QUBO",
    "FormatError",
    "MaxCut",
    "MaxSAT",
    "Patterns",
    "Peaks",
    "Problem",
    "RoyalRoad",
    "StableSet",
    "SumOfParts",
    "read",
]
