"""Distances to the mean of one Gaussian, and its density. Results are a row, with an entry for each query."""

from dataclasses import replace

import numpy as np

from ...exact.number import Array, Number
from ...exact.table import Table
from ...formulas import bayes
from ...formulas.distances import distance
from ..balls import Ball, Precision, enclose
from ..balls.floating import Floating
from ..refinement import FIRST, LONG, SECOND, Scaled, Values
from .decisions import MAGNIFICATION, GaussianRule
from .parameters import Gaussians
from .scores import Mahalanobis

# With π in it, a density has no exact form, so the precision goes on rising instead.
_PRECISIONS = FIRST, SECOND, LONG, 2 * LONG, 2**13
# Any float is below exp(710).
_LOG_PAST_ALL_FLOATS = 710


def distances(queries: Table, gaussian: Gaussians, is_root: bool) -> Values:
    """Describe the Mahalanobis distances, or unless `is_root` their squares."""
    rule = GaussianRule(Mahalanobis(gaussian))
    squares = rule.squared_distances(queries)

    def root(rows: Table, bits: Precision, classes: Array) -> Number:
        return distance(gaussian.squared_distances(rows, bits, classes))

    return replace(rule.values(queries, root), zeros=squares.zeros) if is_root else squares


def _log_density(gaussian: Gaussians, queries: Table, bits: Precision, classes: Array) -> Ball:
    squared = enclose(gaussian.squared_distances(queries, bits, classes), bits)
    return bayes.log_density_at(squared, gaussian.log_dets(bits), squared.constant(gaussian.width))


def log_densities(queries: Table, gaussian: Gaussians) -> Values:
    values = GaussianRule(Mahalanobis(gaussian)).values(queries, lambda *each: _log_density(gaussian, *each))
    return replace(values, precisions=_PRECISIONS)


def densities(queries: Table, gaussian: Gaussians) -> Values:
    def density(rows: Table, bits: Precision, classes: Array) -> Number | Scaled:
        logs = _log_density(gaussian, rows, bits, classes)
        return Scaled(logs.exp(MAGNIFICATION), -MAGNIFICATION) if isinstance(logs, Floating) else logs.exp()

    return replace(GaussianRule(Mahalanobis(gaussian)).values(queries, density), precisions=_PRECISIONS)


def rounded_densities(queries: Table, gaussian: Gaussians) -> Array:
    """Give the nearest floats. A density that is past every float may be too large to hold, so it is left out."""

    def may_be_finite(points: Table) -> Array:
        return np.asarray(log_densities(points, gaussian).rounded() <= _LOG_PAST_ALL_FLOATS)

    # The density is highest at the mean.
    mean = gaussian.means.T
    is_bounded = may_be_finite(Table(mean.nearest(), mean.fractions())).all()
    wanted = np.ones((1, len(queries)), dtype=bool) if is_bounded else may_be_finite(queries)
    return np.asarray(np.where(wanted, densities(queries, gaussian).rounded(wanted), np.inf)[0])
