"""Bounds around exact arithmetic on whole numbers: the products of expansions by digits, and long balls."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from types import SimpleNamespace
from typing import Any

from exactclass.engine.balls.expansion import Expansion
from exactclass.engine.balls.long_ball import LongBall
from exactclass.exact import digits

from ..kernel.terms import ProofError
from ..rounding.reals import Real, variable
from ..rounding.signed import Signed
from ..rounding.sizes import Count, Exponent
from ..rounding.stand_ins import numpy_with, standing_in
from ..rounding.unknowns import MEAN
from .balls import expansion, holds
from .bound import Argument, bound
from .members import absolute
from .symbols import off_by, size

_DIGIT = Fraction(1, 2**digits.BITS)


@dataclass(frozen=True, eq=False)
class _Cut:
    """Digits, which are known by the number that they stand for."""

    value: Real

    @classmethod
    def of_floats(cls, floats: Signed, top: int, depth: int) -> "_Cut":
        return cls(floats.value + off_by(Real.of(2**top * _DIGIT**depth)))

    def __add__(self, other: "_Cut") -> "_Cut":
        return _Cut(self.value + other.value)

    def __mul__(self, power_of_two: float) -> Signed:
        return Signed(self.value * power_of_two)


def _cuts(argument: Argument, terms: int, depth: int) -> None:
    ball, x = expansion(terms)
    ball.radius.size = 1
    with standing_in(np=numpy_with(frexp=lambda reach: (None, Exponent(reach.least + variable()))), Digits=_Cut):
        found = ball._columns(depth)
    scaled = x / found.exponents.power
    argument.within("a scaled entry is below 1 − 2^-17 in size", scaled, Real.of(1 - 2.0**-17))
    argument.within("it is within its column's error of its digits", scaled - found.digits.value, found.error.value)


class _Length(Count):
    """The length of a column. Its bits only choose how many digits are kept."""

    def __rmul__(self, other: Any) -> Any:
        return SimpleNamespace(bit_length=lambda: 30)


def _multiplies(argument: Argument, bits: int, is_each_with_each: bool) -> None:
    length, largest = _Length(variable(1, 2**40)), 2.0**23
    errors, powers, entries = [variable(), variable()], [variable(), variable()], [off_by(Real.of(1)) for _ in "xy"]
    cuts = [SimpleNamespace(value=x + off_by(ρ), bound=largest) for x, ρ in zip(entries, errors, strict=True)]

    def multiplied(left: Any, right: Any, contract: object, depth: int) -> SimpleNamespace:
        # Of the places 0 to 1 − d of each factor, 2d − 1 − s pairs add up to −s. Place 0 is in units of 2^-20.
        pairs = sum((2 * depth - 1 - s) * _DIGIT**s for s in range(depth, 2 * depth - 1))
        left_out = off_by(Real.of(pairs * Fraction(largest * largest) / 2**40))
        whole, first = length.value * MEAN * (left.value * right.value + left_out), variable()
        return SimpleNamespace(places={0: _Cut(first * 2**40), -1: _Cut((whole - first) * 2**61)}, exponent=-40)

    def operand(index: int) -> Any:
        columns = SimpleNamespace(digits=cuts[index], exponents=Exponent(powers[index]), error=size(errors[index]))
        return SimpleNamespace(shape=(length, 1), bits=bits, _columns=lambda _: columns, gathered=Expansion.gathered)

    exact = SimpleNamespace(BITS=digits.BITS, multiplied=multiplied, inner_products=None, dots=None)
    with standing_in(digits=exact):
        found = Expansion._contracted(operand(0), operand(1), is_each_with_each)
    holds(argument, "Σ x_k·y_k", found, length.value * MEAN * entries[0] * entries[1] * powers[0] * powers[1])


@bound("Matrix products of expansions", "every inner size up to 2^40", Expansion._columns, Expansion._contracted)
def sliced_products(argument: Argument) -> None:
    """Columns are scaled and cut into digits, which are multiplied exactly. The radius pays for what is left out."""
    argument.suppose(
        "x_k and y_k are any real numbers in the balls of two columns",
        "`Digits` cuts and multiplies as its documentation says, and passes no carry on from place 0",
    )
    for terms, depth in product((1, 2, 8), (4, 22)):
        _cuts(argument, terms, depth)
    for bits, is_each_with_each in product(range(63, 420, digits.BITS), (False, True)):
        _multiplies(argument, bits, is_each_with_each)


@dataclass(frozen=True, eq=False)
class _Whole:
    """An entry of an array of Python's integers, in which a sum along a row or a column has `length` terms."""

    value: Real
    size: Real | None = None
    length: Real | None = None
    axis: int = 0

    def __add__(self, other: "_Whole | int") -> "_Whole":
        return _Whole(self.value + (other.value if isinstance(other, _Whole) else other), None, self.length, self.axis)

    def __sub__(self, other: "_Whole") -> "_Whole":
        return _Whole(self.value - other.value)

    def __mul__(self, other: "_Whole") -> "_Whole":
        return _Whole(self.value * other.value)

    def __abs__(self) -> "_Whole":
        return _Whole(self.size or absolute(self.value), None, self.length, self.axis)

    def __rshift__(self, bits: Exponent | int) -> "_Whole":
        """Rounding down loses less than 1, and in halving at most a half."""
        power = bits.power if isinstance(bits, Exponent) else Real.of(2**bits)
        return _Whole((self.value - (power - 1) * variable(0, 1)) / power)

    def _along(self, axis: int) -> Real:
        if axis != self.axis or self.length is None:
            raise ProofError("a sum or a maximum is taken along the wrong axis")
        return self.length

    def sum(self, axis: int, **_: object) -> "_Whole":
        return _Whole(self._along(axis) * MEAN * self.value)

    def max(self, axis: int, **_: object) -> "_Whole":
        self._along(axis)
        return _Whole(self.value + variable())


def _long_ball(unit: Real, length: Real | None = None, axis: int = 0) -> tuple[Any, Real]:
    magnitude, radius = variable(), variable()
    parts: Any = _Whole(off_by(magnitude), magnitude, length, axis), _Whole(radius, None, length, axis), Exponent(unit)
    return LongBall(*parts), parts[0].value + off_by(radius)


def _holds(argument: Argument, words: str, ball: Any, truth: Real) -> None:
    argument.within(f"the result holds {words}", truth - ball.mid.value, ball.radius.value)


@bound(
    "Long balls",
    "any entry, inner size and precision",
    *(LongBall.plus, LongBall.times, LongBall.product, LongBall._rescaled, LongBall.total),
    *(LongBall.bounds, LongBall._monotonic, LongBall.blurred),
)
def long_balls(argument: Argument) -> None:
    """In units of 2^-bits, sums, products and monotonic functions of long balls hold those of all numbers in them."""
    argument.suppose("x and y are any real numbers in the balls, and f is computed to within its error")
    unit, n = variable(1), variable(1)
    (a, x), (b, y) = _long_ball(unit, n, axis=-1), _long_ball(unit, n, axis=-2)
    _holds(argument, "x + y", a.plus(b), x + y)
    _holds(argument, "xy", a.times(b), x * y / unit)
    with standing_in(integer_product=lambda left, right: _Whole(n * MEAN * left.value * right.value)):
        _holds(argument, "Σ x_k·y_k", a.product(b), n * MEAN * x * y / unit)
    _holds(argument, "Σ y_k", b.total(), n * MEAN * y)
    lower, upper = a.bounds()
    argument.at_most("the lower end is at most x", lower.value, x)
    argument.at_most("the upper end is at least x", x, upper.value)
    share, reach = variable(1), b.mid.size + b.radius.value
    _holds(argument, "all within 2^e·|y| of y, when blurred", b.blurred(-Exponent(share)), y + off_by(reach / share))

    # The computed values at the two ends are `gap` apart, and each is within the error of the true one.
    for sign in 1, -1:
        first, gap, error = off_by(variable()), variable(), variable()
        values = iter([_Whole(first), _Whole(first + sign * gap)])
        with standing_in(np=numpy_with(frompyfunc=lambda *_, values=values: lambda end: next(values))):
            found = a._monotonic(None, _Whole(error))
        for end in first, first + sign * gap:
            _holds(argument, "f at both ends, and so f(x)", found, end + off_by(error))
