"""Gaussian densities, posteriors and costs."""

from .distances import squared_mahalanobis
from .estimation import shares
from .protocol import Matrix, dimension, exp, log, log1p, log_det, pi, total


def log_density(x: Matrix, mean: Matrix, covariance: Matrix) -> Matrix:
    """Take log f(x) = −½(p log 2π + log det Σ + d²)."""
    normaliser = dimension(covariance) * log(2 * pi(x)) + log_det(covariance)
    return -(normaliser + squared_mahalanobis(x, mean, covariance)) / 2


def density(x: Matrix, mean: Matrix, covariance: Matrix) -> Matrix:
    """Take f(x) = (2π)^(−p/2) det(Σ)^(−1/2) exp(−d²/2)."""
    return exp(log_density(x, mean, covariance))


def posterior(scores: Matrix) -> Matrix:
    """Apply Bayes' rule: P(k | x) = π_k f_k / Σπ_j f_j.

    The scores are log(π_k f_k), give or take any term that the classes share.
    """
    return shares(exp(scores))


def log_posterior(log_odds: Matrix, rival_log_odds: Matrix) -> Matrix:
    """Take log P(k | x) = (δ_k − δ_r) − log(1 + Σ_{j ≠ r} exp(δ_j − δ_r)).

    The log-odds are scores less that of any one class r; its rivals are all the other classes.
    """
    return log_odds - log1p(total(exp(rival_log_odds)))


def expected_costs(costs: Matrix, posterior: Matrix) -> Matrix:
    """Weigh the cost of each answer j: Σ_k C[k, j] P(k | x). The least wins."""
    return costs.T @ posterior
