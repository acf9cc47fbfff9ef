"""A batch of points with one radius for each point, not one for each coordinate.

The bounds then cost a few operations for each point, and the midpoints run at the speed of BLAS.
All norms are Euclidean, and u is the unit roundoff of the midpoints' dtype, float32 or float64.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .ball import Ball, above
from .entries import Array
from .floats import SAFETY, SMALLEST, UNIT, gamma
from .table import Frame, Table


@dataclass(frozen=True)
class Format:
    """A float type. Lengths stay between `floor` and its inverse, clear of underflow and overflow."""

    dtype: Any
    unit: float
    floor: float


SINGLE = Format(np.float32, 2.0**-24, 2.0**-50)
DOUBLE = Format(np.float64, UNIT, 2.0**-450)


class Cloud:
    """Each true column is within `radius` of its column of `mid`, which is no longer than `length`."""

    __array_ufunc__ = None

    def __init__(self, mid: Array, length: Array, radius: Array, form: Format) -> None:
        self.mid = mid
        self.length = length * SAFETY + form.floor
        self.radius = np.where(self.length < 1 / form.floor, radius * SAFETY + form.floor, np.inf)
        self.form = form

    @classmethod
    def of(cls, table: Table, frame: Frame, form: Format) -> Self:
        """Enclose the rows of a table, as columns in the given frame."""
        shifted = np.subtract(table.floats, frame.origin.T, dtype=np.float64)
        if frame.exponents.any():
            np.ldexp(shifted, frame.exponents.T, out=shifted)
        mid = shifted.astype(form.dtype, copy=False).T
        length = _lengths(_dots(mid, mid), len(mid), form)
        # One rounding to subtract, one to convert, and perhaps one in the table's own floats.
        radius = gamma(3, form.unit) * length
        if table.source is not None:
            origin = Ball.of(UNIT * abs(frame.origin) + 2 * SMALLEST).scaled(frame.exponents)
            radius += 2 * sum(origin.norms)
        return cls(mid, length, radius, form)

    def __add__(self, column: Ball) -> Self:
        return self._shifted(np.add, column)

    def __sub__(self, column: Ball) -> Self:
        return self._shifted(np.subtract, column)

    def _shifted(self, operation: np.ufunc, column: Ball) -> Self:
        # The column is rounded to our dtype, and so is the result.
        size, blur = column.norms
        rounding, length = gamma(2, self.form.unit), self.length + size
        mid = operation(self.mid, column.mid.astype(self.form.dtype, copy=False))
        return type(self)(mid, length * (1 + rounding), self.radius + blur + rounding * length, self.form)

    def __rmatmul__(self, matrix: Ball) -> Self:
        # (A + α)(x + ξ) − Ax = (A + α)ξ + αx, and rounding A and the product costs γ|A||x|.
        # An entry of A that underflows our dtype moves by less than the floor.
        size, blur = matrix.norms
        blur += self.form.floor
        rounding = gamma(len(self.mid) + 1, self.form.unit)
        gain = size * (1 + rounding) + blur if size < 1 / self.form.floor else np.inf
        mid = matrix.mid.astype(self.form.dtype, copy=False) @ self.mid
        radius = gain * self.radius + (blur + rounding * size) * self.length
        return type(self)(mid, gain * self.length, radius, self.form)

    def blurred(self, exponent: int) -> Self:
        """Widen each column by 2^exponent times its length."""
        radius = self.radius + np.ldexp(self.length + self.radius, exponent)
        return type(self)(self.mid, self.length, radius, self.form)

    def dot(self, other: Self) -> Ball:
        # By Cauchy–Schwarz on (x + ξ)ᵀ(y + η) − xᵀy, and on the rounding error γ|x|ᵀ|y|.
        mid = _dots(self.mid, other.mid)
        length, other_length = self.length, other.length
        if self.mid is other.mid:
            length = other_length = _lengths(mid, len(self.mid), self.form)
        rounding = gamma(len(self.mid), self.form.unit)
        radius = length * (other.radius + rounding * other_length) + self.radius * (other_length + other.radius)
        return Ball(mid[None], above(radius + self.form.floor)[None])

    def tight_length(self) -> Array:
        """Measure the columns of `mid` afresh, from above."""
        return _lengths(_dots(self.mid, self.mid), len(self.mid), self.form)

    def entries(self) -> Ball:
        """Give each entry its column's radius."""
        return Ball(self.mid.astype(np.float64, copy=False), np.broadcast_to(self.radius, self.mid.shape))

    def contenders(self) -> Array:
        """Mark the entries that may be the largest in their column."""
        # 4u·length pays for rounding the threshold to our dtype.
        threshold = self.mid.max(axis=0) - (2 * self.radius + 4 * self.form.unit * (self.length + self.radius))
        return np.asarray(~(self.mid < threshold.astype(self.form.dtype, copy=False)))


def _dots(left: Array, right: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->j", left, right), dtype=np.float64)


def _lengths(squares: Array, terms: int, form: Format) -> Array:
    """Bound lengths, given their squares as summed in floats. The floor covers underflow."""
    return np.asarray(np.sqrt(squares * (1 + gamma(terms, form.unit))) * SAFETY + form.floor)
