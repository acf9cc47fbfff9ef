"""Whitenings, and the contours that they turn into spheres."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...engine.gaussian import linear
from ...engine.gaussian.covariance import Covariance, Singular
from ...engine.gaussian.spectrum import spectrum
from ...engine.gaussian.whitenings import rounded_whitening
from ...errors import InputError
from ...exact.number import Array, Number
from ...formulas import whitening
from ...inputs import numbers, options, parameters
from ...inputs.covariance import definite
from ...inputs.names import in_one_order


def _definite(covariance: Any, size: int | None = None) -> Covariance:
    return definite(parameters.symmetric(covariance, "covariance", size), "covariance")


def whitening_matrix(covariance: Any, kind: options.Kind = "zca") -> Array:
    """Give a square W with WΣWᵀ = I. A point x is whitened as Wx, so rows as `X @ W.T`.

    | `kind` | W |
    |---|---|
    | "zca" | Σ^(−1/2), which is symmetric |
    | "pca" | Λ^(−1/2)Uᵀ, with eigenvalues descending and no negative entry on the diagonal of U |
    | "cholesky" | L⁻¹ with LLᵀ = Σ |
    | "cholesky-precision" | Lᵀ with LLᵀ = Σ⁻¹ |
    | "zca-cor", "pca-cor" | Standardise, then whiten the correlation matrix |

    The two Cholesky kinds are correctly rounded. The others need eigenvectors. They round a matrix
    that is verified to be that whitening, to 2^-80, of a covariance whose variance in every direction
    is within a factor 1 ± 2^-80 of Σ's.

    Examples
    --------
    >>> whitening_matrix([[4, 2], [2, 2]], kind="cholesky")
    array([[ 0.5,  0. ],
           [-0.5,  1. ]])
    """
    return rounded_whitening(_definite(covariance), kind)


def whiten(X: Any, matrix: Any, exact: bool = False) -> Array:
    """Map each row x of `X` to Wx for the given matrix W: nearest floats, or `Fraction`s if `exact`.

    Whiten the class means with the same matrix as the observations.

    Examples
    --------
    >>> whiten([[2, 3]], [[0.5, 0], [-0.5, 1]])
    array([[1., 2.]])
    """
    X, matrix = in_one_order({"X": X, "matrix": matrix})
    rows = numbers.table(X, "X")
    images = linear.mapped(rows, whitening.whitened, numbers.exact(matrix, "matrix", (None, rows.width)))
    return images.as_asked(parameters.flag(exact, "exact")).T


def whitening_map(first: Any, second: Any, exact: bool = False) -> Array:
    """Give Q = W₂W₁⁻¹, which is orthogonal if both matrices whiten one covariance.

    Examples
    --------
    >>> whitening_map([[1, 0], [0, 2]], [[0, 2], [1, 0]])
    array([[0., 1.],
           [1., 0.]])
    """
    first, second = in_one_order({"first": first, "second": second})
    source = numbers.exact(first, "first", (None, None))
    size = source.shape[0]
    if source.shape != (size, size):
        raise InputError(f"first must be square, but has shape {source.shape}")
    target = numbers.exact(second, "second", (size, size))
    try:
        values = linear.map_between(source, target)
    except Singular as singular:
        raise InputError(f"first has rank {singular.independent.sum()} of {size}, so it whitens nothing") from None
    return values.as_asked(parameters.flag(exact, "exact"))


@dataclass(frozen=True, eq=False)
class Contour:
    """An ellipsoid.

    Attributes
    ----------
    centre : ndarray
        The mean.
    axes : ndarray
        One unit vector in each column, longest axis first.
    half_lengths : ndarray
        How far it reaches from the centre along each axis.
    """

    centre: Array
    axes: Array
    half_lengths: Array


def contour(mean: Any, covariance: Any, level: Any = 1) -> Contour:
    """Describe the points at squared Mahalanobis distance `level`, as accurately as "pca" whitening.

    Examples
    --------
    >>> contour([0, 0], [[5, 4], [4, 5]], level=4).half_lengths
    array([6., 2.])
    """
    covariance, mean = in_one_order({"covariance": covariance, "mean": mean}, square=["covariance"])
    centre, squared_radius = numbers.exact(mean, "mean", (None,)), parameters.positive(level, "level")
    axes = spectrum(_definite(covariance, centre.shape[0]).exact_matrix())
    variances: Number = axes.values.entries
    lengths, _ = whitening.half_length(variances, squared_radius).rounded(np.ones(centre.shape, dtype=bool))
    return Contour(centre.nearest()[:, 0], axes.vectors.nearest(), lengths[:, 0])
