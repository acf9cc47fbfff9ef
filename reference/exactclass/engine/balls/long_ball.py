"""Balls of any precision and size: midpoints and radii are integers, in units of 2^-bits."""

from collections.abc import Callable
from math import isqrt
from typing import Self

import numpy as np

from ...exact.digits import bit_length
from ...exact.elementary import ERROR, fixed_exp, fixed_log, fixed_pi
from ...exact.number import Array, Operand, Undecided
from ...exact.rational import Rational, integer_product
from .ball import Ball
from .floating import Floating

# exp(1000) is past every float, and an exponential far beyond it would not fit in memory.
_LARGEST_EXPONENT = 1000


class LongBall(Ball):
    """A matrix within `radius` of `mid`. Rounding down a midpoint adds 1 to its radius."""

    def __init__(self, mid: Array, radius: Array, bits: int) -> None:
        self.mid, self.radius, self.precedence = mid, radius, bits

    @classmethod
    def of(cls, values: Operand, bits: int) -> Self:
        """Enclose exact numbers, or other balls. One of floats that has overflowed raises `Undecided`."""
        if isinstance(values, cls):
            return values if values.bits == bits else cls._around(*values.exactly(), bits)
        if not isinstance(values, Floating):
            return cls._around(Rational.of(values), Rational.of(0), bits)
        if not np.isfinite(values.parts()).all():
            raise Undecided
        *terms, radius = map(Rational.of, values.parts())
        return cls._around(sum(terms[1:], terms[0]), radius, bits)

    @classmethod
    def _around(cls, middle: Rational, radius: Rational, bits: int) -> Self:
        mid = middle.fixed(bits)
        is_inexact = mid * middle.denominator != middle.numerators << bits
        return cls(mid, is_inexact.astype(np.int64).astype(object) - (-radius).fixed(bits), bits)

    def exactly(self) -> tuple[Rational, Rational]:
        """Give the midpoints and the radii."""
        return Rational(self.mid, 1 << self.bits), Rational(self.radius, 1 << self.bits)

    def parts(self) -> tuple[Array, ...]:
        return self.mid, self.radius

    def with_parts(self, *parts: Array) -> Self:
        return type(self)(parts[0], parts[1], self.bits)

    def constant(self, value: Operand) -> Self:
        return self.of(value, self.bits)

    def pi(self) -> Self:
        return self.with_parts(*(np.array([[part]], dtype=object) for part in (fixed_pi(self.bits), ERROR)))

    def midpoint(self) -> Self:
        return self.with_parts(self.mid, 0 * self.radius)

    def shortened(self, bits: int) -> Self:
        return self  # in fixed point, small entries are short already

    def blurred(self, exponent: int) -> Self:
        largest = (abs(self.mid) + self.radius).max(axis=-2, keepdims=True, initial=0)
        return self.with_parts(self.mid, self.radius + (largest >> -exponent) + 1)

    def sizes(self) -> Array:
        return np.asarray(np.frompyfunc(int.bit_length, 1, 1)(abs(self.mid) + self.radius) - self.bits, dtype=float)

    def accuracy(self) -> float:
        return self.bits - bit_length(self.radius)

    def scaled(self, exponents: Array | int) -> Self:
        middle, radius = self.exactly()
        return self._around(middle.scaled(exponents), radius.scaled(exponents), self.bits)

    def __neg__(self) -> Self:
        return self.with_parts(-self.mid, self.radius)

    def __abs__(self) -> Self:
        return self.with_parts(abs(self.mid), self.radius)

    def plus(self, other: Self) -> Self:
        return self.with_parts(self.mid + other.mid, self.radius + other.radius)

    def _rescaled(self, mid: Array, radius: Array) -> Self:
        """Come back from units of 4^-bits: 1 for rounding the midpoint down, and 1 for the radius."""
        return self.with_parts(mid >> self.bits, (radius >> self.bits) + 2)

    def times(self, other: Self) -> Self:
        # (a + α)(b + β) − ab = aβ + α(b + β)
        radius = abs(self.mid) * other.radius + self.radius * (abs(other.mid) + other.radius)
        return self._rescaled(self.mid * other.mid, radius)

    def product(self, other: Self) -> Self:
        # The same, with each radius raised to the largest in its row or column, which spares two long products.
        blur, other_blur = self.radius.max(axis=-1, keepdims=True), other.radius.max(axis=-2, keepdims=True)
        size = abs(self.mid).sum(axis=-1, keepdims=True)
        other_size = (abs(other.mid) + other.radius).sum(axis=-2, keepdims=True)
        return self._rescaled(integer_product(self.mid, other.mid), size * other_blur + blur * other_size)

    def total(self) -> Self:
        return self.rearranged(lambda part: part.sum(axis=-2, keepdims=True, initial=0))

    def _monotonic(self, function: Callable[[int], int], error: int) -> Self:
        """Apply a function that only rises or only falls, and that is computed to within `error`."""
        first, second = (np.asarray(np.frompyfunc(function, 1, 1)(end)) for end in self.bounds())
        return self.with_parts((first + second) >> 1, (abs(second - first) >> 1) + 1 + error)

    def reciprocal(self) -> Self:
        if (abs(self.mid) <= self.radius).any():
            raise Undecided
        return self._monotonic(lambda end: (1 << 2 * self.bits) // end, 1)

    def sqrt(self) -> Self:
        return self._monotonic(lambda end: isqrt(max(end, 0) << self.bits), 1)

    def log(self) -> Self:
        if (self.mid <= self.radius).any():
            raise Undecided
        return self._monotonic(lambda end: fixed_log(end, 1 << self.bits, self.bits), ERROR)

    def exp(self, exponent: int = 0) -> Self:
        if (self.mid + self.radius > _LARGEST_EXPONENT << self.bits).any():
            raise Undecided
        return self._monotonic(lambda end: fixed_exp(end, self.bits), ERROR).scaled(exponent)

    def bounds(self) -> tuple[Array, Array]:
        """Give lower and upper ends, in units of 2^-bits."""
        return self.mid - self.radius, self.mid + self.radius

    def rounded(self, wanted: Array, exponent: Array | int = 0) -> tuple[Array, Array]:
        lower, upper = (Rational(end, 1 << self.bits).scaled(exponent).nearest() for end in self.bounds())
        return upper, wanted & (lower == upper)
