"""Inputs at the edges of the hypotheses that the Gaussian engine rests on."""

import numpy as np
import pytest

import exactclass as ec
from tests import oracle


@pytest.mark.parametrize("exponent", [-70, 70])
@pytest.mark.parametrize(("method", "model"), [("lda", ec.LDA), ("qda", ec.QDA)])
def test_auto_shrinkage_gives_a_constant_feature_the_same_variance_in_any_unit(method, model, exponent):
    rng, y = np.random.default_rng(0), np.arange(12) % 2
    X, queries = np.ldexp(rng.normal(size=(2, 12, 3)), exponent)
    X[y == 1, 2] = X[1, 2]
    fitted, truth = model(shrinkage="auto").fit(X, y), oracle.Gaussians.fit(method, X, y, shrinkage="auto")
    assert (fitted.admissible(queries) == truth.admissible(queries)).all()
    assert oracle.agree(fitted.predict_log_proba(queries), truth.predict_log_proba(queries))


@pytest.mark.parametrize("exponent", [-70, 70])
def test_so_does_the_covariance(exponent):
    X = np.random.default_rng(0).normal(size=(12, 3))
    X[:, 2] = 1
    X = np.ldexp(X, exponent)
    truth = oracle.shrunk_scatter(oracle.fractions(X)) / len(X)
    assert ec.covariance(X, shrinkage="auto").tolist() == truth.astype(float).tolist()


def test_a_refusal_names_the_class_that_has_too_few_rows():
    with pytest.raises(ec.InputError, match="class 'lone'"):
        ec.QDA(unbiased=True, ridge=0.5).fit([[0], [1], [2]], ["couple", "couple", "lone"])
