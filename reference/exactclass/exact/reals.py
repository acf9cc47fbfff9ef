"""Matrices of exact scalars that may hold logs, roots and exponentials."""

from collections.abc import Callable
from fractions import Fraction
from typing import Protocol, Self, runtime_checkable

import numpy as np

from . import closed_forms
from .closed_forms import Real
from .number import Array, Number, Operand
from .rounding import nearest_float


@runtime_checkable
class _HasFractions(Protocol):
    """A `Rational`, whose module imports this one."""

    def fractions(self) -> Array: ...


class Reals(Number):
    """A matrix of `closed_forms`. Every question about it is answered exactly."""

    precedence = 0

    def __init__(self, values: Array) -> None:
        self.values = values

    def parts(self) -> tuple[Array, ...]:
        return (self.values,)

    def with_parts(self, *parts: Array) -> Self:
        return type(self)(*parts)

    def constant(self, value: Operand) -> Self:
        if isinstance(value, type(self)):
            return value
        if isinstance(value, _HasFractions):
            return self.with_parts(value.fractions())
        return self.with_parts(np.atleast_2d(np.asarray(value)).astype(object))._each(Fraction)

    def _each(self, function: Callable[..., Real]) -> Self:
        return self.with_parts(np.frompyfunc(function, 1, 1)(self.values))

    def item(self) -> Real:
        value: Real = self.values.item()
        return value

    def __neg__(self) -> Self:
        return self.with_parts(-self.values)

    def __abs__(self) -> Self:
        return self._each(lambda value: value * closed_forms.sign(value))

    def plus(self, other: Self) -> Self:
        return self.with_parts(self.values + other.values)

    def times(self, other: Self) -> Self:
        return self.with_parts(self.values * other.values)

    def product(self, other: Self) -> Self:
        return self.with_parts(self.values @ other.values)

    def total(self) -> Self:
        return self.with_parts(self.values.sum(axis=-2, keepdims=True) + Fraction(0))

    def reciprocal(self) -> Self:
        return self._each(closed_forms.reciprocal)

    def log(self) -> Self:
        return self._each(closed_forms.log)

    def exp(self) -> Self:
        return self._each(closed_forms.exp)

    def sqrt(self) -> Self:
        return self._each(closed_forms.sqrt)

    def bounds(self) -> tuple[Array, Array]:
        return self.values, self.values

    def rounded(self, wanted: Array) -> tuple[Array, Array]:
        floats = np.zeros(self.shape)
        floats[wanted] = [nearest_float(value) for value in self.values[wanted]]
        return floats, wanted
