"""What may stand in for a covariance that has no inverse."""

from .protocol import (
    Covariance,
    F,
    Invertible,
    R,
    absolute,
    dimension,
    dot,
    identity,
    log_det,
    solve,
    total_across,
    trace,
)


def shrunk(covariance: F, amount: F) -> F:
    """Blend with the average variance: (1 − a)Σ + a·tr(Σ)/p·I."""
    average_variance = trace(covariance) / dimension(covariance)
    return blended(covariance, average_variance * identity(covariance), amount)


def ridged(covariance: R, amount: R) -> R:
    """Blend with the identity: (1 − r)Σ + rI."""
    return blended(covariance, identity(covariance), amount)


def with_epsilon(covariance: R, epsilon: R) -> R:
    """Add to the diagonal: Σ + εI."""
    return covariance + epsilon * identity(covariance)


def blended(covariance: R, target: R, amount: R) -> R:
    """Move towards a target: (1 − a)Σ + aT."""
    return (1 - amount) * covariance + amount * target


def ledoit_wolf_terms(squared_norm: F, spread: F, fourth_powers: F, count: F | int, size: F) -> tuple[F, F]:
    """Give b = sum_i ‖x_i x_iᵀ − Σ‖²/N² and d = ‖Σ − tr(Σ)/p·I‖², of which the shrinkage is min(b, d)/d.

    Here the x_i are centred and Σ = S/N. The arguments are ‖Σ‖², tr Σ, sum_i ‖x_i‖⁴, N and p.
    """
    return (fourth_powers / count - squared_norm) / count, squared_norm - spread * spread / size


def ledoit_wolf_shrinkage(noise: F, dispersion: F) -> F:
    """Take min(b, d)/d, where min(b, d) = (b + d − |b − d|)/2."""
    return (noise + dispersion - absolute(noise - dispersion)) / (2 * dispersion)


def trace_of_square(square: R) -> R:
    """Take tr(M²). For a symmetric M it is the sum of the squares of all entries, ‖M‖²."""
    return total_across(dot(square.T, square))


def diagonal_part(covariance: R) -> R:
    """Keep the variances and drop the rest: diag(Σ)."""
    return covariance * identity(covariance)


def pseudo_solve(basis: R, restricted: Invertible[R], columns: R) -> R:
    """Apply the Moore–Penrose inverse: Σ⁺v = B(BᵀΣB)⁻¹Bᵀv.

    The columns of B are any basis of the range of Σ, and `restricted` is BᵀΣB.
    """
    return basis @ solve(restricted, basis.T @ columns)


def log_pseudo_determinant(restricted: Covariance[R], gram: Covariance[R]) -> R:
    """Multiply the eigenvalues that are not 0: log det(BᵀΣB) − log det(BᵀB)."""
    return log_det(restricted) - log_det(gram)
