"""The radii of `FloatBall`, and the constant γ."""

from fractions import Fraction
from typing import Any

import numpy as np

from exactclass.engine import frames
from exactclass.engine.balls import floats
from exactclass.engine.balls.expansion import Expansion
from exactclass.engine.balls.float_ball import FloatBall
from exactclass.engine.balls.floating import Floating
from exactclass.exact.ieee import times_power_of_two

from ..kernel.terms import ProofError
from ..rounding.lemmas import FLOAT32, FLOAT64
from ..rounding.reals import ONE, ZERO, Real, variable
from ..rounding.signed import Signed
from ..rounding.sizes import Count, Exponent, NotAllZero, Shape, Size
from ..rounding.stand_ins import numpy_with, standing_in
from ..rounding.symbol import is_infinite
from ..rounding.unknowns import MEAN
from .bound import Argument, bound
from .symbols import SMALLEST, count, off_by, refuse_unsummed, size

_ENTRY = "any entry"
_ANY_TERMS = "any entry, with 1 to 8 terms"
OPERANDS = "x and y are any real numbers in the operands' balls, whose terms and radii are any floats"


def midpoint(ball: Any) -> Real:
    return sum((term.value for term in ball.terms), ZERO)


def _ball(shape: Shape = (1, 1), radius: Any = None) -> tuple[Any, Real]:
    """Give any ball of one float, and any number in it."""
    mid: Any = Signed.unknown(variable(), shape=shape)
    radius = size(variable(), shape) if radius is None else radius
    return FloatBall.within(mid, radius), mid.value + off_by(radius.value)


def expansion(terms: int, bits: int = 416) -> tuple[Any, Real]:
    """Give any ball of so many floats, and any number in it."""
    parts: Any = tuple(Signed.unknown(variable()) for _ in range(terms))
    ball: Any = Expansion(parts, size(variable()), bits)
    return ball, midpoint(ball) + off_by(ball.radius.value)


def with_spare(room: Real) -> Real:
    """Give what `widened` certainly adds to a radius. The spare pays for the roundings in computing the room."""
    return room * (1 + 2.0**-49) + 2.0**-901


def holds(argument: Argument, words: str, ball: Any, truth: Real) -> None:
    refuse_unsummed(*ball.parts())
    argument.within(f"the result holds {words}", truth - midpoint(ball), ball.radius.also_least or ball.radius.value)


@bound("The constant γ", "every n up to 2^21 in float32 and 2^50 in float64", floats.gamma)
def gamma_is_large_enough(argument: Argument) -> None:
    """As computed in floats, `gamma` is at least γ_n/(1 − γ_n), and so at least γ_n."""
    argument.suppose("n is a count, and γ_n = nu/(1 − nu)")
    for precision, bits in (FLOAT32, 21), (FLOAT64, 50):
        n = count(bits)
        computed: Any = floats.gamma(n, float(precision.unit))
        exact = n.value * precision.unit / (1 - n.value * precision.unit)
        argument.at_most("γ_n/(1 − γ_n) ≤ gamma(n)", exact / (1 - exact), computed.value)
        too_many: Any = Count(variable(1 / precision.unit / 2, 2**52))
        argument.claim("it is infinite if nu ≥ 1/2", is_infinite(floats.gamma(too_many, float(precision.unit))))


@bound("Sums and products of balls", _ENTRY, FloatBall.plus, FloatBall.times, FloatBall.around, floats.raised)
def ball_arithmetic(argument: Argument) -> None:
    """The sum, difference and product of two balls hold those of all numbers in them."""
    argument.suppose(OPERANDS)
    (a, x), (b, y) = _ball(), _ball()
    holds(argument, "x + y", a + b, x + y)
    holds(argument, "x − y", a - b, x - y)
    holds(argument, "xy", a * b, x * y)


@bound("Matrix products and totals of balls", "every inner size n up to 2^40", FloatBall.product, FloatBall.total)
def ball_products(argument: Argument) -> None:
    """Each entry of a matrix product, or of a total, holds the true one, in whatever order the terms are added."""
    argument.suppose("x_k and y_k are any real numbers in the balls of a row and of a column")
    n = count(40)
    rows, columns = (
        [_ball(shape, radius) for radius in (NotAllZero(variable(), shape=shape).as_operand(), size(0, shape))]
        for shape in ((1, n), (n, 1))
    )
    for b, y in columns:
        for a, x in rows:
            holds(argument, "Σ x_k·y_k", a @ b, n.value * MEAN * x * y)
        holds(argument, "Σ y_k", b.total(), n.value * MEAN * y)


@bound("The reciprocal of a ball", _ENTRY, FloatBall.reciprocal)
def ball_reciprocal(argument: Argument) -> None:
    """The reciprocal holds that of each number in the ball, or is unknown if the ball reaches 0.

    A quotient is a product with it.
    """
    argument.suppose("x is any real number in the ball, whose midpoint is not 0")
    # The radius is t times the gap between the ball and 0. Both are multiples of the least float, so if t is tiny
    # and not 0, the gap is large.
    cases = (ZERO, SMALLEST), (variable(2.0**-1021), SMALLEST), (variable(0, 2.0**-1021), SMALLEST * 2.0**1021)
    for sign in 1, -1:
        for t, least_gap in cases:
            gap = variable(least_gap)
            mid: Any = Signed(sign * gap * (1 + t), size(gap * (1 + t))).as_operand()
            x = sign * gap * (1 + t * variable(0, 2))
            holds(argument, "1/x", FloatBall.within(mid, size(gap * t)).reciprocal(), 1 / x)
        magnitude = variable(SMALLEST)
        mid = Signed(sign * magnitude, size(magnitude))
        for radius in magnitude, magnitude + variable(SMALLEST):
            is_unknown = is_infinite(FloatBall.within(mid, size(radius)).reciprocal().radius)
            argument.claim("a ball that reaches 0 gives an infinite radius", is_unknown)


@bound("The root of a ball", _ENTRY, FloatBall.sqrt)
def ball_root(argument: Argument) -> None:
    """The root holds that of each number in the ball that has one."""
    argument.suppose("x ≥ 0 is any real number in the ball", "`fmin` gives either float, unless that is ∞ or NaN")
    root, gap = variable(SMALLEST**0.5), variable()
    # Each case has the root of the midpoint, or None if that is not positive; that of x; and that of the radius.
    for mid_root, true_root, choice in (
        *((root, each, 0) for each in (root + gap, root * variable(0, 1))),
        *((root + below, root + above, 1) for below, above in ((gap, ZERO), (ZERO, gap))),
        (gap, ZERO, 1),
        (None, gap, 1),
    ):
        mid: Any = Signed(-variable()).as_operand() if mid_root is None else size(mid_root * mid_root, root=mid_root)
        distance = true_root * true_root - mid.value
        distance = distance if distance.is_never_negative() else -distance
        # The radius is at least |x − midpoint|, which is at least the square of the gap between their roots.
        radius = size(distance + variable(), root=gap + variable() if choice else None)
        numpy = numpy_with(maximum=_not_below_zero, fmin=lambda *pair, choice=choice: pair[choice])
        with standing_in(np=numpy):
            holds(argument, "√x", FloatBall.within(mid, radius).sqrt(), true_root)


def _not_below_zero(mid: Signed | Size, limit: float) -> Size:
    if limit != 0:
        raise ProofError("a midpoint is moved to something other than 0")
    return mid if isinstance(mid, Size) else Size(0, root=ZERO)


class _Column(Size):
    """Any entry of a column whose largest is known."""

    def __init__(self, largest: Real) -> None:
        super().__init__(largest * variable(0, 1))
        self.largest = largest

    def max(self, axis: int, keepdims: bool, initial: float) -> Size:
        super().max(axis, keepdims, initial)
        return Size(self.largest)


@bound(
    "The ends of a ball",
    _ANY_TERMS,
    *(Floating.bounds, Floating.magnitude, Floating._reach, Floating.sizes, Floating.widened, Floating.blurred),
)
def ball_ends(argument: Argument) -> None:
    """The floats by which balls are compared lie on either side of all numbers in the ball. Widening keeps them in."""
    argument.suppose("x is any real number in the ball, w any float that is not negative, and e any exponent")
    argument.suppose("`frexp` gives an exponent e with 2^e above its argument")
    for terms in range(1, 9):
        (a, x), extra, power = expansion(terms), variable(), variable()
        lower, upper = a.bounds()
        argument.at_most("the lower end is at most x", lower.value, x)
        argument.at_most("the upper end is at least x", x, upper.value)
        argument.within("the magnitude is at least |x|", x, a.magnitude().value)
        with standing_in(np=numpy_with(frexp=lambda size: (None, Exponent(size.value + variable())))):
            argument.within("so is 2 to the power of the size", x, a.sizes().power)
        words = "all within w of x and a little more, when widened by w"
        holds(argument, words, a.widened(size(extra)), x + off_by(with_spare(extra)))
        largest = variable()
        a.magnitude = lambda largest=largest: _Column(largest)
        words = "all within 2^e times the column's largest magnitude of x, when blurred by e"
        holds(argument, words, a.blurred(Exponent(power)), x + off_by(power * largest))


class _Above(Signed):
    """An upper end, which is `gap` above the only float that may be taken from it."""

    lower: Signed
    gap: Real

    def __sub__(self, other: object) -> Any:
        if other is not self.lower:
            raise ProofError("something other than the lower end is subtracted")
        return Size(self.gap * (1 - FLOAT64.unit), lambda: self.gap * (1 + FLOAT64.unit))


@bound(
    "Scaling and converting a ball",
    _ANY_TERMS,
    *(Floating.scaled, FloatBall.of, FloatBall.between, FloatBall.__abs__, frames._rounded_once, times_power_of_two),
)
def ball_conversions(argument: Argument) -> None:
    """A ball still holds its numbers when it is scaled, or shortened to one float. So does one that is made afresh."""
    argument.suppose("x is any real number in the ball, or between the two ends, or whose nearest float is given")
    for terms in range(1, 9):
        a, x = expansion(terms)
        for power in ONE, variable():
            holds(argument, "2^e·x", a.scaled(Exponent(power)), x * power)
        holds(argument, "x, when shortened", FloatBall.of(a), x)
    nearest: Any = Signed.unknown(magnitude := variable())
    x = nearest.value + off_by(magnitude * FLOAT64.unit + FLOAT64.underflow)
    for ball in FloatBall.around(nearest), frames._rounded_once(nearest):
        holds(argument, "x, given its nearest float", ball, x)
    upper: Any = _Above(off_by(variable())).as_operand()
    upper.gap = variable()
    upper.lower = Signed(upper.value - upper.gap)
    holds(
        argument, "x, given two ends", FloatBall.between(upper.lower, upper), upper.value - upper.gap * variable(0, 1)
    )
    # The sizes of x and of the midpoint differ by no more than the two do, whatever their signs.
    for sign in 1, -1:
        magnitude, radius = variable(), variable()
        mid: Any = Signed(sign * magnitude, size(magnitude)).as_operand()
        holds(argument, "|x|", abs(FloatBall.within(mid, size(radius))), magnitude + off_by(radius))
    exponents = np.arange(-1022, 1023)
    found = times_power_of_two(1.0, exponents).tolist(), [times_power_of_two(1.0, int(e)).item() for e in exponents]
    powers = [Fraction(2) ** int(e) for e in exponents]
    argument.claim("each power of two that `times_power_of_two` makes by itself is exact", found == (powers, powers))
