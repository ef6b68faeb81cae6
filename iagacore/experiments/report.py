"""An experiment's findings, as a table for people."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev

from iagacore.experiments.tables import Study
from iagacore.tables import aligned


@dataclass(frozen=True)
class Report:
    """Print it for the table; `study` holds every run."""

    title: str
    table: list[list[str]]
    study: Study = field(repr=False)

    def __str__(self) -> str:
        return f"{self.title}\n\n{aligned(self.table)}"


def standard_error(values: Sequence[float]) -> float:
    return stdev(values) / math.sqrt(len(values)) if len(values) > 1 else math.nan


def mean_with_error(values: Sequence[float]) -> str:
    mean, error = fmean(values), standard_error(values)
    digits = 0 if mean >= 100 else 1 if mean >= 10 else 2
    return f"{mean:.{digits}f}" + ("" if math.isnan(error) else f" +- {error:.{digits}f}")
