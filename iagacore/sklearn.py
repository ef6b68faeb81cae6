"""Feature selection for scikit-learn."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np

try:
    from sklearn.base import BaseEstimator, MetaEstimatorMixin, is_classifier
except ModuleNotFoundError as error:
    raise ImportError(
        "this needs scikit-learn: install iagacore with its [sklearn] extra"
    ) from error
from sklearn.feature_selection import SelectorMixin
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv, cross_val_score
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from iagacore import checks
from iagacore.checks import BitArray
from iagacore.run.optimize import maximize


@dataclass(frozen=True)
class _CrossValidation:
    estimator: Any
    X: Any
    y: Any
    splits: list[Any]
    scorer: Any

    def __call__(self, columns: BitArray) -> float:
        subset = self.X.iloc[:, columns] if hasattr(self.X, "iloc") else self.X[:, columns]
        scores = cross_val_score(
            self.estimator, subset, self.y, cv=self.splits, scoring=self.scorer, error_score="raise"
        )
        return float(scores.mean())


class FeatureSelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the columns on which an estimator cross-validates best.

    Parameters
    ----------
    estimator
    cv, scoring
        As for `cross_val_score`. The folds are drawn once, so all subsets meet the same ones.
    max_features : int, float or None
        The most columns to keep, or a fraction of them. At least one is kept.
    max_evals : int
        Subsets to cross-validate.
    n_jobs : int or None
        Subsets in parallel. The search proposes larger batches then, so its path differs.
    random_state : int, RandomState or None

    Attributes
    ----------
    support_ : boolean array
    best_score_ : float
        Optimistic, as the best of many tries always is: judge the selection on other rows.
    result_ : Result
    """

    __metadata_request__fit = {"groups": True}  # noqa: RUF012

    def __init__(
        self,
        estimator: Any,
        *,
        cv: Any = 5,
        scoring: Any = None,
        max_features: float | None = None,
        max_evals: int = 300,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.cv = cv
        self.scoring = scoring
        self.max_features = max_features
        self.max_evals = max_evals
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        accepts = get_tags(self).input_tags
        raw = hasattr(X, "iloc") or hasattr(self.estimator, "steps")  # for the estimator to judge
        checked = validate_data(
            self,
            X,
            y,
            accept_sparse="csr" if accepts.sparse else False,
            ensure_all_finite=not (accepts.allow_nan or raw),
            dtype=None if raw else "numeric",
            **({} if y is None else {"multi_output": True}),
        )
        matrix, y = (checked, None) if y is None else checked
        splits = list(
            check_cv(self.cv, y, classifier=is_classifier(self.estimator)).split(matrix, y, groups)
        )
        scorer = check_scoring(self.estimator, self.scoring)
        # A data frame stays one, for estimators that go by its names or its categories.
        objective = _CrossValidation(
            self.estimator, X if hasattr(X, "iloc") else matrix, y, splits, scorer
        )
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(2**31)
        self.result_ = maximize(
            objective,
            self.n_features_in_,
            n_ones=(1, self._most_features()),
            max_evals=checks.integer("max_evals", self.max_evals),
            workers=self.n_jobs,
            seed=seed,
        )
        if not self.result_.success:
            raise ValueError("no subset of the columns has a score: all were NaN")
        self.support_, self.best_score_ = self.result_.x, self.result_.fun
        return self

    def _most_features(self) -> int:
        most, n_features = self.max_features, int(self.n_features_in_)
        if most is None:
            return n_features
        if isinstance(most, Integral):
            return checks.integer("max_features", most)
        return max(
            1, int(checks.real("a fractional max_features", most, 1e-9, 1) * n_features + 1e-9)
        )

    def _get_support_mask(self) -> BitArray:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        # A pipeline does not tell whether one of its steps imputes.
        tags.input_tags.allow_nan = inner.input_tags.allow_nan or hasattr(self.estimator, "steps")
        tags.input_tags.sparse = inner.input_tags.sparse
        tags.target_tags.required = inner.target_tags.required
        return tags
