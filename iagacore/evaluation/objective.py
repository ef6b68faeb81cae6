"""What an objective says of itself, and how it is called."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from traceback import format_exception
from typing import Any, NamedTuple, Self

import numpy as np

from iagacore._core.gate.values import as_number, as_values
from iagacore.checks import Sense, Words
from iagacore.problems import Problem
from iagacore.space import Space


def stated_bits(objective: object) -> int | None:
    """The length of the strings, from a built-in problem or one of the ioh package."""
    if isinstance(objective, Problem):
        return objective.n_bits
    if not is_ioh(objective):
        return None
    bounds = objective.bounds  # type: ignore[attr-defined]
    if np.asarray(bounds.lb).dtype.kind == "f" or np.any(bounds.lb != 0) or np.any(bounds.ub != 1):
        raise ValueError(
            f"{objective!r} is not over bits; wrap it in a function of named Int or Float settings"
        )
    return int(objective.meta_data.n_variables)  # type: ignore[attr-defined]


def stated_sense(objective: Any) -> Sense:
    if is_ioh(objective):
        return "min" if objective.meta_data.optimization_type.name == "MIN" else "max"
    sense: Sense = getattr(objective, "sense", "max")
    return sense


def is_ioh(objective: object) -> bool:
    return hasattr(getattr(objective, "meta_data", None), "n_variables")


class Failure(float):
    """NaN in place of a value, with the error that was forgiven."""

    error: str
    details: str

    @classmethod
    def of(cls, error: BaseException) -> Self:
        failure = cls(math.nan)
        failure.error = f"{type(error).__name__}: {error}"
        failure.details = "".join(format_exception(error))
        return failure


class Answers(NamedTuple):
    """The values of the first strings of a call: of all, unless `error` cut it short."""

    values: Any
    error: Exception | None = None


@dataclass(frozen=True)
class Caller:
    """Takes packed strings to the objective. It travels to workers."""

    objective: Callable[[Any], Any]
    space: Space
    n_objectives: int
    vectorized: bool
    forgiving: bool

    def __call__(self, packed: Words) -> Answers:
        if self.vectorized:
            return Answers(self._together(packed))
        values: list[Any] = []
        function = self.on_one_string
        try:
            for x in self.space.decode(packed):
                values.append(self._checked(function(x)))
        except Exception as error:
            return Answers(values, error)
        return Answers(values)

    @property
    def on_one_string(self) -> Callable[[Any], Any]:
        return self._forgive if self.forgiving else self.objective

    def _forgive(self, strings: Any) -> Any:
        try:
            return self.objective(strings)
        except Exception as error:
            return Failure.of(error)

    def _checked(self, value: Any) -> Any:
        if isinstance(value, Failure):
            return value
        if self.n_objectives == 1:
            return as_number(value, "the objective")
        return as_values([value], 1, self.n_objectives, "the objective")[0]

    def _together(self, packed: Words) -> Any:
        values = self.on_one_string(self.space.decode(packed))
        if not isinstance(values, Failure):
            return as_values(values, len(packed), self.n_objectives, "the vectorized objective")
        if len(packed) == 1:
            return [values]
        # Halve the batch, so that one bad string does not condemn the others.
        return [value for half in np.array_split(packed, 2) for value in self._together(half)]
