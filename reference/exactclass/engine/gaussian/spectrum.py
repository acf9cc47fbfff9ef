"""Eigenvectors within a verified bound, and the same on every machine.

The bound: there is an orthogonal Q, within 2^-90/√κ of the returned U, with
‖Λ^(−1/2)QᵀΣQΛ^(−1/2) − I‖₂ ≤ 2^-80. So Q and Λ belong exactly to a matrix whose variance in every
direction is within a factor 1 ± 2^-80 of Σ's.

The result is defined by Jacobi rotations, in which the machine has no say. Where the eigenvalues are apart,
these go on until they are very near the one true answer, and that is rounded to a grid. An enclosure of the
true answer then mostly shows what the rotations would give, without running them. So the choice between
the two ways, which LAPACK can sway, changes only the time.

The grid keeps the bound. Take for Q the eigenvectors of Σ as it is scaled and shortened below. Its least
eigenvalue is above 2^-46, so κ < 2^47. With p ≤ 2^10, rounding leaves ‖U − Q‖₂ ≤ 2^-114, and moves the matrix
and the eigenvalues by under 2^-148 in all, which is under 2^-102 of the least eigenvalue.
"""

from dataclasses import dataclass
from math import frexp

import numpy as np

from ...errors import LimitError
from ...exact.diagonal import Diagonal
from ...exact.digits import Digits
from ...exact.ieee import quietly
from ...exact.rational import Rational
from .eigenpairs import gaps, narrowing
from .jacobi import rotated

MOST_FEATURES = 1024
_ACCURACY = 80
# These hold for a matrix that was scaled to a trace between 1/2 and 2.
_MATRIX_BITS, _VECTOR_BITS, _VALUE_BITS = 160, 124, 150
_LEAST_GAP = 2.0**-45
# Rotations of accuracy a leave residuals of about 2^(1−a). Over gaps of about 2^-45 that puts the vectors,
# and the values all the more, within 2^(48−a) of the truth: see `eigenpairs`.
_FINE_ACCURACY = 228
_FINE_RADIUS = 2.0 ** (48 - _FINE_ACCURACY)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Σ ≈ UΛUᵀ, with the eigenvalues descending and no negative entry on the diagonal of U."""

    vectors: Rational
    values: Diagonal


@quietly
def spectrum(matrix: Rational) -> Spectrum:
    """Decompose a positive definite matrix."""
    size = matrix.shape[0]
    if size > MOST_FEATURES:
        raise LimitError(f"eigenvectors are limited to {MOST_FEATURES} features, and there are {size}")
    scale = matrix.trace().reduced().exponents()
    shortened = Digits.of_integers(matrix.scaled(-scale).fixed(_MATRIX_BITS)).scaled(-_MATRIX_BITS)
    found = _foreseen(shortened)
    # A 0 on the diagonal leaves a vector's sign to the rotations.
    if found is None or not found[0].diagonal().numerators.all():
        rough, values = _in_order(*rotated(matrix, _ACCURACY))
        if gaps(values.scaled(-scale)).min() < _LEAST_GAP:
            return Spectrum(rough, Diagonal(values))
        vectors, values = found or _rotated_on(shortened, rough)
        found = _signed(vectors, vectors.dot(rough)), values
    vectors, values = found
    return Spectrum(_signed(vectors, vectors.diagonal().T), Diagonal(values.scaled(scale)))


def _rotated_on(matrix: Digits, rough: Rational) -> tuple[Rational, Rational]:
    """Go on from rough eigenvectors, which keep their order, and round to the grid."""
    vectors, values = rotated(Rational.of(matrix), _FINE_ACCURACY, rough)
    return vectors.truncated(_VECTOR_BITS), values.truncated(_VALUE_BITS)


def _foreseen(matrix: Digits) -> tuple[Rational, Rational] | None:
    """Give what the rotations would, up to signs, if an enclosure shows it."""
    # With twice the least gap here, the rotations are sure to find the eigenvalues apart too.
    for pairs in narrowing(matrix, 2 * _LEAST_GAP):
        # A wider enclosure is likely to hold a point halfway along the grid, for one entry or another.
        if pairs.vector_radius * matrix.shape[0] ** 2 > 2.0**-_VECTOR_BITS:
            continue
        vectors = _on_grid(pairs.unit_vectors(), pairs.vector_radius + _FINE_RADIUS, _VECTOR_BITS)
        values = _on_grid(pairs.values, pairs.value_radius + _FINE_RADIUS, _VALUE_BITS)
        if vectors is not None and values is not None:
            return vectors, values
        if pairs.vector_radius < _FINE_RADIUS:
            break
    return None


def _on_grid(centres: Rational, radius: float, bits: int) -> Rational | None:
    """Round to multiples of 2^-bits, if all within the radius rounds alike. None of it is then halfway."""
    # In units above the radius, all within it lies strictly between the floor − 1 and the floor + 2.
    spare = -frexp(radius)[1] - bits
    if spare < 2:
        return None
    shifted = centres.fixed(bits + spare) + ((1 << spare - 1) - 1)
    lowest = shifted >> spare
    return Rational(lowest, 1 << bits) if (lowest == (shifted + 3) >> spare).all() else None


def _in_order(vectors: Rational, values: Rational) -> tuple[Rational, Rational]:
    order = np.argsort(-values.numerators[:, 0], kind="stable")
    vectors = vectors[:, order]
    return _signed(vectors, vectors.diagonal().T), values[order]


def _signed(vectors: Rational, signs: Rational) -> Rational:
    """Negate the columns whose entry in a row is negative."""
    return Rational.of(vectors * np.where(signs.numerators < 0, -1, 1))
