import ioh
import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import iagacore as ic
from iagacore.sklearn import FeatureSelector


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(90, 10)), columns=list("abcdefghij"))
    return X, 3 * X.b - 2 * X.g + 0.1 * rng.normal(size=90)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [LinearRegression(), LogisticRegression()])
def test_the_selector_passes_scikit_learns_checks(estimator):
    check_estimator(FeatureSelector(estimator, cv=2, max_evals=3))


@pytest.mark.parametrize("options", [{"max_features": 2}, {"max_features": 0.25, "n_jobs": 2}])
def test_the_selector_keeps_names_in_a_pipeline(data, options):
    selector = FeatureSelector(LinearRegression(), cv=3, max_evals=55, random_state=0, **options)
    pipeline = make_pipeline(selector, LinearRegression()).set_output(transform="pandas").fit(*data)
    assert pipeline[-1].feature_names_in_.tolist() == ["b", "g"]
    assert pipeline.score(*data) > 0.99


def test_groups_reach_the_splitter(data):
    (X, y), groups = data, np.arange(90) % 3
    options = {"cv": GroupKFold(3), "scoring": "neg_mean_absolute_error"}
    selector = FeatureSelector(LinearRegression(), max_evals=9, **options).fit(X, y, groups=groups)
    scores = cross_val_score(LinearRegression(), selector.transform(X), y, groups=groups, **options)
    assert selector.best_score_ == pytest.approx(scores.mean())


def test_an_ioh_problem_works_as_it_is_with_its_logger(method, tmp_path):
    problem = ioh.get_problem(19, 2, 25, ioh.ProblemClass.PBO)
    logger = ioh.logger.Analyzer(root=str(tmp_path))
    problem.attach_logger(logger)
    result = ic.maximize(problem, method=method, max_evals=700, seed=1)
    assert (result.nfev, result.fun) == (problem.state.evaluations, problem.state.current_best.y)
    problem.reset()
    logger.close()
    assert next(tmp_path.rglob("*.dat")).read_text().splitlines()[-1].startswith("700 ")


def test_a_pipeline_may_impute(data):
    X, y = data[0].mask(np.eye(90, 10, dtype=bool)), data[1]
    estimator = make_pipeline(SimpleImputer(), LinearRegression())
    selector = FeatureSelector(estimator, cv=2, max_features=2, max_evals=55)
    assert selector.fit_transform(X.to_numpy(), y).shape == (90, 2)
