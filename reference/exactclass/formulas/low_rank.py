"""A covariance I + UUᵀ, through its capacitance I + UᵀU, which is small if U has few columns.

Any diagonal matrix plus a scatter has this form once the diagonal is whitened.
"""

from .protocol import R, identity


def capacitance(factor: R) -> R:
    """Form C = I + UᵀU, which has the same determinant as I + UUᵀ (Sylvester)."""
    gram = factor.T @ factor
    return identity(gram) + gram


def woodbury_correction(factor: R, capacitance_whitening: R) -> R:
    """Give the M with (I + UUᵀ)⁻¹ = I − MᵀM (Woodbury). It is WUᵀ, for any W that whitens C."""
    return capacitance_whitening @ factor.T
