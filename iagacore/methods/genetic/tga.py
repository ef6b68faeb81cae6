"""The traditional genetic algorithm of the IAGA paper, and what the adaptive ones share with it."""

from dataclasses import dataclass

from iagacore import checks
from iagacore._core.genetic.crossover import Crossover
from iagacore._core.genetic.generation import GeneticAlgorithm
from iagacore._core.genetic.mutation import Mutation
from iagacore._core.genetic.operator import OperatorKernel
from iagacore.methods.base import Method, Strategy, Task


@dataclass(frozen=True, kw_only=True)
class Genetic(Method):
    population: int = 500
    rank_pressure: float = 0.7
    clone_guard: bool = False

    def __post_init__(self) -> None:
        self._whole("population", 2, checks.MAX_POPULATION)
        checks.real("rank_pressure", self.rank_pressure, 0.01, 1)
        checks.flag("clone_guard", self.clone_guard)

    def _check(self, n_bits: int) -> None:
        checks.batch_fits("population", self.population, n_bits)

    def _kernel(
        self, task: Task, operators: list[OperatorKernel], *, learns: bool
    ) -> GeneticAlgorithm:
        return GeneticAlgorithm(
            operators,
            task.seed(),
            population=self.population,
            pressure=self.rank_pressure,
            guards_clones=self.clone_guard,
            learns=learns,
            elitist=not task.noisy,  # or a lucky parent would breed for ever
        )


@dataclass(frozen=True, kw_only=True)
class TGA(Genetic):
    """The paper's baseline: one-point crossover and bit-flip mutation at fixed rates.

    Parameters
    ----------
    population
        Parents kept, and offspring made each generation.
    rank_pressure
        Rank r breeds with weight `rank_pressure ** r`, so lower is greedier.
    clone_guard
        Flip one bit of an offspring that equals a parent.
    crossover_rate, mutation_rate
        Shares of the offspring; the rest are copies.
    flip_probability
        Of each bit of a mutant.
    """

    crossover_rate: float = 0.5
    mutation_rate: float = 0.3
    flip_probability: float = 0.025

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("crossover_rate", "mutation_rate", "flip_probability"):
            checks.real(name, getattr(self, name), 0, 1)
        checks.real(
            "crossover_rate + mutation_rate", self.crossover_rate + self.mutation_rate, 0, 1
        )

    def _start(self, task: Task) -> Strategy:
        n_bits, size = task.n_bits, self.population
        operators = [
            Mutation(n_bits, 1, self.flip_probability),
            Crossover(n_bits, 1),
            OperatorKernel(n_bits),
        ]
        kernel = self._kernel(task, operators, learns=False)
        kernel.allot([round(self.mutation_rate * size), round(self.crossover_rate * size), size])
        return Strategy(kernel)
