"""With several objectives: fit a polynomial to each, find their front for free, and evaluate it."""

import numpy as np

from iagacore._core.base.batch import Batch
from iagacore._core.base.bits import pack, unpack
from iagacore._core.fitness.sums import SumFitness
from iagacore._core.searches.search import Search, SharedState
from iagacore.checks import BitArray, Floats, Steps
from iagacore.methods.auto.polynomial.fitting import fit
from iagacore.methods.auto.polynomial.regression import USEFUL, latest_rows
from iagacore.methods.auto.probes import thinking
from iagacore.methods.auto.surrogate.acquisition import count_dominating, covering
from iagacore.model import Polynomial

GROWTH = 0.5  # of the rows, between fits
N_SPARE = 20  # rows beyond the bits, and fresh ones that judge a fit
N_NEIGHBOURS = 512  # predicted in one step
MOST_MEMBERS = 256  # of a predicted front, whose comparison takes their square
PATIENCE, MOST_STEPS = 8, 200  # steps without a new member, and in all, that end a round
N_RESTARTS = 4
DECIMALS = 6  # of an objective's spread; beyond them, predictions differ by rounding


class Predicting(Search):
    def __init__(self, shared: SharedState) -> None:
        super().__init__(shared)
        self._models: list[Polynomial] = []
        self._explained = 0.0  # of the variance of the objective that is known least
        self.fitting = 0.0  # operations
        self.n_fruitless = 0  # rounds in a row in which nothing that it predicted joined the front

    @property
    def is_useful(self) -> bool:
        return self._explained >= USEFUL

    def strand(self, probe: Batch) -> Steps[None]:
        self._rng = np.random.default_rng(self.shared.seed())
        while True:
            if self._explained < 1 - 10.0**-DECIMALS:
                yield from self._learn(probe)
            if self.is_useful:
                front = self.shared.archive.front
                before = front.contents()[0].tobytes()
                strings = yield from thinking(probe, self._predicted_front())
                probe.load(pack(strings, self.n_bits, "strings"))
                yield
                fruitless = front.contents()[0].tobytes() == before
                self.n_fruitless = self.n_fruitless + 1 if fruitless else 0
            self.shared.stale = True

    def _learn(self, probe: Batch) -> Steps[None]:
        yield from self._sample(probe, max(self.n_bits + N_SPARE, int(GROWTH * self.nfev)))
        strings, values = latest_rows(self.shared)
        if len(values) < self.n_bits:
            return
        models = []
        for k, column in enumerate(values.T):
            terms = self._models[k].terms() if self._models else []
            reference = np.zeros(self.n_bits, bool)
            fitted = yield from thinking(probe, fit(strings, column, reference, terms))
            self.fitting += fitted.work
            models.append(fitted.polynomial)
        self._models, self._spreads = models, np.where(values.std(0) > 0, values.std(0), 1)
        yield from self._sample(probe, N_SPARE)
        strings, values = (own[-N_SPARE:] for own in latest_rows(self.shared))
        misses = (np.column_stack([model(strings) for model in models]) - values) / self._spreads
        self._explained = float(1 - np.square(misses).mean(0).max()) if len(values) else 0.0

    def _sample(self, probe: Batch, count: int) -> Steps[None]:
        probe.load(pack(self._rng.random((count, self.n_bits)) < 0.5, self.n_bits, "strings"))
        yield

    def _predicted_front(self) -> Steps[BitArray]:
        """From the true one and, once that leads nowhere, from random strings too."""
        strings = unpack(self.shared.archive.front.contents()[0], self.n_bits)
        strings = self._rng.permutation(strings)[:MOST_MEMBERS]
        for _ in range(N_RESTARTS if self.n_fruitless else 0):
            others = yield from self._climb(self._rng.random((1, self.n_bits)) < 0.5)
            strings = np.r_[strings, others]
        return (yield from self._climb(strings))

    def _climb(self, strings: BitArray) -> Steps[BitArray]:
        """A move flips up to three whole terms, which leaps over their traps."""
        rng, sums = self._rng, [SumFitness(model.parts()) for model in self._models]
        terms = sorted({term for model in self._models for term in model.terms()})
        moves = np.zeros((len(terms) + 1, self.n_bits), bool)
        for move, term in zip(moves, terms, strict=False):
            move[list(term)] = True

        def predict(strings: BitArray) -> Floats:
            own = [m.warp(one.evaluate(strings)) for m, one in zip(self._models, sums, strict=True)]
            return np.round(np.column_stack(own) / self._spreads, DECIMALS)

        values, n_idle = predict(strings), 0
        for _ in range(MOST_STEPS):
            near = strings[rng.integers(len(strings), size=N_NEIGHBOURS)]
            near ^= moves[rng.integers(len(moves), size=N_NEIGHBOURS)]
            near[::2] ^= moves[rng.integers(len(moves), size=N_NEIGHBOURS // 2)]
            near[::4] ^= moves[rng.integers(len(moves), size=N_NEIGHBOURS // 4)]
            predicted = predict(near)
            new = np.flatnonzero(~covering(values, predicted).any(0))[:MOST_MEMBERS]
            n_idle = 0 if len(new) else n_idle + 1
            if n_idle > PATIENCE:
                break
            values, first = np.unique(np.r_[values, predicted[new]], return_index=True, axis=0)
            kept = rng.permutation(np.flatnonzero(count_dominating(values) == 0))[:MOST_MEMBERS]
            strings, values = np.r_[strings, near[new]][first[kept]], values[kept]
            yield
        return strings
