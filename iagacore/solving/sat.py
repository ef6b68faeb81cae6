"""Search by calls to a SAT solver: for a feasible string, and then for better ones."""

import math
from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from iagacore._core.base.bits import pack, unpack
from iagacore._core.fitness.parts import Parts
from iagacore.checks import BitArray, Floats, Words
from iagacore.solving.formula import Formula
from iagacore.solving.search import NO_STANDING, Standing

# Budgets for one goal, drawn afresh for each sweep. On timetables many quick tries beat a few
# thorough ones, but some goals need the latter.
CONFLICTS = 20, 20, 40, 40, 80, 300
FEWEST_CONFLICTS = 100  # of a call for a first string; these grow slowly, so that proofs can end
GOAL_WORK = 150  # of putting a goal in order
NOISE = 0.6  # in the order of the goals: the deviation of the logarithm of their weights


class Point(NamedTuple):
    """A feasible string."""

    x: BitArray
    phases: list[int]
    met: BitArray
    cost: float


class SatSearch:
    """Without hard parts it only asks whether all parts can be met, and retires if not."""

    def __init__(self, parts: Parts, sign: float, start: Words, seed: int) -> None:
        self._parts, self._sign, self._rng = parts, sign, np.random.default_rng(seed)
        self._formula = Formula(parts, sign, strict=not parts.n_hard)
        self._start = unpack(start, parts.n_bits)[0]
        self._found: tuple[Standing, Words, bool] = NO_STANDING, start, False
        self._best: Point | None = None  # found or heard of
        self._recent: Point | None = None
        self._heard = NO_STANDING
        self._calls: Iterator[None] = iter(())
        self._allowed = 0.0
        self._refuted = False

    @property
    def work(self) -> float:
        return self._formula.work

    @property
    def moves(self) -> int:
        return self._formula.n_propagations

    @property
    def standing(self) -> Standing:
        return self._found[0]

    @property
    def proven(self) -> bool:
        return self._found[2] or (self._refuted and self._parts.n_hard > 0)

    @property
    def deciding(self) -> bool:
        """Clauses that all have one length are random ones, on which local search is far ahead."""
        return self._best is None and (self._parts.n_hard > 0 or not self._formula.is_uniform)

    @property
    def retired(self) -> bool:
        return self._refuted

    def best_row(self) -> Words:
        return self._found[1]

    def recent_row(self) -> Words | None:
        recent, self._recent = self._recent, None
        return None if recent is None else self._packed(recent.x)

    def hear(self, row: Words, standing: Standing) -> None:
        if standing > self._heard and standing[0] == 0 and self._parts.n_hard:
            self._best = self._point(unpack(row, self._parts.n_bits)[0])
            self._heard = standing

    def run(self, work: float) -> None:
        """A call cannot be cut short, so what it takes too much comes off the next turns."""
        self._allowed += work
        while self.work < self._allowed and not (self.proven or self.retired):
            if next(self._calls, True):  # not begun yet, or ended by Ctrl-C
                self._calls = self._search()

    def _search(self) -> Iterator[None]:
        """Pauses after every call. A sweep that fails is followed by trades for as long."""
        formula = self._formula
        yield from formula.load()
        phases = formula.phases(self._start)
        while self._best is None:
            answer = formula.solve([], phases, max(FEWEST_CONFLICTS, formula.n_conflicts // 100))
            self._refuted, phases = answer is False, []
            if answer:
                self._take_solution()
            yield
        walk = self._best
        while True:
            began, best = self.work, self._best
            conflicts = int(self._rng.choice(CONFLICTS))
            yield from self._sweep(conflicts)
            if self._best.cost < best.cost:
                walk = self._best
                continue
            length = self.work - began
            until = self.work + length
            while self.work < until:
                best = self._best
                walk = yield from self._trade(walk, conflicts)
                if self._best.cost < best.cost:
                    until, walk = self.work + length, self._best

    def _sweep(self, conflicts: int) -> Iterator[None]:
        """Go through the goals, roughly by weight, and keep each that fits with those before."""
        assert self._best is not None
        formula, point = self._formula, self._best
        kept: dict[int, None] = {}  # in order, and without the repeats that python-sat forbids
        order = np.argsort(-self._noisy_weights(), kind="stable")
        for i, goal in zip(order.tolist(), formula.goals[order].tolist(), strict=True):
            if not point.met[i]:
                if formula.solve([*kept, goal], self._best.phases, conflicts):
                    point = self._take_solution()
                yield
            if point.met[i]:
                kept[goal] = None
        yield

    def _trade(self, point: Point, conflicts: int) -> Generator[None, None, Point]:
        """Meet one more goal, giving up light ones in its way. Returns where the walk then is."""
        assert self._best is not None
        formula, rng = self._formula, self._rng
        unmet = formula.weights * ~point.met
        chosen = rng.choice(len(unmet), p=unmet / unmet.sum())
        goal, order = int(formula.goals[chosen]), rng.permutation(np.flatnonzero(point.met))
        noisy = self._noisy_weights()
        kept = dict(zip(formula.goals[order].tolist(), order.tolist(), strict=True))
        kept.pop(goal, None)
        # The walk may stray from the best by about one goal.
        limit = max(point.cost, self._best.cost + formula.weights.mean() * rng.exponential())
        room = limit - point.cost + 2 * formula.weights[chosen]  # others may come free
        while room >= 0:
            answer = formula.solve([goal, *kept], point.phases, conflicts)
            found = self._take_solution() if answer else None
            rivals = [rival for rival in formula.core() if rival != goal]
            yield
            if found:
                return found if found.cost <= limit else point
            if not rivals:
                break
            room -= formula.weights[kept.pop(min(rivals, key=lambda rival: noisy[kept[rival]]))]
        return point

    def _noisy_weights(self) -> Floats:
        weights = self._formula.weights
        self._formula.work += GOAL_WORK * len(weights)
        return weights * self._rng.lognormal(0, NOISE, len(weights))

    def _take_solution(self) -> Point:
        point, best = self._point(self._formula.solution()), self._best
        if best is None or point.cost < best.cost or point.met.all():
            row = self._packed(point.x)
            standing, perfect = self._parts.appraise(row, self._sign)
            self._found = standing, row, perfect
        if best is None or point.cost <= best.cost:
            self._best = point
        if self._recent is None or point.cost <= self._recent.cost:
            self._recent = point
        return point

    def _point(self, x: BitArray) -> Point:
        met = self._formula.met(x)
        return Point(x, self._formula.phases(x), met, math.fsum(self._formula.weights[~met]))

    def _packed(self, x: BitArray) -> Words:
        return pack(x, self._parts.n_bits, "a solution")
