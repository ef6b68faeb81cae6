"""`maximize` and `minimize`."""

from collections.abc import Callable
from typing import Any, Unpack

from iagacore import checks
from iagacore.checks import Bits, Sense
from iagacore.evaluation.objective import stated_bits
from iagacore.optimizer import Optimizer
from iagacore.options import Options
from iagacore.result import Result


def maximize(
    objective: Callable[[Bits], Any], n_bits: int | None = None, **options: Unpack[Options]
) -> Result:
    """Find the bit string on which `objective` is greatest.

    >>> maximize(lambda x: x[:10].sum() - x[10:].sum(), 20, max_evals=100, seed=1).fun
    10.0

    Parameters
    ----------
    objective
        A function from a 1-D array, which it may keep or change, to a real number; or a problem
        from `iagacore.problems`.
    n_bits
        The length of the strings, unless the objective states it.
    method : "auto", "iaga+", "iaga", "tga", "clga" or a settings object
    seed : int, SeedSequence or Generator
        The same seed and settings give the same run.
    max_evals, max_time, patience
        Stop after this many evaluations, seconds, or evaluations without improvement. With none
        of them a function gets 100 evaluations a bit, at least 5,000 and at most 100,000.
    target
        Stop at a value this good. By default a built-in problem's optimum, if known without search.
    callback
        Gets the `Result` so far about once a generation, and returns true to stop.
    x0
        One or several strings to evaluate first.
    n_ones : int or (low, high)
        The objective sees no string with another number of ones.
    constraint
        Gives a string's violation, feasible at 0 or below. The objective sees no other string.
    vectorized : bool
        The objective takes `(m, n_bits)` and returns `m` values.
    noisy : bool
        Values vary between calls: nothing is cached, and `fun` is a mean of fresh evaluations.
    on_error : "raise" or "worst"
        Whether an exception from the objective propagates or counts as NaN.
    dtype
        Of the arrays handed out; `bool` by default.
    workers : int or concurrent.futures.Executor
        Evaluate in parallel; -1 is one process for each core.
    checkpoint : path
        A journal of every evaluation. The same call again resumes from it.
    progress : bool
        A bar. By default it appears in a terminal or notebook after a second or two.

    Raises
    ------
    Interrupted
        On Ctrl-C, with the `result` so far.
    """
    return optimize(objective, n_bits, "max", options)


def minimize(
    objective: Callable[[Bits], Any], n_bits: int | None = None, **options: Unpack[Options]
) -> Result:
    """Find the bit string on which `objective` is least. See `maximize` for the options."""
    return optimize(objective, n_bits, "min", options)


def optimize(
    objective: Callable[[Bits], Any], n_bits: int | None, sense: Sense, options: Options
) -> Result:
    checks.function("the objective", objective)
    if n_bits is None and (n_bits := stated_bits(objective)) is None:
        raise TypeError("n_bits is needed, since the objective does not state it")
    with Optimizer(n_bits, sense=sense, **options) as optimizer:
        return optimizer.run(objective)
