"""Surrogate search: evaluate the string from which a Gaussian process expects most."""

import numpy as np

from iagacore._core.base.batch import Batch
from iagacore._core.searches.moves import neighbours, offspring
from iagacore._core.searches.search import Search, SharedState
from iagacore.checks import Floats, Ints, Steps, Words
from iagacore.methods.auto.surrogate.acquisition import (
    BOLD,
    Acquisition,
    count_dominating,
    hypervolume_gain,
    improvement,
)
from iagacore.methods.auto.surrogate.process import P, Regressor
from iagacore.methods.auto.surrogate.values import bent, finite, standardized

# Strings in which each setting's values are evenly spread open the run: one for so many variables.
FEWEST_START, MOST_START, VARIABLES_PER_START = P.get("s0", 3), P.get("s1", 18), P.get("sv", 3)
N_BEST, N_LATEST = 200, 50  # rows that it trains on, past their sum
CAPACITY = 320  # with those that come between two tunings, or are in flight
MOST_READ = 2000  # of the archive's latest entries at once
GROWTH = P.get("growth", 0.12)  # of the rows, between tunings
N_RANDOM = P.get("random", 100)
N_CHILDREN = P.get("children", 0)
MOST_NEIGHBOURS = 200
MOST_CLIMB = P.get("climb", 8)  # steps of one ascent
WIDE = P.get(
    "wide", 20
)  # variables; with more, an ascent from anywhere but the best string leads nowhere
MOST_TRIED = 100  # candidates whose feasibility is asked for in one step


class Surrogate(Search):
    def __init__(self, shared: SharedState, *, noisy: bool) -> None:
        super().__init__(shared, parallel=True)
        self._rng, self._noisy = np.random.default_rng(shared.seed()), noisy
        n_objectives, n_variables = shared.archive.n_objectives, shared.layout.n_variables
        self._regressors = [
            Regressor(shared.layout, CAPACITY, noisy=noisy) for _ in range(n_objectives)
        ]
        count = min(max(FEWEST_START, shared.layout.count_effects() // VARIABLES_PER_START), MOST_START)
        self._n_start = count = count + P.get('extra', 3) * (noisy or n_objectives > 1)
        strata = self._rng.permuted(np.tile(np.arange(count), (n_variables, 1)), axis=1).T
        self._start = list(self._strings((strata + self._rng.random(strata.shape)) / count))
        self._packed, self._values = shared.archive.scored(shared.archive.count)
        self._n_read = self._n_loaded = self._n_untuned = 0
        self._in_flight: dict[bytes, None] = {}
        self.n_misses = 0

    def strand(self, probe: Batch) -> Steps[None]:
        probe.impatient = True
        while True:
            found = self._choose()
            self.n_misses = 0 if len(found) else self.n_misses + 1
            self.shared.stale |= self.n_misses > 0 or self.nfev % 4 == 0
            self._in_flight |= dict.fromkeys(row.tobytes() for row in found)
            probe.load(found if len(found) else self._random(1))
            yield

    def favourite(self) -> bytes | None:
        """The evaluated string with the best posterior mean."""
        self._read()
        if len(self._values) < self._n_start or np.isnan(self._values).all():
            return None
        self._condition()
        means = self._regressors[0].process.predict(self._packed, False)[0]
        best: bytes = self._packed[
            np.where(np.isnan(self._values[:, 0]), -np.inf, means).argmax()
        ].tobytes()
        return best

    def _choose(self) -> Words:
        """One string that is new and feasible, or none."""
        self._read()
        while self._start and len(self._values) + len(self._in_flight) < self._n_start:
            if len(found := self._first_usable(self._start.pop()[None])):
                return found
        if len(self._values) < 2 or np.isnan(self._values).all():
            return self._first_usable(self._random(N_RANDOM))
        values, processes = self._condition(), [one.process for one in self._regressors]
        if (self._noisy and P.get('npm', 1)) or P.get('pm'):
            values = processes[0].predict(self._packed, False)[:1].T
        leaders = self._packed[self._ranking(values)]
        if self._in_flight:  # they are believed to turn out as predicted
            out = np.frombuffer(b"".join(self._in_flight), np.uint64)
            values = np.r_[values, np.transpose([one.predict(out, False)[0] for one in processes])]
        if len(processes) == 1:
            if P.get('alt'):
                BOLD[1] = P['alt'][self.nfev % len(P['alt'])]
            acquisition = improvement(processes[0], values.max() + P.get("xi", 0))
        else:
            seen = zip(values[: len(self._values)].T, self._values.T, strict=True)
            scales = [(np.sort(warped), np.sort(finite(own))) for warped, own in seen]
            acquisition = hypervolume_gain(processes, values, scales)
        if self.shared.layout.n_variables > WIDE and len(processes) == 1:
            found = self._ascend(acquisition, leaders[:1], leaders[:0])
            if len(found):
                return found
        others = np.concatenate([self._random(N_RANDOM), self._children(leaders[:8])])
        return self._ascend(
            acquisition,
            leaders[: 1 if len(processes) == 1 else P.get("mstarts", 2)],
            others,
        )

    def _ascend(self, acquisition: Acquisition, starts: Words, others: Words) -> Words:
        """Steepest ascent by single settings, from each start and from the best of the others."""
        found, top = starts[:0], -1.0
        paths = [neighbours(self.shared, start[None], MOST_NEIGHBOURS) for start in starts]
        for candidates in [*paths, others]:
            level = -1.0
            for _ in range(MOST_CLIMB):
                candidates = candidates[self.shared.gate.are_new(candidates)]
                if not len(candidates):
                    break
                gains = acquisition(candidates)
                order = np.argsort(-gains, kind="stable")
                best = self._first_feasible(candidates, order[gains[order] > level])
                if best is None:
                    break
                string, level = candidates[best : best + 1], gains[best] * 1.001
                if gains[best] > top:
                    found, top = string, gains[best]
                candidates = neighbours(self.shared, string, MOST_NEIGHBOURS)
        return found

    def _read(self) -> None:
        archive = self.shared.archive
        if self._n_read == archive.count:
            return
        if archive.n_corrections != getattr(self, "_n_corrections", 0):
            self._n_corrections, self._n_read, self._n_loaded = archive.n_corrections, 0, 0
            self._packed, self._values = self._packed[:0], self._values[:0]
        packed, values = archive.scored(self._n_read)
        for row in packed if self._in_flight else ():
            self._in_flight.pop(row.tobytes(), None)
        self._n_read, self._n_untuned = archive.count, self._n_untuned + len(values)
        values[np.isnan(values).any(1)] = np.nan
        self._packed = np.concatenate([self._packed, packed])
        self._values = np.concatenate([self._values, values])
        if len(self._values) > CAPACITY - 32:
            old = np.column_stack([finite(column) for column in self._values[:-N_LATEST].T])
            latest = np.arange(len(old), len(self._values))
            kept = np.append(np.sort(self._ranking(old)[:N_BEST]), latest)
            self._packed, self._values, self._n_loaded = self._packed[kept], self._values[kept], 0

    def _condition(self) -> Floats:
        """Bring the processes up to date, and return the values as they see them."""
        values = np.column_stack([standardized(column) for column in self._values.T])
        tunes = self._n_untuned > GROWTH * len(values)
        if P.get("fam"):
            self._c = getattr(self, "_c", [1.0] * len(self._regressors))
            for k, regressor in enumerate(self._regressors):
                if tunes and len(values) > 5:
                    process = regressor.process
                    process.load(self._n_loaded, self._packed[self._n_loaded :])
                    base = process.condition(np.zeros(len(values)))
                    def merit(c):
                        z, slope = bent(self._values[:, k], c)
                        return slope * P.get("jac", 1) - len(z) / 2 * np.log(base - process.condition(z) + 1e-9)
                    self._c[k] = max(P["fam"], key=merit)
                values[:, k] = P.get("keep", 0) * values[:, k] + (1 - P.get("keep", 0)) * bent(self._values[:, k], self._c[k])[0]
        out = np.frombuffer(b"".join(self._in_flight), np.uint64)
        for regressor, column in zip(self._regressors, values.T, strict=True):
            if tunes:
                regressor.tune(self._packed, column)
            else:
                regressor.process.load(self._n_loaded, self._packed[self._n_loaded :])
            regressor.process.load(len(values), out)
            regressor.process.condition(column)
        self._n_loaded, self._n_untuned = len(values), 0 if tunes else self._n_untuned
        return values

    def _ranking(self, values: Floats) -> Ints:
        """The best rows first; with several objectives, the front in random order."""
        if values.shape[1] == 1:
            return np.argsort(-values[:, 0], kind="stable")
        ranks = values.argsort(0, kind="stable").argsort(0, kind="stable")
        pool = np.argsort(-ranks.max(1) - ranks.sum(1), kind="stable")[:MOST_READ]
        return pool[np.argsort(count_dominating(values[pool]) + self._rng.random(len(pool)))]

    def _first_usable(self, candidates: Words) -> Words:
        best = self._first_feasible(
            candidates, np.flatnonzero(self.shared.gate.are_new(candidates))
        )
        return candidates[:0] if best is None else candidates[best : best + 1]

    def _first_feasible(self, candidates: Words, order: Ints) -> int | None:
        gate = self.shared.gate
        for i in order[:MOST_TRIED].tolist():
            if not gate.constrained or gate.violations(candidates[i])[0] == 0:
                return int(i)
        return None

    def _children(self, parents: Words) -> Words:
        count = P.get('kids', 100) * (self.shared.gate.constrained or len(self._regressors) > 1)
        return self.shared.gate.canonical(offspring(self.shared, parents, count))

    def _random(self, count: int) -> Words:
        return self._strings(self._rng.random((count, self.shared.layout.n_variables)))

    def _strings(self, places: Floats) -> Words:
        return self.shared.gate.canonical(self.shared.layout.strings(places))
