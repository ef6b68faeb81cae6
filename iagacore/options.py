"""The options of a run, and their checks."""

import math
import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from iagacore import checks
from iagacore._core.base.bits import pack, unpack
from iagacore.checks import Bits, Seed, Words
from iagacore.methods import Method
from iagacore.result import Result

if TYPE_CHECKING:
    from concurrent.futures import Executor


class RunOptions(TypedDict, total=False):
    """What may differ from one `Optimizer.run` to the next."""

    max_evals: int | None
    max_time: float | None
    target: float | None
    patience: int | None
    callback: Callable[[Result], object] | None
    vectorized: bool
    workers: "int | Executor | None"
    on_error: Literal["raise", "worst"]
    progress: bool | None


class Options(RunOptions, total=False):
    """Every option. Those added here define the search, and hold for an optimizer's life."""

    method: str | Method
    seed: Seed
    x0: ArrayLike | None
    n_ones: int | tuple[int, int] | None
    constraint: Callable[[Bits], Any] | None
    noisy: bool
    dtype: DTypeLike
    checkpoint: str | os.PathLike[str] | None


def check_options(options: Mapping[str, Any], known: frozenset[str]) -> None:
    for name, value in options.items():
        if name not in known:
            raise TypeError(_unknown(name, known))
        if name in ("vectorized", "noisy"):
            checks.flag(name, value)
        elif name == "on_error":
            checks.choice(name, value, "raise", "worst")
        elif value is None:
            continue
        elif name in ("max_evals", "patience"):
            checks.integer(name, value)
        elif name == "max_time" and checks.real(name, value, 0, math.inf) == 0:
            raise ValueError("max_time must be above 0 seconds")
        elif name == "target":
            checks.real(name, value)
        elif name in ("callback", "constraint"):
            checks.function(name, value)
        elif name == "progress":
            checks.flag(name, value)
        elif name == "checkpoint" and not isinstance(value, str | os.PathLike):
            raise TypeError(f"checkpoint must be a path, not {value!r}")
        elif name == "dtype" and np.dtype(value).kind not in "biuf":
            raise ValueError(f"dtype must be bool, an integer or a float, not {np.dtype(value)}")


def _unknown(name: str, known: frozenset[str]) -> str:
    if name in Options.__optional_keys__:
        return f"{name} defines the search: give it to Optimizer, not to run"
    return f"unknown option {name!r}; the options are {', '.join(sorted(known))}"


def bounds_on_ones(n_ones: Any, n_bits: int) -> tuple[int, int]:
    if n_ones is None:
        return 0, n_bits
    ends = list(n_ones) if isinstance(n_ones, tuple | list | np.ndarray) else [n_ones, n_ones]
    if len(ends) != 2:
        raise ValueError(f"n_ones must be a count or a pair (low, high), not {n_ones!r}")
    low, high = (checks.integer("n_ones", end, 0) for end in ends)
    if low > min(high, n_bits):
        raise ValueError(f"no string of {n_bits} bits satisfies n_ones={n_ones!r}")
    return low, min(high, n_bits)


def starting_strings(x0: ArrayLike | None, n_bits: int, n_ones: tuple[int, int]) -> Words | None:
    if x0 is None:
        return None
    packed = pack(x0, n_bits, "x0")
    checks.integer("the number of strings in x0", len(packed), 1, checks.MAX_POPULATION)
    for row, ones in enumerate(unpack(packed, n_bits).sum(1).tolist()):
        if not n_ones[0] <= ones <= n_ones[1]:
            raise ValueError(f"row {row} of x0 has {ones} ones, outside n_ones={n_ones}")
    return packed
