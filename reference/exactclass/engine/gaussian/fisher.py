"""Fisher's directions: the solutions of Bv = λΣv with λ > 0, for the scatter B of the class means.

They lie in the span of Σ⁻¹(μ_k − μ_1). So a basis Z of that span reduces the problem to one of under K
dimensions, with ZᵀΣZ and ZᵀBZ for Σ and B. Z is rounded to a grid, which makes it the same on every machine,
and the reduced matrices are exact for that Z. Where Z's span is at an angle θ from the true one, as Σ measures
angles, the directions are off by about θ and their spreads λ by a relative θ². For in coordinates where Σ = I, B is 0
off the true span. Projecting an orthonormal basis of Z's span onto it multiplies B, on each side, by a matrix whose
singular values lie between cos θ and 1. That moves each λ by a factor between cos²θ and 1 (Ostrowski).
"""

import numpy as np

from ...errors import LimitError
from ...exact.diagonal import Diagonal
from ...exact.ieee import quietly
from ...exact.number import Array
from ...exact.rank import column_basis
from ...exact.rational import Rational
from ...formulas import whitening
from ...formulas.estimation import between_scatter
from ...formulas.whitening import mapped_covariance
from ..balls import FLOAT, enclose
from ..balls.long_ball import LongBall
from .covariance import Covariance
from .spectrum import MOST_FEATURES, spectrum
from .whitener import Refinement

# An entry this far below a direction's length is less than its error.
_NOISE_BITS = 100


@quietly
def fisher(covariance: Covariance, means: Rational, priors: Rational) -> tuple[Rational, Rational]:
    """Give the directions as the columns of V, and a column of their spreads, which descend.

    There are as many as the means span, and each has its largest entry positive. VᵀΣV is verified to be I,
    and the correlations in VᵀBV to be 0, to within 2^-70 in the 2-norm. The spreads are the diagonal of VᵀBV.
    """
    differences = means - means.column(0)
    differences = differences[:, column_basis(differences, means.shape[1] - 1)]
    if not differences.shape[1]:
        return differences, differences.T[:, :1]
    if (count := differences.shape[1]) > MOST_FEATURES:
        raise LimitError(f"Fisher's directions are limited to {MOST_FEATURES}, and the class means span {count}")
    matrix = covariance.exact_matrix()

    def between(rows: Rational) -> Rational:
        return Rational.of(between_scatter(rows @ means, Diagonal(priors)))

    # The covariance's own exponents come from floats, in which BLAS has a say.
    exponents = -(matrix.diagonal().reduced().exponents() // 2)
    sphering = _sphering(covariance, matrix, differences, exponents)
    try:
        axes = spectrum(between(sphering))
    except LimitError:
        raise LimitError("Fisher's directions are limited to spreads within a factor of about 1e550") from None
    rows = _tidied(axes.vectors.T @ sphering, axes.values.entries, exponents)

    within, across = mapped_covariance(rows, matrix), between(rows)
    for product in within, whitening.correlation(across, Diagonal(across.diagonal())):
        # The largest column sum bounds the 2-norm of a symmetric matrix.
        if abs(product - product.identity()).total().nearest().max() >= 2.0**-70:
            raise LimitError("Fisher's directions could not be verified to within 2^-70")
    # Entries that round alike count as equal. Scaling keeps overflow and underflow from making them so.
    floats = rows.scaled(-rows.exponents().max(axis=1, keepdims=True)).nearest()
    largest = np.take_along_axis(floats, abs(floats).argmax(axis=1)[:, None], axis=1)
    return (rows * np.where(largest < 0, -1, 1)).T, across.diagonal()


def _sphering(covariance: Covariance, matrix: Rational, differences: Rational, exponents: Array) -> Rational:
    """Give rows R with RΣRᵀ = I to about 2^-80, whose span is within θ ≤ p²·2^-135 of Σ⁻¹ times the differences.

    Lemma. Measure lengths by Σ, whose norm is below 4p once the variances are below 4. Rounding to 2^-b then moves Z
    by at most p^1.5·2^-b. Let t = tr ZᵀΣZ be above 1/(64p), and the least eigenvalue above 2^(279−2b)·t. Then Z
    shortens no vector below 2^(136−b)/√p, and sin θ is at most the quotient of the two.
    """
    # With a largest entry above 1/2, a column's solution is longer than 1/(4√p).
    scaled = differences.scaled(exponents)
    largest = Rational(abs(scaled.numerators).max(axis=0, keepdims=True), scaled.denominator).reduced()
    scaled, bits = scaled.scaled(-largest.exponents()), 192
    while True:
        basis = _solved_on_grid(covariance, matrix, scaled, exponents, bits).scaled(exponents).T
        within = mapped_covariance(basis, matrix)
        # Rounding may have made Z singular, which a shift mends. It does no harm if far below the least eigenvalue.
        shift = within.trace().scaled(np.array(180 - 2 * bits))
        axes = spectrum(within + shift * within.identity())
        mixing = Rational.of(whitening.pca_whitening(axes.vectors, axes.values))
        if axes.values.entries[-1:].item() > 2**100 * shift.item():
            return mixing @ basis
        # These differences are nearly dependent, though the spreads may be alike. Mixing them keeps their span, and
        # takes each eigenvalue g to about g/(g + shift). So t stays above 1/2, and the least eigenvalue catches up.
        scaled, bits = scaled @ mixing.T, 512


def _solved_on_grid(
    covariance: Covariance, matrix: Rational, columns: Rational, exponents: Array, bits: int
) -> Rational:
    """Solve with the features scaled by 2^exponents, and round to multiples of 2^-bits."""
    rough = covariance.whitener(FLOAT).for_vectors_times(exponents - covariance.exponents)[0]
    balanced = matrix.scaled(exponents + exponents.T)
    for spare_bits in 64, 512:
        working = bits + spare_bits + 2 * rough.lost_bits()
        solution = Refinement(enclose(balanced, working), rough, 0 * exponents, working).solve(
            enclose(columns, working)
        )
        if solution.accuracy() > bits:
            middle, radius = LongBall.of(solution, working).exactly()
            if ((rounded := (middle - radius).truncated(bits)) - (middle + radius).truncated(bits)).zeros().all():
                return rounded
    return Rational.of(covariance.exact(0).solve(columns.scaled(-exponents))).scaled(-exponents).truncated(bits)


def _tidied(rows: Rational, spreads: Rational, exponents: Array) -> Rational:
    """Shorten the directions, and make 0 of entries that are only noise.

    With variances below 4, each direction moves by under 2p·2^-bits, as Σ measures it. A move of δ changes a
    correlation in VᵀBV by up to δ times the root of the ratio of the spreads, so the bits grow with that.
    """
    sizes = spreads.reduced().exponents()
    bits = _NOISE_BITS + int(sizes.max() - sizes.min()) // 2
    # With variances near 1, a direction's length is above 1/(2√p). So an absolute grid is a relative one too.
    balanced = rows.scaled(-exponents.T).truncated(2 * bits)
    return balanced.replaced(balanced.exponents() < -bits, 0).scaled(exponents.T)
