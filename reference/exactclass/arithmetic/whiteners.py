"""Find a triangular W that nearly whitens a matrix. LAPACK proposes it, and WΣWᵀ is the proof."""

from dataclasses import dataclass
from math import frexp, isfinite
from typing import Any

import numpy as np

from ..errors import LimitError
from ..formulas.whitening import mapped_covariance
from .ball import Ball
from .elimination import Indefinite
from .entries import Array
from .floats import UNIT, gamma, on_grid
from .rational import Rational

_LEAST_ROUGH_GAIN = 16
_LEAST_FINE_GAIN = 32
# A round takes 9 to 14 digits off the condition number.
MOST_ROUNDS = 100


@dataclass(frozen=True, eq=False)
class Whitener:
    """W = lower·2^exponents, the excess E = WΣWᵀ − I, and a gain with ‖E‖∞ ≤ 2^-gain."""

    lower: Any
    exponents: Array
    excess: Any
    gain: int


def gain_of(excess: Ball) -> int:
    """Bound the row sums of |E| by 2^-gain."""
    norm = float(excess.magnitude().sum(axis=1).max(initial=2.0**-500)) * (1 + gamma(excess.shape[1] + 1))
    return -frexp(norm)[1] if isfinite(norm) else 0


def balancing(matrix: Ball | Rational) -> Array:
    """Give a column of exponents e that bring the diagonal of 2^e·Σ·2^e between 1/2 and 4."""
    diagonal = matrix.diagonal()
    sizes = np.frexp(diagonal.mid)[1] if isinstance(diagonal, Ball) else diagonal.exponents()
    return np.asarray(-(sizes // 2), dtype=np.int32)


def rough_whitener(matrix: Ball | Rational) -> Whitener | None:
    """Try in floats alone. Success proves the matrix positive definite."""
    exponents = balancing(matrix)
    balanced = matrix.scaled(exponents + exponents.T)
    enclosed = balanced if isinstance(balanced, Ball) else Ball.of(balanced)
    lower = _inverse_cholesky(enclosed.mid)
    if lower is None:
        return None
    excess = mapped_covariance(Ball.of(lower), enclosed) - np.eye(len(lower))
    gain = gain_of(excess)
    return Whitener(Ball.of(lower), exponents.T, excess, gain) if gain >= _LEAST_ROUGH_GAIN else None


def fine_whitener(matrix: Rational) -> Whitener:
    """Whiten again and again, in exact arithmetic. The matrix has full rank, but may be `Indefinite`."""
    first_exponents = balancing(matrix)
    matrix = matrix.scaled(first_exponents + first_exponents.T)
    lower = None
    for _ in range(MOST_ROUNDS):
        exponents = balancing(matrix)
        step = _whitening_step(matrix.scaled(exponents + exponents.T).nearest()).scaled(exponents.T)
        lower = step if lower is None else step @ lower
        matrix = mapped_covariance(step, matrix)
        excess = matrix - matrix.identity()
        gain = gain_of(Ball.of(excess))
        if gain >= _LEAST_FINE_GAIN:
            return Whitener(lower, first_exponents.T, excess, gain)
    raise LimitError("the covariance has full rank, but its condition number is past the limit of about 1e900")


def _whitening_step(balanced: Array) -> Rational:
    size = len(balanced)
    lower = _inverse_cholesky(balanced)
    if lower is None or abs(lower).max(initial=0) > 2.0**20:
        # Cholesky cannot break down once the least eigenvalue exceeds about p²u times the diagonal
        # (Higham, theorem 10.7). So if it does with this shift, an eigenvalue was negative.
        lower = _inverse_cholesky(balanced + 16 * (size + 2) ** 2 * UNIT * np.eye(size))
    if lower is None or (np.diagonal(balanced) <= 0).any():
        raise Indefinite
    # Short integers keep the exact products quick. Any triangular matrix would be sound.
    return Rational.of(np.where(abs(lower) < 2.0**-6, on_grid(lower, -57), lower))


def _inverse_cholesky(matrix: Array) -> Array | None:
    try:
        lower = _inverse_of_lower(np.linalg.cholesky(matrix))
    except np.linalg.LinAlgError:
        return None
    return lower if np.isfinite(lower).all() and (np.diagonal(lower) > 0).all() else None


def _inverse_of_lower(lower: Array) -> Array:
    """Invert by halves: NumPy has no triangular solver, and its general one does eight times the work."""
    half = len(lower) // 2
    if half < 32:
        return np.tril(np.linalg.inv(lower.T).T)
    first, second = _inverse_of_lower(lower[:half, :half]), _inverse_of_lower(lower[half:, half:])
    inverse = np.zeros(lower.shape)
    inverse[:half, :half], inverse[half:, half:] = first, second
    inverse[half:, :half] = -second @ (lower[half:, :half] @ first)
    return inverse
