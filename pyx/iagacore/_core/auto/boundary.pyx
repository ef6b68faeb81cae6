"""Boundary search: for an objective that is linear up to a limit, stated or hidden in a penalty.

It measures the objective's slopes well inside the limit and the excess's slopes far outside it.
Together they make a knapsack problem, whose capacity it finds by bisection.
"""
cimport cython
from libc.math cimport fabs

from iagacore._core.auto.search cimport Board, Search
from iagacore._core.base.bits cimport flip_bit, pack, unpacked
from iagacore._core.base.cpu cimport word
from iagacore._core.base.memory cimport address
from iagacore._core.base.method cimport Batch
from iagacore._core.base.rng cimport rng_uniform, rng_word
from iagacore._core.base.score cimport Score, measured

import numpy as np

from iagacore._core.auto.knapsack import fill

cdef enum:
    DEPTH = 24  # additive flips that take a string well inside
    N_SPOT_CHECKS = 8

cdef double PRECISION = 1e-9


@cython.final
cdef class Boundary(Search):
    cdef Search rival  # goes first while it is doing well
    cdef bint finished
    cdef long long n_misses
    cdef double tolerance

    def __init__(self, Board board, Search rival not None):
        super().__init__(board)
        self.rival = rival

    cdef double promise(self) noexcept:
        if self.finished or not self.board.opened or not measured(self.board.best_score):
            return 0
        if self.board.neutrality > 0.6 or (self.n_strands == 0 and not self.rival.is_struggling()):
            return 0
        return 20 / (1 + (self.n_misses / 50.0) ** 2)

    def strand(self, Batch probe):
        yield from self.search(probe)
        self.finished = True

    def search(self, Batch probe):
        best, best_value = unpacked(self.board.best, 1, self.n_bits)[0], self.board.best_score.value
        if fabs(best_value) > 1e100:
            return
        losses = best_value - (yield from self.flips(probe, best, np.arange(self.n_bits)))[:, 0]
        mild = [locus for locus in np.argsort(losses, kind="stable") if 0 < losses[locus] < 1e100]
        if len(mild) < 3:
            return
        self.tolerance = PRECISION * losses[mild[len(mild) // 2]] + 1e-13 * fabs(best_value)
        inside, level = yield from self.retreat(probe, best, best_value, mild, losses)

        # At a limit, the flips that lose most turn into gains once there is room for them.
        steepest = np.argsort(losses, kind="stable")[::-1][:min(N_SPOT_CHECKS, self.n_bits // 4)]
        scores = yield from self.flips(probe, inside, steepest)
        if 2 * (scores[:, 0] > level).sum() <= len(steepest):
            return
        gains = (yield from self.flips(probe, inside, np.arange(self.n_bits)))[:, 0] - level
        if not (gains < 1e100).all():
            return
        gains = np.maximum(gains, -1e100)
        outside, values = inside ^ (gains > 0), np.abs(gains)
        peak = level + gains[gains > 0].sum()
        far, excess = (yield from self.evaluate(probe, outside))[0]
        if excess == 0 and not -1e100 < far < peak - self.tolerance:
            return
        items = np.flatnonzero(values > 1e-300)
        scores = yield from self.flips(probe, outside, items)
        if excess:
            slopes = [excess - scores[:, 1]]
        else:  # a penalty either replaces the value or is taken from it
            slopes = [scores[:, 0] - far, scores[:, 0] - far + values[items]]
        plans = []
        for weights in slopes:
            costly = (weights > self.tolerance) & (weights < 1e100)
            if costly.any():
                plans.append(Plan(outside, peak, items[costly], values, weights[costly]))
        while plans:
            for plan in plans:
                yield from self.attempt(probe, plan)

    def retreat(self, Batch probe, inside, double level, list mild, losses):
        """Make the mildest flips, as far as their losses add up."""
        cdef Py_ssize_t n_kept = 0, n_failed = 0
        while n_kept < DEPTH and n_failed <= 3 + n_kept // 2 and n_kept + n_failed < len(mild):
            loci = mild[n_kept + n_failed:][:self.board.width]
            steps = np.zeros((len(loci), self.n_bits), bool)
            steps[:, loci] = np.tri(len(loci), dtype=bool)
            strings = inside ^ steps
            scores = yield from self.evaluate(probe, strings)
            for x, locus, value in zip(strings, loci, scores[:, 0].tolist()):
                if not fabs(value - level + losses[locus]) <= self.tolerance:
                    n_failed += 1
                    break
                inside, level, n_kept = x, value, n_kept + 1
        return inside, level

    def attempt(self, Batch probe, Plan plan):
        cdef long long n_records = self.n_records
        cdef Py_ssize_t i, width = self.board.width
        cdef double capacity
        strings, trials = np.tile(plan.outside, (width, 1)), []
        for i in range(width):
            values = plan.values
            capacity = plan.low + (plan.high - plan.low) * (i + 1) / (width + 1)
            if plan.high - plan.low < 1e-6 * plan.high:  # solved, unless the slopes are not exact
                rng = np.random.default_rng(rng_word(self.rng))
                blur = 0.3 * 0.01 ** rng_uniform(self.rng)
                values = values * np.exp(blur * rng.standard_normal(len(values)))
                capacity = plan.load(unpacked(self.board.best, 1, self.n_bits)[0])
                capacity += blur * rng.standard_normal() * plan.weights.mean()
            left_out = ~fill(values, plan.weights, capacity)
            strings[i, plan.items[left_out]] ^= True
            trials.append((capacity, plan.peak - plan.values[left_out].sum()))
        scores = yield from self.evaluate(probe, strings)
        for x, (capacity, promised), value in zip(strings, trials, scores[:, 0].tolist()):
            if value >= promised - self.n_bits * self.tolerance:
                plan.low = max(plan.low, capacity)
            else:
                plan.high = min(plan.high, plan.load(x), capacity)
        self.n_misses = 0 if self.n_records > n_records else self.n_misses + width

    def evaluate(self, Batch probe, strings):
        """The value and violation of each string."""
        packed = pack(strings, self.n_bits, "strings")
        probe.size = 0
        for i in range(len(packed)):
            probe.append(<word*>address(packed) + i * self.n_words)
        yield
        return scores_of(probe)

    def flips(self, Batch probe, x, loci):
        """The value and violation of each single flip."""
        packed, scores = pack(x, self.n_bits, "x"), [np.empty((0, 2))]
        cdef Py_ssize_t first, step = max(64, self.board.width)
        for first in range(0, len(loci), step):
            probe.size = 0
            for locus in loci[first:first + step].tolist():
                flip_bit(probe.append(<word*>address(packed)), locus)
            yield
            scores.append(scores_of(probe))
        return np.concatenate(scores)


cdef object scores_of(Batch probe):
    return np.frombuffer((<char*>probe.scores)[:probe.size * sizeof(Score)]).reshape(-1, 2)


@cython.final
cdef class Plan:
    """A knapsack whose items are the flips that lead outside, with a bracket on its capacity."""

    cdef object outside, items, values, weights
    cdef double peak, low, high

    def __init__(self, outside, double peak, items, values, weights):
        self.outside, self.peak, self.items = outside, peak, items
        self.values, self.weights = values[items], weights
        self.low, self.high = 0, weights.sum()

    cdef double load(self, x) except? -1:
        return self.weights[x[self.items] == self.outside[self.items]].sum()
