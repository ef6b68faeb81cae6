"""At most eight of thirty columns for a classifier, judged on rows that the search never saw."""

from sklearn.datasets import load_breast_cancer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from iagacore.sklearn import FeatureSelector

X, y = load_breast_cancer(return_X_y=True, as_frame=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

classifier = LinearDiscriminantAnalysis()
selector = FeatureSelector(classifier, max_features=8, max_evals=100, random_state=0)
pipeline = make_pipeline(selector, classifier).fit(X_train, y_train)

print("kept:", ", ".join(selector.get_feature_names_out()))
print(f"test accuracy {pipeline.score(X_test, y_test):.3f}")
