"""Optimizing a sum of parts, stated or learned: exactly if it is narrow, else by local searches."""

import math
from random import Random

from iagacore._core.fitness.parts import Parts
from iagacore._core.solvers.annealing import Annealing
from iagacore._core.solvers.elimination import Elimination
from iagacore._core.solvers.landscape import Landscape
from iagacore._core.solvers.tabu import Tabu
from iagacore._core.solvers.walker import Walker
from iagacore._core.solvers.weighting import Weighting
from iagacore.adaptation.ras import RAS
from iagacore.adaptation.records import Record, defeats
from iagacore.checks import Words

# Work is counted in rough machine operations, never in seconds, so that runs repeat.
FIRST_ROUND = 4_000
LONGEST_ROUND = 20_000_000
CHEAP_CELLS = 2**15  # an exact solution this small, or 2,048 cells a bit, comes before any search
MOST_MOVES_BEFORE_EXACT = 500_000


class ModelSolver:
    """The local searches take turns, with work in proportion to their RAS rewards."""

    def __init__(self, parts: Parts, sign: float, random: Random, *, stated: bool) -> None:
        self.start: Words  # set before the first step
        self.proven = False
        self.work = self._due = 0.0
        self._parts, self._sign, self._random, self._stated = parts, sign, random, stated
        self._exact: Elimination | None = None
        self._walkers: list[Walker] = []
        self._ras = RAS([])
        self._records: list[Record] = []  # of this round
        self._standing = -math.inf, -math.inf
        self._round, self._moves = float(FIRST_ROUND), 0

    def step(self) -> tuple[Words | None, int]:
        """One turn: a string if it beats all earlier ones, and the moves that were made."""
        if self._exact is None:
            self._exact = Elimination(self._parts, self._sign)
        if cells := self._exact.cells:
            cheap = cells <= CHEAP_CELLS + 2048 * self._parts.n_bits * (self._parts.n_bits > 64)
            if cheap or self.work > cells or self._moves > MOST_MOVES_BEFORE_EXACT:
                exact, self._exact = self._exact, None  # a plan serves once, even if interrupted
                solution, self.proven = exact.solve(), True
                return solution, 0
        if not self._walkers:
            self._enlist()
        turn = len(self._records)
        walker, rewards = self._walkers[turn], self._ras.rewards
        moves = 1 + int(self._round * rewards[turn] / sum(rewards) / self._costs[turn])
        before, work = walker.standing, walker.run(moves)
        self.work, self._moves, self._costs[turn] = (
            self.work + work,
            self._moves + moves,
            work / moves,
        )
        leads = walker.standing > self._standing
        self._records.append((leads, not leads and walker.standing > before, 0, 1))
        if leads:
            self._standing = walker.standing
            self.proven = walker.perfect
        if len(self._records) == len(self._walkers):
            self._ras.update(defeats(self._records))
            self._records.clear()
            # A record costs a pass over the model, so rounds soon grow longer than that.
            worthwhile = max(2e5, 8 * self._parts.n_conjunctions)
            self._round = min(LONGEST_ROUND, max(min(2 * self._round, worthwhile), self.work / 8))
        return walker.best_row() if leads else None, moves

    def improve(self, budget: float) -> Words | None:
        """The best record before the work has doubled, within a budget for all the work."""
        best = None
        while not self.proven and self.work < budget and (best is None or self.work < self._due):
            record, _ = self.step()
            best = best if record is None else record
        self._due = 2 * self.work
        return best

    def shares(self) -> dict[str, float]:
        rewards = self._ras.rewards
        names = (type(walker).__name__.lower() for walker in self._walkers)
        return {name: reward / sum(rewards) for name, reward in zip(names, rewards, strict=True)}

    def _enlist(self) -> None:
        parts = self._parts
        entrants: list[tuple[type[Walker], Landscape]] = []
        if parts.n_hard or (self._stated and parts.longest > 2 and not parts.n_tables):
            entrants.append((Weighting, Landscape(parts, self._sign, folds_pairs=False)))
        if not parts.n_hard:
            landscape = Landscape(parts, self._sign, folds_pairs=True)
            entrants.append((Annealing, landscape))
            if parts.n_bits <= 16 * landscape.work:  # its scan then costs no more than a flip
                entrants.append((Tabu, landscape))
        self._costs = [landscape.work for _, landscape in entrants]  # of a move
        self._ras.rewards = [1.0] * len(entrants)
        self._walkers = [
            kind(landscape, self.start, self._random.getrandbits(64))
            for kind, landscape in entrants
        ]
