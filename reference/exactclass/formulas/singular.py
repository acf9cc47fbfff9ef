"""What may stand in for a covariance that has no inverse."""

from .protocol import Matrix, dimension, identity, log_det, solve, trace


def shrunk(covariance: Matrix, amount: Matrix) -> Matrix:
    """Blend with the average variance: (1 − a)Σ + a·tr(Σ)/p·I."""
    average_variance = trace(covariance) / dimension(covariance)
    return (1 - amount) * covariance + amount * average_variance * identity(covariance)


def ridged(covariance: Matrix, amount: Matrix) -> Matrix:
    """Blend with the identity: (1 − r)Σ + rI."""
    return (1 - amount) * covariance + amount * identity(covariance)


def pseudo_solve(basis: Matrix, restricted: Matrix, columns: Matrix) -> Matrix:
    """Apply the Moore–Penrose inverse: Σ⁺v = B(BᵀΣB)⁻¹Bᵀv.

    The columns of B are any basis of the range of Σ, and `restricted` is BᵀΣB.
    """
    return basis @ solve(restricted, basis.T @ columns)


def log_pseudo_determinant(restricted: Matrix, gram: Matrix) -> Matrix:
    """Multiply the eigenvalues that are not 0: log det(BᵀΣB) − log det(BᵀB)."""
    return log_det(restricted) - log_det(gram)
