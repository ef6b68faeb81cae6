"""What an objective says of itself, and how it is called on several strings."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from iagacore._core.gate.values import as_number, as_numbers
from iagacore.checks import Bits, Floats
from iagacore.problems import Problem


def stated_bits(objective: object) -> int | None:
    """The length of the strings, from a built-in problem or one of the ioh package."""
    if isinstance(objective, Problem):
        return objective.n_bits
    n_bits: int | None = getattr(getattr(objective, "meta_data", None), "n_variables", None)
    return n_bits


def takes_integers(objective: object) -> bool:
    return not isinstance(objective, Problem) and stated_bits(objective) is not None


class Answers(NamedTuple):
    """The values of the first strings of a call: of all, unless `error` cut it short."""

    values: Floats
    forgiven: str | None = None
    error: Exception | None = None


@dataclass(frozen=True)
class Caller:
    objective: Callable[[Bits], Any]
    vectorized: bool
    forgiving: bool

    def __call__(self, rows: Bits) -> Answers:
        if self.vectorized:
            return self._together(rows)
        values, forgiven = [], None
        try:
            for x in rows:
                try:
                    value = self.objective(x)
                except Exception as error:
                    if not self.forgiving:
                        raise
                    value, forgiven = math.nan, repr(error)
                values.append(as_number(value, "the objective"))
        except Exception as error:
            if not values:
                raise
            return Answers(np.array(values), forgiven, error)
        return Answers(np.array(values), forgiven)

    def _together(self, rows: Bits) -> Answers:
        try:
            values = self.objective(rows.copy() if self.forgiving else rows)
        except Exception as error:
            if not self.forgiving:
                raise
            if len(rows) == 1:
                return Answers(np.array([math.nan]), repr(error))
            # Halve the batch, so that one bad string does not condemn the others.
            halves = [self._together(half) for half in np.array_split(rows, 2)]
            return Answers(np.concatenate([half.values for half in halves]), repr(error))
        return Answers(as_numbers(values, len(rows), "the vectorized objective"))
