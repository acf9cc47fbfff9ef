"""Estimating a covariance, and what to do if it has no inverse. A group holds the rows of one class, as columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import add

import numpy as np

from ..errors import InputError, SingularCovarianceError
from ..exact.elimination import Eliminated, Indefinite
from ..exact.number import Array, Number, joined
from ..exact.rank import independent_columns
from ..exact.rational import Rational
from ..formulas import estimation, singular
from ..formulas.protocol import dimension, dot, identity, trace
from ..formulas.whitening import mapped_covariance
from .data import one_of

POOLINGS = ("counts", "priors")
ESTIMATED_SHRINKAGES = ("ledoit-wolf", "auto")
SINGULAR = ("raise", "pseudo-inverse", "standardised-pseudo-inverse")


def mean_of(group: Rational) -> Rational:
    return estimation.mean(group, group.shape[1])


def scatter_of(group: Rational) -> Rational:
    return estimation.scatter(group, mean_of(group))


@dataclass(frozen=True)
class Estimator:
    """The options of a covariance. They apply in the order of the fields.

    The scatter of N rows about K means is divided by N or, if `unbiased`, by N − K.
    """

    unbiased: bool = False
    pooling: str = "counts"
    shrinkage: Fraction | str = Fraction(0)
    diagonal: bool = False
    ridge: Fraction = Fraction(0)
    epsilon: Fraction = Fraction(0)
    singular: str = "raise"

    def __post_init__(self) -> None:
        one_of(self.pooling, "pooling", POOLINGS)
        one_of(self.singular, "singular", SINGULAR)
        if isinstance(self.shrinkage, str):
            one_of(self.shrinkage, "a shrinkage that is no number", ESTIMATED_SHRINKAGES)
        elif not 0 <= self.shrinkage <= 1:
            raise InputError("shrinkage must be from 0 to 1")
        if not 0 <= self.ridge <= 1 or self.epsilon < 0:
            raise InputError("ridge must be from 0 to 1, and epsilon at least 0")

    def covariance(self, groups: Sequence[Rational], priors: Sequence[Rational] = ()) -> Rational:
        """Estimate the covariance of one class, or the one that several share."""
        counts = [group.shape[1] for group in groups]
        scatters = [self._scatter(group) for group in groups]
        if self.pooling == "priors":
            own = [self._divided(scatter, [count]) for scatter, count in zip(scatters, counts, strict=True)]
            estimate = estimation.prior_pooled_covariance(own, priors)
        else:
            estimate = self._divided(reduce(add, scatters), counts)
        if self.shrinkage == "ledoit-wolf":
            deviations = joined([group - mean_of(group) for group in groups], axis=1)
            estimate = singular.shrunk(estimate, ledoit_wolf(deviations, scales=Rational.of(1)))
        return self.regularised(estimate)

    def _scatter(self, group: Rational) -> Rational:
        """Give a class's scatter. Under "auto" it is shrunk as in scikit-learn: on its own standardised features."""
        scatter = scatter_of(group)
        if self.shrinkage != "auto":
            return scatter
        self.require_rows(group.shape[1], classes=1)
        scales = _scales(estimation.covariance(scatter, group.shape[1]))
        target = identity(scatter) * scales * trace(scatter / scales) / dimension(scatter)
        return singular.blended(scatter, target, ledoit_wolf(group - mean_of(group), scales))

    def _divided(self, scatter: Rational, counts: Sequence[int]) -> Rational:
        self.require_rows(sum(counts), len(counts))
        if self.unbiased:
            return estimation.unbiased_covariance(scatter, sum(counts), len(counts))
        return estimation.covariance(scatter, sum(counts))

    def require_rows(self, count: int | Fraction, classes: int) -> None:
        if self.unbiased and count <= classes:
            raise InputError("unbiased=True would divide by 0 or less, as there is no more than one row for each mean")

    def regularised(self, covariance: Rational) -> Rational:
        """Apply the options that need no data."""
        if self.shrinkage and not isinstance(self.shrinkage, str):
            covariance = singular.shrunk(covariance, Rational.of(self.shrinkage))
        if self.diagonal:
            covariance = singular.diagonal_part(covariance)
        if self.ridge:
            covariance = singular.ridged(covariance, Rational.of(self.ridge))
        if self.epsilon:
            covariance = singular.with_epsilon(covariance, Rational.of(self.epsilon))
        return covariance


def _scales(covariance: Rational) -> Rational:
    """Give the variances by which to standardise. A constant feature is left as it is."""
    variances = covariance.diagonal()
    return variances.replaced(variances.zeros(), 1)


def ledoit_wolf(deviations: Rational, scales: Rational) -> Rational:
    """Estimate the shrinkage from centred rows, whose features are divided by the roots of `scales`."""
    count = deviations.shape[1]
    # This is not symmetric, but its powers have the same traces as those of the scaled covariance.
    scaled = estimation.covariance(deviations @ deviations.T, count) / scales
    squared_lengths = dot(deviations, deviations / scales).T
    moments = singular.trace_of_square(scaled), trace(scaled), dot(squared_lengths, squared_lengths)
    noise, dispersion = singular.ledoit_wolf_terms(*moments, count, dimension(scaled))
    return dispersion if dispersion.item() == 0 else singular.ledoit_wolf_shrinkage(noise, dispersion)


class PseudoInverse:
    """Stands for Σ⁺ and the pseudo-determinant. If `standardised`, Σ⁺ is taken after standardising the features."""

    def __init__(self, covariance: Rational, independent: Array, standardised: bool) -> None:
        # Where the only dependent features are constant, the coordinate axes span the range.
        spanning = identity(covariance) if covariance.zeros()[:, ~independent].all() else covariance
        self._basis = spanning[:, independent] / (_scales(covariance) if standardised else 1)
        self._restricted = Eliminated(mapped_covariance(self._basis.T, covariance))
        self._gram = Eliminated(self._basis.T @ self._basis)

    def solve(self, columns: Number) -> Number:
        return singular.pseudo_solve(self._basis, self._restricted, columns)

    def log_det(self) -> Number:
        return singular.log_pseudo_determinant(self._restricted, self._gram)

    def dimension(self) -> Number:
        return self._restricted.dimension()


def invertible(covariance: Rational, if_singular: str = "raise") -> Eliminated | PseudoInverse:
    """Prepare a covariance for `solve` and `log_det`. Its rank is exact: no eigenvalue is too small to count."""
    independent = independent_columns(covariance, covariance.shape[0], is_semidefinite=True)
    if independent.all():
        return Eliminated(covariance)
    if if_singular == "raise":
        rank, dependent = int(independent.sum()), np.flatnonzero(~independent).tolist()
        raise SingularCovarianceError(f"a covariance is singular: it has rank {rank}", rank, dependent)
    return PseudoInverse(covariance, independent, standardised=if_singular == "standardised-pseudo-inverse")


def given(matrix: Rational, name: str) -> Rational:
    """Check a covariance that is given, not estimated."""
    if matrix.shape[0] != matrix.shape[1] or not (matrix - matrix.T).zeros().all():
        raise InputError(f"{name} must be a symmetric matrix")
    try:
        # If the columns C are a basis, and K is their block on the diagonal, then the matrix is CK⁻¹Cᵀ. So it has a
        # negative eigenvalue just when K has one (Sylvester's law of inertia).
        basis = independent_columns(matrix, matrix.shape[0])
        Eliminated(matrix[np.ix_(basis, basis)]).determinant()
    except Indefinite:
        raise InputError(f"{name} has a negative eigenvalue, so it is no covariance") from None
    return matrix
