"""Balls whose midpoint is one float."""

from fractions import Fraction
from math import inf
from typing import Self

import numpy as np

from ...exact.number import Array, Entries, Operand
from ...exact.rational import Rational
from .floating import Floating
from .floats import FLOAT, UNIT, gamma, raised, unrepeated


def as_floats(values: Operand) -> Array | None:
    """Give some numbers as a matrix of float64, if their type shows that this loses nothing."""
    if isinstance(values, Entries | Fraction):
        return None
    array = np.atleast_2d(np.asarray(values))
    is_small = array.dtype.kind in "iu" and array.min(initial=0) > -(2**FLOAT) and array.max(initial=0) < 2**FLOAT
    fits = is_small or (array.dtype.kind in "fb" and array.itemsize <= 8)
    return array.astype(np.float64, copy=False) if fits else None


class FloatBall(Floating):
    """A matrix within `radius` of `mid`."""

    @property
    def mid(self) -> Array:
        return self.terms[0]

    @classmethod
    def within(cls, mid: Array, radius: Array | float) -> Self:
        return cls((mid,), np.asarray(radius), FLOAT)

    @classmethod
    def between(cls, lower: Array, upper: Array) -> Self:
        return cls.within(upper, raised(upper - lower))

    @classmethod
    def around(cls, mid: Array, radius: Array | float = 0.0) -> Self:
        """Enclose a result that was rounded once to `mid`, and was within `radius` before that."""
        return cls.within(mid, raised(radius + UNIT * abs(mid)))

    @classmethod
    def of(cls, values: Operand, bits: int = FLOAT) -> Self:
        if isinstance(values, cls):
            return values
        if isinstance(values, Floating):
            return cls.within(values.terms[0], raised(values._reach(1)))
        if (floats := as_floats(values)) is not None:
            return cls.within(floats, 0.0)
        return cls.around(Rational.of(values).nearest())

    def shortened(self, bits: int) -> Self:
        return self

    def __abs__(self) -> Self:
        # ||a + α| − |a|| ≤ |α|
        return self.within(abs(self.mid), self.radius)

    def plus(self, other: Self) -> Self:
        return self.around(self.mid + other.mid, unrepeated(self.radius) + unrepeated(other.radius))

    def times(self, other: Self) -> Self:
        # (a + α)(b + β) − ab = aβ + α(b + β)
        radius = abs(self.mid) * other.radius + self.radius * (abs(other.mid) + other.radius)
        return self.around(self.mid * other.mid, radius)

    def product(self, other: Self) -> Self:
        # (A + α)(B + β) − AB = Aβ + α(B + β), and rounding AB costs γ|A||B|. The bound is a float product too,
        # hence 1 + γ.
        rounding = gamma(self.shape[-1])
        radius = abs(self.mid) @ raised(rounding * abs(other.mid) + other.radius)
        if unrepeated(self.radius).any():
            radius = radius + np.ascontiguousarray(self.radius) @ other.magnitude()
        return self.within(self.mid @ other.mid, raised(radius * (1 + rounding)))

    def total(self) -> Self:
        # The radii add up, and rounding costs γΣ|a|. The bound is a float sum too, hence 1 + γ.
        rounding = gamma(self.shape[-2])
        radius = (rounding * abs(self.mid) + self.radius).sum(axis=-2, keepdims=True)
        return self.around(self.mid.sum(axis=-2, keepdims=True), radius * (1 + rounding))

    def reciprocal(self) -> Self:
        # |1/(a + α) − 1/a| ≤ (|α|/|a|) / (|a| − |α|). If the first quotient underflows, the divisor is
        # above 2^-53, so the floor covers what was lost.
        size = abs(self.mid)
        radius = self.radius / size / (size - self.radius)
        return self.around(1 / self.mid, np.where((self.radius < size) & (size < inf), radius, inf))

    def sqrt(self) -> Self:
        # The true entry is not negative, so a negative midpoint can be moved to 0. Then |√(a + α) − √a| is at most
        # |α|/√a, and at most √|α|, which is less near 0.
        root = np.sqrt(np.maximum(self.mid, 0))
        radius = np.fmin(self.radius / root, np.sqrt(self.radius))
        return self.around(root, np.where(self.mid > -inf, radius, inf))
