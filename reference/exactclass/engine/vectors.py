"""Vectors of floats with one radius for each, and the bound on their products that every filter rests on.

A bound then costs a few operations for each vector, while the midpoints run at the speed of BLAS. All norms are
Euclidean. Lengths are kept between the `floor` of their format and its inverse, so no sum of products overflows, and
what underflows is far below the product of two floors.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..exact.number import Array
from .balls.floats import SAFETY, UNIT, gamma


@dataclass(frozen=True)
class Format:
    """A float type, with its unit roundoff."""

    dtype: type[np.floating]
    unit: float
    floor: float


SINGLE = Format(np.float32, 2.0**-24, 2.0**-50)
DOUBLE = Format(np.float64, UNIT, 2.0**-450)


@dataclass(frozen=True, eq=False)
class Extent:
    """Vectors of floats that are no longer than `length`, and are within `radius` of the true vectors."""

    length: Array
    radius: Array

    @classmethod
    def of(cls, length: Array, radius: Array, form: Format = DOUBLE) -> Self:
        """Take bounds that were computed in floats. A vector that is too long for the format is unknown."""
        length = length * SAFETY + form.floor
        return cls(length, np.where(length < 1 / form.floor, radius * SAFETY + form.floor, np.inf))

    def __getitem__(self, index: slice | Array | tuple[slice | None, ...]) -> Self:
        return type(self)(self.length[index], self.radius[index])


def length_from_squares(squares: Array, terms: int, form: Format = DOUBLE) -> Array:
    """Bound a length, given the sum of its squares as floats gave it, with so many roundings for each."""
    return np.asarray(
        np.sqrt(np.multiply(squares, 1 + gamma(terms, form.unit), dtype=np.float64)) * SAFETY + form.floor
    )


def product_error(left: Extent, right: Extent, rounding: float) -> Array:
    """Bound by how much a dot product in floats misses that of the true vectors. `rounding` is its γ.

    Lemma. With errors α and β, (a + α)ᵀ(b + β) − aᵀb = αᵀb + (a + α)ᵀβ, and rounding costs γ|a|ᵀ|b|. Each product of
    two vectors is at most the product of their lengths (Cauchy–Schwarz).

    The same holds for the length of the error in a matrix times a vector, if the matrix is measured as one long vector
    of all its entries (the Frobenius norm).
    """
    per_length, per_radius = (rounding * left.length + left.radius) * SAFETY, (left.length + left.radius) * SAFETY
    return np.asarray(per_length * right.length + per_radius * right.radius)


@dataclass(frozen=True, eq=False)
class Vectors:
    """The rows of a matrix of floats, each with its extent."""

    mid: Array
    extent: Extent
