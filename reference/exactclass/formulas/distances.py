"""Distances from a point to a mean. A name that does not say "squared" is the root."""

from .protocol import Matrix, dot, solve, sqrt


def squared_euclidean(x: Matrix, mean: Matrix) -> Matrix:
    """Measure ‖x − μ‖²."""
    deviation = x - mean
    return dot(deviation, deviation)


def squared_standardised(x: Matrix, mean: Matrix, variance: Matrix) -> Matrix:
    """Measure (x − μ)²/σ² in one dimension."""
    deviation = x - mean
    return deviation * deviation / variance


def squared_mahalanobis(x: Matrix, mean: Matrix, covariance: Matrix) -> Matrix:
    """Measure d² = (x − μ)ᵀΣ⁻¹(x − μ)."""
    deviation = x - mean
    return dot(deviation, solve(covariance, deviation))


def distance(squared_distance: Matrix) -> Matrix:
    """Take the distance itself: d = √d²."""
    return sqrt(squared_distance)


def minimum_distance_score(squared_distance: Matrix) -> Matrix:
    """Score a class by −½d², so that the nearest class scores highest."""
    return -squared_distance / 2
