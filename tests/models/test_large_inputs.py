"""Sizes that reach the blocked code paths."""

from fractions import Fraction

import numpy as np
import pytest
from sklearn.datasets import load_digits

import exactclass as ec
from tests import oracle

SHAPES = {
    "plain": lambda rng, X: X,
    "grid": lambda rng, X: X // 400_000,
    "shifted": lambda rng, X: X + 1_700_000_000_000,
    "one-wide-column": lambda rng, X: X // np.where(np.arange(X.shape[1]) == 0, 1, 100_000),
    "clusters": lambda rng, X: X // 30_000 + rng.integers(0, 3, (len(X), 1)) * 10**8,
    "outliers": lambda rng, X: X // 1000 * np.where(rng.random((len(X), 1)) < 0.002, 10**5, 1),
    "sorted": lambda rng, X: np.sort(X, axis=0),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("width", "k"), [(1, 3), (2, 5), (3, 1), (20, 5), (40, 200)])
def test_neighbours_match_brute_force_in_integers(shape, width, k):
    rng = np.random.default_rng(width)
    rows = SHAPES[shape](rng, rng.integers(-(10**6), 10**6, (3400, width)))
    is_query = np.arange(len(rows)) % 8 == 0
    X, queries, y = rows[~is_query], rows[is_query], rng.integers(0, 4, (~is_query).sum())
    squared = np.array([((X - query) ** 2).sum(axis=1) for query in queries])
    least = np.sort(squared, axis=1)[:, :k]
    votes = (squared <= least[:, -1:]) @ np.eye(4, dtype=int)[y]
    model = ec.KNN(k, ties="all").fit(X, y)
    assert (model.predict_proba(queries) == votes / votes.sum(axis=1, keepdims=True)).all()
    assert (model.squared_distances(queries[:40]) == least[:40].astype(float)).all()


MEASURES = {
    "manhattan": lambda X, query: abs(X - query).sum(axis=1),
    "chebyshev": lambda X, query: abs(X - query).max(axis=1),
    "inner-product": lambda X, query: -(X @ query),
}


@pytest.mark.parametrize("metric", MEASURES)
@pytest.mark.parametrize("shape", ["plain", "grid", "clusters", "outliers"])
@pytest.mark.parametrize(("width", "k"), [(2, 5), (12, 60)])
def test_the_other_metrics_match_brute_force_in_integers(metric, shape, width, k):
    rng = np.random.default_rng(width)
    rows = SHAPES[shape](rng, rng.integers(-(10**6), 10**6, (2700, width)))
    X, queries, y = rows[260:], rows[:260], rng.permutation(2440) % (500 if k == 5 else 4)
    true = np.array([MEASURES[metric](X, query) for query in queries])
    order = np.argsort(true, kind="stable")[:, :k]
    least = np.take_along_axis(true, order, axis=1)
    votes = np.array([np.bincount(y, row) for row in true <= least[:, -1:]])
    model = ec.KNN(k, metric=metric, ties="all").fit(X, y)
    assert (model.predict_proba(queries) == votes / votes.sum(axis=1, keepdims=True)).all()
    assert (model.predict(queries) == votes.argmax(axis=1)).all()
    distances, positions = model.kneighbors(queries)
    assert (positions == order).all() and (distances == least.astype(float)).all()
    assert (ec.distances(queries[:20], X, metric) == true[:20].astype(float)).all()


@pytest.mark.parametrize("method", ["lda", "qda"])
@pytest.mark.parametrize("separation", [0.3, 6])
def test_discriminants_on_many_rows(method, separation):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 15000)
    X = np.rint((rng.normal(size=(15000, 10)) + separation * rng.normal(size=(3, 10))[y]) * 2**20).astype(int)
    groups = [X[y == k].astype(object) for k in range(3)]
    sums = [group.sum(axis=0) for group in groups]
    scatters = [g.T @ g - np.outer(s, s) * Fraction(1, len(g)) for g, s in zip(groups, sums, strict=True)]
    counts = np.bincount(y).tolist()
    own = [scatter / count for scatter, count in zip(scatters, counts, strict=True)]
    means = [total * Fraction(1, count) for total, count in zip(sums, counts, strict=True)]
    truth = oracle.Gaussians(means, own if method == "qda" else [sum(scatters) / len(X)] * 3, counts)
    model = (ec.QDA() if method == "qda" else ec.LDA()).fit(X, y)
    assert (model.admissible(X)[::150] == truth.admissible(X[::150])).all()
    assert (model.predict_proba(X)[::150] == truth.predict_proba(X[::150])).all()
    assert (model.predict_log_proba(X)[::150] == truth.predict_log_proba(X[::150])).all()


def test_digits_are_singular_and_the_pseudo_inverse_drops_their_blank_pixels():
    X, y = load_digits(return_X_y=True)
    with pytest.raises(ec.SingularCovarianceError) as caught:
        ec.LDA().fit(X, y)
    assert (caught.value.rank, caught.value.dependent_columns) == (61, tuple(np.flatnonzero(X.std(axis=0) == 0)))
    used = X[:, X.std(axis=0) > 0]
    ours = ec.LDA(singular="pseudo-inverse").fit(X, y).predict_proba(X[:50])
    assert (ours == ec.LDA().fit(used, y).predict_proba(used[:50])).all()


def test_more_features_than_rows():
    X, y = np.random.default_rng(0).normal(size=(24, 220)), np.arange(24) % 2
    with pytest.raises(ec.SingularCovarianceError, match="rank 22 of 220"):
        ec.LDA().fit(X, y)
    model = ec.LDA(singular="pseudo-inverse").fit(X, y)
    gaps = X - model.means_[0]
    expected = (gaps @ np.linalg.pinv(model.covariance_, rcond=1e-10) * gaps).sum(axis=1)
    np.testing.assert_allclose(model.squared_distances(X)[:, 0], expected, rtol=1e-9)
