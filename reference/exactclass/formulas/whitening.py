"""Whitening: any square W with WΣWᵀ = I. Here Σ = UΛUᵀ, with U orthogonal and Λ diagonal."""

from .protocol import A, Diagonal, Invertible, R, identity, inverse_root, solve, sqrt


def whitened(whitening: R, x: R) -> R:
    """Map a point, or a mean, to z = Wx."""
    return whitening @ x


def mapped_covariance(mapping: R | Diagonal[R], covariance: R) -> R:
    """Give the covariance of Ax, which is AΣAᵀ."""
    return mapping @ covariance @ mapping.T


def excess(whitening: R, covariance: R) -> R:
    """Give E = WΣWᵀ − I, by which a proposed W misses being a whitening."""
    whitened_covariance = mapped_covariance(whitening, covariance)
    return whitened_covariance - identity(whitened_covariance)


def second_order_excess(excess: R, step: R) -> R:
    """Give the part of the excess of (I − F)W that is of second order in W's own excess E and the step F.

    The rest of it is E − F − Fᵀ, which a well-chosen F cancels.
    """
    moved = step @ excess
    return -moved - (excess - step - moved) @ step.T


def pca_whitening(eigenvectors: R, eigenvalues: Diagonal[R]) -> R:
    """Turn to the principal axes, and scale each: Λ^(−1/2)Uᵀ."""
    return inverse_root(eigenvalues) @ eigenvectors.T


def zca_whitening(eigenvectors: R, eigenvalues: Diagonal[R]) -> R:
    """Turn back again, which gives the symmetric whitening Σ^(−1/2) = UΛ^(−1/2)Uᵀ."""
    return eigenvectors @ pca_whitening(eigenvectors, eigenvalues)


def cholesky_whitening(elimination: R, pivots: Diagonal[R]) -> R:
    """Scale a triangular T with TΣTᵀ = D diagonal: D^(−1/2)T.

    A lower T gives L⁻¹ with LLᵀ = Σ. An upper T gives Lᵀ with LLᵀ = Σ⁻¹.
    """
    return inverse_root(pivots) @ elimination


def correlation(covariance: R, variances: Diagonal[R]) -> R:
    """Standardise the features: V^(−1/2) Σ V^(−1/2), where V is the diagonal of Σ."""
    return mapped_covariance(inverse_root(variances), covariance)


def standardised_whitening(correlation_whitening: R, variances: Diagonal[R]) -> R:
    """Standardise, then whiten the correlation matrix: ZCA-cor and PCA-cor."""
    return correlation_whitening @ inverse_root(variances)


def map_between(first: Invertible[R], second: R) -> R:
    """Give Q = W₂W₁⁻¹, which takes one whitening to another."""
    return second @ solve(first, identity(second))


def half_length(eigenvalue: A, level: A) -> A:
    """Measure the contour d² = c along an eigenvector: √(cλ)."""
    return sqrt(level * eigenvalue)


def separation(whitening: R, mean: R, rival_mean: R) -> R:
    """Split d²(μ_j, μ_k) over the whitened coordinates. With PCA the parts are (uᵀ(μ_j − μ_k))²/λ."""
    gap = whitened(whitening, mean - rival_mean)
    return gap * gap
