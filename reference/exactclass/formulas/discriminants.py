"""The scores of linear and quadratic discriminant analysis. The highest score wins."""

from .distances import squared_mahalanobis
from .protocol import Matrix, dot, log, log_det, solve


def linear_function(x: Matrix, weights: Matrix, offset: Matrix) -> Matrix:
    """Evaluate wᵀx + b."""
    return weights.T @ x + offset


def lda_coefficients(mean: Matrix, covariance: Matrix, prior: Matrix) -> tuple[Matrix, Matrix]:
    """Give w and b of the LDA score δ_k(x) = xᵀΣ⁻¹μ_k − ½μ_kᵀΣ⁻¹μ_k + log π_k."""
    weights = solve(covariance, mean)
    return weights, log(prior) - dot(mean, weights) / 2


def lda_distance_form(x: Matrix, mean: Matrix, covariance: Matrix, prior: Matrix) -> Matrix:
    """Penalise the distance by the prior: ½d² − log π_k. Here the least wins."""
    return squared_mahalanobis(x, mean, covariance) / 2 - log(prior)


def boundary(
    mean: Matrix, rival_mean: Matrix, covariance: Matrix, prior: Matrix, rival_prior: Matrix
) -> tuple[Matrix, Matrix]:
    """Give w = Σ⁻¹(μ_j − μ_k) and b = −½(μ_j + μ_k)ᵀw + log(π_j/π_k) of the boundary wᵀx + b = 0."""
    weights = solve(covariance, mean - rival_mean)
    return weights, log(prior / rival_prior) - dot(mean + rival_mean, weights) / 2


def qda_score(x: Matrix, mean: Matrix, covariance: Matrix, prior: Matrix) -> Matrix:
    """Score a class with its own covariance: −½d² − ½ log det Σ_k + log π_k."""
    return log(prior) - log_det(covariance) / 2 - squared_mahalanobis(x, mean, covariance) / 2
