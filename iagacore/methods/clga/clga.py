"""The collective learning genetic algorithm (Riopka 2003)."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from iagacore import checks
from iagacore._core.clga.collective import CollectiveLearning
from iagacore.checks import Floats, Series
from iagacore.methods.base import Method, Strategy, Task
from iagacore.methods.clga import certainty
from iagacore.methods.clga.dealing import deal

MAX_BINS = 2**26
MOST_BY_DEFAULT = 50_000  # detectors; a step takes a millisecond by then


@dataclass(frozen=True, kw_only=True)
class CLGA(Method):
    """Chromosomes that learn which bits go with good values, and recombine what they know.

    Parameters
    ----------
    population
        M; 20 unless `combination_ratio` sets it.
    combination_ratio
        How many copies of each possible detector the population holds (the paper's equation 1).
    detectors
        d, for each chromosome; by default three for every four bits, as in the paper, up to 50,000.
    k
        Sites that one detector watches.
    mates
        m, inspected and interrogated each generation.
    history
        h, the strings that a chromosome remembers having made.
    superposition
        The fraction of the sites that interrogation writes.
    """

    population: int | None = None
    combination_ratio: float | None = None
    detectors: int | None = None
    k: int = 1
    mates: int = 1
    history: int = 4
    superposition: float = 0.15

    def __post_init__(self) -> None:
        if self.population is not None:
            self._whole("population", 2, checks.MAX_POPULATION)
            if self.combination_ratio is not None:
                raise ValueError("give population or combination_ratio, not both")
        if self.combination_ratio is not None:
            checks.real("combination_ratio", self.combination_ratio, 1e-300, 1e300)
        if self.detectors is not None:
            self._whole("detectors")
        self._whole("k")
        self._whole("mates")
        self._whole("history", 1, 10_000)
        checks.real("superposition", self.superposition, 0, 1)

    def sizes(self, n_bits: int) -> tuple[int, int]:
        """The population and the detectors of each chromosome, on strings of this length."""
        if self.k > n_bits:
            raise ValueError(f"k={self.k} is more than the {n_bits} bits of a string")
        checks.within_limit(f"the 2^{self.k} bins of a detector", 2 ** min(self.k, 64), MAX_BINS)
        n_sets, population = math.comb(n_bits, self.k), self.population or 20
        affordable = max(1, (MAX_BINS >> self.k) // population)
        usual = min((3 * n_bits + 2) // 4, MOST_BY_DEFAULT)
        detectors = self.detectors or min(usual, n_sets, affordable)
        if detectors > n_sets:
            raise ValueError(
                f"detectors={detectors} is more than the {n_sets} combinations "
                f"of k={self.k} among {n_bits} sites"
            )
        if self.combination_ratio is not None:
            population = math.ceil(Fraction(str(self.combination_ratio)) * n_sets / detectors)
            checks.within_limit("the population", population, checks.MAX_POPULATION)
        if self.mates >= population:
            raise ValueError(f"mates={self.mates} needs a population above that, not {population}")
        checks.within_limit("the detectors' bins", population * detectors << self.k, MAX_BINS)
        checks.batch_fits("population times history", population * (self.history + 32), n_bits)
        return population, detectors

    def _check(self, n_bits: int) -> None:
        self.sizes(n_bits)

    def _start(self, task: Task) -> Strategy:
        sites = deal(task.n_bits, self.k, *self.sizes(task.n_bits), task.seed())
        kernel = CollectiveLearning(
            task.n_bits,
            sites,
            task.seed(),
            n_mates=self.mates,
            history=self.history,
            n_sites=int(self.superposition * task.n_bits + 0.5),
        )
        return Certain(kernel) if self.k == 1 else Strategy(kernel)


class Certain(Strategy):
    """Traces average bit certainty, which the paper defines for single-site detectors only."""

    def __init__(self, kernel: CollectiveLearning) -> None:
        super().__init__(kernel)
        self._detectors = kernel.detectors

    def sample(self) -> Floats:
        return certainty.condensed(self._detectors.statistics())

    @staticmethod
    def summarize(samples: Sequence[Floats]) -> Series:
        return certainty.averages(samples)

    def sites(self) -> Callable[[], Series]:
        return partial(certainty.by_site, self._detectors.statistics())
