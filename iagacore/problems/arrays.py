"""Checks on the arrays that problems are made from."""

import numpy as np
from numpy.typing import ArrayLike

from iagacore import checks
from iagacore.checks import Floats, Ints

# Sums that cancel may reach this many times 1, or the smallest weight if that is more. Rounding
# then stays under a thousandth of it.
MOST_CANCELLED = 2**43


def checked_weights(name: str, weights: ArrayLike, reach: int = 0) -> tuple[Floats, bool]:
    """As floats, and whether they count: whole, with sums that are still exact.

    A problem that rewrites them as terms which cancel gives `reach`, the size of those terms as a
    multiple of the weights. Otherwise only weights of opposite signs cancel.
    """
    given = np.asarray(weights)
    if given.dtype.kind == "O" and any(type(w) is int and abs(w) >= 2**53 for w in given.flat):
        raise _inexact(name)
    if given.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be real numbers, not {given.dtype} items")
    values = given.astype(float)
    with np.errstate(over="ignore"):
        total = max(reach, 1) * np.abs(values).sum()
    if not np.isfinite(4 * total):
        raise ValueError(f"{name} must be finite, and so must their sum")
    if given.dtype.kind in "iu" and total >= 2**53:
        raise _inexact(name)
    counts = bool(total < 2**53 and (values == np.rint(values)).all())
    if not counts and total > MOST_CANCELLED:
        cancelled = total if reach else min(values[values > 0].sum(), -values[values < 0].sum())
        smallest = np.abs(values[values != 0]).min()
        if cancelled / MOST_CANCELLED > max(1, smallest):
            raise ValueError(
                f"{name} span too wide a range: sums of {cancelled:.3g} cancel, and their rounding "
                f"would drown {smallest:.3g}; make the largest smaller"
            )
    return values, counts


def _inexact(name: str) -> ValueError:
    return ValueError(f"{name} sum past 2^53, where values would be rounded; scale them down")


def checked_indices(name: str, indices: ArrayLike) -> Ints:
    given = np.asarray(indices)
    if given.dtype.kind not in "iuf" or not (np.abs(given, dtype=float) <= checks.MAX_BITS).all():
        raise ValueError(f"{name} must be integers within the limit of {checks.MAX_BITS:,} bits")
    whole = given.astype(np.int64)
    if given.dtype.kind == "f" and (whole != given).any():
        raise ValueError(f"{name} must be integers, not {given[whole != given][0]}")
    return whole


def covering(n_bits: int | None, needed: int, what: str) -> int:
    """The given length, which must cover what is named; by default just enough."""
    if n_bits is None and not needed:
        raise ValueError(f"n_bits is needed when there are no {what}")
    if n_bits is not None and checks.integer("n_bits", n_bits) < needed:
        raise ValueError(f"the {what} need {needed} bits, but n_bits is {n_bits}")
    return needed if n_bits is None else n_bits
