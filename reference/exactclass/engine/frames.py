"""Coordinates in which a model's numbers are of moderate size. They change only how soon a result is certain."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..exact.ieee import times_power_of_two
from ..exact.number import Array, Number
from ..exact.rational import Rational
from ..exact.table import Table
from .balls import FLOAT, Ball, FloatBall, Precision, enclose, number
from .balls.floats import SAFETY, SMALLEST, UNIT, gamma
from .refinement import LONG
from .vectors import DOUBLE, Extent, Format, Vectors, length_from_squares


@dataclass(frozen=True, eq=False)
class Frame:
    """The coordinates (x − origin)·2^exponents. Both fields are columns."""

    origin: Array
    exponents: Array

    @classmethod
    def plain(cls, width: int) -> Self:
        return cls(np.zeros((width, 1)), np.zeros((width, 1), dtype=np.int64))

    def scaled(self, exponent: int) -> Self:
        return type(self)(self.origin, self.exponents + exponent)

    def about_zero(self) -> Self:
        return type(self)(np.zeros(self.origin.shape), self.exponents)

    def of_exact(self, columns: Rational) -> Rational:
        shifted = columns - self.origin if self.origin.any() else columns
        return shifted.scaled(self.exponents) if self.exponents.any() else shifted

    def of_ball(self, columns: Ball) -> Ball:
        """Scale before shifting, or the floor of the radii would be scaled up too."""
        scaled = columns.scaled(self.exponents)
        return scaled - columns.constant(self.origin).scaled(self.exponents) if self.origin.any() else scaled

    def columns(self, table: Table, bits: Precision) -> Number:
        """Give the rows of a table in this frame, as columns."""
        if bits >= LONG or (table.source is not None and bits > FLOAT):
            return number(self.of_exact(table.exact()), bits)
        floats = table.floats.T.astype(np.float64, order="C")
        return self.of_ball(enclose(floats, bits) if table.source is None else _rounded_once(floats))

    def vectors(self, table: Table, form: Format = DOUBLE) -> Vectors:
        """Give the rows in this frame as floats, with one radius for each."""
        rows = np.subtract(table.floats, self.origin.T, dtype=np.float64) if self.origin.any() else table.floats
        rows = times_power_of_two(rows, self.exponents.T) if self.exponents.any() else rows
        mid = rows.astype(form.dtype, copy=False)
        length = length_from_squares(np.einsum("ij,ij->i", mid, mid), table.width, form)
        # One rounding to subtract, and one to convert. If the table's floats were themselves rounded, that cost
        # u|x| ≤ u|x − origin| + u|origin|, or half the least float. Doubling it covers the terms of second order.
        radius = gamma(3, form.unit) * length
        if table.source is not None:
            radius += 2 * times_power_of_two(UNIT * abs(self.origin) + 2 * SMALLEST, self.exponents).sum()
        return Vectors(mid, Extent.of(length, radius, form))


def _rounded_once(floats: Array) -> FloatBall:
    """Rounding a number to its float cost u times that, or half the least float."""
    return FloatBall.within(floats, UNIT * SAFETY * abs(floats) + 2 * SMALLEST)


def medians(rows: Array) -> Array:
    """Give the middle entry of each column, which outliers do not move."""
    return np.asarray(np.sort(rows, axis=0)[len(rows) // 2])


def typical_exponent(rows: Array) -> int:
    """Give the exponent that brings the largest entry of a typical row to about 1."""
    sizes = abs(rows).max(axis=1)
    return -int(np.frexp(medians(sizes[sizes > 0]))[1]) if sizes.any() else 0
