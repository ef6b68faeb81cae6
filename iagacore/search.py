"""One search under way: a method and a gate, joined by the compiled engine."""

import math
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

import numpy as np

from iagacore._core.gate.audit import Audit
from iagacore._core.gate.cache import Cache
from iagacore._core.gate.engine import Engine
from iagacore._core.gate.gate import Gate
from iagacore._core.gate.records import N_KEPT
from iagacore.checks import Words
from iagacore.methods import Auto, Method, Task
from iagacore.options import RunOptions
from iagacore.problems import Problem
from iagacore.result import Result, string_from
from iagacore.solving import with_runners_up
from iagacore.trace import Trace

NO_LIMIT = 2**62
REMEMBERED = 2_000_000  # strings that the cache is sure to hold
MESSAGES = {
    None: "not stopped yet",
    "target": "reached the target",
    "proven": "the optimum is proven",
    "exhausted": "tried every string",
    "max_evals": "used up max_evals",
    "max_time": "used up max_time",
    "patience": "no improvement within patience",
    "generations": "reached the default limit of 10,000 generations",
    "stalled": "100,000 proposals in a row were known already or infeasible",
    "callback": "stopped by the callback",
    "interrupted": "interrupted",
}


@dataclass(frozen=True)
class Setup:
    """The checked options that define a search."""

    n_bits: int
    sign: float
    method: Method
    x0: Words | None
    n_ones: tuple[int, int]
    constraint: Any
    noisy: bool
    dtype: np.dtype[Any]

    @property
    def restricted(self) -> bool:
        return self.constraint is not None or self.n_ones != (0, self.n_bits)

    def count_strings(self) -> int:
        """How many strings lie within the bounds on ones, if the cache can hold them all."""
        total = 0
        for ones in range(self.n_ones[0], self.n_ones[1] + 1):
            if min(ones, self.n_bits - ones) > 16:
                return NO_LIMIT
            total += math.comb(self.n_bits, ones)
            if total > REMEMBERED:
                return NO_LIMIT
        return total


class Search:
    def __init__(self, setup: Setup, key: int, problem: Problem | None, batch_size: int) -> None:
        self.setup, self.problem = setup, problem
        random = Random(key)
        self._built_in = problem is not None and not problem._veiled
        # The searches on stated structure know nothing of other restrictions.
        plain = self._built_in and not (setup.restricted or setup.noisy)
        stated = problem._parts if problem and plain else None
        solved = stated and isinstance(setup.method, Auto) and setup.method.use_structure
        self._widen = partial(with_runners_up, problem, setup.sign) if problem and solved else None
        cached = not self._built_in or setup.method._needs_cache(stated)
        gate = Gate(
            setup.n_bits,
            random.getrandbits(64),
            sign=setup.sign,
            n_ones=setup.n_ones,
            constraint=setup.constraint,
            hard=problem._kernel if problem and problem._kernel.constrained else None,
            cache=Cache((setup.n_bits + 63) // 64) if cached and not setup.noisy else None,
            noisy=setup.noisy,
            dtype=setup.dtype,
        )
        task = Task(setup.n_bits, setup.sign, setup.noisy, gate, stated, batch_size, random)
        self.strategy = setup.method._start(task)
        kernel = self.strategy.kernel
        if setup.x0 is not None:
            kernel.start_from(setup.x0)
        self.records = gate.records
        self.engine = Engine(Audit(kernel, self.records) if setup.noisy else kernel, gate)
        self.engine.n_strings = setup.count_strings()
        self._trace = Trace(self.strategy.sample, self.strategy.summarize)

    def set_limits(self, options: RunOptions, *, defaults: bool) -> int | None:
        """Return the most evaluations, if they are limited."""
        engine, problem = self.engine, self.problem
        max_evals, patience = options.get("max_evals"), options.get("patience")
        engine.max_generations = NO_LIMIT
        if defaults and not (max_evals or patience or options.get("max_time")):
            max_evals = self.strategy.default_evaluations(compiled=self._built_in)
            engine.max_generations = NO_LIMIT if max_evals else 10_000
        engine.max_evals = int(min(max_evals or NO_LIMIT, NO_LIMIT))
        engine.patience = int(min(patience or NO_LIMIT, NO_LIMIT))
        own_terms = problem and problem._sign == self.setup.sign and not self.setup.restricted
        target = options.get("target", problem._known_optimum if problem and own_terms else None)
        engine.target = math.nan if target is None else self.setup.sign * float(target)
        return int(max_evals) if max_evals else None

    def end_generation(self, *, watched: bool = False) -> bool:
        """Do Python's part if a generation has just ended, and say whether one has."""
        engine = self.engine
        generation = engine.n_generations
        if generation < engine.pause_at:
            return False
        if generation >= self._trace.due:
            self._trace.record(self.records.nfev)
        adapts = self.strategy.adapts
        engine.pause_at = generation + 1 if adapts or watched else self._trace.due
        if adapts and generation > 1:
            self.strategy.adapt()
        return True

    def status(self) -> tuple[int, str]:
        """The count and the note for a progress bar."""
        return self.records.nfev, f"best {self.setup.sign * self.records.best:.10g}"

    def result(
        self, stop: str | None, aside: list[tuple[bytes, float]] | None = None, n_aside: int = 0
    ) -> Result:
        """`aside` are the best of `n_aside` evaluations that the search has not asked for."""
        setup, nfev = self.setup, self.records.nfev
        standings, history = self.records.podium.standings(), self.records.history()
        held = self.engine.held()
        nfev += len(held) + n_aside
        # Under noise a single value is the result only while there is nothing better.
        unsure = not history or self.records.provisional
        singles = [] if setup.noisy and (history or aside) else held
        others = [entry for entry in singles + (aside or []) if not math.isnan(entry[1])]
        if others:
            standings = [] if setup.noisy and unsure else standings
            valued = [entry for entry in standings if not math.isnan(entry[1])]
            merged = sorted((dict(valued + others)).items(), key=lambda entry: -entry[1])
            if not valued or merged[0][1] > valued[0][1]:
                history += np.array([nfev, merged[0][1]]).tobytes()
            standings = merged[: 1 if setup.noisy else N_KEPT]

        x, value = np.empty(0, setup.dtype), math.nan
        if standings:
            x, value = string_from(standings[0][0], setup.n_bits, setup.dtype), standings[0][1]
        message = MESSAGES[stop]
        if math.isnan(value) and stop:
            message = "found" if stop != "proven" else "there is"
            message += " no feasible string" + (" with a value" if self.records.n_failed else "")
            message += "" if stop == "proven" else f"; {MESSAGES[stop]}"
        return Result(
            x=x,
            fun=setup.sign * value + 0.0,  # never -0.0
            nfev=nfev,
            nit=self.engine.nit,
            success=value > -math.inf and not value < self.engine.target,
            message=message,
            proven=stop == "proven"
            or (stop == "exhausted" and not self.records.n_failed)
            or self._is_known_optimum(value),
            _standings=standings,
            _history=history,
            _sign=setup.sign,
            _trace=self._trace.snapshot(self.records.nfev),
            _sites=self.strategy.sites(),
            _model=self.strategy.model(),
            _widen=self._widen,
        )

    def _is_known_optimum(self, value: float) -> bool:
        problem = self.problem
        if problem is None or problem._known_optimum is None or problem._sign != self.setup.sign:
            return False
        return value == problem._sign * problem._known_optimum
