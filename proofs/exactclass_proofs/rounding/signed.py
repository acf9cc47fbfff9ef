"""Symbols for midpoints. Each keeps its exact value, as a polynomial in the inputs and in the errors of rounding."""

from collections.abc import Callable
from copy import copy as shallow_copy
from fractions import Fraction
from math import prod
from typing import Any, Self

from ..kernel.terms import ProofError
from . import unknowns
from .lemmas import FLOAT64, PRECISIONS, Precision, use
from .reals import ONE, ZERO, Real, variable
from .sizes import Count, Exponent, Shape, Size, broadcast, is_power_of_two, is_same, is_single, no_upper_bound
from .symbol import Symbol, require_intact
from .unknowns import MEAN


class Signed(Symbol):
    """A float of either sign, or any entry of an array of them."""

    strides = (1,)

    def __init__(
        self, value: Real, size: Size | None = None, precision: Precision = FLOAT64, shape: Shape = (1, 1)
    ) -> None:
        self.value, self._size, self.precision, self.shape = value, size, precision, shape
        self._most: Callable[[], Real] = lambda: unknowns.size_bound(value)

    @classmethod
    def unknown(cls, size: Real, precision: Precision = FLOAT64, shape: Shape = (1, 1)) -> Self:
        """Give any float of exactly that size."""
        return cls(unknowns.of_size(lambda: size), Size(size, shape=shape), precision, shape).as_operand()

    @staticmethod
    def of(operand: "Signed | Size") -> "Signed":
        return operand if isinstance(operand, Signed) else Signed(operand.value, operand.pinned(), shape=operand.shape)

    def _met(self, operand: "Signed | Size | float") -> "Signed":
        """Take the other operand as NumPy does: one of Python's floats is first rounded to this array's type."""
        if isinstance(operand, int | float):
            return -self._met(-operand) if operand < 0 else self._met(Size(operand).as_array(False))
        is_weak = isinstance(operand, Size) and not operand.is_array
        return Signed.of(operand).astype(self.precision.dtype) if is_weak else Signed.of(operand)

    @property
    def entries(self) -> Real:
        """How many times η a rounding can lose to underflow."""
        return ONE

    def __abs__(self) -> Size:
        """A size that is not known is a new variable, by which the rounding that made this float is then bounded."""
        require_intact(self)
        if self.precision is not FLOAT64:
            raise ProofError("arithmetic on sizes is modelled only in float64")
        if self._size is None:
            self._size = Size(variable(), shape=self.shape)
        return self._size

    def bound(self) -> Real:
        """Bound the size."""
        return self._most() if self._size is None else self._size.most()

    def _made(self, other: "Signed", exact: Real, error: Callable[[], Real]) -> "Signed":
        use("rounding")
        require_intact(self, other)
        if isinstance(self, Block) != isinstance(other, Block):
            raise ProofError("a number meets each entry of a vector")
        shape = broadcast(self.shape, other.shape)
        kind = type(other if isinstance(other, Block) or is_single(self.shape) else self)
        return kind(exact + unknowns.of_size(error), None, _wider(self, other), shape)

    def _scaled(self, factor: float) -> Self:
        require_intact(self)
        scaled = shallow_copy(self)
        scaled.is_operand = False
        scaled.value, scaled._size = self.value * factor, None if self._size is None else self._size * abs(factor)
        scaled._most = lambda: self._most() * abs(factor)
        return scaled

    def __neg__(self) -> Self:
        return self._scaled(-1)

    def __add__(self, operand: "Signed | Size | float") -> "Signed":
        other = self._met(operand)

        def error() -> Real:
            return (self.bound() + other.bound() if total._size is None else total.bound()) * total.precision.unit

        total = self._made(other, self.value + other.value, error)
        total._most = lambda: (self.bound() + other.bound()) * (1 + total.precision.unit)
        return total

    __radd__ = __add__

    def __sub__(self, other: "Signed | Size | float") -> "Signed":
        return self + -self._met(other)

    def __rsub__(self, other: "Size | float") -> "Signed":
        return -self + other

    def _stored(self, result: "Signed") -> Any:
        return self.overwritten_by(result.astype(self.precision.dtype))

    def __iadd__(self, other: "Signed | Size | float") -> Any:
        return self._stored(self + other)

    def __isub__(self, other: "Signed | Size | float") -> Any:
        return self._stored(self - other)

    def __imul__(self, other: "Signed | Size | float") -> Any:
        return self._stored(self * other)

    def __mul__(self, operand: "Signed | Size | float") -> "Signed":
        if isinstance(operand, int | float):
            if not (is_power_of_two(operand) and abs(operand) >= 1):
                raise ProofError("only exact multiples of a midpoint are modelled")
            return self._scaled(operand)
        other = self._met(operand)
        precision = _wider(self, other)

        def error() -> Real:
            return self.bound() * other.bound() * precision.unit + product.entries * precision.underflow

        product = self._made(other, self.value * other.value, error)
        if type(product) is Signed and precision is FLOAT64 and self._size is not None and other._size is not None:
            product._size = self._size * other._size
        return product

    def __rtruediv__(self, other: float) -> "Signed":
        exact, size = other / self.value, abs(other) / abs(self)
        quotient = self._made(self, exact, lambda: unknowns.size_bound(exact) * FLOAT64.unit + FLOAT64.underflow)
        assert isinstance(size, Size) and self.precision is FLOAT64
        quotient._size = size
        return quotient

    def astype(self, dtype: type, copy: bool = True) -> Self:
        precision = PRECISIONS[dtype]
        require_intact(self)
        if precision is self.precision:
            return self
        if precision.unit <= self.precision.unit:
            return type(self)(self.value, self._size, precision, self.shape)
        use("rounding")
        is_normal = type(self) is Signed and self._size is not None and _is_normal(self._size, precision)
        loss = ZERO if is_normal else self.entries * precision.underflow
        error = unknowns.of_size(lambda: self.bound() * precision.unit + loss)
        return type(self)(self.value + error, None, precision, self.shape)

    def sum(self, axis: int, keepdims: bool) -> "Signed":
        require_intact(self)
        count = Count.of(self.shape[axis]).value
        error = count * MEAN * self.bound() * self.precision.gamma(count - 1)
        return Signed(count * MEAN * self.value + unknowns.of_size(lambda: error), None, self.precision)

    def __matmul__(self, other: "Signed") -> "Signed":
        count = Count.of(self.shape[-1]).value
        return dot_product([(self, other)], count, weight=count * MEAN)


class Block(Signed):
    """A whole vector or matrix. Its size is the Euclidean length of all its entries.

    A product of two vectors stands for their inner product. That is symmetric and bilinear, and a product with a matrix
    is bilinear, so terms that cancel in a polynomial do cancel.
    """

    @property
    def entries(self) -> Real:
        use("norms")
        return prod((Count.of(length).value for length in self.shape), start=ONE)

    @property
    def T(self) -> Self:
        require_intact(self)
        turned = shallow_copy(self)
        turned.shape = self.shape[::-1]
        return turned.as_operand()

    def reshape(self, *shape: object) -> Self:
        """Stacks are not modelled, so joining or splitting one changes nothing."""
        return self

    def __abs__(self) -> Size:
        raise ProofError("the code takes the entries of a vector apart")

    def __matmul__(self, other: Signed) -> Signed:
        if not is_same(other.shape, (self.shape[1], 1)):
            raise ProofError("a matrix is multiplied by something other than a column of its width")
        rows, inner = (Count.of(each).value for each in self.shape)
        product = dot_product([(self, other)], inner, results=rows)
        return Block(product.value, None, product.precision, (self.shape[0], 1))


def dot_product(pairs: list[tuple[Signed, Signed]], count: Real, weight: Real = ONE, results: Real = ONE) -> Signed:
    """Add up `count` products in any order. They are those of the pairs, each taken `weight` times."""
    require_intact(*(each for pair in pairs for each in pair))
    precision = min((_wider(*pair) for pair in pairs), key=lambda each: each.unit)
    if any(isinstance(left, Block) for left, _ in pairs):
        use("norms")
    exact = sum((left.value * right.value for left, right in pairs), ZERO)
    sizes = sum((left.bound() * right.bound() for left, right in pairs), ZERO)
    error = precision.gamma(count) * weight * sizes + count * results * 2 * precision.underflow
    return Signed(weight * exact + unknowns.of_size(lambda: error), None, precision)


class SumOfSquares(Size):
    """The inner product of a vector with itself, as it is computed in the vector's type and then taken as a float64."""

    def __init__(self, vector: Block, roundings: Real) -> None:
        require_intact(vector)
        precision, length = vector.precision, ZERO if vector._size is None else vector._size.least
        least = length * length * (1 - precision.gamma(roundings)) - vector.entries * 2 * precision.underflow
        super().__init__(least, no_upper_bound)
        self.vector, self.roundings = vector, roundings


def _wider(first: Signed, second: Signed) -> Precision:
    return min(first.precision, second.precision, key=lambda each: each.unit)


def _is_normal(size: Size, precision: Precision) -> bool:
    return unknowns.is_never_negative(size.least - precision.least_normal)


def times_power_of_two(value: Signed | Size, exponent: Exponent | int) -> Signed | Size:
    use("scaling")
    power = exponent.power if isinstance(exponent, Exponent) else Real.of(Fraction(2) ** exponent)
    if isinstance(value, Size):
        return value * Size(power)
    require_intact(value)
    lost = unknowns.of_size(lambda: value.entries * FLOAT64.underflow)
    return type(value)(value.value * power + lost, shape=value.shape)


def two_sum(first: Signed, second: Signed) -> tuple[Signed, Signed]:
    """The rest is any float at all, as no bound rests on its size."""
    use("two-sum")
    require_intact(first, second)
    rest = Signed.unknown(variable())
    return Signed(first.value + second.value - rest.value), rest


def two_product(first: Signed, second: Signed) -> tuple[Signed, Signed]:
    use("two-product")
    require_intact(first, second)
    rest, lost = Signed.unknown(variable()), unknowns.of_size(lambda: Real.of(7 * FLOAT64.underflow))
    return Signed(first.value * second.value - rest.value + lost), rest
