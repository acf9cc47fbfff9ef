"""FLINT's opinion on the rounding of the functions, on hard input."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactclass as ec
from exactclass.engine.gaussian.whitenings import KINDS
from tests import generators, oracle
from tests.oracle import cholesky_inverse, fractions
from tests.soak.comparisons import compare_functions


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
