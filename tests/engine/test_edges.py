"""Inputs at the edges of the hypotheses that the Gaussian engine rests on."""

from fractions import Fraction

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


@pytest.mark.parametrize("kind", ["cholesky", "cholesky-precision"])
@pytest.mark.parametrize(("options", "width"), [({"diagonal": True}, 3), ({"ridge": 0.5}, 130)])
def test_a_separation_does_not_depend_on_the_form_of_the_covariance(kind, options, width):
    model = ec.LDA(**options).fit(np.random.default_rng(0).integers(9, size=(6, width)), np.arange(6) % 2)
    order = slice(None, None, 1 if kind == "cholesky" else -1)
    lower, gap = np.linalg.cholesky(model.covariance_[order, order]), (model.means_[0] - model.means_[1])[order]
    np.testing.assert_allclose(model.separation(0, 1, kind)[order], np.linalg.solve(lower, gap) ** 2, atol=1e-10)


def test_a_constant_feature_past_the_range_of_floats():
    X = oracle.fractions(np.random.default_rng(0).normal(size=(6, 2)))
    X[:, 1] = Fraction(10**400)
    assert (ec.covariance(X, shrinkage="auto", exact=True) == oracle.shrunk_scatter(X) / len(X)).all()


def test_few_rows_that_are_all_the_same():
    X, y = np.full((6, 8), 0.1), np.arange(6) % 2
    with pytest.raises(ec.SingularCovarianceError, match="rank 0 of 8"):
        ec.LDA().fit(X, y)
    assert ec.QDA(singular="pseudo-inverse").fit(X, y).predict_proba(X[:1] + 1).tolist() == [[0.5, 0.5]]


@pytest.mark.parametrize("model", [ec.LDA, ec.QDA])
def test_few_standardised_rows_give_the_distances_of_the_pseudo_inverse(model):
    """No feature has to be scaled here, and that must not change the shape of any matrix."""
    X, y = np.random.default_rng(0).normal(size=(8, 12)), np.arange(8) % 2
    for k in 0, 1:
        X[y == k] = (X[y == k] - X[y == k].mean(axis=0)) / X[y == k].std(axis=0) + k
    own = [np.cov(X[y == k].T, bias=True) for k in (0, 1)]
    inverses = [np.linalg.pinv(each if model is ec.QDA else sum(own) / 2, rcond=1e-10) for each in own]
    expected = np.column_stack([((X + 1 - k) @ inverses[k] * (X + 1 - k)).sum(axis=1) for k in (0, 1)])
    fitted = model(singular="pseudo-inverse").fit(X, y)
    assert np.allclose(fitted.squared_distances(X + 1), expected)
    assert fitted.admissible(X).any(axis=1).all()


def test_a_wide_identity_in_16_bits_is_not_taken_for_singular():
    point = np.eye(513)[:1]
    assert ec.mahalanobis(point, np.zeros(513), np.eye(513, dtype=np.float16), singular="pseudo-inverse") == 1
