"""Which subsets are allowed."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from iagacore import checks
from iagacore.checks import BitArray, Ints
from iagacore.sklearn.rankings import distinct


@dataclass(frozen=True)
class Limits:
    least: int
    most: int
    keep: Ints
    read: BitArray  # false for a column that the estimator throws away

    def arranged(self, order: Ints) -> Ints:
        """An order whose first columns, of any allowed number, are an allowed subset."""
        return distinct(np.concatenate([self.keep, order[self.read[order]], order]))


def limits_from(
    min_features: Any, max_features: Any, keep: Any, names: Any, read: BitArray
) -> Limits:
    n_columns = len(read)
    kept = _positions(keep, names, n_columns)
    least = _count("min_features", min_features, n_columns)
    most = n_columns if max_features is None else _count("max_features", max_features, n_columns)
    if least > n_columns:
        raise ValueError(f"min_features is {least}, but X has {n_columns} feature(s)")
    if least > most:
        raise ValueError(f"min_features is {least}, above the {most} of max_features")
    if len(kept) > most:
        raise ValueError(f"keep has {len(kept)} columns, above the {most} of max_features")
    least = max(least, len(kept))
    n_useful = len(np.union1d(np.flatnonzero(read), kept))
    return Limits(least, max(least, min(most, n_useful)), kept, read)


def _count(name: str, value: Any, n_columns: int) -> int:
    if isinstance(value, Integral):
        return checks.integer(name, value)
    # The small term keeps 0.29 * 100 from rounding down to 28.
    return max(1, int(checks.real(f"a fractional {name}", value, 1e-9, 1) * n_columns + 1e-9))


def _positions(keep: Any, names: Any, n_columns: int) -> Ints:
    given = [] if keep is None else list(keep) if np.iterable(keep) else [keep]
    given = [keep] if isinstance(keep, str) else given
    if given and all(isinstance(item, bool | np.bool_) for item in given):
        if len(given) != n_columns:
            raise ValueError(f"keep is a mask of {len(given)}, but X has {n_columns} columns")
        return np.flatnonzero(given)
    by_name = {} if names is None else {name: position for position, name in enumerate(names)}
    positions = []
    for item in given:
        if not isinstance(item, str):
            positions.append(checks.integer("a position in keep", item, -n_columns, n_columns - 1))
        elif item in by_name:
            positions.append(by_name[item])
        else:
            raise ValueError(f"keep names the column {item!r}, but X has none of that name")
    return np.unique(np.array(positions, int) % n_columns)
