"""Whitenings and Fisher's directions, against mpmath and FLINT, and whatever LAPACK proposes."""

from fractions import Fraction
from math import isqrt

import mpmath
import numpy as np
import pytest

import exactclass as ec
from exactclass.engine.gaussian.covariance import given
from exactclass.engine.gaussian.eigenpairs import narrowing
from exactclass.engine.gaussian.fisher import fisher
from exactclass.engine.gaussian.spectrum import spectrum
from exactclass.engine.gaussian.whitenings import precise_whitening, rounded_whitening
from exactclass.exact.digits import Digits
from exactclass.exact.rational import Rational
from tests import oracle


@pytest.fixture(autouse=True)
def _many_digits():
    with mpmath.workprec(700):
        yield


def covariance(size, digits, seed=0):
    """Draw floats with a condition number of about 10^digits."""
    axes = np.linalg.qr(np.random.default_rng([size, seed]).normal(size=(size, size)))[0]
    matrix = axes * np.logspace(0, -digits, size) @ axes.T
    return oracle.fractions(matrix + matrix.T)


def mp(matrix):
    return np.frompyfunc(lambda entry: mpmath.mpf(entry.numerator) / entry.denominator, 1, 1)(matrix)


def eigen(matrix):
    """Give descending eigenvalues, and eigenvectors with no negative entry on the diagonal."""
    values, vectors = (np.array(part.tolist()) for part in mpmath.eigsy(mpmath.matrix(matrix.tolist())))
    return values[::-1, 0], vectors[:, ::-1] * np.where(np.diagonal(vectors[:, ::-1]) < 0, -1, 1)


@pytest.mark.parametrize("digits", [1, 6, 11])
def test_each_enclosure_holds_the_eigenpairs(digits):
    matrix = covariance(6, digits) / 2
    values, vectors = eigen(mp(matrix))
    radii = []
    for pairs in narrowing(Digits.of_integers(Rational.of(matrix).fixed(160)).scaled(-160), 2.0**-44):
        ours = mp(pairs.unit_vectors().fractions())
        errors = ours * np.where(np.diagonal(ours) < 0, -1, 1) - vectors
        assert ((errors * errors).sum(axis=0) <= mpmath.mpf(pairs.vector_radius) ** 2).all()
        assert (abs(mp(pairs.values.fractions()[:, 0]) - values) <= pairs.value_radius).all()
        radii.append(pairs.vector_radius)
    assert min(radii) < 2.0**-180


@pytest.mark.parametrize(("size", "digits"), [(1, 0), (2, 1), (9, 2), (9, 11), (5, 15)])
@pytest.mark.parametrize("kind", ["zca", "pca", "zca-cor", "pca-cor"])
def test_separated_eigenvalues_give_the_nearest_floats(size, digits, kind):
    matrix = covariance(size, digits) * Fraction(2**300, 3)
    scales = mp(np.diagonal(matrix)) ** -0.5 if kind.endswith("cor") else np.ones(size)
    values, vectors = eigen(mp(matrix) * scales * scales[:, None])
    truth = (vectors * values**-0.5).T * scales
    truth = vectors @ truth if kind.startswith("zca") else truth
    assert (ec.whitening_matrix(matrix, kind) == truth.astype(float)).all()


def blocks():
    sides = np.array([0, 1, 1, 0, 1, 0, 0])
    return covariance(7, 2) * (sides == sides[:, None])


def with_gap(gap):
    """Turn the eigenvalues 1/2, 1/4 + gap and 1/4 by a rational reflection."""
    reflection = np.eye(3, dtype=object) - np.outer([1, 2, 4], [1, 2, 4]).astype(object) * Fraction(2, 21)
    return reflection * [Fraction(1, 2), Fraction(1, 4) + gap, Fraction(1, 4)] @ reflection


MATRICES = {
    "plain": covariance(8, 2),
    "badly conditioned": covariance(6, 12),
    "blocks": blocks(),
    "zeros in the vectors": oracle.fractions(2 * np.eye(5) - np.eye(5, k=1) - np.eye(5, k=-1)),
    "a value halfway along the grid": np.diag([1 + Fraction(1, 2**151), Fraction(1, 4)]),
    "a value nearly halfway": np.diag([1 + Fraction(1, 2**151) - Fraction(1, 2**160), Fraction(1, 4)]),
    **{f"a gap of 2^-{bits}": with_gap(Fraction(1, 2**bits)) for bits in (43, 44, 45, 46, 90)},
}


def failing(_):
    raise np.linalg.LinAlgError


def spoiled(function, size):
    def spoil(part):
        return part * (1 + size * np.random.default_rng(0).normal(size=part.shape))

    return lambda A: tuple(map(spoil, found)) if isinstance(found := function(A), tuple) else spoil(found)


@pytest.mark.parametrize("name", MATRICES)
def test_lapack_has_no_say_in_a_spectrum(name, monkeypatch):
    matrix, eigh = Rational.of(MATRICES[name]), np.linalg.eigh
    usual = spectrum(matrix)
    for proposal in failing, *(spoiled(eigh, size) for size in (1e-15, 1e-6, 1)):
        monkeypatch.setattr(np.linalg, "eigh", proposal)
        found = spectrum(matrix)
        assert (found.vectors.fractions() == usual.vectors.fractions()).all()
        assert (found.values.entries.fractions() == usual.values.entries.fractions()).all()


@pytest.mark.parametrize("name", MATRICES)
@pytest.mark.parametrize("kind", ["zca", "zca-cor"])
def test_zca_is_the_precise_one_rounded(name, kind):
    prepared = given(Rational.of(MATRICES[name]))
    assert (rounded_whitening(prepared, kind) == precise_whitening(prepared.exact_matrix(), kind).nearest()).all()


@pytest.mark.parametrize(("size", "digits"), [(1, 0), (7, 1), (20, 7), (9, 13), (6, 15)])
@pytest.mark.parametrize("error", [0, 1e-9, 1e-3, 10])
def test_cholesky_is_correctly_rounded_from_any_proposal(size, digits, error, monkeypatch):
    scales = oracle.fractions(10.0 ** np.linspace(-100, 100, size))
    matrix = covariance(size, digits) * np.outer(scales, scales) / 3
    lower = mpmath.cholesky(mpmath.matrix(mp(covariance(size, digits) / 3).tolist()))
    truth = np.tril(np.array((lower**-1).tolist())) / mp(scales)
    inverse, spoil = np.linalg.inv, iter([error])
    monkeypatch.setattr(np.linalg, "inv", lambda A: spoiled(inverse, next(spoil, 0))(A))
    assert (ec.whitening_matrix(matrix, "cholesky") == truth.astype(float)).all()


@pytest.mark.parametrize("nudge", [-1, 0, 1])
@pytest.mark.parametrize("bits", [70, 100, 125, 135, 200, 700])
@pytest.mark.parametrize("last_row", [1, 2**17])
def test_cholesky_near_a_point_halfway_between_floats(nudge, bits, last_row):
    W = np.tril(oracle.fractions(np.random.default_rng(0).uniform(1, 2, (3, 3))))
    W[2, 0] += Fraction(1, 2**53) + Fraction(nudge, 2**bits)
    W[2] *= last_row
    matrix = oracle.from_flint(oracle.to_flint(W.T @ W).inv())
    assert (ec.whitening_matrix(matrix, "cholesky") == W.astype(float)).all()


@pytest.mark.parametrize("kind", ["cholesky", "cholesky-precision"])
@pytest.mark.parametrize("variance", [3, 5, 7])
def test_cholesky_separation_halfway_between_floats(kind, variance):
    odd = isqrt(2**54 // variance) - 2 | 1
    assert (variance * odd**2).bit_length() == 54
    model = ec.LDA.from_parameters([[0, 0], [variance * odd, 1]], np.diag([variance, 3]))
    assert model.separation(0, 1, kind).tolist() == [float(variance * odd**2), 1 / 3]


@pytest.mark.parametrize("size", [24, 300])
def test_cholesky_of_a_markov_chain_is_bidiagonal(size):
    places = np.arange(size)
    W = ec.whitening_matrix(0.5 ** abs(places - places[:, None]), "cholesky")
    root = oracle.rounded_root(Fraction(4, 3))
    assert (np.diag([1] + [root] * (size - 1)) - root / 2 * np.eye(size, k=-1) == W).all()


@pytest.mark.parametrize(
    ("size", "classes", "digits", "rank"), [(7, 2, 1, 1), (7, 4, 14, 3), (3, 9, 3, 3), (6, 5, 2, 2), (6, 20, 2, 2)]
)
def test_fisher_against_the_whole_eigenproblem(size, classes, digits, rank):
    rng = np.random.default_rng(classes)
    matrix, weights = covariance(size, digits), rng.integers(1, 9, classes).astype(object)
    means = oracle.fractions(rng.normal(size=(size, rank))) @ oracle.fractions(rng.normal(size=(rank, classes))) + 5
    priors = weights * Fraction(1, weights.sum())
    deviations = means - (means @ priors)[:, None]
    sphering = np.array((mpmath.cholesky(mpmath.matrix(mp(matrix).tolist())) ** -1).tolist())
    values, vectors = eigen(sphering @ mp(deviations * priors @ deviations.T) @ sphering.T)
    truth = sphering.T @ vectors[:, :rank]
    truth = truth * np.where(truth[abs(truth).argmax(axis=0), np.arange(rank)] < 0, -1, 1)

    directions, spreads = fisher(given(Rational.of(matrix)), Rational.of(means), Rational.of(priors).T)
    assert (abs(mp(directions.fractions()) - truth) < 2.0**-80 * abs(truth).max(axis=0)).all()
    assert (abs(mp(spreads.fractions()[:, 0]) / values[:rank] - 1) < 2.0**-80).all()
    assert (ec.LDA.from_parameters(means.T, matrix, priors).fisher_directions() == truth.astype(float)).all()


@pytest.mark.parametrize("bits", [40, 300, 1000])
def test_fisher_where_the_first_means_are_nearly_collinear(bits):
    """The means are symmetric about both axes, so those are the directions. The first three are nearly on a line."""
    tiny = Fraction(1, 2**bits)
    means = [[0, 0], [3, tiny], [3, -tiny], [-3, tiny], [-3, -tiny], [0, 1], [0, -1]]
    model = ec.LDA.from_parameters(means, np.diag([1, 4]))
    assert model.fisher_directions().tolist() == [[1, 0], [0, 0.5]]


@pytest.mark.parametrize("digits", [10, 270, 400])
def test_fisher_with_like_spreads_under_a_nearly_singular_covariance(digits):
    """Whitened, the means are at 0, at ±2 on one axis, and at ±1 on the other."""
    root = np.array([[1, 1], [1, -1]], dtype=object) * [1, Fraction(1, 10**digits)]
    means = np.array([[0, 0], [2, 0], [-2, 0], [0, 1], [0, -1]], dtype=object) @ root.T
    model = ec.LDA.from_parameters(means, root @ root.T)
    assert model.explained_variance_ratio_.tolist() == [0.8, 0.2]
    assert abs(abs(model.transform(means)) - [[0, 0], [2, 0], [2, 0], [0, 1], [0, 1]]).max() < 2.0**-70


@pytest.mark.parametrize("digits", [-350, 0, 350])
@pytest.mark.parametrize("sign", [-1, 1])
def test_the_sign_of_a_fisher_direction_is_the_same_at_any_scale(digits, sign):
    """The direction is (−3, 4)/5 over the scale."""
    scale = Fraction(10) ** digits
    means = np.array([[3, -4], [-3, 4]], dtype=object) * sign * scale
    model = ec.LDA.from_parameters(means, np.eye(2, dtype=object) * scale**2)
    assert model.transform(means).tolist() == [[-5 * sign], [5 * sign]]


def test_fisher_is_verified_in_every_direction(monkeypatch):
    """Each entry of VᵀΣV − I is 3/4 of 2^-70, so the variance along (1, 1, 1) is off by 9/4 of it."""
    spoiled_rows = Rational.of(np.eye(3, dtype=object) + Fraction(3, 2**73))
    monkeypatch.setattr("exactclass.engine.gaussian.fisher._tidied", lambda *_: spoiled_rows)
    with pytest.raises(ec.LimitError, match="could not be verified"):
        ec.LDA.from_parameters(np.vstack([np.eye(3), -np.eye(3)]), np.eye(3)).fisher_directions()


def test_fisher_keeps_exact_zeros():
    model = ec.LDA.from_parameters([[3, 0, 0], [0, 1, 0], [-3, 0, 0], [0, -1, 0]], np.diag([4, 1, 3]))
    assert model.fisher_directions().tolist() == [[0.5, 0], [0, 1], [0, 0]]


def test_fisher_where_a_solution_is_halfway_along_its_grid():
    model = ec.LDA.from_parameters([[0, 0], [1, Fraction(1, 2) + Fraction(1, 2**193)]], np.eye(2))
    assert model.fisher_directions()[:, 0].tolist() == [oracle.rounded_root(Fraction(n, 5)) for n in (4, 1)]


@pytest.mark.parametrize("nudge", [-1, 0, 1])
def test_lapack_has_no_say_in_fisher_directions(nudge, monkeypatch):
    """Σ⁻¹ times the difference of the means is at, or very near, a point halfway along the grid."""
    matrix = np.array([[3, 1], [1, 3]], dtype=object) * Fraction(1, 3)
    solution = np.array([[0, 1], [0, Fraction(1, 2**193) + Fraction(nudge, 2**400)]], dtype=object)
    inverse, found = np.linalg.inv, set()
    for error in 0, 1e-15, 1e-14, 1e-13, 1e-12, 1e-11:
        monkeypatch.setattr(np.linalg, "inv", spoiled(inverse, error))
        arguments = given(Rational.of(matrix)), Rational.of(matrix @ solution), Rational.of([[0.5], [0.5]])
        found.add(fisher(*arguments)[1].item())
    assert len(found) == 1


def test_fisher_with_no_spread():
    directions, spreads = fisher(
        given(Rational.of(np.eye(3))), Rational.of(np.ones((3, 2))), Rational.of([[0.5], [0.5]])
    )
    assert (directions.shape, spreads.shape) == ((3, 0), (0, 1))
