"""Exact solves and determinants of positive definite matrices: scale to integers, and eliminate those."""

from fractions import Fraction
from functools import cached_property
from math import gcd

import numpy as np

from .multimodular import Indefinite, Multimodular
from .number import Array, Number
from .rational import Rational, integer_product

__all__ = ["Eliminated", "Indefinite"]

# Past this size an adjugate takes much memory, and multiplying by it is hardly quicker than eliminating again.
_LARGEST_KEPT_ADJUGATE = 64


class Eliminated:
    """A positive definite matrix as the exact formulas see it. The work is done on first need.

    The matrix must be known to have full rank. If it is not positive definite, `Indefinite` is raised.
    """

    def __init__(self, matrix: Rational) -> None:
        self._matrix = matrix
        self._size = matrix.shape[0]
        self._solved = 0

    @cached_property
    def _balanced(self) -> tuple[Multimodular, Array, Fraction]:
        """Write the matrix as c·2^e·M·2^e, with M integer and as small as such scaling makes it. Give M, e and c."""
        entries = self._matrix.numerators
        if not np.diagonal(entries).all():
            raise Indefinite
        content = gcd(*entries.ravel().tolist()) or 1
        entries = entries // content
        twos = np.frompyfunc(lambda n: (n & -n).bit_length() - 1 if n else 2**40, 1, 1)(entries).astype(np.int64)
        exponents = np.diagonal(twos)[:, None] // 2
        exponents = exponents - ((exponents + exponents.T - twos).max(axis=1, initial=0)[:, None] + 1) // 2
        balanced = Rational(entries).scaled(-exponents - exponents.T).fixed(0)
        return Multimodular(balanced), exponents, Fraction(content, self._matrix.denominator)

    @cached_property
    def _adjugate(self) -> Array:
        return self._balanced[0].adjugate_times(self._matrix.identity().numerators)

    def solve(self, columns: Number) -> Rational:
        """Give Σ⁻¹v for each column v."""
        columns = Rational.of(columns)
        if not columns.numerators.any():
            return columns
        integers, exponents, factor = self._balanced
        scaled = columns.scaled(-exponents)
        # Once as many columns were asked for as the inverse has, the inverse pays.
        self._solved += columns.shape[1]
        if self._size <= min(self._solved, _LARGEST_KEPT_ADJUGATE):
            solution = integer_product(self._adjugate, scaled.numerators)
        else:
            solution = integers.adjugate_times(scaled.numerators)
        return (Rational(solution, scaled.denominator * integers.determinant()) * (1 / factor)).scaled(-exponents)

    def determinant(self) -> Fraction:
        if not self._size:
            return Fraction(1)
        integers, exponents, factor = self._balanced
        return integers.determinant() * factor**self._size * Fraction(4) ** int(exponents.sum())

    def log_det(self) -> Number:
        return Rational.of(self.determinant()).log()

    def dimension(self) -> Rational:
        return self._matrix.dimension()
