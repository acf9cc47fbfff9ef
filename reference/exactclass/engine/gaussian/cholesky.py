"""A lower triangular W that whitens a positive definite Σ, to any precision.

Floats propose W, and nothing about it is trusted. Balls then enclose its excess E = WΣWᵀ − I. If that is small, WΣWᵀ
is positive definite, and so is Σ. Every matrix here may be a stack.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import TypeAlias

import numpy as np

from ...errors import LimitError
from ...exact.elimination import Indefinite
from ...exact.number import Array, Undecided
from ...formulas import whitening
from ..balls import FLOAT, Ball, FloatBall, enclose
from ..balls.floats import UNIT
from ..refinement import FIRST

# Encloses one fixed matrix, working at the given precision.
Enclosing: TypeAlias = Callable[[int], Ball]

# With an excess above 2^-10, the filter would leave most rows open.
_ROUGH_BITS = 10
# A round takes about 13 digits off the condition number.
_MOST_ROUNDS = 100
_MOST_WORKING_BITS = 2**14


@dataclass(frozen=True, eq=False)
class Factor:
    """A ball that holds a lower triangular W with a positive diagonal. Each row of its |E| sums to at most 2^-bits.

    That bounds ‖E‖₂ as well as ‖E‖∞, since E is symmetric.
    """

    lower: Ball
    bits: int

    def log_det(self) -> Ball:
        """Enclose log det Σ = log det(I + E) − 2 Σ log W_ii.

        Each of the p eigenvalues λ of E has |log(1 + λ)| ≤ 2|λ|, so the first term is at most 2p·2^-bits in size.
        """
        diagonal = self.lower.diagonal()
        size = diagonal.dimension()
        return (size.blurred(1 - self.bits) - size) - 2 * diagonal.log().total()


class Cholesky:
    """A symmetric matrix that is proved positive definite.

    Floats are tried first. If they fail, `Undecided` is raised unless the matrix is known to have full rank. It is
    then whitened again and again at a rising precision, which ends in a proof or in `Indefinite`.
    """

    def __init__(self, matrix: Enclosing, has_full_rank: bool) -> None:
        self._matrix, self._spare_bits = matrix, 8
        try:
            self.rough = self._in_floats(FloatBall.of(matrix(FLOAT)))
        except Undecided:
            if not has_full_rank:
                raise
            self.rough = self._in_rounds(matrix(FLOAT).identity())

    def _in_floats(self, matrix: FloatBall) -> Factor:
        if (floats := _inverse_cholesky(matrix.mid)) is None:
            raise Undecided
        lower = FloatBall.of(floats)
        excess = whitening.excess(lower, matrix)
        if (bits := norm_bits(excess)) >= _ROUGH_BITS:
            return Factor(lower, bits)
        # If W looks good and only the radii are too wide, more bits may prove it. For a singular Σ it seldom does.
        if norm_bits(excess.midpoint()) >= _ROUGH_BITS and (
            factor := self._factor_if_close(lower, self._excess(lower, FIRST))
        ):
            return factor
        raise Undecided

    @staticmethod
    def _factor_if_close(lower: Ball, excess: Ball) -> Factor | None:
        return _improved(excess.constant(lower), excess, FLOAT) if norm_bits(excess) >= _ROUGH_BITS else None

    def _in_rounds(self, lower: Ball) -> Factor:
        for _ in range(_MOST_ROUNDS):
            excess = self._excess(lower, FIRST)
            if factor := self._factor_if_close(lower, excess):
                return factor
            lower = excess.constant(lower)
            lower = (_proposal(excess + excess.identity(), lower) @ lower).midpoint()
            lower = lower.replaced(~np.tri(lower.shape[-1], dtype=bool), 0)
        raise LimitError("the condition number of the covariance is past the limit of about 1e900")

    def _excess(self, lower: Ball, bits: int) -> Ball:
        """Enclose E to within 2^-bits. Much may cancel in it, so the working precision rises until it is that good."""
        self._spare_bits = max(self._spare_bits, 2 * int(lower.sizes().max()))
        while (working := bits + self._spare_bits) <= _MOST_WORKING_BITS:
            try:
                excess = whitening.excess(enclose(lower, working), self._matrix(working))
                shortfall = bits - excess.accuracy()
            except Undecided:
                shortfall = inf
            if shortfall <= 0:
                return excess
            self._spare_bits += int(min(shortfall + 8, working))
        raise Undecided

    def at(self, bits: int) -> Factor:
        """Aim at an excess below 2^-bits. The factor says what was reached. At `FLOAT` it is the first one."""
        if bits <= FLOAT:
            return self.rough
        self._spare_bits = max(self._spare_bits, self.rough.lower.bits - self.rough.bits)  # as many as were lost then
        lower = self.rough.lower.midpoint().replaced(~np.tri(self.rough.lower.shape[-1], dtype=bool), 0)
        excess = self._excess(lower, bits + lower.shape[-1].bit_length())
        return _improved(excess.constant(lower), excess, bits)


def norm_bits(matrix: Ball) -> int:
    """Give a b such that the sizes in each column sum to at most 2^-b, or 0 if there is no such positive b."""
    return int(max(-abs(matrix.shortened(FLOAT)).total().sizes().max(), 0))


def _improved(lower: Ball, excess: Ball, bits: int) -> Factor:
    """Take Newton's steps from W to (I − F)W, where F is about the lower triangle of E with half its diagonal.

    Each step doubles the bits. F is an exact matrix, and the balls follow what it does to W and to E. Products with F
    are small, so they need fewer bits than W does.
    """
    size = lower.shape[-1]
    is_above, halves = ~np.tri(size, dtype=bool), 1 - np.eye(size) / 2
    known, earlier = norm_bits(excess), 0
    # Large entries of W cancel when it is used, once for each side of WᵀW, so its own update keeps more bits.
    cancelling = max(2 * int(lower.sizes().max()) - known, 0)
    while earlier < known < bits:
        step = (excess.shortened(known + 8) * halves).midpoint().replaced(is_above, 0)
        short = partial(_shortened, bits + size.bit_length() - known + cancelling)
        shorter = partial(_shortened, bits + size.bit_length() - 2 * known)
        lower -= short(step) @ short(lower)
        excess = excess - step - step.T + whitening.second_order_excess(shorter(excess), shorter(step))
        known, earlier = norm_bits(excess), known
    if known < 1:
        raise Undecided
    return Factor(lower, known)


def _shortened(bits: int, ball: Ball) -> Ball:
    return enclose(ball, bits) if ball.bits < bits else ball.shortened(bits)


def _proposal(matrix: Ball, like: Ball) -> Ball:
    """Propose a W for a matrix that may be too nearly singular for floats, or prove that it is `Indefinite`.

    The matrix is shifted by a little more than the error of floats. WΣWᵀ then has a condition number that is smaller
    than Σ's by about the inverse of the shift.
    """
    exponents = np.minimum(-(matrix.diagonal().sizes() // 2), 0).astype(np.int64)
    balanced = matrix.scaled(exponents + exponents.mT)
    floats, size = FloatBall.of(enclose(balanced, FLOAT)).mid, matrix.shape[-1]
    shift = 4 * (size + 4) * UNIT
    while (lower := _inverse_cholesky(floats + shift * np.eye(size))) is None:
        least = balanced.constant(np.linalg.eigh(floats).eigenvectors[..., :1])
        if ((least.T @ balanced @ least).bounds()[1] < 0).any():
            raise Indefinite
        shift *= 16
    return like.constant(lower).scaled(exponents.mT)


def _inverse_cholesky(matrix: Array) -> Array | None:
    try:
        lower = _inverse_of_lower(np.linalg.cholesky(matrix))
    except np.linalg.LinAlgError:
        return None
    return lower if np.isfinite(lower).all() and (lower.diagonal(axis1=-2, axis2=-1) > 0).all() else None


def _inverse_of_lower(lower: Array) -> Array:
    """Invert by halves: NumPy has no triangular solver, and its general one does eight times the work."""
    size = lower.shape[-1]
    if size < 48:
        return np.asarray(np.linalg.inv(lower.mT).mT * np.tri(size))
    top, bottom = slice(size // 2), slice(size // 2, None)
    first, second = _inverse_of_lower(lower[..., top, top]), _inverse_of_lower(lower[..., bottom, bottom])
    inverse = np.zeros(lower.shape)
    inverse[..., top, top], inverse[..., bottom, bottom] = first, second
    inverse[..., bottom, top] = -second @ (lower[..., bottom, top] @ first)
    return inverse
