"""The operator adaptive system (IAGA paper, sections 3.2 and 3.3)."""

from collections.abc import Callable
from random import Random
from typing import Any

# Makes a new operator from two of its type, which may be the same one.
Breeder = Callable[[Any, Any, Random], Any]


def evolve(
    operators: list[Any],
    members: range,
    breed: Breeder,
    defeats: list[int],
    rewards: list[float],
    random: Random,
) -> int:
    """One generation of an operator GA: the best of a type breed, and the worst gives way.

    The child inherits its parents' mean reward. Returns its place among the operators.
    """
    uniform = random.random
    ranked = sorted([(defeats[i] + uniform(), i) for i in members])  # ties fall at random
    worst, best = ranked[0][1], ranked[-1][1]
    mate = ranked[-2][1] if len(ranked) > 2 else best
    operators[worst] = breed(operators[best], operators[mate], random)
    rewards[worst] = (rewards[best] + rewards[mate]) / 2
    return worst
