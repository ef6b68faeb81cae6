"""Thirty measurements among 200 columns of noise, judged on rows that the selector never saw."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from iagacore.sklearn import FeatureSelector

X, y = load_breast_cancer(return_X_y=True, as_frame=True)
noise = np.random.default_rng(0).normal(size=(len(X), 200))
X = X.join(pd.DataFrame(noise).add_prefix("noise "))
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

classifier = LinearDiscriminantAnalysis()
print(f"all columns: {classifier.fit(X_train, y_train).score(X_test, y_test):.3f}")

selector = FeatureSelector(classifier, random_state=0)
pipeline = make_pipeline(selector, classifier).fit(X_train, y_train)
print("kept:", ", ".join(selector.get_feature_names_out()))
print(f"test accuracy {pipeline.score(X_test, y_test):.3f}")
