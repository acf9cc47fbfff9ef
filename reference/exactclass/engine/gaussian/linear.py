"""The values of linear maps: LDA's coefficients, inverses, and the images of many rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from ...exact.number import Array, Number, joined
from ...exact.rational import Rational
from ...exact.table import Table
from ...formulas import discriminants, whitening
from ...formulas.protocol import Invertible
from ..balls import EXACT, Precision, number
from ..frames import Frame
from ..refinement import FIRST, SECOND, Rows, Scaled, Values, scaled
from .covariance import Covariance, given
from .parameters import Gaussians


def coefficients(gaussians: Gaussians, classes: Array, rival: int | None = None, part: slice = slice(None)) -> Values:
    """Describe a column for each of some classes: the offset b of its LDA score, and under that the weights w.

    With a `rival`, they are those of the class's score less the rival's. `part` picks some of the column.
    """
    frame, covariance = gaussians.frame.about_zero(), gaussians.covariances[0]

    @cache
    def parameters(bits: Precision) -> tuple[Number, Invertible[Number], Number]:
        if bits == EXACT:
            return gaussians.means, covariance.exact(0), gaussians.priors.T
        solver = covariance.solver(bits, frame.exponents)
        return gaussians.means_in(frame, solver.bits), solver, number(gaussians.priors.T, solver.bits)

    def evaluate(rows: Rows, bits: Precision) -> Number | Scaled:
        (means, inverse, priors), own = parameters(bits), classes[rows]
        if rival is None:
            weights, offsets = discriminants.lda_coefficients(means[:, own], inverse, priors[:, own])
        else:
            weights, offsets = discriminants.boundary(
                means[:, own], means.column(rival), inverse, priors[:, own], priors.column(rival)
            )
        both = joined([offsets, weights], axis=0)[part]
        return both if bits == EXACT else scaled(both, np.vstack([[0], frame.exponents])[part])

    def zeros(rows: Rows) -> Array:
        means = gaussians.means[:, classes[rows]] - (0 if rival is None else gaussians.means.column(rival))
        of_weights = covariance.source.idle[0] | (covariance.source.isolated[0] & means.zeros())
        marks = np.vstack([np.zeros(means.shape[1], dtype=bool), of_weights]) | (classes[rows] == rival)
        return np.asarray(marks[part])

    return Values((len(range(gaussians.width + 1)[part]), len(classes)), evaluate, zeros=zeros)


def _inverse(covariance: Covariance, bits: Precision) -> tuple[Invertible[Number], Precision]:
    """Give what solves with a covariance, in the user's own coordinates, and the precision for its arguments."""
    if bits == EXACT:
        return covariance.exact(0), bits
    solver = covariance.solver(bits, 0 * covariance.exponents[0])
    return solver, solver.bits


def pseudo_inverse(covariance: Covariance) -> Values:
    identity = np.eye(covariance.exponents.size, dtype=np.int8)
    is_isolated, is_idle = covariance.source.isolated[0], covariance.source.idle[0]

    def evaluate(columns: Rows, bits: Precision) -> Number:
        inverse, working = _inverse(covariance, bits)
        return inverse.solve(number(identity[:, columns], working))

    def zeros(columns: Rows) -> Array:
        return np.asarray(np.where(identity, is_idle, is_isolated | is_isolated.T)[:, columns])

    return Values((len(identity), len(identity)), evaluate, zeros=zeros)


@dataclass(frozen=True, eq=False)
class _Square:
    """Any square matrix M with an inverse, which is Mᵀ(MMᵀ)⁻¹."""

    matrix: Number
    gram: Invertible[Number]

    def solve(self, columns: Number) -> Number:
        return self.matrix.T @ self.gram.solve(columns)


def map_between(first: Rational, second: Rational) -> Values:
    """Describe W₂W₁⁻¹, or raise `Singular`."""
    gram = given(first @ first.T)

    def evaluate(columns: Rows, bits: Precision) -> Number:
        inverse, working = _inverse(gram, bits)
        return whitening.map_between(_Square(number(first, working), inverse), number(second, working))[:, columns]

    return Values((first.shape[0], first.shape[0]), evaluate, precisions=(SECOND, EXACT))


def mapped(rows: Table, formula: Callable[..., Number], matrix: Rational, *others: Rational) -> Values:
    """Describe formula(matrix, x, *others) for each row x. The result has as many rows as the matrix."""
    frame = Frame.plain(rows.width)

    @cache
    def converted(bits: Precision) -> list[Number]:
        return [number(each, bits) for each in (matrix, *others)]

    def evaluate(block: Rows, bits: Precision) -> Number:
        first, *rest = converted(bits)
        return formula(first, frame.columns(rows[block], bits), *rest)

    row_entries = min(matrix.shape[0] + rows.width, 256)
    return Values((matrix.shape[0], len(rows)), evaluate, row_entries, (FIRST, SECOND, EXACT))
