"""The scores of linear and quadratic discriminant analysis. The highest score wins."""

from .distances import squared_mahalanobis
from .protocol import A, Covariance, Invertible, R, dot, log, log_det, solve


def linear_function(x: R, weights: R, offset: R) -> R:
    """Evaluate wᵀx + b."""
    return weights.T @ x + offset


def lda_coefficients(mean: A, covariance: Invertible[A], prior: A) -> tuple[A, A]:
    """Give w and b of the LDA score δ_k(x) = xᵀΣ⁻¹μ_k − ½μ_kᵀΣ⁻¹μ_k + log π_k."""
    weights = solve(covariance, mean)
    return weights, log(prior) - dot(mean, weights) / 2


def lda_distance_form(x: A, mean: A, covariance: Invertible[A], prior: A) -> A:
    """Measure the distance to a class's mean, and penalise it by the prior. Here the least wins."""
    return penalised_distance(squared_mahalanobis(x, mean, covariance), log(prior))


def penalised_distance(squared_distance: A, log_prior: A) -> A:
    """Take ½d² − log π_k."""
    return squared_distance / 2 - log_prior


def boundary(mean: A, rival_mean: A, covariance: Invertible[A], prior: A, rival_prior: A) -> tuple[A, A]:
    """Give w = Σ⁻¹(μ_j − μ_k) and b = −½(μ_j + μ_k)ᵀw + log(π_j/π_k) of the boundary wᵀx + b = 0."""
    weights = solve(covariance, mean - rival_mean)
    return weights, log(prior / rival_prior) - dot(mean + rival_mean, weights) / 2


def qda_score(x: A, mean: A, covariance: Covariance[A], prior: A) -> A:
    """Score a class with its own covariance: −½d² − ½ log det Σ_k + log π_k."""
    return quadratic_score(squared_mahalanobis(x, mean, covariance), log_det(covariance), log(prior))


def quadratic_score(squared_distance: A, log_determinant: A, log_prior: A) -> A:
    """Put the three terms of that score together."""
    return log_prior - log_determinant / 2 - squared_distance / 2
