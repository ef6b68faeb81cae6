"""From a run to its result."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from iagacore.model import Model
from iagacore.run.result import Evaluations, Front, Result, Standings
from iagacore.run.run import Run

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
    "error": "ended by an error",
}
N_RECENT = 200  # evaluations on which a model's error is measured


def report(run: Run, stop: str | None) -> Result | Front:
    return _result(run, stop) if run.archive.front is None else _front(run, stop)


def _result(run: Run, stop: str | None) -> Result:
    archive, engine, space, sign = run.archive, run.engine, run.setup.space, run.setup.signs[0]
    standings = [place[:2] for place in archive.podium.standings()]
    if run.audit:
        standings = [standing] if (standing := run.audit.standing()) else standings[:1]
    value = standings[0][1] if standings else math.nan
    history = archive.history()
    last = np.frombuffer(history[-8:]).tolist()
    if last != [value] and not math.isnan(value):  # it is ahead of its turn, or of an audit
        history += np.array([archive.nfev, value]).tobytes()
    unreached = not engine.confirmed if run.audit else value < engine.target
    exhausted = stop == "exhausted" and not archive.n_failed
    proven = stop == "proven" or exhausted or value == run.known_optimum
    return Result(
        fun=sign * value + 0.0,  # never -0.0
        x=space.one(standings[0][0]) if standings else space.nothing(),
        nfev=archive.nfev,
        nit=engine.nit,
        success=value > -math.inf and (math.isnan(engine.target) or not unreached),
        message=_message(run, stop, found=not math.isnan(value)),
        proven=proven and (math.isnan(value) or run.is_repeatable() is True),
        _standings=standings,
        _history=history,
        _sign=sign,
        _evaluations=Evaluations(archive, space),
        _trace=run.trace.snapshot(archive.nfev),
        _sites=run.strategy.sites(),
        _model=_model(run),
        _widen=_widener(run),
    )


def _front(run: Run, stop: str | None) -> Front:
    archive, signs = run.archive, run.setup.signs
    packed, values, _ = archive.front.contents()
    return Front(
        fun=values[:, : len(signs)] * signs + 0.0,
        x=run.setup.space.decode(packed),
        nfev=archive.nfev,
        nit=run.engine.nit,
        success=len(packed) > 0,
        message=_message(run, stop, found=len(packed) > 0),
        sense=tuple(run.setup.sense),
        _evaluations=Evaluations(archive, run.setup.space),
        _trace=run.trace.snapshot(archive.nfev),
    )


def _message(run: Run, stop: str | None, *, found: bool) -> str:
    if found or stop is None or not run.archive.podium.standings():
        return MESSAGES[stop]
    lack = "no feasible string" + (" with a value" if run.archive.n_failed else "")
    return f"there is {lack}" if stop == "proven" else f"found {lack}; {MESSAGES[stop]}"


def _widener(run: Run) -> Callable[[Standings, int], Standings] | None:
    if not (run.statement and run.strategy.uses_structure):
        return None
    from iagacore.solving import with_runners_up

    return partial(with_runners_up, run.statement, run.setup.signs[0])


def _model(run: Run) -> Callable[[], Model] | None:
    if (polynomial := run.strategy.polynomial()) is None:
        return None
    packed, values = run.archive.scored(run.archive.count - N_RECENT)
    finite = np.isfinite(values[:, 0])
    if not finite.any():
        return None
    sign, space = run.setup.signs[0], run.setup.space
    return partial(Model, polynomial, sign, space, packed[finite], values[finite, 0])
