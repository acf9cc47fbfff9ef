"""The scores of each method, at any precision. A result has a row for each given class, and a column for each query."""

from abc import ABC, abstractmethod

import numpy as np

from ...exact.number import Array, Number, Undecided, joined
from ...exact.table import Table
from ...formulas import discriminants, distances
from ..balls import EXACT, FLOAT, Ball, FloatBall, Precision, enclose
from ..frames import Frame
from ..memo import memoised
from ..refinement import PRECISIONS
from . import filters
from .parameters import Gaussians
from .whitener import Refinement

# A tag for LDA's second filter, and no real precision: that filter works in floats too.
_SECOND_FILTER: Precision = FLOAT + 1


class Scorer(ABC):
    """One method's way to score the classes. The highest score wins."""

    # The precisions at which relative scores are compared, until a label is certain.
    precisions: tuple[Precision, ...] = (FLOAT, *PRECISIONS)

    def __init__(self, gaussians: Gaussians) -> None:
        self.gaussians = gaussians

    @abstractmethod
    def scores(self, queries: Table, bits: Precision, classes: Array) -> Number: ...

    def relative_scores(self, queries: Table, bits: Precision, classes: Array) -> Number:
        """Give the scores, give or take a term that the classes share."""
        return self.scores(queries, bits, classes)


class Linear(Scorer):
    """LDA. Moving the origin changes all scores alike, so relative ones are taken about the data's centre."""

    precisions = (FLOAT, _SECOND_FILTER, *PRECISIONS)

    def __init__(self, gaussians: Gaussians) -> None:
        super().__init__(gaussians)
        self._uncentred = gaussians.frame.about_zero()

    def scores(self, queries: Table, bits: Precision, classes: Array) -> Number:
        if bits != EXACT:
            return self._enclosed(queries, bits, classes, self._uncentred)
        return discriminants.linear_function(queries.exact(), *self._exact_coefficients(tuple(classes)))

    def relative_scores(self, queries: Table, bits: Precision, classes: Array) -> Number:
        if bits != EXACT:
            return self._enclosed(queries, bits, classes, self.gaussians.frame)
        # Subtracting one offset cancels the logs of equal priors. Fractions are left, which are far quicker to compare.
        weights, offsets = self._exact_coefficients(tuple(classes))
        return discriminants.linear_function(queries.exact(), weights, offsets - offsets[:1])

    def _enclosed(self, queries: Table, bits: Precision, classes: Array, frame: Frame) -> Number:
        """Enclose the scores in balls, about the origin of `frame`."""
        if bits <= FLOAT:
            scores: Number = filters.linear_scores(self._filter(frame), frame.vectors(queries))
        elif bits == _SECOND_FILTER:
            scores = self._by_residuals(queries, frame)
        else:
            weights, offsets = self._coefficients(frame, bits)
            scores = enclose(
                discriminants.linear_function(frame.columns(queries, weights.bits), weights, offsets), bits
            )
        return scores if len(classes) == self.gaussians.class_count else scores[classes]

    @memoised
    def _filter(self, frame: Frame) -> filters.Affine:
        weights, offsets = map(FloatBall.of, self._coefficients(frame, FLOAT))
        return filters.Affine.of(weights.T[:, None], offsets[:, None])

    def _by_residuals(self, queries: Table, frame: Frame) -> Ball:
        """Enclose the scores in floats, with a far smaller bound than the filter's, at a cost of p² for each query.

        For any guess y at Σ⁻¹μ, with the residual r = μ − Σy, the score is (x − μ/2)ᵀy + (Σ⁻¹x − Σ⁻¹μ/2)ᵀr + log π.
        The filter bounds Σ⁻¹r entry by entry, and so loses what cancels in Σ⁻¹x. That matters if Σ is ill-conditioned.
        """
        solver = self.gaussians.covariances[0].solver(FLOAT, frame.exponents)
        if not isinstance(solver, Refinement) or solver.bits > FLOAT:
            raise Undecided
        weights, means = self._coefficients(frame, FLOAT)[0], self.gaussians.means_in(frame, FLOAT)
        guess, x = weights.midpoint(), enclose(frame.columns(queries, FLOAT), FLOAT)
        residuals = solver.residual(means, guess)
        offsets = self.gaussians.log_priors(FLOAT) - (means.dot(guess) + weights.dot(residuals)).T / 2
        return guess.T @ x + residuals.T @ solver.solve(x) + offsets

    @memoised
    def _coefficients(self, frame: Frame, bits: Precision) -> tuple[Ball, Ball]:
        (weights, offsets), working = self.gaussians.coefficients(frame, bits), self.gaussians.working_bits(bits)
        return enclose(weights, working), enclose(offsets.T, working)

    @memoised
    def _exact_coefficients(self, classes: tuple[int, ...]) -> tuple[Number, Number]:
        gaussians, chosen = self.gaussians, np.array(classes)
        means: Number = gaussians.means[:, chosen]
        weights, offsets = discriminants.lda_coefficients(
            means, gaussians.exact_covariance(0), gaussians.priors.T[:, chosen]
        )
        return weights, offsets.T


class Mahalanobis(Scorer):
    """The least Mahalanobis distance."""

    def scores(self, queries: Table, bits: Precision, classes: Array) -> Number:
        return distances.minimum_distance_score(self.gaussians.squared_distances(queries, bits, classes))


class Euclidean(Mahalanobis):
    """The least Euclidean distance. It ranks the classes as LDA does with the identity for Σ, and equal priors."""

    def __init__(self, gaussians: Gaussians) -> None:
        super().__init__(gaussians)
        self._linear = Linear(gaussians)

    def relative_scores(self, queries: Table, bits: Precision, classes: Array) -> Number:
        return self._linear.relative_scores(queries, bits, classes)


class Quadratic(Scorer):
    """QDA."""

    def scores(self, queries: Table, bits: Precision, classes: Array) -> Number:
        squared = self.gaussians.squared_distances(queries, bits, classes)
        return discriminants.quadratic_score(
            squared, self.log_dets(bits, classes), log_priors(self.gaussians, bits, classes)
        )

    def log_dets(self, bits: Precision, classes: Array) -> Number:
        if bits == EXACT:
            return joined([self.gaussians.exact_covariance(k).log_det() for k in classes], axis=0)
        return self.gaussians.log_dets(bits)[classes]


def log_priors(gaussians: Gaussians, bits: Precision, classes: Array) -> Number:
    return gaussians.priors[classes].log() if bits == EXACT else gaussians.log_priors(bits)[classes]
