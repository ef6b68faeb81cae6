"""All that other packages may read of a built-in problem, beyond what its users can."""

from copy import copy
from dataclasses import dataclass

from iagacore._core.fitness.fitness import Fitness
from iagacore._core.fitness.parts import Parts
from iagacore.problems.base import Problem


@dataclass(frozen=True)
class Statement:
    problem: Problem

    @property
    def fitness(self) -> Fitness | None:
        """None for a subclass that computes its own values, and so is an ordinary function."""
        return self.problem._kernel if type(self.problem).__call__ is Problem.__call__ else None

    @property
    def hard(self) -> Fitness | None:
        """Its own constraints, which hold for a subclass too."""
        return self.problem._kernel if self.problem._kernel.constrained else None

    @property
    def is_open(self) -> bool:
        """Whether it is searched as a built-in problem, and not like any function."""
        return self.fitness is not None and not self.problem._is_black_box

    @property
    def parts(self) -> Parts | None:
        return self.problem._parts if self.is_open else None

    @property
    def digest(self) -> str | None:
        return self.problem._digest if self.fitness else None

    def known_optimum(self, sign: float) -> float | None:
        """Signed, if it is known without search for this sense."""
        optimum = self.problem._known_optimum
        is_own = self.fitness is not None and sign == self.problem._sign
        return sign * optimum if is_own and optimum is not None else None


def statement_of(objective: object) -> Statement | None:
    return Statement(objective) if isinstance(objective, Problem) else None


def as_black_box(problem: Problem) -> Problem:
    """A twin that is searched, cached and budgeted like any function, only faster."""
    twin = copy(problem)
    twin._is_black_box, twin._kernel = True, problem._kernel
    return twin
