"""The verified whitener: the one form in which balls see the inverse of any covariance, and the four ways to get it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from math import inf
from typing import Self, TypeAlias

import numpy as np

from ...exact.number import Array, Number, Undecided
from ...formulas import low_rank, whitening
from ..balls import FLOAT, Ball, Precision, enclose
from ..refinement import LONG, SECOND
from .cholesky import Cholesky, Enclosing


@dataclass(frozen=True, eq=False)
class Whitener:
    """A stack of inverse covariances.

    Each is S² if the covariance is diagonal, S² − Mᵀ(I + E)⁻¹M if it is a diagonal plus low rank, and otherwise
    Mᵀ(I + E)⁻¹M.

    Attributes
    ----------
    scales, matrix
        Balls that hold the diagonal of S, as a column, and M.
    excess_bits
        E is symmetric, and each row of |E| sums to at most 2^-excess_bits ≤ 1/2. So in both the 2-norm and the
        ∞-norm, ‖(I + E)⁻¹z − z‖ ≤ ‖E‖‖z‖/(1 − ‖E‖) ≤ 2‖E‖‖z‖.
    log_det
        Gives the log of the covariance's determinant, or of its pseudo-determinant.
    """

    scales: Ball | None
    matrix: Ball | None
    excess_bits: int
    log_det: Callable[[], Ball]

    @property
    def parts(self) -> list[Ball]:
        return [part for part in (self.scales, self.matrix) if part is not None]

    @property
    def bits(self) -> int:
        return max(part.bits for part in self.parts)

    def lost_bits(self) -> int:
        """Estimate how many bits cancel as a vector with entries of about 1 is whitened."""
        sizes = max(part.sizes().max(initial=0) for part in self.parts)
        return int(min(sizes, self.bits)) * len(self.parts)

    def changed(self, of_scales: Callable[[Ball], Ball], of_matrix: Callable[[Ball], Ball]) -> Self:
        scales = None if self.scales is None else of_scales(self.scales)
        return replace(self, scales=scales, matrix=None if self.matrix is None else of_matrix(self.matrix))

    def at(self, bits: int) -> Self:
        """Convert to another precision."""
        return self.changed(lambda scales: enclose(scales, bits), lambda matrix: enclose(matrix, bits))

    def for_vectors_times(self, exponents: Array) -> Self:
        """Adapt to vectors whose entries were multiplied by 2^exponents."""
        return self.changed(lambda scales: scales.scaled(-exponents), lambda matrix: matrix.scaled(-exponents.mT))

    def __getitem__(self, index: slice | int) -> Self:
        return self.changed(lambda scales: scales[index], lambda matrix: matrix[index])

    def images(self, columns: Number) -> list[Ball]:
        """Give Sv and Mv for each column v, or the one of them that there is."""
        points = columns if isinstance(columns, Ball) else enclose(columns, self.bits)
        by_scales = [] if self.scales is None else [self.scales * points]
        return by_scales if self.matrix is None else [*by_scales, whitening.whitened(self.matrix, points)]

    def squared_distances(self, squares: list[Ball]) -> Ball:
        """Give vᵀΣ⁻¹v, from the squared lengths of its `images`. For z = Mv, zᵀ(I + E)⁻¹z is within 2‖E‖zᵀz of zᵀz."""
        if self.matrix is None:
            return squares[0]
        dense = squares[-1].blurred(1 - self.excess_bits)
        return dense if self.scales is None else squares[0] - dense

    def solve(self, columns: Number) -> Ball:
        """Give Σ⁻¹v for each column v."""
        images = self.images(columns)
        if self.matrix is None:
            return self.images(images[0])[0]
        dense = self.matrix.T @ images[-1].blurred(1 - self.excess_bits)
        return dense if self.scales is None else self.scales * images[0] - dense


@dataclass(frozen=True, eq=False)
class Refinement:
    """Solves with a whole matrix Σ by iterative refinement, for vectors whose entries were multiplied by 2^exponents.

    For a few columns this is far quicker than a precise whitener, as it takes no product of two p × p matrices. In
    floats it also gives smaller radii, as the whitener's error then acts on a small residual alone. Vectors and
    results have `bits` bits.
    """

    matrix: Ball
    rough: Whitener
    exponents: Array
    bits: int

    def residual(self, columns: Ball, guess: Ball) -> Ball:
        """Enclose v − Σy."""
        return columns - (self.matrix @ guess.scaled(self.exponents)).scaled(self.exponents)

    def solve(self, columns: Number) -> Ball:
        """Enclose Σ⁻¹v = y + Σ⁻¹(v − Σy), which holds for any guess y that is 0 in the idle features, as each step is.

        Each round mends the guess by its residual.
        """
        residual = self.matrix.constant(enclose(columns, self.bits).scaled(-self.exponents))
        guess, size = self.matrix.constant(0), inf
        while True:
            # A whitener that is finer than floats is ill-conditioned, and needs all the bits of the residual.
            step = self.rough.solve(residual.shortened(FLOAT) if self.rough.bits <= FLOAT else residual)
            # Sizes are exponents. Stop once a step shrinks by 4 bits or fewer, or is within 4 times its radius.
            smaller = step.sizes().max()
            if not smaller < size - 4 or (size < inf and smaller <= 2 - step.accuracy()):
                return enclose(guess + step, self.bits).scaled(-self.exponents)
            guess, residual, size = guess + step.midpoint(), residual - self.matrix @ step.midpoint(), smaller


def accuracy(bits: Precision, width: int) -> int:
    """Give the precision of the whiteners that go with that of a result, whose sums have so many terms.

    `LONG` is there for overflow and underflow, not for accuracy, so it uses the whiteners of `SECOND` again.
    """
    return FLOAT if bits <= FLOAT else int(SECOND if bits == LONG else bits) + 2 * width.bit_length()


def working_bits(bits: Precision, whiteners: Sequence[Whitener]) -> int:
    """Give the precision at which vectors are whitened, so that a result has the given one."""
    if bits <= FLOAT or bits == LONG:
        return int(bits)
    lost_bits, width = max(each.lost_bits() for each in whiteners), max(whiteners[0].parts[0].shape[-2:])
    return int(bits) + max(lost_bits + 2 * width.bit_length() - 12, 0)


# Gives a whitener at a precision. At `FLOAT` it is as good as the first proof made it, and may be of any kind of ball.
Whitening: TypeAlias = Callable[[int], Whitener]


def diagonal(variances: Enclosing, is_idle: Array) -> Whitening:
    """Divide by the standard deviations. Features that are idle have no variance, and are left out."""

    def whitener(bits: int) -> Whitener:
        positive = variances(bits).replaced(is_idle, 1)
        scales = positive.sqrt().reciprocal().replaced(is_idle, 0)
        return Whitener(scales, None, 1, lambda: positive.log().total())

    return whitener


def dense(matrix: Enclosing, is_idle: Array, has_full_rank: bool) -> Whitening:
    """Take the inverse Cholesky factor. Features that are idle get a variance of 1, and are then left out."""
    is_touched = is_idle | is_idle.mT

    def with_ones(bits: int) -> Ball:
        ball = matrix(bits)
        return ball.replaced(is_touched, ball.identity()) if is_idle.any() else ball

    cholesky = Cholesky(with_ones, has_full_rank)

    def whitener(bits: int) -> Whitener:
        factor = cholesky.at(bits)
        lower = factor.lower.replaced(is_touched, 0) if is_idle.any() else factor.lower
        return Whitener(None, lower, factor.bits, factor.log_det)

    return whitener


def of_low_rank(extra: Enclosing, deviations: Enclosing, weights: Enclosing) -> Whitening:
    """Write Δ + D·diag(w)·Dᵀ as Δ^½(I + UUᵀ)Δ^½, with U = Δ^-½·D·diag(w)^½. Only the small I + UᵀU is factored."""

    @lru_cache(maxsize=1)
    def scales_and_factor(bits: int) -> tuple[Ball, Ball]:
        scales = extra(bits).sqrt().reciprocal()
        return scales, deviations(bits) * weights(bits).sqrt() * scales

    if not (extra(FLOAT).bounds()[0] > 0).all():
        raise Undecided
    cholesky = Cholesky(lambda bits: low_rank.capacitance(scales_and_factor(bits)[1]), has_full_rank=True)

    def whitener(bits: int) -> Whitener:
        inner = cholesky.at(bits)
        scales, factor = scales_and_factor(inner.lower.bits)
        scales_and_factor.cache_clear()
        matrix = low_rank.woodbury_correction(factor, inner.lower) * scales.T
        return Whitener(scales, matrix, inner.bits, lambda: inner.log_det() - 2 * scales.log().total())

    return whitener


def on_range(basis: Enclosing, restricted: Callable[[Ball], Ball], units: Array, has_full_rank: bool) -> Whitening:
    """Take the pseudo-inverse Σ⁺ = B(BᵀΣB)⁻¹Bᵀ, where the columns of B span the range of Σ.

    Such columns may be far from orthogonal, and BᵀΣB would multiply that by Σ's own bad condition. So they are first
    mixed by an invertible matrix, which leaves their span. That they are independent is proved on the way, and
    `has_full_rank` says whether it is known.

    Parameters
    ----------
    restricted
        Encloses QΣQᵀ for the given rows Q.
    units
        The pseudo-determinant is det(BᵀΣB)/det(BᵀB), where the rows of the second B are multiplied by 2^units.
    """

    def gram(columns: Ball) -> Ball:
        return columns.T @ columns

    mixing = Cholesky(lambda bits: gram(basis(bits)), has_full_rank).rough.lower.midpoint()
    mixing = mixing.replaced(~np.tri(mixing.shape[-1], dtype=bool), 0)

    @lru_cache(maxsize=1)
    def rows(bits: int) -> Ball:
        return enclose(mixing, bits) @ basis(bits).T

    cholesky, largest = Cholesky(lambda bits: restricted(rows(bits)), has_full_rank=True), int(units.max())

    @cache
    def of_gram() -> Cholesky:
        return Cholesky(lambda bits: gram(rows(bits).T.scaled(units - largest)), has_full_rank=True)

    def whitener(bits: int) -> Whitener:
        factor = cholesky.at(bits)

        def log_det() -> Ball:
            scale = factor.lower.constant(4).log() * (largest * mixing.shape[-1])
            return factor.log_det() - (of_gram().at(bits).log_det() + scale)

        return Whitener(None, factor.lower @ rows(factor.lower.bits), factor.bits, log_det)

    return whitener
