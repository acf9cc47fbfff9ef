"""Eigenvectors of any positive definite matrix, by steps that are the same on every machine.

Jacobi rotations in plain float operations propose the vectors, so no BLAS or LAPACK has a say.
Exact arithmetic then measures what is left, and the rotations start again from there.
"""

import numpy as np

from ...errors import LimitError
from ...exact.number import Array
from ...exact.rational import Rational
from ...formulas.whitening import mapped_covariance
from ...progress import steps

_MOST_ROUNDS = 40
_MOST_SWEEPS = 20


def rotated(matrix: Rational, accuracy: int, start: Rational | None = None) -> tuple[Rational, Rational]:
    """Give U, and the diagonal of Λ as a column, in no set order. `start` is a guess at U that is nearly orthogonal.

    With a the accuracy, there is an orthogonal Q within 2^-(a+10)/√κ of U such that
    ‖Λ^(−1/2)QᵀΣQΛ^(−1/2) − I‖₂ ≤ 2^-a. Here κ is the ratio of the largest entry of Λ to the least.

    Lemma. Λ is the diagonal of UᵀΣU, so C = Λ^(−1/2)UᵀΣUΛ^(−1/2) has ‖C − I‖₂ at most p times the coupling, which is
    held to 2^-(a+2). Write U = Q(I + H) with I + H positive definite, so that ‖H‖ ≤ ‖UᵀU − I‖ ≤ 2^-bits. The exponents
    of Λ are each right to within 1, so √κ < 2^(bits−a−10). Then G = Λ^(1/2)HΛ^(−1/2) has ‖G‖ ≤ ‖H‖√κ < 2^-(a+10).
    With Q for U, C becomes (I + G)⁻ᵀC(I + G)⁻¹, which is within 3‖G‖ of it.
    """
    size = matrix.shape[0]
    if start is None:
        vectors, turned, orthogonal_bits = matrix.identity(), matrix, np.inf
    else:
        vectors, turned, orthogonal_bits = start, mapped_covariance(start.T, matrix), 0
    for _ in range(_MOST_ROUNDS):
        # Scaling to the middle of the eigenvalues' range lets floats hold a spread of 1e570.
        sizes = turned.diagonal().exponents()
        scaled = turned.scaled(np.array(-(sizes.max() + sizes.min()) // 2))
        diagonal = scaled.diagonal().nearest()[:, 0]
        # Below this, underflow in `rest` could hide a coupling of more than 2^(−accuracy−35).
        if not np.isfinite(diagonal).all() or diagonal.min() < 2.0 ** (accuracy - 1040):
            break
        rest = (scaled - np.diag(diagonal)).nearest()

        bits = accuracy + 12 + int(sizes.max() - sizes.min()) // 2
        coupling = _coupling(diagonal, rest)
        if coupling * size <= 2.0 ** -(accuracy + 2) and orthogonal_bits >= bits:
            return vectors, turned.diagonal()
        rotations = _sweeps(diagonal, rest, max(coupling * 2.0**-53, 2.0 ** -(accuracy + 20)))
        orthogonal_bits = bits + 16
        vectors = _orthogonal(vectors @ Rational.of(rotations).truncated(bits + 32), bits + 16)
        turned = mapped_covariance(vectors.T, matrix)
    raise LimitError("eigenvectors are limited to condition numbers up to about 1e550")


def _coupling(diagonal: Array, rest: Array) -> float:
    """Give the largest |a_ij|/√(a_ii a_jj) off the diagonal of diag(diagonal) + rest."""
    roots = np.sqrt(np.maximum(abs(diagonal + np.diagonal(rest)), diagonal * 2.0**-53))
    return float((abs(rest - np.diag(np.diagonal(rest))) / roots / roots[:, None]).max())


def _sweeps(diagonal: Array, rest: Array, target: float) -> Array:
    """Diagonalise diag(diagonal) + rest. Keeping the two apart resolves nearly equal eigenvalues."""
    size = len(rest)
    rotations, seats = np.eye(size), np.arange(size + size % 2)
    for _ in range(_MOST_SWEEPS):
        if _coupling(diagonal, rest) <= target:
            break
        for _ in steps(range(len(seats) - 1), "Eigenvectors"):
            # A round-robin tournament: disjoint pairs turn at once, and a sweep meets every pair.
            i, j = seats[: len(seats) // 2], seats[: len(seats) // 2 - 1 : -1]
            seats = np.concatenate([seats[:1], seats[-1:], seats[1:-1]])
            i, j = (side[(i < size) & (j < size)] for side in (i, j))
            first, second, between = rest[i, i], rest[j, j], rest[i, j]
            gap = ((diagonal[j] - diagonal[i]) + (second - first)) / 2
            scale = np.maximum(abs(gap), abs(between))
            hypotenuse = np.sqrt((gap / scale) ** 2 + (between / scale) ** 2)
            tangent = between / scale / (gap / scale + np.copysign(hypotenuse, gap))
            negligible = abs(between) <= target / 4 * np.sqrt(diagonal[i]) * np.sqrt(diagonal[j]) * 2.0**-20
            tangent[negligible] = 0
            cosine = 1 / np.sqrt(1 + tangent * tangent)
            turn = (i, j, cosine[:, None], (tangent * cosine)[:, None])
            rotations = _turned(rotations, *turn)
            rest = _turned(_turned(rest, *turn).T.copy(), *turn)
            rest[i, i], rest[j, j] = first - tangent * between, second + tangent * between
            rest[i, j] = rest[j, i] = 0
    return rotations.T


def _turned(rows: Array, i: Array, j: Array, cosine: Array, sine: Array) -> Array:
    first, second = rows[i], rows[j]
    rows[i], rows[j] = cosine * first - sine * second, sine * first + cosine * second
    return rows


def _orthogonal(vectors: Rational, bits: int) -> Rational:
    """Bring ‖UᵀU − I‖₂ below 2^-bits by Newton–Schulz steps, each of which squares it."""
    guard = 2 * vectors.shape[0].bit_length() + 4
    while True:
        vectors = vectors.truncated(bits + guard)
        excess = vectors.T @ vectors - vectors.identity()
        if abs(excess).total().numerators.max() << bits <= excess.denominator:
            return vectors
        vectors = vectors - vectors @ excess.truncated(bits + guard) / 2
