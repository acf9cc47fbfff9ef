"""Whitening: any square W with WΣWᵀ = I. Here Σ = UΛUᵀ, with U orthogonal and Λ diagonal."""

from .protocol import Matrix, identity, inverse_root, solve, sqrt


def whitened(whitening: Matrix, x: Matrix) -> Matrix:
    """Map a point, or a mean, to z = Wx."""
    return whitening @ x


def mapped_covariance(mapping: Matrix, covariance: Matrix) -> Matrix:
    """Give the covariance of Ax, which is AΣAᵀ."""
    return mapping @ covariance @ mapping.T


def pca_whitening(eigenvectors: Matrix, eigenvalues: Matrix) -> Matrix:
    """Turn to the principal axes, and scale each: Λ^(−1/2)Uᵀ."""
    return inverse_root(eigenvalues) @ eigenvectors.T


def zca_whitening(eigenvectors: Matrix, eigenvalues: Matrix) -> Matrix:
    """Turn back again, which gives the symmetric whitening Σ^(−1/2) = UΛ^(−1/2)Uᵀ."""
    return eigenvectors @ pca_whitening(eigenvectors, eigenvalues)


def cholesky_whitening(elimination: Matrix, pivots: Matrix) -> Matrix:
    """Scale a triangular T with TΣTᵀ = D diagonal: D^(−1/2)T.

    A lower T gives L⁻¹ with LLᵀ = Σ. An upper T gives Lᵀ with LLᵀ = Σ⁻¹.
    """
    return inverse_root(pivots) @ elimination


def correlation(covariance: Matrix, variances: Matrix) -> Matrix:
    """Standardise the features: V^(−1/2) Σ V^(−1/2), where V is the diagonal of Σ."""
    return mapped_covariance(inverse_root(variances), covariance)


def standardised_whitening(correlation_whitening: Matrix, variances: Matrix) -> Matrix:
    """Standardise, then whiten the correlation matrix: ZCA-cor and PCA-cor."""
    return correlation_whitening @ inverse_root(variances)


def map_between(first: Matrix, second: Matrix) -> Matrix:
    """Give Q = W₂W₁⁻¹, which takes one whitening to another."""
    return second @ solve(first, identity(second))


def half_length(eigenvalue: Matrix, level: Matrix) -> Matrix:
    """Measure the contour d² = c along an eigenvector: √(cλ)."""
    return sqrt(level * eigenvalue)


def separation(whitening: Matrix, mean: Matrix, rival_mean: Matrix) -> Matrix:
    """Split d²(μ_j, μ_k) over the whitened coordinates. With PCA the parts are (uᵀ(μ_j − μ_k))²/λ."""
    gap = whitened(whitening, mean - rival_mean)
    return gap * gap
