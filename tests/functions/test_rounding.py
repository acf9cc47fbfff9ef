"""FLINT's opinion on the rounding of the functions, on hard input."""

from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

import exactclass as ec
from exactclass.classifiers.directions import KINDS
from tests import generators, oracle
from tests.oracle import ball, fractions


def cholesky_inverse(covariance):
    """Row i of L⁻¹ is the last row of the inverse of the leading block, over the root of its last entry."""
    rows = [oracle.from_flint(oracle.to_flint(covariance[:i, :i]).inv())[-1] for i in range(1, len(covariance) + 1)]
    return [[ball(entry) / ball(row[-1]).sqrt() for entry in row] + [arb(0)] * (len(rows) - len(row)) for row in rows]


def compare_functions(X, queries):
    """Assert that the functions agree with the oracle. Give the number of values that were compared."""
    mean, covariance = fractions(X).sum(axis=0) / len(X), oracle.scatter(fractions(X)) / len(X)
    assert (ec.mean(X, exact=True) == mean).all() and (ec.covariance(X, exact=True) == covariance).all()
    inverse, determinant = oracle.pseudo_inverse_and_determinant(covariance)
    gaps, rounded = fractions(queries) - mean, np.vectorize(oracle.rounded)
    squared, plain = (gaps @ inverse * gaps).sum(axis=1), (gaps * gaps).sum(axis=1)

    def log_densities():
        return [-(len(mean) * (2 * arb.pi()).log() + ball(determinant).log() + ball(d)) / 2 for d in squared]

    pairs = [
        (ec.mean(X), rounded(mean)),
        (ec.covariance(X), rounded(covariance)),
        (ec.pseudo_inverse(covariance), rounded(inverse)),
        (ec.squared_euclidean(queries, mean), rounded(plain)),
        (ec.euclidean(queries, mean), oracle.nearest(lambda: [ball(d).sqrt() for d in plain])),
        (ec.squared_mahalanobis(queries, mean, covariance, singular="pseudo-inverse"), rounded(squared)),
        (ec.whiten(queries, X[:2]), rounded(fractions(queries) @ fractions(X[:2]).T)),
    ]
    if oracle.to_flint(covariance).det():
        pairs += [
            (ec.mahalanobis(queries, mean, covariance), oracle.nearest(lambda: [ball(d).sqrt() for d in squared])),
            (ec.log_density(queries, mean, covariance), oracle.nearest(log_densities)),
            (ec.density(queries, mean, covariance), oracle.nearest(lambda: [log.exp() for log in log_densities()])),
            (ec.whitening_matrix(covariance, "cholesky"), oracle.nearest(lambda: cholesky_inverse(covariance))),
            (ec.whitening_map(covariance, inverse), rounded(inverse @ inverse)),
        ]
    for ours, theirs in pairs:
        assert oracle.agree(ours, theirs)
    return sum(int((~np.isnan(theirs)).sum()) for _, theirs in pairs)


@pytest.mark.parametrize("texture", generators.TEXTURES)
@settings(max_examples=settings.default.max_examples // 12)
@given(seed=st.integers(0, 2**32))
def test_functions_are_correctly_rounded(texture, seed):
    X, _, queries = generators.sample(np.random.default_rng([seed, *texture.encode()]), texture)
    assert compare_functions(X, queries)


def test_cholesky_whitening_with_true_zeros():
    covariance = 0.5 ** abs(np.subtract.outer(range(6), range(6)))
    ours = ec.whitening_matrix(covariance, "cholesky")
    assert (ours == oracle.nearest(lambda: cholesky_inverse(fractions(covariance)))).all()
    assert np.count_nonzero(ours) == 11


def test_distance_to_the_mean_itself_needs_no_solve():
    rows = np.random.default_rng(0).normal(size=(260, 220))
    assert ec.mahalanobis(rows[:1], rows[0], rows.T @ rows).tolist() == [0]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("scales", [[1, 1, 1, 1], [1e-8, 1, 1e8, 3], [1e-100, 1e100, 1, 1e-30]])
def test_whitenings_whiten_however_the_columns_are_scaled(kind, scales):
    covariance = ec.covariance(np.random.default_rng(0).normal(size=(30, 4)) * scales, exact=True)
    matrix = fractions(ec.whitening_matrix(covariance, kind))
    assert abs(matrix @ covariance @ matrix.T - np.eye(4, dtype=object)).max() < 2e-15


@pytest.mark.parametrize("small", [1, Fraction(1, 10**20), Fraction(1, 10**60)])
@pytest.mark.parametrize("gap", [0, Fraction(1, 10**18), 1])
def test_symmetric_root_of_a_matrix_built_from_it(small, gap):
    v = fractions([[1], [2], [3], [5]])
    reflection = np.eye(4, dtype=object) - 2 * v @ v.T / 39
    root = reflection @ np.diag(fractions([7, 2, 2 + gap, small])) @ reflection
    expected = oracle.from_flint(oracle.to_flint(root).inv()).astype(float)
    np.testing.assert_allclose(ec.whitening_matrix(root @ root), expected, rtol=3e-16)
