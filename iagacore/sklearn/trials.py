"""Fitting and scoring the estimator on some rows and columns."""

import math
from dataclasses import dataclass
from typing import Any

from sklearn.utils import _safe_indexing

from iagacore.checks import Ints
from iagacore.sklearn.metadata import Metadata
from iagacore.sklearn.narrowing import columns_of, is_frame, narrowed

Split = tuple[Ints, Ints]


@dataclass(frozen=True)
class Trials:
    """All that a worker needs."""

    estimator: Any
    X: Any
    y: Any
    scorer: Any
    metadata: Metadata
    error_score: float | None  # None lets errors through

    def fit(self, columns: Ints, rows: Ints) -> Any:
        model = narrowed(self.estimator, self.X, columns)
        model.fit(*self._part(columns, rows), **self._params(self.metadata.fit, rows))
        return model

    def score(self, columns: Ints, split: Split) -> tuple[float, str | None]:
        """The score on the split's test rows, and any error that it stands in for."""
        train, test = split
        try:
            model = self.fit(columns, train)
            params = self._params(self.metadata.score, test)
            score = self.scorer(model, *self._part(columns, test), **params)
        except Exception as error:
            if self.error_score is None:
                raise
            return self.error_score, repr(error)
        return float(score), "the score was NaN" if math.isnan(score) else None

    def _part(self, columns: Ints, rows: Ints) -> tuple[Any, ...]:
        X = columns_of(self.X, columns)
        X = X.iloc[rows] if is_frame(X) else X[rows]
        return (X,) if self.y is None else (X, self.y[rows])

    def _params(self, params: dict[str, Any], rows: Ints) -> dict[str, Any]:
        """As in scikit-learn, a parameter with an entry for each row is split with them."""
        return {
            name: _safe_indexing(value, rows) if _length(value) == self.X.shape[0] else value
            for name, value in params.items()
        }


def _length(value: Any) -> int | None:
    if isinstance(value, list | tuple):
        return len(value)
    return next(iter(getattr(value, "shape", ())), None)
