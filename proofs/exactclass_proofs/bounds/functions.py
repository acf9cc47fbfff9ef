"""The exponential and the log of a ball of floats, which give the log of a prior or a determinant, and the odds."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from math import ceil, factorial, isqrt, prod
from types import SimpleNamespace
from typing import Any

import numpy as np

from exactclass.engine.balls import FLOAT, FloatBall, floating
from exactclass.engine.balls.floating import Floating
from exactclass.exact.ieee import times_power_of_two

from ..rounding.lemmas import use
from ..rounding.reals import ONE, ZERO, Real, variable
from ..rounding.stand_ins import NUMPY, numpy_with, standing_in
from ..rounding.symbol import Symbol, is_infinite
from .balls import with_spare
from .bound import Argument, bound
from .expansions import within_room
from .members import BALLS_HOLD, Member
from .symbols import off_by

_STEPS = 4096


class _Guess(Symbol):
    """A float that is made from the first term of a ball. Any value will do."""

    def __abs__(self) -> "_Guess":
        return self

    def __truediv__(self, other: object) -> "_Guess":
        return self


@dataclass(frozen=True, eq=False)
class _Steps:
    """The whole number n of steps, or `what` is made of it: its remainder, or its quotient with something added."""

    what: tuple[object, ...] = ()

    def astype(self, dtype: type) -> "_Steps":
        assert dtype is np.int64
        return self

    def __and__(self, mask: int) -> "_Steps":
        return _Steps((*self.what, "mod", mask + 1))

    def __rshift__(self, bits: int) -> "_Steps":
        return _Steps((*self.what, "div", 2**bits))

    def __add__(self, exponent: object) -> "_Steps":
        return _Steps((*self.what, "plus", exponent))


@dataclass(frozen=True, eq=False)
class _Power(Member):
    """The table of powers, or an entry of it, with the index and the scaling that led there."""

    made: tuple[object, ...] = ()

    def __getitem__(self, index: tuple[int, _Steps]) -> "_Power":
        return replace(self, made=(*self.made, index[0], *index[1].what))

    def scaled(self, exponent: _Steps) -> "_Power":
        return replace(self, made=(*self.made, "times 2 to", *exponent.what))


def _where(condition: Any, chosen: Any, otherwise: Any) -> Any:
    return chosen if isinstance(chosen, _Guess) else NUMPY.where(condition, chosen, otherwise)


def _split(r: Real, bits: int, remainder: Real) -> tuple[Any, Any, Any, int]:
    """Split the exponential of r + n·step. Give the power, g, the radius for the remainder, and the last order."""
    shift, orders, radii = variable(), list[int](), list[Any]()

    class Number(Member):
        terms = (_Guess(),)

        def with_parts(self, mid: Any, radius: Any) -> Member:
            """Make a ball about 0, which holds the remainder if its radius is large enough."""
            assert mid.is_zero
            radii.append(radius)
            return Member(remainder)

    class Step(Number):
        def __mul__(self, steps: Any) -> Any:
            assert isinstance(steps, _Steps) and not steps.what
            return Member(shift)

    def inverse_factorial(kind: type, order: int, bits: int) -> Member:
        orders.append(order)
        return Number(Real.of(Fraction(1, factorial(order))))

    numpy = numpy_with(rint=lambda _: _Steps(), int64=np.int64, where=_where)
    with standing_in(np=numpy, _powers=lambda *_: (Step(ZERO), _Power(ZERO)), _inverse_factorial=inverse_factorial):
        arguments: Any = Number(r + shift, bits=bits), "e"
        power, growth = Floating._exponential(*arguments)
    (radius,) = radii
    return power, growth, radius, max(orders)


@bound("The exponential", "any entry, at every precision from 53 to 416 bits", Floating._exponential, Floating.exp)
def ball_exponential(argument: Argument) -> None:
    """The exponential is a power of 2 from the table, times a series whose remainder is allowed for."""
    argument.suppose("x is any real number in the ball, and is r plus n steps of (log 2)/4096, for any n", BALLS_HOLD)
    argument.suppose("the table holds that step and the powers 2^(i/4096), and `_inverse_factorial` holds 1/m!")
    use("series")
    # The precision matters only through the length of the series, which grows by at most 1 in 8 bits.
    for bits in range(FLOAT, 424, 8):
        for sign in 1, -1:
            size, remainder = variable(0, 1), variable()
            power, growth, radius, last = _split(sign * size, min(bits, 416), remainder)
            words = "the power is entry n mod 4096 of the table, times 2^(e + n div 4096)"
            argument.claim(words, power.made == (0, "mod", _STEPS, "times 2 to", "div", _STEPS, "plus", "e"))
            terms = [prod([sign * size] * order, start=ONE) / factorial(order) for order in range(1, last + 1)]
            series = sum(terms, terms[-1] * factorial(last) * remainder)
            argument.equal("g is the series up to some power r^m, plus r^m times a ball about 0", growth.value, series)
            words = "that ball's radius is at least 2|r|/(m + 1)!"
            argument.at_most(words, size * 2 / factorial(last + 1), radius.value)
    argument.claim("it is infinite if |r| > 1", is_infinite(_split(variable(1 + 2.0**-52), FLOAT, ZERO)[2]))

    power, growth = variable(), variable()
    x: Any = SimpleNamespace(
        bits=FLOAT, bounds=lambda: (None, np.zeros(1)), _exponential=lambda _: (Member(power), Member(growth))
    )
    found: Any = Floating.exp(x)
    argument.equal("the result is the power times 1 + g", found.value, power * (1 + growth))
    for exponent in 0, 400:
        _vanishing(argument, exponent)


@dataclass(frozen=True, eq=False)
class _Entries:
    """A matrix of numbers that are known by their upper ends. A result says for each entry what was made of it."""

    upper: Any

    @property
    def shape(self) -> Any:
        return self.upper.shape

    def bounds(self) -> Any:
        return self.upper - 1000, self.upper

    def __getitem__(self, index: Any) -> "_Entries":
        return _Entries(self.upper[index])

    def exp(self, exponent: int) -> Any:
        return np.frompyfunc(lambda upper: {"exp of": upper, "scaled by": exponent}, 1, 1)(self.upper)

    def constant(self, value: int) -> Any:
        return SimpleNamespace(widened=lambda room: np.array([[{"about": value, "room": room}]]))


def _vanishing(argument: Argument, exponent: int) -> None:
    """Entries that are too small to be worked out are replaced by a ball about 0. Try some on either side."""
    ends = np.array([[-1, 0, 800], [-1000, 4, 30]]) + floating._LEAST_EXPONENT
    x: Any = _Entries(ends)
    with standing_in(joined=np.concatenate):
        found: Any = Floating.exp(x, exponent)
    for upper, made in zip(ends.ravel().tolist(), found.ravel(), strict=True):
        words = "an entry gets its exponential, or a ball about 0 that holds it"
        if "room" in made:
            # The divisor is above log 2, and the entry is below the next whole number.
            most = Fraction(2) ** (ceil((upper + 1) / Fraction(6932, 10000)) + exponent)
            argument.claim(words, upper < 0 and made["about"] == 0)
            argument.at_most(words, Real.of(most), with_spare(Real.of(made["room"])))
        else:
            argument.claim(words, made == {"exp of": upper, "scaled by": exponent})


@bound("The logarithm", "any entry, at any precision", Floating.log, Floating.log1p, Floating._added_to_log)
def ball_logarithm(argument: Argument) -> None:
    """From any guess y, log x = y + log(1 + t) with t = x·exp(−y) − 1, and that is within t² of y + t."""
    argument.suppose("x is any real number in the ball", BALLS_HOLD, "exp(−y) is the power times 1 + g")
    use("series")
    x, y, power, growth = (variable() for _ in range(4))

    class Number(Member):
        terms = (y,)

        def _exponential(self, exponent: int) -> tuple[Member, Member]:
            argument.claim("the exponential is that of −y", not exponent and not (self.value + y).numerator)
            return Number(power), Number(growth)

        def _added_to_log(self, guess: Member) -> tuple[Real, Real]:
            return self.value, guess.value

        def log(self) -> "Number":
            return self

        log1p = log

    for (function, whole), bits in product([(Floating.log, x), (Floating.log1p, 1 + x)], [FLOAT, 416]):
        operand: Any = Number(x, Number(y), bits=bits)
        with standing_in(np=numpy_with(log=lambda _: y, log1p=lambda _: y)):
            found: Any = function(operand)
        argument.equal(
            "1 + t is exp(−y) times the number whose log is taken", 1 + found[0], whole * power * (1 + growth)
        )
        argument.equal("the same y is added", found[1], y)
    for sign in 1, -1:
        t, arguments = sign * variable(0, 0.5), list[Any]()
        arguments += Member(t), Member(y)
        within_room(argument, "all within t² of y + t", Floating._added_to_log(*arguments), y + t + off_by(t * t))
        arguments[0] = Member(sign * variable(0.5 + 2.0**-53))
        found = Floating._added_to_log(*arguments)
        argument.claim("a poor guess gives an infinite radius", is_infinite(found.room))


@bound("The table of powers, in floats", "its 4096 entries, and its step", floating._powers)
def table_of_powers(argument: Argument) -> None:
    """At 53 bits, the table holds (log 2)/4096 and each 2^(i/4096). They are worked out afresh, in another way."""
    argument.suppose("log 2 is the sum of 1/(k·2^k), and 2^(1/4096) comes from twelve square roots")
    with standing_in(np=np, float=float, times_power_of_two=times_power_of_two):
        step, table = floating._powers.__wrapped__(FloatBall, FLOAT)
    log_2 = sum(Fraction(1, k << k) for k in range(1, 129))
    ends = [(log_2 / _STEPS, (log_2 + Fraction(1, 2**128)) / _STEPS)]
    one = 1 << 128
    least, most = 2 * one, 2 * one
    for _ in range(12):
        least, most = isqrt(least * one), isqrt(most * one) + 1
    lower = upper = one
    for _ in range(_STEPS):
        ends.append((Fraction(lower, one), Fraction(upper, one)))
        lower, upper = lower * least // one, upper * most // one + 1
    mids, radii = (np.append(*parts).tolist() for parts in zip(step.parts(), table.parts(), strict=True))
    for mid, radius, (first, last) in zip(map(Fraction, mids), map(Fraction, radii), ends, strict=True):
        argument.claim("each ball holds its number", mid - radius <= first and last <= mid + radius)
