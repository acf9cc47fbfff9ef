"""Hard inputs take a bounded amount of work, and input past a limit is refused before the work starts."""

from fractions import Fraction

import numpy as np
import pytest

import exactclass as ec
from exactclass.engine.balls.long_ball import LongBall
from exactclass.engine.gaussian import fisher
from exactclass.engine.gaussian.moments import Sample
from exactclass.engine.refinement import LONG, SECOND
from exactclass.exact import multimodular, signs
from exactclass.exact.rational import Rational
from exactclass.exact.reals import Reals
from tests import oracle
from tests.engine import precisions


@pytest.fixture
def calls_of(monkeypatch):
    def watch(owner, name):
        calls, function = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or function(*given))
        return calls

    return watch


def test_a_far_query_under_weights_compares_few_sums_of_roots(calls_of):
    """All 100 neighbours weigh the same to 300 digits."""
    rng = np.random.default_rng(0)
    X, query = rng.normal(size=(400, 2)), [[1e300, 1e300]]
    y = np.argsort(np.argsort(-X.sum(axis=1))) % 2  # so that the two classes have equally many neighbours
    model, sums = ec.KNN(100, "distance").fit(X, y), calls_of(signs, "_sign_at")
    assert model.predict(query).tolist() == [0]
    assert oracle.agree(model.predict_proba(query), oracle.Neighbours(X, y, 100, "distance").predict_proba(query))
    assert len(sums) < 40


def test_too_many_fisher_directions(calls_of):
    model = ec.LDA(diagonal=True, epsilon=1).fit(np.eye(1100, dtype=np.int8), np.arange(1100))
    solves = calls_of(fisher, "_sphering")
    with pytest.raises(ec.LimitError, match="limited to 1024, and the class means span 1099"):
        model.fisher_directions()
    assert not solves


@pytest.mark.parametrize("function", [ec.mean, ec.covariance, lambda X: ec.LDA().fit(X, np.arange(len(X)) % 2).means_])
def test_fractions_with_too_long_a_common_denominator(function, calls_of):
    X, sums = [[Fraction(1, 2**61 + n)] for n in range(6000)], calls_of(Rational, "product")
    with pytest.raises(ec.LimitError, match="common denominator"):
        function(X)
    assert not sums


def test_a_tie_that_needs_too_large_a_solve(calls_of, monkeypatch):
    monkeypatch.setattr(multimodular, "_MOST_WORK", 10**6)
    half = np.random.default_rng(0).normal(size=(60, 30)) + 1
    model, eliminations = (
        ec.LDA().fit(np.vstack([half, -half]), np.arange(120) // 60),
        calls_of(multimodular, "_Eliminations"),
    )
    long_products = calls_of(LongBall, "product")
    with pytest.raises(ec.LimitError, match="exact solve with 30 columns"):
        model.predict(np.zeros((1, 30)))
    assert not eliminations and not long_products


def outcome(covariance):
    try:
        return ec.squared_mahalanobis([[1, 1, 1]], [0, 0, 0], covariance, singular="pseudo-inverse").item()
    except ec.InputError as error:
        return str(error)


def test_the_order_of_the_features_and_lapack_have_no_say_in_a_refusal(monkeypatch):
    """The least eigenvalues step through the point below which a pseudo-inverse would be noise."""
    monkeypatch.delattr(np.linalg, "eigvalsh")
    root, outcomes = np.random.default_rng(0).normal(size=(3, 2)), []
    for least in np.arange(-24, 24, 1.5) * 2.0**-53:
        covariance = root @ root.T + least * np.diag((root * root).sum(axis=1))
        outcomes.append(outcome(covariance))
        assert outcome(covariance[::-1, ::-1]) == outcomes[-1]
    assert "not a covariance" in outcomes[0] and "would be noise" in outcomes[16] and outcomes[-1] > 0


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "inner-product"])
def test_a_grid_of_subnormal_numbers(metric):
    X, y = np.random.default_rng(0).integers(-9, 9, (40, 2)), np.arange(40) % 3
    whole, tiny = (ec.KNN(4, metric=metric).fit(X * unit, y) for unit in (1, 5e-324))
    assert (tiny.admissible(X * 5e-324) == whole.admissible(X)).all()
    assert (tiny.kneighbors(X * 5e-324)[1] == whole.kneighbors(X)[1]).all()


def test_a_row_that_no_precision_settles_is_refused():
    with precisions.up_to(LONG), pytest.raises(ec.LimitError, match="row 1 is not settled by 1280 bits"):
        ec.LDA().fit([[0], [2], [4], [6]], [0, 0, 1, 1]).predict([[0], [3]])


@pytest.mark.parametrize("offset", [0.3, 1e-6])
def test_rows_that_sum_to_a_constant_in_floats_need_no_exact_solve(offset):
    """Only rounding keeps them off a plane, so a point that is not on it has scores of about 1e30."""
    X, y = np.random.default_rng(0).normal(size=(60, 6)), np.arange(60) % 3
    X += offset - X.mean(axis=1, keepdims=True)
    with precisions.up_to(SECOND):
        assert oracle.agree(ec.LDA().fit(X, y).predict_proba(X), oracle.Gaussians.fit("lda", X, y).predict_proba(X))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_one_huge_row_does_not_make_the_votes_among_the_others_exact(metric, calls_of):
    X, y = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40) % 3
    X[0] *= 1e307
    queries, roundings = X[1:5] + 0.1, calls_of(Reals, "rounded")
    shares = ec.KNN(3, "distance", metric).fit(X, y).predict_proba(queries)
    assert oracle.agree(shares, oracle.Neighbours(X, y, 3, "distance", metric).predict_proba(queries))
    assert not roundings


def test_a_class_of_one_wide_row_needs_no_whole_scatter(calls_of):
    X, y, scatters = np.random.default_rng(0).normal(size=(4, 200)), [0, 1, 1, 1], calls_of(Sample, "scatter")
    with pytest.raises(ec.SingularCovarianceError, match="rank 0 of 200"):
        ec.QDA().fit(X, y)
    assert not ec.QDA(singular="pseudo-inverse").fit(X, y).squared_distances(X)[:, 0].any() and not scatters


def test_a_few_rows_of_1e20_need_no_exact_solve():
    """They give a condition number of about 1e40, at which the first steps of a refinement are all radius."""
    X, y = np.random.default_rng(0).normal(size=(60, 12)), np.arange(60) % 3
    X[:2] *= 1e20
    with precisions.up_to(SECOND):
        posteriors = ec.LDA().fit(X, y).predict_proba(X[2:6])
    assert oracle.agree(posteriors, oracle.Gaussians.fit("lda", X, y).predict_proba(X[2:6]))
