"""Enclose the eigenvectors of a matrix whose eigenvalues are apart. LAPACK proposes, and exact residuals prove.

Let A be symmetric, x a unit vector and ρ = ‖Ax − λx‖. Then an eigenvalue lies within ρ of λ. If all others
are at least δ from λ, the angle θ between x and its eigenvector has sin θ ≤ ρ/δ (Parlett, The Symmetric
Eigenvalue Problem, theorems 4.5.1 and 11.7.1), and the two are within √2·sin θ of each other, up to sign.

Let each of p such pairs have ρ ≤ g/4, where g is the gap from its λ to the nearest other. Then the intervals
λ ± ρ are disjoint, so each holds one eigenvalue, δ ≥ 3g/4, and x is within 2ρ/g of its eigenvector.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...exact.diagonal import Diagonal
from ...exact.digits import Digits
from ...exact.number import Array
from ...exact.rational import Rational
from ..balls import FLOAT, FloatBall, enclose

# What scaling a vector by a `Diagonal` root can add.
_ROOT_ERROR = 2.0**-190


@dataclass(frozen=True, eq=False)
class Eigenpairs:
    """Eigenvectors as columns, up to their lengths and signs, and the descending eigenvalues as a column.

    Each of `unit_vectors()` is within `vector_radius` of the truth, and each value within `value_radius`.
    """

    vectors: Digits
    values: Rational
    vector_radius: float
    value_radius: float

    def unit_vectors(self) -> Rational:
        vectors = Rational.of(self.vectors)
        return Rational.of(vectors @ Diagonal(vectors.dot(vectors).T).inverse_root())


def _near(floats: Array) -> Digits:
    """Keep the leading digits of some floats. Any such guess is sound."""
    return Digits.of_floats(np.nan_to_num(floats), depth=3)


def _in_floats(exact: Digits) -> FloatBall:
    return FloatBall.of(enclose(exact, 2 * FLOAT - 2))


def gaps(values: Rational) -> Array:
    """Give the distance from each of a column of descending values to the next, and from the last to 0."""
    return np.append((values[:-1] - values[1:]).nearest(), values[-1:].nearest())


def narrowing(matrix: Digits, least_gap: float) -> Iterator[Eigenpairs]:
    """Yield ever better enclosures, for as long as the `gaps` are at least this and the steps make headway."""
    try:
        guesses, basis = np.linalg.eigh(_in_floats(matrix).mid)
    except np.linalg.LinAlgError:
        return
    basis, values = basis[:, ::-1].copy(), _near(guesses[None, ::-1])
    vectors = step = _near(basis)
    images, radius = _near(np.zeros(basis.shape)), np.inf
    while (below := gaps(exact_values := Rational.of(values).T)).min() >= least_gap:
        images += matrix @ step
        residuals = _in_floats(images - vectors * values)
        # Twice the computed norm covers the roundings here, and a length of x down to 0.6. Its squares may underflow.
        rho = 2 * np.linalg.norm(residuals.magnitude(), axis=0) + 2.0**-500
        earlier, radius = radius, float((2 * rho / np.minimum(below, np.append(np.inf, below[:-1]))).max())
        if not radius < earlier / 4:
            return
        if radius <= 1 / 2 and np.linalg.norm(_in_floats(vectors).mid, axis=0).min() >= 0.6:
            yield Eigenpairs(vectors, exact_values, radius + _ROOT_ERROR, float(rho.max()))

        # Newton's step, in LAPACK's basis: a residual's part along another eigenvector is divided by the
        # difference of the eigenvalues, and its part along its own moves the eigenvalue. It adds about
        # 50 bits, less those of ‖A‖/g.
        parts, floats = basis.T @ residuals.mid, exact_values.nearest()
        step = _near(basis @ (parts / (floats.T - floats + np.diag(np.full(len(parts), np.inf)))))
        vectors, values = vectors + step, values + _near(np.diagonal(parts)[None])
