"""The default method: several searches, with RAS sharing the budget among them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from iagacore import checks
from iagacore._core.auto.boundary import Boundary
from iagacore._core.auto.census import Census
from iagacore._core.auto.frequencies import Frequencies
from iagacore._core.auto.learner import Learner
from iagacore._core.auto.opening import Opening
from iagacore._core.auto.plateau import Plateau
from iagacore._core.auto.portfolio import Portfolio
from iagacore._core.auto.pyramid import Pyramid
from iagacore._core.auto.search import Board, Search
from iagacore._core.auto.tabu import LazyTabu
from iagacore._core.auto.walk import Walk
from iagacore._core.fitness.parts import Parts
from iagacore._core.solvers.method import SolverMethod
from iagacore.adaptation.ras import RAS
from iagacore.adaptation.records import defeats
from iagacore.methods.base import Method, Strategy, Task
from iagacore.methods.model import Model, solver_for
from iagacore.result import Series
from iagacore.solving import ModelSolver


@dataclass(frozen=True, kw_only=True)
class Auto(Method):
    """Learns the objective's structure where it can, and searches without it where it cannot.

    Parameters
    ----------
    batch_size
        Strings proposed at once. By default 1, or enough for `workers` or `vectorized`.
    use_structure
        With False, a built-in problem is a black box like any function.
    """

    batch_size: int | None = None
    use_structure: bool = True

    def __post_init__(self) -> None:
        if self.batch_size is not None:
            self._whole("batch_size", 1, 100_000)
        checks.flag("use_structure", self.use_structure)

    def _check(self, n_bits: int) -> None:
        # Each strand keeps about 16 bytes a bit.
        checks.within_limit("batch_size times n_bits", (self.batch_size or 1) * n_bits, 2**28)

    def _needs_cache(self, stated: Parts | None) -> bool:
        return stated is None or not self.use_structure

    def _start(self, task: Task) -> Strategy:
        if task.stated is not None and self.use_structure:
            return Stated(task, task.stated)
        return BlackBox(task, self.batch_size or task.batch_size)


def _shares(samples: Sequence[dict[str, float]]) -> Series:
    """One series for each search; a sample holds their weights."""
    names = list(samples[-1])
    weights = np.array([[sample.get(name, 0) for name in names] for sample in samples], float)
    totals = weights.sum(1, keepdims=True)
    shares = weights / np.where(totals > 0, totals, 1)
    return {f"{name}_share": shares[:, i] for i, name in enumerate(names)}


class BlackBox(Strategy):
    """A search's share is its RAS reward times the promise that it sees in its own progress."""

    adapts = True
    summarize = staticmethod(_shares)

    def __init__(self, task: Task, width: int) -> None:
        board = Board(task.n_bits, width, task.seed())
        self._learner = Learner(board, partial(solver_for, task.random))
        self._searches: dict[str, Search] = {"frequencies": Frequencies(board, task.noisy)}
        if not task.noisy:  # these build on single values
            self._searches |= {
                "opening": Opening(board),
                "model": self._learner,
                "boundary": Boundary(board, self._learner),
                "plateau": Plateau(board),
                "pyramid": Pyramid(board),
                "tabu": LazyTabu(board),
                "walk": Walk(board),
                "census": Census(board),
            }
        # The paper's gain would let one search's small records take nearly the whole budget.
        self._sign, self._ras = task.sign, RAS([0.5] * len(self._searches), gamma=0.4)
        self._portfolio = Portfolio(board, list(self._searches.values()), task.gate, task.seed())
        super().__init__(self._portfolio)

    def adapt(self) -> None:
        tallies = self._portfolio.end_round()
        self._ras.update(defeats([(n_records, 0, 0, nfev or 1) for n_records, nfev in tallies]))
        self._portfolio.reward(self._ras.rewards)

    def sample(self) -> dict[str, float]:
        return dict(zip(self._searches, self._portfolio.weights(), strict=True))

    def model(self) -> Callable[[], Model] | None:
        learned = self._learner.learned()
        return partial(Model, learned, self._sign) if learned else None

    def default_evaluations(self, *, compiled: bool) -> int | None:
        return super().default_evaluations(compiled=False)


class Stated(Strategy):
    """Nothing to learn: solve the problem's own model. One move counts as one evaluation."""

    summarize = staticmethod(_shares)

    def __init__(self, task: Task, parts: Parts) -> None:
        self._solver = ModelSolver(parts, task.sign, task.random, stated=True)
        super().__init__(SolverMethod(task.n_bits, self._solver, task.seed()))

    def sample(self) -> dict[str, float]:
        return self._solver.shares()

    def default_evaluations(self, *, compiled: bool) -> int | None:
        return max(10_000_000, 100 * self.kernel.batch.n_bits)
