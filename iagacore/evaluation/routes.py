"""The routes from the engine to the objective."""

import math
from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any

from iagacore.checks import Bits
from iagacore.evaluation.objective import Answers, Caller
from iagacore.evaluation.replay import Replay
from iagacore.evaluation.workers import Workers, workers_from
from iagacore.options import RunOptions
from iagacore.progress import Progress
from iagacore.search import NO_LIMIT, Search

VECTORIZED_BATCH = 16
COMMIT_SECONDS = 0.005  # quicker evaluations share a commit


class Route:
    """The engine calls the objective itself, one string at a time."""

    batch_size = 1  # that would keep the objective busy

    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    @staticmethod
    def batch_size_for(options: RunOptions) -> int:
        return VECTORIZED_BATCH if options.get("vectorized") else 1

    def begin(self, search: Search, bar: Progress, deadline: float) -> None:
        self._search, self._bar, self._deadline = search, bar, deadline
        self._objective = search.problem._kernel if search.problem else self._caller.objective

    def advance(self, seconds: float) -> str | None:
        """Search for about that long, and return a reason to stop that the engine lacks."""
        left = self._deadline - monotonic()
        self._search.engine.advance(self._objective, min(seconds, left), self._caller.forgiving)
        return self._tick()

    def close(self) -> None:
        pass

    def _tick(self) -> str | None:
        now = monotonic()
        if now > self._bar.due:
            self._bar.show(*self._search.status())
        return "max_time" if now >= self._deadline else None


class Relayed(Route):
    """Python takes the waiting strings to the journal, the workers or a vectorized objective."""

    def __init__(self, caller: Caller, workers: Workers | None, replay: Replay | None) -> None:
        super().__init__(caller)
        self._workers, self._replay = workers, replay
        if workers and replay:
            workers.queues_ahead = False
        self.batch_size = max(
            VECTORIZED_BATCH if caller.vectorized else 1, workers.batch_size if workers else 1
        )
        self._most = NO_LIMIT if workers or caller.vectorized else 1

    def begin(self, search: Search, bar: Progress, deadline: float) -> None:
        super().begin(search, bar, math.inf)
        began = monotonic()
        if self._replay:
            self._replay.verify(self._value_of, search.setup.dtype)
        self._deadline = deadline + monotonic() - began

    def advance(self, seconds: float) -> str | None:
        began, engine, replay = monotonic(), self._search.engine, self._replay
        if replay and not replay.n_unclaimed and self._most == 1:
            stop = super().advance(COMMIT_SECONDS)
            replay.flush(engine)
            return stop
        if not engine.advance(None, min(seconds, self._deadline - began)):
            return self._tick()
        if replay:
            rows, tickets, stop = replay.waiting(engine, self._most)
            if not tickets:
                self._deadline += monotonic() - began  # replaying is off the clock
                return stop or self._tick()
        else:
            rows, tickets = engine.ask(self._most), engine.tickets()
        for first, answers in self._evaluate(rows):
            answered = tickets[first : first + len(answers.values)]
            engine.last_error = answers.forgiven or engine.last_error
            engine.answer(answered, answers.values, "the objective")
            if replay:
                replay.flush(engine)
        return self._tick()

    def close(self) -> None:
        if self._workers:
            self._workers.close()

    def _evaluate(self, rows: Bits) -> Iterator[tuple[int, Answers]]:
        if self._workers:
            return self._workers.evaluate(rows, self._tick)
        return iter([(0, self._caller(rows))])

    def _value_of(self, x: Bits) -> float | None:
        """None for a failure that is forgiven, which says nothing of the objective."""
        ((_, answers),) = self._evaluate(x[None])
        return None if answers.forgiven else float(answers.values[0])


def route_for(
    objective: Callable[[Bits], Any], options: RunOptions, replay: Replay | None
) -> Route:
    caller = Caller(objective, bool(options.get("vectorized")), options.get("on_error") == "worst")
    workers = workers_from(options.get("workers"), caller, caller.vectorized)
    if workers or replay or caller.vectorized:
        return Relayed(caller, workers, replay)
    return Route(caller)
