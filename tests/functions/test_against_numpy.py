"""Every formula, through its public name, beside plain NumPy and SciPy on well-conditioned input."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.linalg import cholesky, eigh, inv
from scipy import linalg, special, stats

import exactclass as ec
from exactclass.engine.gaussian.whitenings import KINDS

few = settings(max_examples=settings.default.max_examples // 5)


@st.composite
def data(draw):
    rng, width = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(1, 9))
    y = np.repeat([0, 1, 2], [20, 25, 35])
    X = (rng.normal(size=(80, width)) + rng.normal(size=(3, width))[y]) * rng.uniform(0.5, 3, width)
    return X, y, rng.normal(size=(6, width))


def close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-8, atol=1e-10, strict=True)


def cov(X, ddof=0):
    return np.atleast_2d(np.cov(X.T, ddof=ddof))


def quadratic(X, mean, covariance):
    return np.einsum("ij,jk,ik->i", X - mean, inv(covariance), X - mean)


def axes(covariance):
    values, vectors = eigh(covariance)
    vectors = vectors[:, ::-1]
    return values[::-1], vectors * np.sign(np.diag(vectors))


@few
@given(data())
def test_estimates(sample):
    X, y, _ = sample
    groups, priors, identity = [X[y == k] for k in range(3)], [0.5, 0.25, 0.25], np.eye(X.shape[1])
    close(ec.mean(X), X.mean(axis=0))
    for ddof in 0, 1:
        close(ec.covariance(X, unbiased=bool(ddof)), cov(X, ddof))
        close(ec.pooled_covariance(X, y, bool(ddof)), sum(len(g) * cov(g) for g in groups) / (80 - 3 * ddof))
        by_priors = sum(p * cov(g, ddof) for p, g in zip(priors, groups, strict=True))
        close(ec.pooled_covariance(X, y, bool(ddof), "priors", priors), by_priors)
    C = ec.covariance(X)
    close(ec.regularised(C, shrinkage=0.3), 0.7 * C + 0.3 * np.trace(C) / len(C) * identity)
    close(ec.regularised(C, ridge=0.3), 0.7 * C + 0.3 * identity)
    singular = ec.covariance(X[:3], exact=True)
    close(ec.pseudo_inverse(singular), np.linalg.pinv(cov(X[:3]), rcond=1e-12))
    assert (singular @ ec.pseudo_inverse(singular, exact=True) @ singular == singular).all()


@few
@given(data())
def test_distances_and_densities(sample):
    X, _, queries = sample
    mean, C = ec.mean(X), ec.covariance(X)
    close(ec.squared_euclidean(queries, mean), ((queries - mean) ** 2).sum(axis=1))
    close(ec.euclidean(queries, mean), np.linalg.norm(queries - mean, axis=1))
    close(ec.squared_standardised(queries[:, 0], mean[0], C[0, 0]), (queries[:, 0] - mean[0]) ** 2 / C[0, 0])
    close(ec.squared_mahalanobis(queries, mean, C), quadratic(queries, mean, C))
    close(ec.mahalanobis(queries, mean, C), np.sqrt(quadratic(queries, mean, C)))
    close(ec.density(queries, mean, C), stats.multivariate_normal(mean, C).pdf(queries))
    close(ec.log_density(queries, mean, C), stats.multivariate_normal(mean, C).logpdf(queries))


@few
@given(data())
def test_whitenings(sample):
    X, _, queries = sample
    C = ec.covariance(X)
    deviations = np.sqrt(np.diag(C))
    (values, vectors), (cor_values, cor_vectors) = axes(C), axes(C / np.outer(deviations, deviations))
    expected = {
        "zca": inv(linalg.sqrtm(C)),
        "pca": (vectors / np.sqrt(values)).T,
        "cholesky": inv(cholesky(C)),
        "cholesky-precision": cholesky(inv(C)).T,
        "zca-cor": cor_vectors / np.sqrt(cor_values) @ cor_vectors.T / deviations,
        "pca-cor": (cor_vectors / np.sqrt(cor_values)).T / deviations,
    }
    for kind in KINDS:
        close(ec.whitening_matrix(C, kind), expected[kind])
    close(ec.whiten(queries, expected["pca"]), queries @ expected["pca"].T)
    close(ec.whitening_map(expected["cholesky"], expected["pca"]), expected["pca"] @ cholesky(C))
    contour = ec.contour(X[0], C, 3)
    close(contour.centre, X[0])
    close(contour.axes * contour.half_lengths, vectors * np.sqrt(3 * values))


@few
@given(data())
def test_discriminants(sample):
    X, y, queries = sample
    costs, priors = np.array([[0, 1, 5], [2, 0, 1], [1, 3, 0]]), np.array([20, 25, 35]) / 80
    means, own = np.array([X[y == k].mean(axis=0) for k in range(3)]), [cov(X[y == k]) for k in range(3)]
    C = np.average(own, axis=0, weights=priors)
    model, weights = ec.LDA(costs=costs).fit(X, y), means @ inv(C)
    scores = queries @ weights.T - (weights * means).sum(axis=1) / 2 + np.log(priors)
    close(model.means_, means)
    close(model.covariance_, C)
    close(model.priors_, priors)
    close(model.scores(queries), scores)
    close(model.predict_proba(queries), special.softmax(scores, axis=1))
    close(model.predict_log_proba(queries), special.log_softmax(scores, axis=1))
    close(model.expected_costs(queries), special.softmax(scores, axis=1) @ costs)
    close(
        model.penalised_distances(queries), np.array([quadratic(queries, m, C) for m in means]).T / 2 - np.log(priors)
    )
    w, b = model.boundary(2, 0)
    close(queries @ w + b, scores[:, 2] - scores[:, 0])
    values, vectors = axes(C)
    close(model.separation(2, 0), (vectors.T @ (means[2] - means[0])) ** 2 / values)
    close(model.separation(2, 0, "cholesky"), (inv(cholesky(C)) @ (means[2] - means[0])) ** 2)
    close(model.separation(2, 0, "cholesky-precision"), (cholesky(inv(C)).T @ (means[2] - means[0])) ** 2)
    centred = means - priors @ means
    directions = linalg.eigh(centred.T * priors @ centred, C)[1][:, ::-1][:, :2]
    close(abs(model.fisher_directions()), abs(directions))

    model = ec.QDA().fit(X, y)
    close(model.covariances_, np.array(own))
    halves = [quadratic(queries, m, c) + np.linalg.slogdet(c)[1] for m, c in zip(means, own, strict=True)]
    close(model.scores(queries), np.log(priors) - np.array(halves).T / 2)


@few
@pytest.mark.parametrize(("weights", "power"), [("uniform", 0), ("distance", 1), ("squared-distance", 2)])
@given(data())
def test_neighbours(weights, power, sample):
    X, y, queries = sample
    distances = np.linalg.norm(queries[:, None] - X, axis=2)
    nearest = distances.argsort(axis=1)[:, :5]
    votes = (np.eye(3)[y[nearest]] * np.take_along_axis(distances, nearest, axis=1)[:, :, None] ** -power).sum(axis=1)
    model = ec.KNN(weights=weights).fit(X, y)
    close(model.scores(queries), votes / votes.sum(axis=1, keepdims=True))
    close(np.exp(model.predict_log_proba(queries)), votes / votes.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("metric", ["euclidean", "mahalanobis"])
@pytest.mark.parametrize("unbiased", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_minimum_distance(metric, unbiased, seed):
    rng = np.random.default_rng(seed)
    classes, width = rng.integers(2, 6), rng.integers(1, 7)
    y = rng.permutation(np.repeat(np.arange(classes), rng.integers(width + 4, 30, classes)))
    X = (
        rng.normal(size=(len(y), width)) * rng.uniform(0.5, 2, (classes, width))[y]
        + rng.normal(size=(classes, width))[y]
    )
    queries, squared = 2 * rng.normal(size=(40, width)), np.empty((40, classes))
    for k in range(classes):
        gaps, own = queries - X[y == k].mean(axis=0), np.atleast_2d(np.cov(X[y == k].T, bias=not unbiased))
        squared[:, k] = (gaps * (gaps if metric == "euclidean" else np.linalg.solve(own, gaps.T).T)).sum(axis=1)
    model, odds = ec.MinimumDistance(metric, unbiased).fit(X, y), np.exp((squared.min(axis=1)[:, None] - squared) / 2)
    assert (model.predict(queries) == squared.argmin(axis=1)).all()
    np.testing.assert_allclose(model.squared_distances(queries), squared, rtol=1e-10)
    np.testing.assert_allclose(model.scores(queries), -squared / 2, rtol=1e-10)
    np.testing.assert_allclose(model.predict_proba(queries), odds / odds.sum(axis=1)[:, None], atol=1e-10)
