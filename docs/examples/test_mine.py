import numpy as np
from hypothesis import given, settings
from sklearn.neighbors import KNeighborsClassifier

import exactclass as ec
from exactclass.strategies import hard_problems
from exactclass.testing import conformance_tests

test_covariance = conformance_tests(lambda X: np.cov(X.T), "covariance")


@settings(deadline=None, database=None, derandomize=True)
@given(hard_problems("knn"))
def test_neighbours(problem):
    X, y, queries = problem
    labels = KNeighborsClassifier(algorithm="kd_tree").fit(X, y).predict(queries)
    assert not ec.judge(ec.KNN().fit(X, y), queries, labels).mistakes
