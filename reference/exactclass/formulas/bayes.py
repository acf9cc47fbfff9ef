"""Gaussian densities, posteriors and costs."""

from .distances import squared_mahalanobis
from .estimation import shares
from .protocol import A, Covariance, R, exp, log, log1p, log_det, pi, total


def log_density(x: A, mean: A, covariance: Covariance[A]) -> A:
    """Take the log of the Gaussian density f(x)."""
    return log_density_at(squared_mahalanobis(x, mean, covariance), log_det(covariance), covariance.dimension())


def log_density_at(squared_distance: A, log_determinant: A, size: A) -> A:
    """Take log f = −½(p log 2π + log det Σ + d²)."""
    return -(size * log(2 * pi(squared_distance)) + log_determinant + squared_distance) / 2


def density(x: A, mean: A, covariance: Covariance[A]) -> A:
    """Take f(x) = (2π)^(−p/2) det(Σ)^(−1/2) exp(−d²/2)."""
    return exp(log_density(x, mean, covariance))


def posterior(scores: A) -> A:
    """Apply Bayes' rule: P(k | x) = π_k f_k / Σπ_j f_j.

    The scores are log(π_k f_k), give or take any term that the classes share.
    """
    return shares(exp(scores))


def log_posterior(log_odds: A, rival_log_odds: A) -> A:
    """Take log P(k | x) = (δ_k − δ_r) − log(1 + Σ_{j ≠ r} exp(δ_j − δ_r)).

    The log-odds are scores less that of any one class r; its rivals are all the other classes.
    """
    return log_odds - log1p(total(exp(rival_log_odds)))


def expected_costs(costs: R, posterior: R) -> R:
    """Weigh the cost of each answer j: Σ_k C[k, j] P(k | x). The least wins."""
    return costs.T @ posterior
