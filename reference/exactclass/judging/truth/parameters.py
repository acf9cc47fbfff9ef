"""The parameters of a model or a metric, roughly and in floats. Allowances are estimated from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from ...engine.balls import FLOAT, FloatBall
from ...engine.frames import medians, typical_exponent
from ...engine.gaussian import covariance as covariances
from ...engine.gaussian import parameters as engine
from ...engine.neighbours.measures import Mahalanobis, Measure
from ...exact.ieee import quietly
from ...exact.number import Array
from ...exact.table import Table

# Rows of exact numbers. Other modules use only `len`, indexing by rows, `width`, and `floats`, the nearest floats.
Rows: TypeAlias = Table


def are_floats(rows: Rows) -> bool:
    """Tell whether `rows.floats` are the numbers themselves. The decimal 0.1 is no float."""
    return rows.source is None


@dataclass(frozen=True, eq=False)
class Covariance:
    """A covariance Σ of points whose features were multiplied by 2^exponents.

    Attributes
    ----------
    deviations
        The sizes σ for which rounding moves entry (i, j) by about uσ_iσ_j.
    solve
        Multiplies each row of a matrix by the inverse, or pseudo-inverse.
    """

    exponents: Array
    deviations: Array
    is_singular: bool
    solve: Callable[[Array], Array]


@dataclass(frozen=True, eq=False)
class Gaussians:
    """The parameters of some classes, in the coordinates (x − origin)·2^exponents, where they are of moderate size.

    Attributes
    ----------
    covariances
        One for each class, one that all share, or none for Euclidean distance. Then all exponents are equal.
    groups
        Each class's training rows, in their own coordinates. None if the parameters were given.
    """

    origin: Array
    exponents: Array
    means: Array
    priors: Array
    covariances: list[Covariance]
    groups: list[Rows] | None


@dataclass(frozen=True, eq=False)
class Metric:
    """A distance. The rows are of moderate size in the coordinates (x − origin)·2^exponents."""

    name: str
    origin: Array
    exponents: Array
    covariance: Covariance | None


@quietly
def rough_covariance(own: covariances.Covariance, index: int, exponents: Array) -> Covariance:
    """Describe one covariance of a stack, for points that were multiplied by 2^exponents, which are a column."""
    is_singular, units = own.is_on_range or not own.independent[index].all(), own.exponents[index]
    variances = own.balanced_variances[index]
    deviations = np.ldexp(np.sqrt(variances), exponents - units)
    if is_singular and not own.source.is_diagonal and variances.any():
        # A pseudo-inverse is stable only against errors relative to the whole matrix that is inverted.
        least = units[variances > 0].min()
        whole = np.ldexp(np.sqrt(np.ldexp(variances, 2 * (least - units)).sum()), exponents - least)
        deviations = whole if own.if_singular == "pseudo-inverse" else deviations * np.sqrt(len(units))

    @cache
    def parts() -> list[Array | None]:
        whitener = own.whitener(FLOAT)[index].for_vectors_times(exponents - units).at(FLOAT)
        return [None if part is None else FloatBall.of(part).mid for part in (whitener.scales, whitener.matrix)]

    def solve(rows: Array) -> Array:
        scales, matrix = parts()
        dense = np.zeros(()) if matrix is None else rows @ matrix.T @ matrix
        return np.asarray(dense if scales is None else rows * scales.T * scales.T - dense)

    return Covariance(exponents[:, 0], deviations[:, 0], is_singular, solve)


@quietly
def rough_gaussians(own: engine.Gaussians, is_euclidean: bool, groups: list[Rows] | None = None) -> Gaussians:
    frame, count = own.frame, 0 if is_euclidean else 1 if own.is_shared else own.class_count
    return Gaussians(
        origin=frame.origin[:, 0],
        exponents=frame.exponents[:, 0],
        means=FloatBall.of(own.means_in(frame, FLOAT)).mid.T,
        priors=own.priors.nearest()[:, 0],
        covariances=[rough_covariance(*own.covariance_of(k), frame.exponents) for k in range(count)],
        groups=groups,
    )


@quietly
def rough_metric(metric: Any, measure: Measure, rows: Table) -> Metric:
    """Describe a measure of some rows. `metric` is the option as the user gave it."""
    if isinstance(measure, Mahalanobis):
        frame = measure.frame
        covariance = rough_covariance(measure.covariance, 0, frame.exponents)
        return Metric("mahalanobis", frame.origin[:, 0], frame.exponents[:, 0], covariance)
    sample = rows.sample()
    origin = medians(sample) * (metric not in ("cosine", "inner-product"))
    return Metric(metric, origin, np.full(rows.width, typical_exponent(sample - origin)), None)
