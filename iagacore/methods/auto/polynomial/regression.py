"""Regression search: fit a polynomial to the archive, and optimize it among feasible strings.

Unlike probing it needs no particular string, so it learns under constraints and from earlier
results, and it spreads errors over all values where probing adds them up.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from iagacore._core.base.batch import Batch
from iagacore._core.base.bits import pack, unpack
from iagacore._core.model.feasible import mended
from iagacore._core.searches.search import Search, SharedState
from iagacore.checks import BitArray, Floats, Words
from iagacore.methods.auto.error import ErrorGauge
from iagacore.methods.auto.polynomial.fitting import MOST_TERMS, Fit, completed, fit
from iagacore.methods.auto.polynomial.probing import N_PASSES, Probing
from iagacore.methods.auto.polynomial.solving import FeasibleSolver, Solver, solve_linear
from iagacore.checks import Steps
from iagacore.methods.auto.probes import best_bits, thinking
from iagacore.methods.base import Task
from iagacore.model import Polynomial

MOST_ROWS = 12_000  # the latest, that are fitted
GROWTH = 0.25  # of the rows, between fits
N_SPARE = 10  # rows beyond the bits, without which a fit cannot be judged
USEFUL = 0.9  # of the variance explained; from there its optimum is worth an evaluation
TRUSTED = 0.99
FIRST_MOVES = 100  # of annealing, for each bit; they double while that finds nothing
MOST_DOUBLINGS = 8
MOVE_WORK = 200  # a move, with its share of a call to the constraint, in the solvers' operations


class Regression(Search):
    def __init__(self, shared: SharedState, gauge: ErrorGauge, task: Task, probing: Probing) -> None:
        super().__init__(shared)
        self._gauge, self._probing, self._random = gauge, probing, task.random
        self._linear = task.constraints.linear if task.constraints else []
        self._fit: Fit | None = None
        self._reach = 0.5  # the chance that a sample differs from the best string in a bit
        self._given_seen = 0
        self.is_learning, self.explained = True, 1.0
        self.n_misses = 0  # samples in a row that found no new feasible string
        self.work = 0.0  # of solving since its last record, which takes time but no evaluations
        self.n_fruitless = 0  # rounds of solving since its last record

    def is_needed(self) -> bool:
        return self._probing.hands_over or not math.isfinite(self.shared.best_value)

    def has_given_rows(self) -> bool:
        """Whether results from elsewhere are enough for a fit, and have not had one."""
        n_given = self.shared.archive.count - self.shared.nfev
        enough = self.n_bits + 2 < n_given and self.n_bits < MOST_TERMS
        return enough and self._given_seen == 0 and self.shared.nfev < n_given and not self.n_strands

    def trusted(self) -> Polynomial | None:
        return self._fit.polynomial if self._fit and self.explained >= TRUSTED else None

    def strand(self, probe: Batch) -> Steps[None]:
        self._rng = np.random.default_rng(self.shared.seed())
        if self._given_seen == 0 and not self.is_needed():
            yield from self._use_given(probe)
            return
        while not math.isfinite(self.shared.best_value):
            yield from self._sample(probe, 1)
            if self._probing.n_strands == 0 and not self.is_needed():
                return
        while True:
            yield from self._learn(probe)
            n_rows = self.shared.archive.count
            yield from self._solve(probe, lambda: self.shared.archive.count < n_rows * (1 + GROWTH))

    def _use_given(self, probe: Batch) -> Steps[None]:
        if math.isfinite(self.shared.best_value):
            fitted = yield from self._refit(probe)
            if fitted.error < math.sqrt(1 - USEFUL) * self._data()[1].std():
                yield from self._solve(probe, lambda: self.n_fruitless == 0)
        self._given_seen, self._fit, self.n_fruitless = self.shared.archive.count, None, 0

    def _learn(self, probe: Batch) -> Steps[None]:
        """Sample, and fit again, until fresh samples hold no surprise."""
        if self._fit is None:
            lacking = self.n_bits + N_SPARE - len(self._data()[1])
            yield from self._sample(probe, max(lacking, 2 * N_PASSES))
        while True:
            fitted = yield from self._refit(probe)
            if not self.is_learning:
                return
            strings, values = yield from self._sample(probe, N_PASSES)
            misses = fitted.polynomial(strings) - values
            miss, spread = np.sqrt(np.mean(misses**2)), values.std()
            # A first fit may lack pairs, so it gets the benefit of the doubt.
            self.explained = max(0.5, 1 - (miss / spread) ** 2) if spread else float(miss == 0)
            error = max(self._probing.error, self.shared.error, 1e-8 * spread)
            self.is_learning = miss > error * (3 + math.sqrt(self.n_bits))
            self.shared.stale = True
            if not self.is_learning:
                return
            if self.explained >= USEFUL:
                self.n_fruitless = 0
                yield from self._solve(probe, lambda: self.n_fruitless == 0)
            count = GROWTH * min(self.nfev + self.n_bits, MOST_ROWS)
            yield from self._sample(probe, int(count))

    def _data(self) -> tuple[BitArray, Floats]:
        packed, values = self.shared.archive.scored(self.shared.archive.count - MOST_ROWS)
        finite = np.abs(values[:, 0]) < 1e150
        return unpack(packed[finite], self.n_bits), values[finite, 0]

    def _refit(self, probe: Batch) -> Steps[Fit]:
        strings, values = self._data()
        start = self._fit.polynomial if self._fit else self._probing.learned()
        if start and (start.warp.shape or len(start.coefficients) > MOST_TERMS or not len(values)):
            self._fit = Fit(start, self._probing.error)
        elif len(values):
            reference = start.reference if start else strings.mean(0) > 0.5
            work = fit(strings, values, reference, completed(start.terms()) if start else [])
            self._fit = yield from thinking(probe, work)
        else:
            self._fit = yield from thinking(probe, fit(*self._nothing(), []))
        return self._fit

    def _nothing(self) -> tuple[BitArray, Floats, BitArray]:
        best = best_bits(self.shared)
        return best[None], np.zeros(1), best

    def _sample(self, probe: Batch, count: int) -> Steps[tuple[BitArray, Floats]]:
        """Evaluate feasible strings that are as random as the constraints let them be."""
        found: list[Words] = []
        values: list[float] = []
        while len(values) < count:
            rows = []
            for _ in range(min(count - len(values), max(self.shared.width, 4))):
                rows.append((yield from thinking(probe, self._draw())))
            probe.load(np.concatenate(rows))
            nfev = self.nfev
            yield
            results = probe.results()[:, 0]
            finite = (np.abs(results) < 1e150) & (self.nfev > nfev or self.n_misses > N_PASSES)
            self.n_misses = 0 if self.nfev > nfev and finite.any() else self.n_misses + 1
            self.shared.stale |= self.n_misses > 0
            found.append(probe.packed()[finite])
            values += results[finite].tolist()
        return unpack(np.concatenate(found), self.n_bits), np.array(values)

    def _draw(self) -> Steps[Words]:
        shared, rng = self.shared, self._rng
        start = best_bits(shared) ^ (rng.random(self.n_bits) < self._reach)
        packed = pack(start, self.n_bits, "x")
        found = yield from mended(shared, packed)
        if found is None and self._linear and self.n_misses < 3:
            found = solve_linear(shared, start - rng.random(self.n_bits), self._linear)
        self._reach *= 0.7 if found is None else 1.2
        self._reach = min(0.5, max(self._reach, 2 / self.n_bits))
        return packed if found is None else found

    def _solve(self, probe: Batch, goes_on: Callable[[], bool]) -> Steps[None]:
        """Rounds of optimizing the fit. After the first, its coefficients vary by their errors."""
        assert self._fit is not None
        shared, polynomial, error = self.shared, self._fit.polynomial, self._fit.error
        restricted, blur = False, 0.0
        while goes_on():
            n_records, solver = self.n_records, Solver(polynomial, shared, self._random)
            last = None
            while not restricted and (record := solver.next()) is not None:
                last = record
                yield from thinking(probe, iter([None]))
            self.work += solver.work
            if last is not None:
                restricted = not self._is_feasible(last)
            if restricted:
                n_moves = (FIRST_MOVES << min(self.n_fruitless, MOST_DOUBLINGS)) * self.n_bits
                self.work += MOVE_WORK * n_moves
                feasible = FeasibleSolver(polynomial, shared, self._linear * (self.n_fruitless < 2))
                last = yield from thinking(probe, feasible.next(n_moves))
            probe.load(shared.best_string if last is None else last)
            yield
            self.n_fruitless = 0 if self.n_records > n_records else self.n_fruitless + 1
            self.work *= self.n_fruitless > 0
            shared.stale = True
            if 0 < error < math.inf:
                blur = error / polynomial.warp.scale * self._rng.random()
                exact = self._fit.polynomial.coefficients
                varied = exact + blur * self._rng.standard_normal(len(exact))
                polynomial = replace(polynomial, coefficients=varied)

    def _is_feasible(self, packed: Words) -> bool:
        gate = self.shared.gate
        return bool((gate.canonical(packed) == packed).all() and gate.violations(packed)[0] == 0)
