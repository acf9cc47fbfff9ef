"""Exact rank and definiteness, against FLINT."""

from contextlib import suppress
from fractions import Fraction
from math import prod

import numpy as np
import pytest

import exactclass as ec
from exactclass.engine.gaussian import covariance
from exactclass.exact import residues
from exactclass.exact.elimination import Indefinite
from exactclass.exact.rank import column_basis, independent_columns
from exactclass.exact.rational import Rational
from exactclass.spec import covariances
from tests import oracle

UNLUCKY = prod(residues.primes()[:3].astype(int).tolist())


def is_indefinite(matrix):
    """The engine and the specification each have their own way to tell, and the two have to agree."""
    verdicts = set()
    for check, refusal in (covariance.given, Indefinite), (lambda each: covariances.given(each, "it"), ec.InputError):
        try:
            with suppress(covariance.Singular):
                check(matrix)
            verdicts.add(False)
        except refusal:
            verdicts.add(True)
    (verdict,) = verdicts
    return verdict


def earliest_basis(matrix):
    echelon, rank = oracle.to_flint(matrix).rref()
    return (oracle.from_flint(echelon)[:rank] != 0).argmax(axis=1).tolist()


def dependent(rng, rows, width):
    """Draw integers in which some rows and some columns are made of others, with small or large weights."""
    X = rng.integers(-(2**30), 2**30, (rows, width)).astype(object)
    for _ in range(2):
        for line in rng.choice(len(X), rng.integers(min(len(X), 4)), replace=False):
            weights = rng.integers(-1, 2, len(X)) * (rng.random(len(X)) < rng.choice([0.1, 1]))
            weights[line] = 0
            X[line] = (weights * rng.integers(1, rng.choice([2, 9, 2**40]), len(X))).astype(object) @ X
        X = X.T
    return X


@pytest.mark.parametrize("seed", range(20))
def test_any_pattern_of_dependence(seed):
    rng = np.random.default_rng(seed)
    X = dependent(rng, *rng.integers(1, 32, 2))
    expected, width = earliest_basis(X), X.shape[1]
    for marks in (
        column_basis(Rational(X, 3), width),
        independent_columns(Rational(X.T @ X), width),
        independent_columns(Rational(X.T @ X), width, is_semidefinite=True),
        independent_columns(Rational(X.T @ X), len(expected)),
    ):
        assert np.flatnonzero(marks).tolist() == expected


@pytest.mark.parametrize("is_semidefinite", [False, True])
@pytest.mark.parametrize("size", [3, 24])
@pytest.mark.parametrize("largest", [2, 2**40])
def test_a_dependence_that_holds_only_modulo_the_first_primes(size, largest, is_semidefinite):
    X = np.random.default_rng(size).integers(0, largest, (size - 1, size)).astype(object)
    X[:, :-1] += 99 * np.eye(size - 1, dtype=object)
    X[:, -1] = X[:, -1] if largest > 2 else X[:, 0]
    matrix = X.T @ X
    matrix[-1, -1] += UNLUCKY
    assert independent_columns(Rational(matrix), size, is_semidefinite).all()


def test_a_rest_with_0_on_its_diagonal_counts():
    """What the first column leaves of the others is 0 modulo the primes, and exactly 0 on the diagonal."""
    matrix = np.array([[1, 1, 1], [1, 1, 1 + UNLUCKY], [1, 1 + UNLUCKY, 1]], dtype=object)
    assert independent_columns(Rational(matrix), 3).all() and is_indefinite(Rational(matrix))


def test_a_feature_that_varies_with_another_but_has_no_variance():
    with pytest.raises(Indefinite):
        independent_columns(Rational.of([[0, 1], [1, 5]]), 2)


def test_one_repeated_row_in_wide_data():
    X = np.random.default_rng(0).normal(size=(40, 50))
    X[2], y = X[0], np.arange(40) % 2
    with pytest.raises(ec.SingularCovarianceError) as caught:
        ec.LDA().fit(X, y)
    assert (caught.value.rank, caught.value.dependent_columns) == (37, tuple(range(37, 50)))
    # Over the training rows, the squared distances to their own means add up to N times the rank.
    distances = ec.LDA(singular="pseudo-inverse").fit(X, y).squared_distances(X)
    assert distances[np.arange(40), y].sum() == pytest.approx(40 * 37, rel=1e-14)


def has_a_negative_eigenvalue(matrix):
    """All roots are real, so none is negative just when the coefficients of det(xI + A) are not (Descartes)."""
    return any(coefficient < 0 for coefficient in oracle.to_flint(-matrix).charpoly().coeffs())


@pytest.mark.parametrize("seed", range(18))
def test_definiteness(seed):
    rng = np.random.default_rng(seed)
    size = rng.choice([1, 2, 3, 5, 22])
    X = rng.integers(-3, 4, (rng.integers(1, size + 3), size)).astype(object)
    v = rng.integers(-1, 2, size).astype(object) if seed % 2 else X[0]
    scales = oracle.fractions(2.0 ** rng.integers(-900, 900, size)) if seed % 3 == 0 else np.ones(size, dtype=object)
    for change in 0, 1, -1, Fraction(1, 2**200), Fraction(-1, 2**200):
        matrix = X.T @ X + change * np.outer(v, v)
        assert is_indefinite(Rational.of(matrix * np.outer(scales, scales))) == has_a_negative_eigenvalue(matrix)


@pytest.mark.parametrize("padding", [0, 20])
def test_a_pivot_of_0_where_floats_see_nothing(padding):
    matrix = np.eye(3 + padding, dtype=object)
    matrix[:3, :3] = 1
    assert not is_indefinite(Rational(matrix))
    matrix[1, 2] = matrix[2, 1] = 1 + Fraction(1, 2**300)
    assert is_indefinite(Rational.of(matrix))


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [([[0]], False), ([[-1]], True), ([[0, 1], [1, 0]], True), ([[0, 0], [0, 1]], False), ([[1, 9**999]] * 2, True)],
)
def test_plain_cases(matrix, expected):
    upper = np.triu(np.array(matrix, dtype=object))
    assert is_indefinite(Rational(upper + np.triu(upper, 1).T)) == expected


@pytest.mark.parametrize("vectors", [np.ones, lambda shape: np.broadcast_to(np.eye(shape[-1]), shape)])
def test_wrong_eigenvectors_from_lapack_give_no_wrong_verdict(vectors, monkeypatch):
    eigh = np.linalg.eigh
    monkeypatch.setattr(np.linalg, "eigh", lambda A: eigh(A)._replace(eigenvectors=vectors(A.shape)))
    with pytest.raises((Indefinite, ec.LimitError)):
        covariance.given(Rational.of([[2, 3], [3, 4]]))
    assert not is_indefinite(Rational.of([[2, 3], [3, Fraction(9, 2) + Fraction(1, 2**200)]]))
