"""Distances from a point to a mean. A name that does not say "squared" is the root."""

from .protocol import A, F, Invertible, O, R, absolute, dot, largest, solve, sqrt, total


def squared_euclidean(x: R, mean: R) -> R:
    """Measure ‖x − μ‖²."""
    deviation = x - mean
    return dot(deviation, deviation)


def expanded_square(x_squared: R, product: R, z_squared: R) -> R:
    """Measure ‖x − z‖² as xᵀx − 2xᵀz + zᵀz. In floats this form loses digits; in exact numbers it cannot."""
    return x_squared - 2 * product + z_squared


def squared_standardised(x: F, mean: F, variance: F) -> F:
    """Measure (x − μ)²/σ² in one dimension."""
    deviation = x - mean
    return deviation * deviation / variance


def squared_mahalanobis(x: R, mean: R, covariance: Invertible[R]) -> R:
    """Measure d² = (x − μ)ᵀΣ⁻¹(x − μ)."""
    deviation = x - mean
    return dot(deviation, solve(covariance, deviation))


def distance(squared_distance: A) -> A:
    """Take the distance itself: d = √d²."""
    return sqrt(squared_distance)


def minimum_distance_score(squared_distance: F) -> F:
    """Score a class by −½d², so that the nearest class scores highest."""
    return -squared_distance / 2


def manhattan(x: R, z: R) -> R:
    """Measure Σ|x_i − z_i|."""
    return total(absolute(x - z))


def chebyshev(x: O, z: O) -> O:
    """Measure max|x_i − z_i|."""
    return largest(absolute(x - z))


def cosine_distance(x: A, z: A) -> A:
    """Measure 1 − xᵀz/(‖x‖‖z‖). It is 0 for any two vectors that point the same way."""
    return cosine_from_products(dot(x, x), dot(x, z), dot(z, z))


def cosine_from_products(x_squared: A, product: A, z_squared: A) -> A:
    """Take 1 − xᵀz/√(xᵀx·zᵀz), given the three inner products."""
    return 1 - product / sqrt(x_squared * z_squared)


def negated_inner_product(x: R, z: R) -> R:
    """Measure −xᵀz, so that the largest inner product is the nearest."""
    return -dot(x, z)
