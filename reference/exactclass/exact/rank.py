"""Exact rank.

Columns that are independent modulo a prime are independent. That the others depend on them is then
proved: by a bound that the caller knows, by small coefficients that are checked exactly, or by showing
that each is at distance 0 from their span.
"""

from fractions import Fraction

import numpy as np

from ..errors import LimitError
from . import residues
from .elimination import Eliminated, Indefinite
from .ieee import quietly
from .number import Array, joined
from .rational import Rational


def independent_columns(matrix: Rational, rank_at_most: int, is_semidefinite: bool = False) -> Array:
    """Mark a basis among the columns of a symmetric matrix, preferring early ones.

    Knowing that the matrix is positive semidefinite saves over half the work. May raise `Indefinite`.
    """
    # With a_ii = 0 and a_ij ≠ 0, the minor a_ii·a_jj − a_ij² is negative.
    if matrix.numerators[np.diagonal(matrix.numerators) <= 0].any():
        raise Indefinite
    return column_basis(matrix, rank_at_most, is_semidefinite)


def column_basis(matrix: Rational, rank_at_most: int, is_semidefinite: bool = False) -> Array:
    """Mark a basis among the columns of any matrix, preferring early ones."""
    matrix = matrix.reduced()
    nonzero = matrix.numerators != 0
    used = nonzero.any(axis=0)
    most = min(rank_at_most, used.sum(), nonzero.any(axis=1).sum())
    # A prime fails only if it divides a certain minor, or all of a row of coefficients.
    for prime in residues.primes():
        rows = residues.reduced((matrix.numerators % int(prime)).astype(np.float64), prime)
        pivots, echelon = _echelon(rows, prime)
        marks = np.isin(np.arange(len(used)), pivots)
        if len(pivots) >= most:
            return marks
        others = np.flatnonzero(used & ~marks)
        coefficients = echelon[:, others]
        needed = coefficients.any(axis=1)
        basis = pivots[needed]
        if len(basis) and (
            _has_small_coefficients(matrix[:, basis], matrix[:, others], coefficients[needed], int(prime))
            or _spans(matrix, basis, others, is_semidefinite)
        ):
            return marks
    raise LimitError("the rank could not be found, as all primes of 22 bits divide a minor")


def _echelon(rows: Array, prime: Array) -> tuple[Array, Array]:
    """Give the pivot columns and the rows of the reduced echelon form modulo the prime, in no set order."""
    rows = rows[rows.any(axis=1)]
    if len(rows) < 2:
        pivots = (rows != 0).argmax(axis=1)
        return pivots, residues.reduced(rows * residues.inverses(rows[:, pivots].ravel(), prime)[:, None], prime)
    first_pivots, first = _echelon(rows[: len(rows) // 2], prime)
    second_pivots, second = _echelon(_cleared(rows[len(rows) // 2 :], first_pivots, first, prime), prime)
    return np.append(first_pivots, second_pivots), np.vstack([_cleared(first, second_pivots, second, prime), second])


@quietly
def _cleared(rows: Array, pivots: Array, echelon: Array, prime: Array) -> Array:
    """Subtract the multiples of an echelon form's rows that leave 0 in its pivot columns."""
    for start in range(0, len(pivots), residues.MOST_TERMS):
        part = slice(start, start + residues.MOST_TERMS)
        rows = residues.reduced(rows - rows[:, pivots[part]] @ echelon[part], prime)
    return rows


def _has_small_coefficients(basis: Rational, others: Rational, coefficients: Array, prime: int) -> bool:
    """Guess that the residues are of small fractions, as those of sums and copies are, and check that exactly."""
    guesses = []
    for column in coefficients.T.astype(np.int64) % prime:
        distinct, places = np.unique(column, return_inverse=True)
        guess = Rational.of([_small_fraction(residue, prime) for residue in distinct.tolist()])
        if guess.denominator >= prime:
            return False
        guesses.append(guess[:, places])
    # A denominator for each column keeps the integers short.
    denominators = np.array([guess.denominator for guess in guesses], dtype=object)
    numerators = joined([Rational(guess.numerators) for guess in guesses], axis=0)
    return not (basis @ numerators.T - others * denominators).numerators.any()


def _small_fraction(residue: int, prime: int) -> Fraction:
    """Find the fraction with this residue whose two parts are below √(prime/2), if there is one (Wang)."""
    remainder, top, earlier, bottom = prime, residue, 0, 1
    while 2 * top * top > prime:
        quotient = remainder // top
        remainder, top, earlier, bottom = (top, remainder - quotient * top, bottom, earlier - quotient * bottom)
    return Fraction(top, bottom)


def _spans(matrix: Rational, basis: Array, others: Array, is_semidefinite: bool) -> bool:
    """Tell whether some independent columns give the others.

    Let K hold the inner products of independent vectors, and v theirs with another vector x. Then the squared
    distance from x to their span is xᵀx − vᵀK⁻¹v. A semidefinite matrix is XᵀX for some X whose columns have
    the same dependences as its own, so it holds such inner products already.
    """
    if is_semidefinite:
        products, squares = matrix[basis], matrix.diagonal()[others].T
    else:
        # Dividing a row by its entries' common factor keeps the dependences, and the inner products short.
        vectors = Rational(matrix.numerators // np.maximum(np.gcd.reduce(matrix.numerators, axis=1), 1)[:, None])
        products, squares = vectors[:, basis].T @ vectors, vectors[:, others].dot(vectors[:, others])
    projected = products[:, others].dot(Eliminated(products[:, basis]).solve(products[:, others]))
    return not (projected - squares).numerators.any()
