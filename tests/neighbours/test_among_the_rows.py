"""`kneighbors()` with no queries gives each training row's neighbours among the others."""

import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

import exactclass as ec


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "cosine"])
def test_it_agrees_with_scikit_learn(metric):
    X = np.random.default_rng(0).normal(size=(200, 4))
    distances, indices = ec.Neighbours(4, metric).fit(X).kneighbors()
    their_distances, their_indices = NearestNeighbors(n_neighbors=4, metric=metric).fit(X).kneighbors()
    assert (indices == their_indices).all()
    np.testing.assert_allclose(distances, their_distances, atol=1e-14)


@pytest.mark.parametrize("k", [1, 3, 59])
@pytest.mark.parametrize("metric", ["manhattan", "inner-product"])
@pytest.mark.parametrize("model", [ec.Neighbours, ec.KNN])
def test_a_copy_is_a_neighbour_and_the_row_itself_is_not(model, metric, k):
    rng = np.random.default_rng(k)
    X = rng.integers(-2, 2, (60, 2))
    true = abs(X[:, None] - X).sum(axis=2) if metric == "manhattan" else -X @ X.T
    order = np.argsort(true + 99 * np.eye(60), kind="stable")[:, :k]
    distances, indices = model(k, metric=metric).fit(X, rng.integers(2, size=60)).kneighbors()
    assert (indices == order).all() and (distances == np.take_along_axis(true, order, axis=1)).all()


def test_its_options():
    model = ec.Neighbours(3).fit([[0], [0], [5]])
    assert model.kneighbors(n_neighbors=1, return_distance=False).tolist() == [[1], [0], [0]]
    with pytest.raises(ec.InputError, match="k is 3, but each row has only 2 others"):
        model.kneighbors()
