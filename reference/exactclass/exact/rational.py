"""Exact matrices: Python's integers over one denominator."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import Self

import numpy as np

from ..errors import LimitError
from .digits import Digits
from .number import Array, Entries, Number, Operand
from .reals import Reals
from .rounding import nearest_quotients

MOST_DENOMINATOR_BITS = 2**17
# With a side shorter than this, cutting integers into digits costs more than Python's own products.
_SHORTEST_SIDE = 16


class DenominatorTooLong(LimitError):
    """Some fractions have no common denominator within the limit. Fewer of them may have one."""


def common_denominator(denominators: Iterable[int]) -> int:
    """Take the least common multiple, or refuse as soon as it passes the limit."""
    common = 1
    for each in set(denominators):
        common = lcm(common, each)
        if common.bit_length() > MOST_DENOMINATOR_BITS:
            raise DenominatorTooLong(f"the numbers' common denominator has over {MOST_DENOMINATOR_BITS} bits")
    return common


def integer_product(left: Array, right: Array) -> Array:
    """Multiply two matrices of Python's integers."""
    if min(*left.shape[-2:], right.shape[-1]) < _SHORTEST_SIDE:
        return np.asarray(left @ right)
    integers, exponent = (Digits.of_integers(left) @ Digits.of_integers(right)).integers()
    return np.asarray(integers << exponent) if exponent else integers


class Rational(Number):
    """A matrix of rationals. The denominator is positive, but need not be the lowest."""

    precedence = -1

    def __init__(self, numerators: Array, denominator: int = 1) -> None:
        self.numerators = numerators
        self.denominator = denominator

    @classmethod
    def of(cls, values: "Operand | Sequence[int | Fraction]") -> Self:
        """Take a finite number, or an array of them, at its exact value."""
        if isinstance(values, cls):
            return values
        if isinstance(values, Digits):
            integers, exponent = values.integers()
            return cls(integers).scaled(exponent)
        if isinstance(values, Entries):
            raise TypeError(f"{type(values).__name__} need not be rational")
        if isinstance(values, int | Fraction):
            return cls(np.array([[values.numerator]], dtype=object), values.denominator)
        array = np.atleast_2d(np.asarray(values))
        if array.dtype.kind in "iub":
            return cls((array + np.uint8(0)).astype(object))
        if array.dtype.kind == "f" and array.itemsize <= 8:
            return cls._of_floats(array.astype(np.float64))
        ratios = [value.as_integer_ratio() for value in array.ravel().tolist()]
        denominator = common_denominator(bottom for _, bottom in ratios)
        numerators = [top * (denominator // bottom) for top, bottom in ratios]
        return cls(np.array(numerators, dtype=object).reshape(array.shape), denominator)

    @classmethod
    def _of_floats(cls, floats: Array) -> Self:
        fractions, exponents = np.frexp(floats)
        mantissas = (fractions * 2.0**53).astype(np.int64)
        trailing_zeros = np.frexp((mantissas & -mantissas).astype(np.float64))[1] - 1
        lowest_bits = np.where(mantissas == 0, 0, exponents - 53 + trailing_zeros)
        return cls((mantissas >> np.maximum(trailing_zeros, 0)).astype(object)).scaled(lowest_bits)

    def parts(self) -> tuple[Array, ...]:
        return (self.numerators,)

    def with_parts(self, *parts: Array) -> Self:
        return type(self)(parts[0], self.denominator)

    def constant(self, value: Operand) -> Self:
        return self.of(value)

    def aligned(self, others: Sequence[Self]) -> list[Self]:
        common = lcm(self.denominator, *(matrix.denominator for matrix in others))
        return [
            each if each.denominator == common else type(self)(each.numerators * (common // each.denominator), common)
            for each in (self, *others)
        ]

    def reduced(self) -> Self:
        """Cancel what the denominator shares with every numerator."""
        shared = gcd(self.denominator, *self.numerators.ravel().tolist())
        return self if shared == 1 else type(self)(self.numerators // shared, self.denominator // shared)

    def __neg__(self) -> Self:
        return self.with_parts(-self.numerators)

    def __abs__(self) -> Self:
        return self.with_parts(abs(self.numerators))

    def plus(self, other: Self) -> Self:
        left, right = self.aligned([other])
        return left.with_parts(left.numerators + right.numerators)

    def times(self, other: Self) -> Self:
        return type(self)(self.numerators * other.numerators, self.denominator * other.denominator)

    def product(self, other: Self) -> Self:
        return type(self)(integer_product(self.numerators, other.numerators), self.denominator * other.denominator)

    def gram(self) -> Self:
        return self @ self.T

    def reciprocal(self) -> Self:
        common = lcm(*self.numerators.ravel().tolist())
        return type(self)(common // self.numerators * self.denominator, common)

    def total(self) -> Self:
        return self.with_parts(self.numerators.sum(axis=-2, keepdims=True, initial=0))

    def largest(self) -> Self:
        """Take the largest entry of each column."""
        return self.with_parts(self.numerators.max(axis=-2, keepdims=True))

    def scaled(self, exponents: Array | int) -> Self:
        lowest = min(int(np.min(exponents, initial=0)), 0)
        shifts = np.asarray(exponents, dtype=np.int64) - lowest
        if not shifts.ndim and not shifts:
            return type(self)(self.numerators, self.denominator << -lowest)
        return type(self)(self.numerators << shifts.astype(object), self.denominator << -lowest)

    def exponents(self) -> Array:
        """Estimate log₂ of each entry's size, to within 1."""
        lengths = np.asarray(np.frompyfunc(int.bit_length, 1, 1)(self.numerators), dtype=np.int64)
        return np.asarray(lengths - self.denominator.bit_length())

    def fixed(self, bits: int) -> Array:
        """Round down to integers in units of 2^-bits."""
        if self.denominator.bit_count() == 1:
            shift = bits + 1 - self.denominator.bit_length()
            return np.asarray(self.numerators << shift if shift > 0 else self.numerators >> -shift)
        return np.asarray((self.numerators << bits) // self.denominator)

    def truncated(self, bits: int) -> Self:
        """Round to the nearest multiple of 2^-bits."""
        return type(self)((self.fixed(bits + 1) + 1) >> 1, 1 << bits)

    def fractions(self) -> Array:
        return np.asarray(np.frompyfunc(Fraction, 2, 1)(self.numerators, np.array(self.denominator, object)))

    def item(self) -> Fraction:
        return Fraction(self.numerators.item(), self.denominator)

    def nearest(self) -> Array:
        """Give the nearest floats."""
        return nearest_quotients(self.numerators, self.denominator)

    def rounded(self, wanted: Array) -> tuple[Array, Array]:
        return self.nearest(), wanted

    def zeros(self) -> Array:
        return np.asarray(self.numerators == 0)

    def bounds(self) -> tuple[Array, Array]:
        return self.numerators, self.numerators

    def separately(self) -> Reals:
        """Give the same numbers, each with a denominator of its own."""
        return Reals(self.fractions())

    def log(self) -> Reals:
        return self.separately().log()

    def exp(self) -> Reals:
        return self.separately().exp()

    def sqrt(self) -> Reals:
        return self.separately().sqrt()
