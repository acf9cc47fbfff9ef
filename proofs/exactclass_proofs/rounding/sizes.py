"""Symbols for the floats that are not negative: radii, lengths and counts. Each keeps a lower and an upper bound."""

from collections.abc import Callable
from copy import copy
from fractions import Fraction
from functools import cache, cached_property
from math import frexp, inf
from typing import Any, NoReturn, Self, TypeAlias

import numpy as np

from ..kernel.terms import ProofError
from . import unknowns
from .lemmas import FLOAT64, use
from .reals import Exact, Real, variable
from .symbol import Open, Symbol, Truth, is_infinite, require_intact
from .unknowns import MEAN

# A root that is known to be this large keeps its products clear of underflow.
_SMALL_ROOT = Fraction(1, 2**30)
_U = FLOAT64.unit
Shape: TypeAlias = "tuple[int | Count, ...]"


def is_single(shape: Shape) -> bool:
    """Tell whether there is only one entry along these axes."""
    return all(isinstance(length, int) and length == 1 for length in shape)


def is_same(first: Shape, second: Shape) -> bool:
    return all(a is b or is_single((a, b)) for a, b in zip(first, second, strict=True))


def broadcast(first: Shape, second: Shape) -> Shape:
    """Give the shape of an entrywise result. A symbol stands for one entry, so it cannot meet each entry of another."""
    if not (is_single(first) or is_single(second) or is_same(first, second)):
        raise ProofError("arrays of different shapes meet")
    return second if is_single(first) else first


def _underflow(least: Real) -> Fraction:
    """Give η, or 0 for an exact result that is known to be in the normal range."""
    return Fraction(0) if (least - FLOAT64.least_normal).is_never_negative() else FLOAT64.underflow


def is_power_of_two(value: object) -> bool:
    return isinstance(value, int | float) and abs(frexp(value)[0]) == 0.5


class Size(Symbol):
    """A float64 from `least` to `most()`, or any entry of an array of them. Without `most` it is exactly `least`.

    It is never negative, though `least` may be. If its exact `root` is given, that is used when one is taken.

    Attributes
    ----------
    is_array
        False for one of Python's floats, which NumPy rounds to float32 if it meets an array of that type.
    unrounded, additions
        For a sum of sizes, a lower bound on what it would be if no addition were rounded, and how many there were.
    also_least
        A second lower bound, which underflow does not spoil.
    """

    strides, is_array, additions = (1,), True, 0
    unrounded: Real | None = None
    also_least: Real | None = None

    def __init__(
        self, least: Exact, most: Callable[[], Real] | None = None, shape: Shape = (1, 1), root: Real | None = None
    ) -> None:
        self.least, self.shape, self.root, self.is_exact = Real.of(least), shape, root, most is None
        self.most = cache(most or (lambda: self.least))
        if unknowns.signless_in(self.least) or (self.is_exact and not self.least.is_never_negative()):
            raise ProofError("a bound may be negative")

    @cached_property
    def value(self) -> Real:
        return self.least if self.is_exact else unknowns.between(self.least, self.most)

    def pinned(self) -> "Size":
        """Give the same float as one unknown, so that what is computed from it stays tied to it."""
        require_intact(self)
        return Size(self.value, shape=self.shape)

    def as_array(self, is_array: bool = True) -> "Size":
        if self.is_array == is_array:
            return self
        converted = copy(self)
        converted.is_array = is_array
        return converted

    @property
    def is_zero(self) -> bool:
        return self.is_exact and not self.least.numerator

    def _rounded(
        self, other: "Size", least: Real, most: Callable[[], Real], unit: Fraction = _U, loss: Fraction = Fraction(0)
    ) -> "Size":
        use("rounding")
        require_intact(self, other)
        shape = broadcast(self.shape, other.shape)
        if not (unit or loss) and self.is_exact and other.is_exact:
            result = Size(least, shape=shape)
        else:
            result = Size(least * (1 - unit) - loss, lambda: most() * (1 + unit) + loss, shape)
        return result.as_array(self.is_array or other.is_array)

    def __add__(self, operand: Any) -> Any:
        if is_infinite(operand):
            return inf
        if (other := _as_size(operand)) is None:
            return NotImplemented
        if self.is_zero or other.is_zero:
            return other if self.is_zero else self
        total = self._rounded(other, self.least + other.least, lambda: self.most() + other.most())
        if self.is_array and other.is_array:  # a floor that is added makes the first lower bound the better one
            total.unrounded = self._terms_at_least() + other._terms_at_least()
            total.additions = max(self.additions, other.additions) + 1
        return total

    def _terms_at_least(self) -> Real:
        return self.unrounded or self.also_least or self.least

    def __iadd__(self, operand: Any) -> Any:
        total = self + operand
        return self.overwritten_by(total) if self.is_array and total is not self else total

    def __imul__(self, operand: Any) -> Any:
        return self.overwritten_by(self * operand) if self.is_array else self * operand

    def __isub__(self, operand: Any) -> NoReturn:
        raise ProofError("the code lowers a bound in place")

    __itruediv__ = __isub__

    def __mul__(self, operand: Any) -> "Size":
        if (other := _as_size(operand)) is None:
            return NotImplemented
        if self.is_zero or other.is_zero:
            return self if self.is_zero else other
        least, unit = _least_product(self.least, other.least), Fraction(0) if is_power_of_two(operand) else _U
        loss = Fraction(0) if is_power_of_two(operand) and operand >= 1 else _underflow(least)
        product = self._rounded(other, least, lambda: self.most() * other.most(), unit, loss)
        # This factor makes up for every rounding. The product underflows only if the sum is subnormal, and so is exact.
        if other.is_exact and (other.least * (1 - _U) ** (self.additions + 1) - 1).is_never_negative():
            product.also_least = self._terms_at_least()
        return product

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, operand: Any) -> Symbol:
        """Nothing is known of a quotient or a difference that may not be a size."""
        if (other := _as_size(operand)) is None or not other.least.is_positive():
            return Symbol()
        if self.is_zero:
            return self
        least = self.least / other.most()
        return self._rounded(other, least, lambda: self.most() / other.least, loss=_underflow(least))

    def __rtruediv__(self, other: float) -> Symbol:
        return Size(other).as_array(False) / self

    def __sub__(self, operand: Any) -> Symbol:
        if (other := _as_size(operand)) is None:
            return NotImplemented
        if not (least := self.least - other.most()).is_never_negative():
            return Symbol()
        return self._rounded(other, least, lambda: self.most() - other.least)

    def __rsub__(self, other: float) -> Symbol:
        return Size(other).as_array(False) - self

    def __lt__(self, operand: "Size | float") -> Truth:
        if is_infinite(operand):
            return np.True_
        other = operand if isinstance(operand, Size) else Size(operand)
        try:
            if (other.least - self.most()).is_positive():
                return np.True_
            return np.False_ if (self.least - other.most()).is_never_negative() else Open()
        except ProofError:  # one of them has no upper bound
            return Open()

    def __le__(self, limit: float) -> Truth:
        return ~(Size(limit) < self)

    def __gt__(self, limit: float) -> Truth:
        return np.True_ if limit < 0 else Size(limit) < self

    def __ge__(self, limit: float) -> Truth:
        return ~(self < limit)

    def __abs__(self) -> Self:
        return self

    @property
    def mT(self) -> Self:
        return self

    def max(self, axis: int, keepdims: bool, initial: float) -> "Size":
        """The largest entry of a column is at least this one."""
        if axis != -2:
            raise ProofError("the largest entry is not that of a column")
        return Size(self.least + variable())

    def any(self) -> Truth:
        return np.False_ if self.is_zero else Open()

    def sqrt(self) -> "Size":
        if (root := self.root) is not None:
            return self._rounded(self, root, lambda: root).as_array()
        return self._rounded(self, _root_of(self.least), no_upper_bound).as_array()

    def sum(self, axis: int = -2, keepdims: bool = False) -> "Size":
        require_intact(self)
        count = Count.of(self.shape[axis]).value
        rounding, terms = FLOAT64.gamma(count - 1), count * MEAN
        return Size(terms * self.least * (1 - rounding), no_upper_bound)

    def __matmul__(self, other: "Size") -> "Size":
        require_intact(self, other)
        count = Count.of(self.shape[-1]).value
        exact = count * MEAN * _least_product(self.least, other.least)
        return Size(exact * (1 - FLOAT64.gamma(count)) - count * 2 * FLOAT64.underflow, no_upper_bound)


class NotAllZero(Size):
    """Any entry of an array of which some entry is not 0. A proof that takes one has to try zeros as well."""

    def any(self) -> Truth:
        return np.True_


class Count(Size):
    """A whole number below 2^53, so that sums and whole multiples are exact."""

    is_array = False

    def __init__(self, count: Exact, root: Real | None = None) -> None:
        super().__init__(count, root=root)
        if not (2**53 - self.least).is_positive():
            raise ProofError("a count may be too large to be exact")

    @staticmethod
    def of(count: "int | Count") -> "Count":
        return count if isinstance(count, Count) else Count(count)

    def __add__(self, other: Any) -> Any:
        return Count(self.value + Count.of(other).value) if isinstance(other, int | Count) else super().__add__(other)

    def __mul__(self, other: Any) -> Size:
        return Count(self.value * Count.of(other).value) if isinstance(other, int | Count) else super().__mul__(other)

    __radd__, __rmul__ = __add__, __mul__


class Exponent(Symbol):
    """A whole number e, which is known by the `power` 2^e."""

    def __init__(self, power: Real) -> None:
        self.power = power

    @property
    def T(self) -> Self:
        return self

    mT = T

    def any(self) -> Truth:
        """Only the exponents that are given as 1 are all 0, so a proof has to try those as well."""
        return np.bool_((self.power - 1).numerator)

    def __neg__(self) -> "Exponent":
        return Exponent(1 / self.power)

    def __add__(self, other: "int | Exponent") -> "Exponent":
        return Exponent(self.power * (other.power if isinstance(other, Exponent) else Fraction(2) ** other))

    def __sub__(self, other: int) -> "Exponent":
        return self + -other

    def __rsub__(self, other: int) -> "Exponent":
        return -self + other


def _as_size(operand: object) -> Size | None:
    if isinstance(operand, int | float):
        return Size(operand).as_array(isinstance(operand, np.generic))
    return operand if isinstance(operand, Size) else None


def no_upper_bound() -> NoReturn:
    raise ProofError("an upper bound is needed where only a lower one is kept")


def _least_product(first: Real, second: Real) -> Real:
    """Bound xy from below, given x ≥ max(first, 0) and y ≥ max(second, 0).

    The product of the bounds will do unless both are negative. So take off the most that it can then be.
    """
    if first.is_never_negative() or second.is_never_negative():
        return first * second
    a, b = (Real({m: -c for m, c in each.numerator.items() if c < 0}, each.factors) for each in (first, second))
    return first * second - a * b


_roots: dict[object, Real] = {}


def _root_of(least: Real) -> Real:
    """Give the root of max(least, 0). It is the same unknown each time, so that a product of two is `least` again."""
    key = frozenset(least.numerator.items()), frozenset(least.factors.items())
    if key not in _roots:
        low = _SMALL_ROOT if (least - _SMALL_ROOT**2).is_never_negative() else 0
        _roots[key] = unknowns.between(least, no_upper_bound, power=2, low=low)
    return _roots[key]
