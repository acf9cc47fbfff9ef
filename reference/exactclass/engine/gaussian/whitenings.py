"""The named kinds of whitening."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...exact.diagonal import Diagonal
from ...exact.elimination import Eliminated
from ...exact.ieee import quietly
from ...exact.number import Array, Number, Undecided, joined
from ...exact.rational import Rational
from ...formulas import whitening
from ...spec.data import one_of
from ..balls import EXACT, Ball, Precision, number
from ..refinement import FIRST, LONG, SECOND, Rows, Values
from . import covariance
from .covariance import Covariance
from .spectrum import spectrum

KINDS = ("zca", "pca", "cholesky", "cholesky-precision", "zca-cor", "pca-cor")


def rounded_whitening(definite: Covariance, kind: str) -> Array:
    """Give a whitening as floats."""
    if one_of(kind, "kind", KINDS) == "cholesky":
        return _rounded_cholesky(definite)
    if kind == "cholesky-precision":
        return _rounded_cholesky(_reversed(definite))[::-1, ::-1].copy()
    axes = _Axes.of(definite.exact_matrix(), kind)
    size = axes.vectors.shape[0]
    # Balls settle nearly every entry of ZCA's long product.
    precisions = (FIRST + 3 * size.bit_length(), EXACT) if kind.startswith("zca") else (EXACT,)
    return Values((size, size), axes.whitening, precisions=precisions).rounded()


def precise_whitening(matrix: Rational, kind: str) -> Rational:
    """Give a ZCA or PCA whitening to far more bits than a float has, and the same on every machine."""
    return Rational.of(_Axes.of(matrix, kind).whitening(slice(None), EXACT))


def separation(definite: Covariance, mean: Rational, rival_mean: Rational, kind: str) -> Array:
    """Split d² between two means over the coordinates of a whitening."""
    if one_of(kind, "kind", KINDS) == "cholesky":
        # A model's own whitener may be diagonal or of low rank, and this needs the triangular one.
        return _cholesky_separation(covariance.given(definite.exact_matrix()), mean, rival_mean)
    if kind == "cholesky-precision":
        return _cholesky_separation(_reversed(definite), mean[::-1], rival_mean[::-1])[::-1]
    return whitening.separation(precise_whitening(definite.exact_matrix(), kind), mean, rival_mean).nearest()[:, 0]


@dataclass(frozen=True, eq=False)
class _Axes:
    """The spectrum of the covariance, or of the correlation matrix, that a kind of whitening is made of."""

    kind: str
    vectors: Rational
    values: Diagonal
    variances: Rational

    @classmethod
    def of(cls, matrix: Rational, kind: str) -> Self:
        variances = matrix.diagonal()
        found = spectrum(whitening.correlation(matrix, Diagonal(variances)) if kind.endswith("-cor") else matrix)
        return cls(kind, found.vectors, found.values, variances)

    def whitening(self, features: Rows, bits: Precision) -> Number:
        """Give the columns for some features. Under PCA, each needs only its own row of the eigenvectors."""
        vectors = number(self.vectors, bits)
        columns = whitening.pca_whitening(vectors[features], self.values)
        columns = vectors @ columns if self.kind.startswith("zca") else columns
        if self.kind.endswith("-cor"):
            return whitening.standardised_whitening(columns, Diagonal(self.variances[features]))
        return columns


def _reversed(definite: Covariance) -> Covariance:
    """Reverse the features, which turns a lower triangle into an upper one."""
    return covariance.given(definite.exact_matrix()[::-1, ::-1])


def _enclosed_cholesky(definite: Covariance, bits: int) -> Ball:
    """Enclose the Cholesky whitening W* of the balanced covariance, given its verified triangular whitener W.

    Lemma. Write WΣWᵀ = I + E as (I + X)(I + X)ᵀ, with X lower triangular, so that W* = (I + X)⁻¹W if W has a positive
    diagonal. Then X = Φ(E − XXᵀ), where Φ keeps the lower triangle and half the diagonal. For ‖E‖ ≤ 1/4 in the
    Frobenius norm this gives ‖X‖ ≤ ‖E‖, so a column of W* is within 4‖E‖/3 times its length of that of W. With p
    features, ‖E‖ ≤ √p·2^-excess_bits, and a length is at most √p times the largest entry.
    """
    whitener = definite.whitener(bits)
    assert whitener.matrix is not None
    lower = whitener.matrix[0]
    exponent = lower.shape[0].bit_length() + 1 - whitener.excess_bits
    if exponent > -2 or not (lower.diagonal().bounds()[0] > 0).all():
        raise Undecided
    return lower.blurred(exponent)


@quietly
def _rounded_cholesky(definite: Covariance) -> Array:
    matrix = definite.exact_matrix()
    floats, missing = np.zeros(matrix.shape), np.tril(_connected(matrix))

    def round_at(bits: int) -> Ball:
        lower = _enclosed_cholesky(definite, bits)
        nearest, is_certain = lower.rounded(missing, definite.exponents[0].T)
        floats[is_certain], missing[is_certain] = nearest[is_certain], False
        return lower

    def round_exactly(support: Array) -> None:
        for row in np.flatnonzero(missing.any(axis=1)).tolist():
            if (found := _exact_row(matrix, row, support[row])) is None:
                return
            entries, pivot = found
            floats[row] = (entries / pivot.sqrt()).rounded(~entries.zeros())[0]
            missing[row] = False

    round_at(FIRST + 3 * len(floats).bit_length())
    if missing.any():
        # No ball shows a 0 short of the least float. Where the inverse is sparse, guessing the zeros is far quicker.
        lower, upper = round_at(SECOND).bounds()
        round_exactly(np.tril((lower > 0) | (upper < 0)))
    for bits in 3 * SECOND, LONG:
        if missing.any():
            round_at(bits)
    round_exactly(np.tril(_connected(matrix)))
    return floats


def _cholesky_separation(definite: Covariance, mean: Rational, rival_mean: Rational) -> Array:
    matrix, exponents = definite.exact_matrix(), definite.exponents[0]
    support = np.tril(_connected(matrix))

    def exact_part(row: int) -> Rational:
        found = _exact_row(matrix, row, support[row])
        assert found
        return whitening.separation(found[0], mean, rival_mean) / found[1]

    def evaluate(rows: Rows, bits: Precision) -> Number:
        if bits == EXACT:
            return joined([exact_part(row).separately() for row in np.arange(len(support))[rows]], axis=-1)
        lower = _enclosed_cholesky(definite, int(bits) + 2 * len(support).bit_length())
        gap = lower.constant((mean - rival_mean).scaled(exponents))
        return whitening.separation(lower[rows], gap, lower.constant(0)).T

    is_zero = np.asarray(~(support & ~(mean - rival_mean).zeros().T).any(axis=1))
    values = Values((1, len(support)), evaluate, precisions=(FIRST, SECOND, EXACT))
    return np.asarray(values.rounded(~is_zero[None])[0])


def _exact_row(matrix: Rational, row: int, support: Array) -> tuple[Rational, Rational] | None:
    """Give a row t and a pivot d such that t/√d is a row of the Cholesky whitening, if that is 0 outside the support.

    Row i is such that Σt is 0 in the entries before the i-th, and t is 0 in those after it. With (Σt)_i = 1, d = t_i.
    """
    features = np.flatnonzero(support[: row + 1])
    if not support[row]:
        return None
    entries = Eliminated(matrix[np.ix_(features, features)]).solve(Rational.of(features == row).T)
    if not (matrix[:row, features] @ entries).zeros().all():
        return None
    numerators = np.zeros((1, len(support)), dtype=object)
    numerators[0, features] = entries.numerators[:, 0]
    return Rational(numerators, entries.denominator), entries[-1:]


@quietly
def _connected(matrix: Rational) -> Array:
    """Mark the pairs of features that a chain of covariances links. A Cholesky whitening is 0 for the others."""
    linked = (matrix.numerators != 0).astype(np.float64)
    while ((wider := np.sign(linked @ linked)) != linked).any():
        linked = wider
    return np.asarray(linked > 0)
