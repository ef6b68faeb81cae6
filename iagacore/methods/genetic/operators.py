"""IAGA's operator types: the first operators of each, and how new ones are bred."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from iagacore._core.genetic.crossover import Crossover
from iagacore._core.genetic.mutation import Mutation
from iagacore._core.genetic.operator import OperatorKernel, PythonOperator
from iagacore.adaptation.oas import Breeder
from iagacore.adaptation.records import Event
from iagacore.checks import BitArray
from iagacore.methods.base import Task

N_MUTATIONS = 8


class Operator(ABC):
    """An operator type of your own, for `IAGA(operators=[...])`.

    An instance is one operator, and its attributes are its parameters. RAS sets the rate of each;
    OAS replaces the worst instance of a class by the `offspring` of the best.
    """

    n_parents: int = 1

    @abstractmethod
    def apply(self, parents: BitArray, rng: "np.random.Generator") -> ArrayLike:
        """One child from `parents`, a boolean matrix of `n_parents` rows that you may change."""

    def offspring(self, mate: Self, rng: "np.random.Generator") -> Self:
        """A new operator, with parameters from this one's and the mate's. By default a copy."""
        return deepcopy(self)

    def learn(self, parents: BitArray, child: BitArray, event: Event) -> None:  # noqa: B027
        """Learn-as-you-go: IAGA+ calls this for each child once its value is known."""


@dataclass(frozen=True)
class OperatorType:
    name: str
    operators: Sequence[OperatorKernel]
    reward: float  # that each starts with
    breed: Breeder


def mutation_flex(n_bits: int, reinforce_plateaus: bool) -> OperatorType:
    """Flip probabilities start evenly spread, in the logarithm, from 2 / n_bits to a half."""
    chances = [2 / n_bits * (n_bits / 4) ** (j / (N_MUTATIONS - 1)) for j in range(N_MUTATIONS)]
    operators = [Mutation(n_bits, 1, min(p, 0.5), reinforce_plateaus) for p in chances]
    return OperatorType("mutation", operators, 0.05, _breed_mutation)


def _breed_mutation(best: Mutation, mate: Mutation, random: Random) -> Mutation:
    uniform, n_bits = random.random, best.n_bits
    # The order of records favours doing little, so without a floor `a` would sink towards 0.
    a = min(max(math.sqrt(best.a * mate.a) * math.exp(random.gauss(0, 0.3)), 0.5), 1.0)
    length = max(1, int(0.01 * n_bits * 50 ** uniform()))
    return best.blend(mate, a, int(n_bits * uniform()), length, uniform() < 0.5)


def crossover_flex(n_bits: int, max_cuts: int | None) -> OperatorType:
    most = max(1, n_bits // 2 if max_cuts is None else min(max_cuts, n_bits - 1))
    operators = [Crossover(n_bits, min(max(1, round(n_bits / part)), most)) for part in (10, 5)]
    return OperatorType("crossover", operators, 1.0, partial(_breed_crossover, most))


def _breed_crossover(most: int, best: Crossover, mate: Crossover, random: Random) -> Crossover:
    n_cuts = int(best.n_cuts * math.exp(random.gauss(0, 0.5)) + random.random())
    return Crossover(best.n_bits, min(max(1, n_cuts), most))


def user_types(operators: Sequence[Operator], task: Task) -> list[OperatorType]:
    """One type for each class. The run works on copies, so the settings stay as they were."""
    if not operators:
        return []
    rng = np.random.default_rng(task.seed())

    def wrap(operator: Operator) -> PythonOperator:
        learns = type(operator).learn is not Operator.learn
        return PythonOperator(task.n_bits, operator, rng, list(Event) if learns else None)

    def breed(best: PythonOperator, mate: PythonOperator, random: Random) -> PythonOperator:
        child, kind = best.operator.offspring(mate.operator, rng), type(best.operator)
        if not isinstance(child, kind) or child.n_parents != best.n_parents:
            raise TypeError(
                f"{kind.__name__}.offspring must return a {kind.__name__} "
                f"with the same n_parents, not {child!r}"
            )
        return wrap(child)

    return [
        OperatorType(
            kind.__name__,
            [wrap(deepcopy(one)) for one in operators if type(one) is kind],
            1.0,
            breed,
        )
        for kind in dict.fromkeys(map(type, operators))
    ]
