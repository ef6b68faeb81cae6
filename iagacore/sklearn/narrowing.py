"""An estimator for some of the columns, where it names them or counts them off."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing  # public, despite its name

from iagacore.checks import BitArray, Ints


def is_frame(X: Any) -> bool:
    return hasattr(X, "iloc")


def columns_of(X: Any, columns: Ints) -> Any:
    return X.iloc[:, columns] if is_frame(X) else X[:, columns]


def narrowed(estimator: Any, X: Any, columns: Ints) -> Any:
    """A clone whose column transformers ask only for these columns of `X`, given in order."""
    estimator = clone(estimator)
    for part, first in _column_transformers(estimator):
        part.transformers = [
            (name, transformer, _narrowed_key(key, X, columns, first))
            for name, transformer, key in part.transformers
        ]
    return estimator


def columns_read(estimator: Any, X: Any) -> BitArray:
    """All the columns, but for those that a leading column transformer throws away."""
    while isinstance(estimator, Pipeline):
        estimator = estimator[0]
    if not isinstance(estimator, ColumnTransformer):
        return np.ones(X.shape[1], bool)
    parts = [(step, _positions(key, X)) for _, step, key in estimator.transformers]
    read = np.full(X.shape[1], estimator.remainder != "drop")
    for _, positions in parts:
        read[positions] = False
    for step, positions in parts:
        read[positions] |= step != "drop"
    return read


def _column_transformers(part: Any, first: bool = True) -> Iterator[tuple[Any, bool]]:
    """Each one inside `part`, and whether it gets the columns as they are."""
    if isinstance(part, ColumnTransformer):
        yield part, first
        yield from _column_transformers(part.transformers, False)
    elif isinstance(part, Pipeline):
        for _, step in part.steps:
            yield from _column_transformers(step, first)
            first = first and step in (None, "passthrough")
    elif isinstance(part, list | tuple):
        for item in part:
            yield from _column_transformers(item, first)
    elif hasattr(part, "get_params") and not isinstance(part, type):
        yield from _column_transformers(list(part.get_params(deep=False).values()), first)


def _narrowed_key(key: Any, X: Any, columns: Ints, first: bool) -> Any:
    if first:
        asked = _positions(key, X)
        left = np.searchsorted(columns, asked[np.isin(asked, columns)]).tolist()
    elif is_frame(X) and _is_names(key):
        # Earlier steps may have moved or made columns, so only a name still says which is meant.
        dropped = set(X.columns.delete(columns))
        left = [name for name in np.atleast_1d(key).tolist() if name not in dropped]
    else:
        return key
    # A lone key hands its transformer a vector, as text needs.
    return left[0] if left and np.isscalar(key) else left


def _is_names(key: Any) -> bool:
    return all(isinstance(item, str) for item in np.atleast_1d(key))


def _positions(key: Any, X: Any) -> Ints:
    """What any kind of key picks, found by letting it pick from a row of positions."""
    row: Any = np.arange(X.shape[1])[None]
    if is_frame(X):
        row = type(X)(row, columns=X.columns)
    key = key(X) if callable(key) else key
    try:
        return np.ravel(_safe_indexing(row, key, axis=1)).astype(int)
    except LookupError as error:
        raise ValueError(f"a ColumnTransformer asks for columns that X lacks: {error}") from error
