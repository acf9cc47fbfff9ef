"""Means, covariances and priors from samples. The samples are the columns of one matrix."""

from collections.abc import Sequence
from functools import reduce
from operator import add

from .protocol import Diagonal, F, R, total, total_across


def mean(samples: F, count: F | int) -> F:
    """Average the samples: μ = (1/N) Σx."""
    return total_across(samples) / count


def scatter(samples: R, centre: R) -> R:
    """Sum the outer products of the deviations: S = Σ(x − μ)(x − μ)ᵀ.

    With each sample's own class mean as its centre, this is the within-class scatter ΣS_k.
    """
    deviations = samples - centre
    return deviations @ deviations.T


def scatter_from_moments(products: R, sums: R, means: R) -> R:
    """Take the same scatter from Σxxᵀ, and a column of sums s_k and of means μ_k for each class: Σxxᵀ − Σμ_k s_kᵀ.

    In floats this form loses digits unless the samples lie about 0.
    """
    return products - means @ sums.T


def covariance(scatter: F, count: F | int) -> F:
    """Divide a scatter by the number of samples: S/N."""
    return scatter / count


def unbiased_covariance(scatter: F, count: F | int, classes: F | int) -> F:
    """Allow for each mean that was estimated: S/(N − K), and S/(N − 1) for one class."""
    return scatter / (count - classes)


def counted_weights(reliabilities: F) -> F:
    """Rescale reliabilities to counts that add up to the effective sample size, (Σw)²/Σw²."""
    return reliabilities * total_across(reliabilities) / total_across(reliabilities * reliabilities)


def prior_pooled_covariance(covariances: Sequence[R], priors: Sequence[R]) -> R:
    """Average the classes' covariances by their priors: Σπ_k Σ_k."""
    return reduce(add, (prior * each for prior, each in zip(priors, covariances, strict=True)))


def shares(weights: F) -> F:
    """Scale weights to sum to 1. Class sizes give the default priors π_k = N_k/N."""
    return weights / total(weights)


def between_scatter(means: R, priors: Diagonal[R]) -> R:
    """Spread the class means about their centre: B = Σπ_k (μ_k − μ)(μ_k − μ)ᵀ.

    The priors are the diagonal of a K × K matrix.
    """
    deviations = means - total_across(means @ priors)
    return deviations @ priors @ deviations.T


def fisher_coordinates(directions: R, x: R, centre: R) -> R:
    """Project on Fisher's directions, given as the rows Vᵀ, where VᵀΣV = I and VᵀBV is diagonal: Vᵀ(x − μ)."""
    return directions @ (x - centre)
