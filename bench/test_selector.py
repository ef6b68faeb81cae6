"""Feature selection on one core: score on unseen rows, subset size and wall time, beside its peers.

Every selector gets the same training rows, estimator and five folds. The estimator is then fitted
on the chosen columns and scored on the other rows. Figures are means over several draws.
"""

import random
import time
from functools import partial

import numpy as np
import pytest
from scipy import sparse
from sklearn import datasets
from sklearn.base import clone, is_classifier
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import (
    RFECV,
    SelectKBest,
    SequentialFeatureSelector,
    f_classif,
    f_regression,
)
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

from iagacore.sklearn import FeatureSelector

pytestmark = pytest.mark.filterwarnings("ignore")
SEEDS = range(5)
TOLERANCE = 0.015
SCORES = {}


def real(load, n_noise, seed):
    X, y = load(return_X_y=True)
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(X))
    return np.c_[scale(X), rng.normal(size=(len(X), n_noise))][rows], y[rows]


def regression(n_columns, n_useful, noise, seed):
    return datasets.make_regression(
        2000, n_columns, n_informative=n_useful, noise=noise, random_state=seed
    )


def clusters(seed):
    """Each class is several clusters, so few columns tell much alone."""
    return datasets.make_classification(
        2000, 60, n_informative=4, n_redundant=0, n_clusters_per_class=4, random_state=seed
    )


def curves(seed):
    return datasets.make_friedman1(2000, 15, noise=1, random_state=seed)


def exclusive_or(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(2000, 30))
    first, second = rng.permutation(X.T)[:2]
    return X, (first * second > 0) ^ (rng.random(2000) < 0.05)


def words(seed):
    """Counts of 20,000 words with Zipf's frequencies. The class shifts 100 of the commoner ones."""
    rng = np.random.default_rng(seed)
    shift, y = np.zeros(20_000), rng.integers(0, 2, 4000)
    shift[rng.choice(3000, 100, replace=False)] = rng.normal(size=100)
    rates = np.exp([-shift, shift]) / (np.arange(20_000) + 30)
    drawn = np.array([rng.choice(20_000, (4000, 80), p=rate / rate.sum()) for rate in rates])
    cells = np.arange(4000).repeat(80), drawn[y, np.arange(4000)].ravel()
    return sparse.csr_matrix((np.ones(4000 * 80), cells), (4000, 20_000)), y


LOGISTIC, NEIGHBOURS = LogisticRegression(solver="liblinear"), KNeighborsClassifier()
TREE = DecisionTreeClassifier(min_samples_leaf=3, random_state=0)
FOREST = RandomForestRegressor(10, max_features=0.5, min_samples_leaf=3, random_state=0)
# The data, the number of training rows, and the estimator.
TASKS = {
    "cancer-logistic": (partial(real, datasets.load_breast_cancer, 0), 280, LOGISTIC),
    "cancer+300-logistic": (partial(real, datasets.load_breast_cancer, 300), 280, LOGISTIC),
    "wine+40-neighbours": (partial(real, datasets.load_wine, 40), 90, NEIGHBOURS),
    "digits-neighbours": (partial(real, datasets.load_digits, 0), 400, NEIGHBOURS),
    "diabetes+40-ridge": (partial(real, datasets.load_diabetes, 40), 220, Ridge()),
    "40-of-50-ridge": (partial(regression, 50, 40, 100), 200, Ridge()),
    "10-of-1500-ridge": (partial(regression, 1500, 10, 20), 200, Ridge()),
    "clusters-neighbours": (clusters, 400, NEIGHBOURS),
    "xor-tree": (exclusive_or, 400, TREE),
    "friedman-forest": (curves, 200, FOREST),
    "words-logistic": (words, 1000, LOGISTIC),
}


def ours(estimator, X, y, seed):
    return FeatureSelector(estimator, random_state=seed).fit(X, y).support_


def all_columns(estimator, X, y, seed):
    return np.ones(X.shape[1], bool)


def k_best(estimator, X, y, seed):
    selector = SelectKBest(f_classif if is_classifier(estimator) else f_regression)
    sizes = np.unique(np.geomspace(1, X.shape[1], 30).round().astype(int))
    tuned = GridSearchCV(Pipeline([("best", selector), ("model", estimator)]), {"best__k": sizes})
    return tuned.fit(X, y).best_estimator_[0].get_support()


def elimination(estimator, X, y, seed):
    if isinstance(estimator, KNeighborsClassifier):  # which has no importances
        return None
    return RFECV(estimator, step=max(1, X.shape[1] // 200)).fit(X, y).support_


def sequential(estimator, X, y, seed):
    if X.shape[1] > 100:  # each step takes five fits for every column
        return None
    return SequentialFeatureSelector(estimator, tol=1e-4).fit(X, y).support_


def genetic(estimator, X, y, seed):
    from sklearn_genetic import GAFeatureSelectionCV

    if X.shape[1] > 2000:
        return None
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    # About four times our budget of subsets. Its default is twenty times as much again.
    budget = {"population_size": 20, "generations": 10}
    return GAFeatureSelectionCV(estimator, cv=5, verbose=False, **budget).fit(X, y).support_


SELECTORS = {
    "iagacore": ours,
    "all columns": all_columns,
    "SelectKBest": k_best,
    "RFECV": elimination,
    "sequential": sequential,
    "genetic": genetic,
}


def measured(task, selector, seed):
    """Score, size and seconds, which are NaN if the selector is not run."""
    make, n, estimator = TASKS[task]
    X, y = make(seed)
    began = time.perf_counter()
    support = SELECTORS[selector](estimator, X[:n], y[:n], seed)
    seconds = time.perf_counter() - began
    if support is None:
        return np.nan, np.nan, np.nan
    model = clone(estimator).fit(X[:n, support], y[:n])
    return model.score(X[n:, support], y[n:]), support.sum(), seconds


@pytest.mark.parametrize("task", TASKS)
def test_unseen_rows(timed, note, task):
    def means():
        return {name: np.mean([measured(task, name, s) for s in SEEDS], 0) for name in SELECTORS}

    figures = {name: row for name, row in timed(means, 1)[1].items() if not np.isnan(row[0])}
    for i, title in enumerate(("Score on unseen rows", "Columns kept", "Seconds to select")):
        note(title, task, **{name: row[i] for name, row in figures.items()})
    scores = SCORES[task] = {name: row[0] for name, row in figures.items()}
    assert scores["iagacore"] >= max(scores.values()) - TOLERANCE


def test_first_on_average(timed, note):
    """Against each peer, over the tasks that it ran."""
    if len(SCORES) < len(TASKS):
        pytest.skip("needs the scores of every task")

    def lead_over(peer):
        return np.mean([row["iagacore"] - row[peer] for row in SCORES.values() if peer in row])

    leads = timed(lambda: {peer: lead_over(peer) for peer in list(SELECTORS)[1:]}, 1)[1]
    note("Score on unseen rows", "our mean lead", **leads)
    assert min(leads.values()) > 0
