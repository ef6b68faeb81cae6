"""Integrated-adaptive genetic algorithms (Gheorghieș, Luchian and Gheorghieș 2005)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from iagacore import checks
from iagacore._core.genetic.mutation import Mutation
from iagacore.adaptation import oas
from iagacore.adaptation.ras import RAS, allot
from iagacore.adaptation.records import defeats
from iagacore.checks import Series
from iagacore.methods.base import Strategy, Task
from iagacore.methods.genetic.operators import Operator, crossover_flex, mutation_flex, user_types
from iagacore.methods.genetic.tga import Genetic


@dataclass(frozen=True, kw_only=True)
class IAGA(Genetic):
    """A genetic algorithm that adapts its operators' rates (RAS) and parameters (OAS).

    Parameters
    ----------
    population, rank_pressure, clone_guard
        As for `TGA`.
    delta, beta, gamma
        An operator's reward becomes `delta * reward + beta + gamma * operators_defeated`.
    max_cuts
        Of crossover-flex; by default half the bits.
    ras, oas
        Without RAS all rates are equal; without OAS the first operators stay.
    operators
        Instances of your own `Operator` types, which join the built-in two.
    """

    clone_guard: bool = True
    delta: float = 0.8
    beta: float = 0.1
    gamma: float = 1.0
    max_cuts: int | None = None
    ras: bool = True
    oas: bool = True
    operators: Sequence[Operator] = ()

    _learns: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.real("delta", self.delta, 0, 1)
        checks.real("beta", self.beta, 1e-9, 1e9)
        checks.real("gamma", self.gamma, 0, 1e9)
        checks.flag("ras", self.ras)
        checks.flag("oas", self.oas)
        if self.max_cuts is not None:
            self._whole("max_cuts")
        object.__setattr__(self, "operators", tuple(self.operators))
        for operator in self.operators:
            if not isinstance(operator, Operator):
                raise TypeError(f"operators must be instances of Operator, not {operator!r}")
            checks.integer("n_parents", operator.n_parents, 1, min(self.population, 1000))

    def _start(self, task: Task) -> Strategy:
        return IntegratedAdaptation(self, task)


@dataclass(frozen=True, kw_only=True)
class IAGAPlus(IAGA):
    """`IAGA` with learn-as-you-go: each flip's outcome changes the chance of that flip.

    Parameters
    ----------
    plateau_reinforcement
        A flip that leaves the value as it was grows more likely, like one that improves it.
    """

    plateau_reinforcement: bool = True

    _learns: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.flag("plateau_reinforcement", self.plateau_reinforcement)


class IntegratedAdaptation(Strategy):
    adapts = True

    def __init__(self, settings: IAGA, task: Task) -> None:
        types = [
            mutation_flex(task.n_bits, getattr(settings, "plateau_reinforcement", False)),
            crossover_flex(task.n_bits, settings.max_cuts),
            *user_types(settings.operators, task),
        ]
        self._settings, self._random = settings, task.random
        self._operators = [operator for kind in types for operator in kind.operators]
        self._members: dict[str, range] = {}
        self._evolving: list[tuple[range, oas.Breeder]] = []
        rewards: list[float] = []
        for kind in types:
            members = range(len(rewards), len(rewards) + len(kind.operators))
            rewards += [kind.reward] * len(members)
            self._members[kind.name + "'" * (kind.name in self._members)] = members
            if settings.oas and len(members) > 1:
                self._evolving.append((members, kind.breed))
        self._ras = RAS(rewards, settings.delta, settings.beta, settings.gamma)
        self._ga = settings._kernel(task, self._operators, learns=settings._learns)
        self.summarize = partial(_rates, self._members)  # type: ignore[method-assign]
        super().__init__(self._ga)
        self._allot()

    def adapt(self) -> None:
        ga, operators = self._ga, self._operators
        chi = defeats(ga.events())
        self._ras.update(chi)
        for members, breed in self._evolving:
            place = oas.evolve(operators, members, breed, chi, self._ras.rewards, self._random)
            ga.install(place, operators[place])
        self._allot()

    def _allot(self) -> None:
        rewards = self._ras.rewards if self._settings.ras else [1.0] * len(self._operators)
        self._counts = allot(rewards, self._settings.population, self._random.random())
        self._ga.allot(self._counts)

    def sample(self) -> list[int]:
        return self._counts

    def sites(self) -> Callable[[], Series]:
        busiest = self._operators[max(self._members["mutation"], key=self._counts.__getitem__)]
        assert isinstance(busiest, Mutation)
        p01, p10 = busiest.chances()
        return partial(dict, p01=p01, p10=p10)


def _rates(members: dict[str, range], samples: Sequence[list[int]]) -> Series:
    rates = np.array(samples) / np.sum(samples, axis=1, keepdims=True)
    by_type = {f"{name}_rate": rates[:, places].sum(1) for name, places in members.items()}
    return {"rates": rates, **by_type}
