"""k-NN, lists of neighbours and matrices of distances, against the oracle, at sizes that reach each way of working."""

from fractions import Fraction

import numpy as np
import pytest

import exactclass as ec
from exactclass.engine.refinement import SECOND
from tests.engine import precisions
from tests.neighbours.problems import METRICS, TEXTURES, compare_matrix, compare_neighbours, many_denominators, problem

each_metric = pytest.mark.parametrize("metric", METRICS)
each_weight = pytest.mark.parametrize("weights", ["uniform", "distance", "squared-distance"])


def seeded(*names):
    return np.random.default_rng([*" ".join(map(str, names)).encode()])


def weights_for(metric):
    return "uniform" if metric == "inner-product" else "distance"


@each_metric
@pytest.mark.parametrize("texture", ["tenths", "outliers"])
def test_few_features_and_many_queries(texture, metric):
    X, y, queries, option = problem(seeded(texture, metric), texture, metric, 1800, 2, 260)
    compare_neighbours(X, y, queries, checked=2, k=3, metric=option, weights=weights_for(metric))


@each_metric
@pytest.mark.parametrize("texture", ["embeddings", "clusters", "lengths", "copies"])
def test_more_features(texture, metric):
    X, y, queries, option = problem(
        seeded(texture, metric), texture, metric, 200, 7 if metric == "mahalanobis" else 14, 40
    )
    compare_neighbours(X, y, queries, checked=2, k=3, metric=option, weights=weights_for(metric))


@pytest.mark.parametrize("metric", [each for each in METRICS if each != "mahalanobis"])
@pytest.mark.parametrize("texture", ["words", "unit-words", "shifted-words"])
def test_masses_of_ties(texture, metric):
    X, y, queries, _ = problem(seeded(texture, metric), texture, metric, 130, 32, 40)
    compare_neighbours(X, y, queries, checked=2, k=40 if metric in ("cosine", "inner-product") else 4, metric=metric)


@pytest.mark.parametrize("metric", [each for each in METRICS if each != "mahalanobis"])
def test_all_other_rows_of_the_identity_tie(metric):
    X, y = np.eye(150) / 3, np.arange(150) % 3
    model = ec.KNN(3, metric=metric).fit(X, y)
    assert model.admissible(X[:90]).all()  # its own row, and any two others
    own, other = Fraction(1 + Fraction(2 * 49, 149), 3), Fraction(2 * 50, 149 * 3)
    assert (model.predict_proba(X[:90]) == np.where(np.eye(3)[y[:90]], float(own), float(other))).all()
    assert model.kneighbors(X[2:90])[1].tolist() == [[row, 0, 1] for row in range(2, 90)]


@each_metric
@pytest.mark.parametrize("texture", ["plain", "tenths"])
def test_large_k_and_many_classes(texture, metric):
    X, y, queries, option = problem(seeded(texture, metric), texture, metric, 150, 3, 140, classes=40)
    compare_neighbours(X, y, queries, checked=1, k=16, metric=option, weights=weights_for(metric), ties="all")


@each_weight
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize("classes", [3, 12])
def test_tied_votes_on_a_lattice(classes, metric, weights):
    rng = seeded(classes, metric, weights)
    X, queries = rng.integers(-4, 5, (45, 2)), rng.integers(-4, 5, (40 if classes == 3 else 12, 2))
    counts = compare_neighbours(X, rng.integers(classes, size=45), queries, 40, k=4, metric=metric, weights=weights)
    assert counts["ties"]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "cosine", "mahalanobis"])
@pytest.mark.parametrize("exponent", [-800, -440, 540, 1000])
@precisions.up_to(SECOND)
def test_weights_at_any_scale(exponent, metric):
    X, y, queries, option = problem(seeded(metric), "plain", metric, 80, 4, 30)
    X, queries = np.ldexp(X, exponent), np.ldexp(queries, exponent)
    compare_neighbours(X, y, queries, checked=2, metric=option, weights="distance")


@each_metric
@pytest.mark.parametrize("texture", TEXTURES)
def test_matrices(texture, metric):
    rng = seeded(texture, metric)
    X, _, queries, option = problem(rng, texture, metric, 30, int(rng.choice([1, 2, 3, 14])), 8)
    compare_matrix(X, queries, option)


@pytest.mark.parametrize("metric", ["euclidean", "mahalanobis", "cosine"])
def test_many_denominators_in_one_batch(metric):
    rng = seeded(metric)
    X, queries = many_denominators(rng, (40, 4)), many_denominators(rng, (60, 4))
    X[1], queries[-1] = -X[0], 0 * X[0] + (metric == "cosine")  # an exact tie, but under cosine
    option = np.eye(4) + 1 if metric == "mahalanobis" else metric
    compare_neighbours(X, np.arange(40) % 3, queries, checked=2, k=1, metric=option, weights=weights_for(metric))
    compare_matrix(X, queries, option, checked=1)


def test_a_matrix_whose_rows_have_no_common_denominator_within_the_limit():
    X = np.array([[Fraction(2**5000 * row, 2**5000 + row)] for row in range(1, 41)])
    compare_matrix(X, np.array([[0.25]]), "euclidean", checked=1)


def test_gaps_that_overflow():
    X, queries = np.array([[1.7e308, 0], [1.6e308, 1], [0, 5e-324]]), np.array([[-1.7e308, 0]])
    for metric in "manhattan", "chebyshev":
        compare_neighbours(X, np.arange(3), queries, k=2, metric=metric, weights="distance")


@each_weight
@pytest.mark.parametrize("label", [0, 1], ids=["same label", "different label"])
@precisions.up_to(SECOND)
def test_a_repeated_row_under_a_wide_covariance_needs_no_exact_solve(label, weights):
    X = np.random.default_rng(0).normal(size=(200, 80))
    covariance, X, y = np.cov(X.T), np.vstack([X[:40], X[:1]]), [0, *[2] * 39, label]
    for k in 1, 2:
        model, queries = ec.KNN(k, weights, covariance).fit(X, y), np.vstack([X[0], X[0] + 1e-3])
        shares = [0.5, 0.5, 0] if label else [1, 0]
        assert model.predict_proba(queries).tolist() == [shares] * 2 and model.predict(queries).tolist() == [0, 0]
        assert model.admissible(queries).tolist() == [[share > 0 for share in shares]] * 2
        assert model.kneighbors(queries)[1].tolist() == [[0, 40][:k]] * 2


def test_cosine_in_one_dimension():
    X, y, queries, _ = problem(seeded(), "plain", "cosine", 300, 1, 200)
    compare_neighbours(X, y, queries, metric="cosine", weights="distance")


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "mahalanobis"])
@pytest.mark.parametrize("weights", ["distance", "squared-distance"])
@pytest.mark.parametrize("k", [3, 7])
def test_weighted_votes_on_small_whole_numbers(metric, weights, k):
    """Many of these tie by having the same distances, and some by sums such as 1/2 + 1/2 = 1."""
    rng = seeded(metric, weights, k)
    X, y, queries = rng.integers(1, 5, (24, 3)), rng.integers(4, size=24), rng.integers(1, 6, (50, 3))
    option = np.diag([1, 1, 4]) if metric == "mahalanobis" else metric
    counts = compare_neighbours(X, y, queries, checked=50, k=k, metric=option, weights=weights)
    assert counts["decisions"] > 40 and (counts["ties"] or metric == "cosine")
