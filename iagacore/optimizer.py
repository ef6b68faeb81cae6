"""The optimizer: `run` and `ask`/`tell` drive the same search."""

import math
import warnings
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from inspect import currentframe
from itertools import takewhile
from threading import RLock
from time import monotonic
from traceback import walk_stack
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from iagacore import checks
from iagacore.checks import Bits, Sense
from iagacore.evaluation.journal import Journal
from iagacore.evaluation.objective import stated_bits, takes_integers
from iagacore.evaluation.replay import Replay
from iagacore.evaluation.routes import Route, route_for
from iagacore.methods import method_from
from iagacore.options import (
    Options,
    RunOptions,
    bounds_on_ones,
    check_options,
    starting_strings,
)
from iagacore.problems import Problem
from iagacore.progress import Progress
from iagacore.result import Interrupted, Result
from iagacore.search import NO_LIMIT, Search, Setup

SLICE_SECONDS = 0.05  # the engine returns this often, so that Ctrl-C and the bar get their turn


class Optimizer:
    """A search that you can run, continue, or drive yourself.

    >>> optimizer = Optimizer(20, sense="min", seed=1, max_evals=200)
    >>> while not optimizer.done:
    ...     candidates = optimizer.ask()
    ...     optimizer.tell(candidates, candidates.sum(axis=1))
    >>> optimizer.result.fun
    0.0

    It takes the options of `maximize`. With a checkpoint it holds the file until it is done,
    closed or deleted.
    """

    def __init__(self, n_bits: int, *, sense: Sense = "max", **options: Unpack[Options]) -> None:
        check_options(options, Options.__optional_keys__)
        checks.choice("sense", sense, "max", "min")
        self.n_bits = checks.integer("n_bits", n_bits, 1, checks.MAX_BITS)
        n_ones = bounds_on_ones(options.get("n_ones"), self.n_bits)
        self._setup = Setup(
            n_bits=self.n_bits,
            sign=1.0 if sense == "max" else -1.0,
            method=method_from(options.get("method", "auto")),
            x0=starting_strings(options.get("x0"), self.n_bits, n_ones),
            n_ones=n_ones,
            constraint=options.get("constraint"),
            noisy=bool(options.get("noisy")),
            dtype=np.dtype(bool if options.get("dtype") is None else options["dtype"]),
        )
        self._setup.method._check(self.n_bits)
        self._options: RunOptions = options
        self._chose_dtype = options.get("dtype") is not None
        self._key = checks.seed_key(options.get("seed"))
        self._replay: Replay | None = None
        if (path := options.get("checkpoint")) is not None:
            self._replay = Replay(Journal(path), self._setup)
            self._key = self._replay.adopt(self._key, seeded=options.get("seed") is not None)
        self._search: Search | None = None
        self._lock = RLock()
        self._running = False
        self._asking: Search | None = None  # the search, while ask and tell drive it
        self._deadline = math.inf
        self._stop: str | None = None  # a reason that the engine does not know of
        self._n_warned = 0

    def run(self, objective: Callable[[Bits], Any], **options: Unpack[RunOptions]) -> Result:
        """Search until a limit is reached. Options given here hold for this call.

        Call it again with the same objective and a larger budget to continue.
        """
        check_options(options, RunOptions.__optional_keys__)
        checks.function("the objective", objective)
        if (n_bits := stated_bits(objective)) not in (None, self.n_bits):
            raise ValueError(f"the objective takes {n_bits} bits, but n_bits is {self.n_bits}")
        options = self._options | options
        with self._lock:
            self._check_idle()
            self._running, self._asking, self._stop = True, None, None
        try:
            with closing(route_for(objective, options, self._replay)) as route:
                self._drive(self._begin(objective, route.batch_size), route, options)
        except KeyboardInterrupt:
            self._stop = "interrupted"
            raise Interrupted(self._report()) from None
        finally:
            self._running = False
            self.close()
        self._warn_of_failures()
        return self._report()

    def ask(self) -> Bits:
        """The strings that wait for a value, one a row. There are none once the search is done."""
        with self._lock:
            search = self._asking or self._start_asking()
            return search.engine.ask(self._prepare(search))

    def tell(self, candidates: ArrayLike, values: ArrayLike) -> None:
        """Give values to any of the rows that `ask` returned, in any order."""
        with self._lock:
            search = self._search
            if search is None or self._running:
                self._check_idle()
                raise ValueError("tell needs rows from ask, which has not been called")
            try:
                search.engine.tell(candidates, values)
            finally:
                if self._replay:
                    self._replay.flush(search.engine)

    @property
    def done(self) -> bool:
        """Whether a limit has been reached, or there is nothing left to try."""
        with self._lock:
            if self._search is None or self._running:
                return False
            if self._asking:
                return not self._prepare(self._asking)
            return bool(self._stop or self._search.engine.stop)

    @property
    def result(self) -> Result:
        """The best so far."""
        if not self._n_warned and not self._running:
            self._warn_of_failures()
        return self._report()

    def close(self) -> None:
        """Let go of the checkpoint file."""
        if self._replay:
            self._replay.journal.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _check_idle(self) -> None:
        if self._running:
            raise RuntimeError("the optimizer is in the middle of a run")

    def _begin(self, objective: object, batch_size: int) -> Search:
        """The search is built at first use, since it depends on the kind of objective."""
        problem = objective if isinstance(objective, Problem) and objective._compiled else None
        search = self._search
        if search is not None and (search.records.nfev or search.engine.held()):
            if search.problem is not problem and _digest(search.problem) != _digest(problem):
                raise ValueError("the search so far was on another objective: use a new Optimizer")
            return search
        setup = self._setup
        if takes_integers(objective) and not self._chose_dtype:
            setup = replace(setup, dtype=np.dtype(int))
        if self._replay:
            batch_size = self._replay.settle(batch_size, _digest(problem))
        self._search = Search(setup, self._key, problem, batch_size)
        self._search.engine.log = [] if self._replay else None
        return self._search

    def _drive(self, search: Search, route: Route, options: RunOptions) -> None:
        engine, callback, lock = search.engine, options.get("callback"), self._lock
        bar = Progress(options.get("progress"), search.set_limits(options, defaults=True), "evals")
        route.begin(search, bar, monotonic() + (options.get("max_time") or math.inf))
        if callback:
            engine.pause_at = min(engine.pause_at, engine.n_generations + 1)
        reported = search.records.nfev
        try:
            search.end_generation(watched=bool(callback))
            while not (self._stop or engine.stop):
                with lock:
                    self._stop = route.advance(SLICE_SECONDS)
                    ended = search.end_generation(watched=bool(callback))
                if callback and (ended or engine.stop) and search.records.nfev > reported:
                    reported = search.records.nfev
                    if callback(self._report(interim=True)):
                        self._stop = "callback"
        finally:
            bar.close(*search.status())
            if self._replay:
                self._replay.flush(engine)

    def _prepare(self, search: Search) -> int:
        """Advance until strings wait for a value that the journal does not hold.

        Returns how many of them may be handed out.
        """
        engine, callback = search.engine, self._options.get("callback")
        while not self._stop:
            if engine.n_generations >= engine.pause_at:
                search.end_generation(watched=bool(callback))
                if callback and callback(self._report(interim=True)):
                    self._stop = "callback"
            elif engine.stop:
                break
            elif monotonic() > self._deadline:
                self._stop = "max_time"
            elif engine.advance(None, SLICE_SECONDS):
                if not self._replay:
                    return NO_LIMIT
                began = monotonic()
                _, tickets, self._stop = self._replay.waiting(engine, NO_LIMIT)
                self._deadline += monotonic() - began
                if tickets:
                    return len(tickets)
        self.close()
        return 0

    def _start_asking(self) -> Search:
        self._check_idle()
        options = self._options
        if options.get("workers") not in (None, 1) or options.get("on_error") == "worst":
            raise ValueError("workers and on_error apply to run: with ask, you call the objective")
        search = self._search or self._begin(None, Route.batch_size_for(options))
        search.set_limits(options, defaults=False)
        self._deadline = monotonic() + (options.get("max_time") or math.inf)
        self._asking, self._stop = search, None
        return search

    def _report(self, *, interim: bool = False) -> Result:
        """An interim result does not run ahead of a replay, so callbacks see what they saw."""
        with self._lock:
            search = self._search or Search(self._setup, self._key, None, 1)
            stop = search.engine.stop or self._stop
            if self._replay is None or (interim and not self._replay.diverged):
                return search.result(stop)
            return search.result(stop, self._replay.best_unclaimed(), self._replay.n_unclaimed)

    def _warn_of_failures(self) -> None:
        search = self._search
        if search is not None and search.records.n_failed > self._n_warned:
            self._n_warned, error = search.records.n_failed, search.engine.last_error
            cause = f"gave NaN or raised (last: {error})" if error else "gave NaN"
            message = f"{self._n_warned} evaluations {cause}; their strings rank worst"
            warnings.warn(message, RuntimeWarning, stacklevel=_depth_in_package())


def _depth_in_package() -> int:
    """The stack level of the user's own line, as the caller of this function counts."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(currentframe()))
    return sum(1 for _ in takewhile(lambda name: name.startswith("iagacore"), modules))


def _digest(problem: Problem | None) -> str | None:
    return problem._digest if problem else None
