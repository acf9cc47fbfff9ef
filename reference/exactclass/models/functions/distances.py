"""Distances and densities, with one value for each row of `X`.

Results are the nearest floats. Where they are rational, `exact=True` gives `Fraction`s. Data frames and series are
matched by the names of their features.
"""

from typing import Any

import numpy as np

from ...engine.gaussian import densities
from ...engine.gaussian.covariance import identity
from ...engine.gaussian.parameters import Gaussians
from ...engine.refinement import Values
from ...exact.number import Array
from ...exact.table import Table
from ...formulas import distances
from ...inputs import covariance as covariances
from ...inputs import numbers, options, parameters
from ...inputs.names import in_one_order
from ...spec.covariances import Estimator


def about_a_gaussian(X: Any, mean: Any, covariance: Any = None, singular: str = "raise") -> tuple[Table, Gaussians]:
    """Check the arguments of a distance or a density. Without a covariance the distance is Euclidean."""
    given = {"X": X, "mean": mean} | ({} if covariance is None else {"covariance": covariance})
    X, mean, *matrices = in_one_order(given, square=["covariance"])
    centre, estimator = numbers.exact(mean, "mean", (None,)), Estimator(singular=singular)
    remedy = f"singular='pseudo-inverse' defines a distance, and {covariances.MATRIX_REMEDY}"
    prepared = [covariances.given(each, "covariance", centre.shape[0], estimator, remedy) for each in matrices]
    return numbers.table(X, "X", centre.shape[0]), Gaussians(centre, prepared or [identity(centre.shape[0])])


def _values(values: Values, exact: bool = False) -> Array:
    return np.asarray(values.as_asked(parameters.flag(exact, "exact"))[0])


def _required(covariance: Any) -> Any:
    parameters.require(covariance is not None, "covariance must be a matrix, not None")
    return covariance


def squared_euclidean(X: Any, mean: Any, exact: bool = False) -> Array:
    """Measure ‖x − μ‖².

    Examples
    --------
    >>> squared_euclidean([[3, 4]], [0, 0])
    array([25.])
    """
    return _values(densities.distances(*about_a_gaussian(X, mean), is_root=False), exact)


def euclidean(X: Any, mean: Any) -> Array:
    """Measure ‖x − μ‖."""
    return _values(densities.distances(*about_a_gaussian(X, mean), is_root=True))


def squared_standardised(x: Any, mean: Any, variance: Any, exact: bool = False) -> Array:
    """Measure (x − μ)²/σ² for each number in the list `x`. The variance is σ², not σ.

    Examples
    --------
    >>> squared_standardised([1, 4], -5, 9)
    array([4., 9.])
    """
    values, centre = numbers.exact(x, "x", (None,)), numbers.exact(mean, "mean", ())
    squared = distances.squared_standardised(values, centre, parameters.positive(variance, "variance"))
    return np.asarray((squared.fractions() if parameters.flag(exact, "exact") else squared.nearest())[:, 0])


def squared_mahalanobis(
    X: Any, mean: Any, covariance: Any, exact: bool = False, singular: options.Singular = "raise"
) -> Array:
    """Measure d² = (x − μ)ᵀΣ⁻¹(x − μ).

    Parameters
    ----------
    singular : "raise", "pseudo-inverse" or "standardised-pseudo-inverse"
        What to do if the covariance has no inverse, as in `LDA`. A matrix of floats that is singular only to within
        its own rounding is then refused: pass `covariance(X, exact=True)`.

    Examples
    --------
    >>> squared_mahalanobis([[1, 1], [1, -1]], [0, 0], [[2, 1], [1, 2]], exact=True)
    array([Fraction(2, 3), Fraction(2, 1)], dtype=object)
    >>> squared_mahalanobis([[2, 2]], [0, 0], [[1, 1], [1, 1]], singular="pseudo-inverse")
    array([4.])
    """
    arguments = about_a_gaussian(X, mean, _required(covariance), singular)
    return _values(densities.distances(*arguments, is_root=False), exact)


def mahalanobis(X: Any, mean: Any, covariance: Any, singular: options.Singular = "raise") -> Array:
    """Measure the Mahalanobis distance d, the root of `squared_mahalanobis`, which has the same arguments."""
    return _values(densities.distances(*about_a_gaussian(X, mean, _required(covariance), singular), is_root=True))


def density(X: Any, mean: Any, covariance: Any) -> Array:
    """Evaluate the Gaussian density (2π)^(−p/2) det(Σ)^(−1/2) exp(−d²/2).

    Examples
    --------
    >>> density([[0]], [0], [[1]]).item()
    0.3989422804014327
    """
    return densities.rounded_densities(*about_a_gaussian(X, mean, _required(covariance)))


def log_density(X: Any, mean: Any, covariance: Any) -> Array:
    """Evaluate the log of the Gaussian density."""
    return _values(densities.log_densities(*about_a_gaussian(X, mean, _required(covariance))))
