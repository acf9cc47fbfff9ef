"""What the two kinds of ball that are kept in floats share: comparing, rounding, and the exponential and log.

The exponential and the log are worked out in ball arithmetic, so only the ends of their series need a bound here.
"""

from abc import abstractmethod
from fractions import Fraction
from functools import cache
from itertools import count
from math import factorial, inf
from typing import Self, TypeVar

import numpy as np

from ...exact.elementary import ERROR, fixed_exp, fixed_log, fixed_pi
from ...exact.ieee import times_power_of_two
from ...exact.number import Array, Operand, joined
from ...exact.rational import Rational
from .ball import Ball
from .floats import FLOAT, SAFETY, UNIT, raised, unrepeated

_Kind = TypeVar("_Kind", bound="Floating")
# Every exponential is a short step from a power 2^(n/4096).
_STEP_BITS = 12
# exp(−800) < 2^-1150, which rounds to 0 with room to spare.
_LEAST_EXPONENT, _LEAST_POWER = -800, -1150


class Floating(Ball):
    """A matrix within `radius` of the sum of its `terms`. Each term is about 2^53 times smaller than the last."""

    def __init__(self, terms: tuple[Array, ...], radius: Array, bits: int) -> None:
        self.terms, self.precedence = terms, bits
        self.radius = radius if radius.shape == terms[0].shape else np.broadcast_to(radius, terms[0].shape)

    @classmethod
    @abstractmethod
    def of(cls, values: Operand, bits: int) -> Self:
        """Enclose exact numbers, or other balls."""

    @abstractmethod
    def shortened(self, bits: int) -> "Floating": ...

    @abstractmethod
    def sqrt(self) -> "Floating": ...

    def parts(self) -> tuple[Array, ...]:
        return *self.terms, self.radius

    def with_parts(self, *parts: Array) -> Self:
        return type(self)(parts[:-1], parts[-1], self.bits)

    def constant(self, value: Operand) -> Self:
        return self.of(value, self.bits)

    def pi(self) -> Self:
        return _from_fixed(type(self), fixed_pi(self.bits + 8), self.bits + 8)

    def __neg__(self) -> Self:
        return self.with_parts(*(-term for term in self.terms), self.radius)

    def __abs__(self) -> Self:
        lower, upper = self.bounds()
        about_zero = self.constant(np.zeros(self.shape)).widened(self.magnitude())
        return about_zero.replaced(lower >= 0, self).replaced(upper <= 0, -self)

    def midpoint(self) -> Self:
        return self.with_parts(*self.terms, np.zeros(()))

    def widened(self, radius: Array | float) -> Self:
        """Add to the radius."""
        return self.with_parts(*self.terms, raised(unrepeated(self.radius) + radius))

    def blurred(self, exponent: int) -> Self:
        return self.widened(times_power_of_two(self.magnitude().max(axis=-2, keepdims=True, initial=0), exponent))

    def scaled(self, exponents: Array | int) -> Self:
        if not np.any(exponents) and np.broadcast_shapes(self.shape, np.shape(exponents)) == self.shape:
            return self
        terms = (times_power_of_two(term, exponents) for term in self.terms)
        return self.with_parts(*terms, raised(times_power_of_two(unrepeated(self.radius), exponents)))

    def _reach(self, kept: int) -> Array:
        """Add up the radius and the sizes of all but the first so many terms, with no allowance for rounding."""
        return np.asarray(sum(map(abs, self.terms[kept:]), unrepeated(self.radius)))

    def magnitude(self) -> Array:
        """Bound the size of each entry."""
        return raised(self._reach(0))

    def sizes(self) -> Array:
        magnitude = self.magnitude()
        return np.where(magnitude < inf, np.frexp(magnitude)[1], inf)

    def accuracy(self) -> float:
        largest = float(raised(unrepeated(self.radius).max(initial=0)))
        return -int(np.frexp(largest)[1]) if largest < inf and np.isfinite(self.terms[0]).all() else -inf

    def bounds(self) -> tuple[Array, Array]:
        # Rounding an end costs u|first| + u·reach, which the extra 2u|first| and the safety factor pay for.
        first = self.terms[0]
        reach = raised(self._reach(1) + 2 * UNIT * abs(first))
        return np.fmax(first - reach, -inf), np.fmin(first + reach, inf)  # NaN becomes infinite

    def rounded(self, wanted: Array, exponent: Array | int = 0) -> tuple[Array, Array]:
        """Scaling commutes with rounding, overflow included, unless the result is subnormal.

        Subnormals are spaced as the floats from the least normal one, m, to 2m. So adding m to a small entry puts its
        only rounding on the right grid, provided that the sum does round to a float from m to below 2m.
        """
        least, first = times_power_of_two(1.0, -1022 - np.asarray(exponent)), self.terms[0]
        if (is_small := (abs(first) < least) & ((first != 0) | (self.radius != 0))).any():
            offset = np.copysign(least * is_small, first)
            floats, is_certain = (self + offset)._nearest()
            is_certain &= ~is_small | ((floats / offset >= 1) & (floats / offset < 2))
            floats = floats - offset
        else:
            floats, is_certain = self._nearest()
        is_certain &= is_small | (floats == 0) | (abs(floats) >= least)
        return times_power_of_two(floats, exponent) + 0.0, is_certain & wanted

    def _nearest(self) -> tuple[Array, Array]:
        """Give floats, and mark those to which both ends of the ball round."""
        high, low = self.terms[0], self.terms[1] if len(self.terms) > 1 else np.zeros(())
        # Rounding low ± reach costs u|low| + u·reach, which the extra 2u|low| and the safety factor pay for. Where
        # that extra underflows, the sum is exact. With no radius nothing is rounded, so a halfway case is settled too.
        reach = self._reach(2)
        reach = (reach + 2 * UNIT * abs(low) * (reach != 0)) * SAFETY
        lower, upper = high + (low - reach), high + (low + reach)
        return upper, (lower == upper) & np.isfinite(upper)

    def exp(self, exponent: int = 0) -> Self:
        is_vanishing = self.bounds()[1] < _LEAST_EXPONENT
        if not is_vanishing.any():
            power, growth = self._exponential(exponent)
            return power + power * growth.shortened(self.bits - _STEP_BITS)
        others = self[~is_vanishing][None].exp(exponent)
        nothing = self.constant(0).widened(2.0 ** (_LEAST_POWER + exponent))
        return joined([nothing, others], axis=-1)[0, (~is_vanishing).cumsum().reshape(self.shape) * ~is_vanishing]

    def _exponential(self, exponent: int) -> tuple[Self, Self]:
        """Split 2^exponent·exp(x) into a power 2^(exponent + n/4096) and a factor 1 + g. Give the power and g.

        With r = x − n·(log 2)/4096, g = r + r²/2! + r³/3! + …, and for |r| ≤ 1 the terms past the m-th add up to less
        than 2|r|^(m+1)/(m + 1)!. As r is small, the later terms need fewer bits.
        """
        step, powers = _powers(type(self), self.bits)
        steps = np.rint(np.where(abs(self.terms[0]) < 2000, self.terms[0], 0) / step.terms[0])
        r = self - step * steps
        last = next(m for m in count(2) if factorial(m + 1) << (_STEP_BITS + 1) * (m + 1) > 2 << self.bits)
        size = r.magnitude()
        # `rest` becomes (g − r)/r by Horner's rule, from the inside out.
        rest = _inverse_factorial(type(self), last, self.bits).shortened(FLOAT)
        rest += rest.with_parts(np.zeros(self.shape), np.where(size <= 1, raised(size * 2 / factorial(last + 1)), inf))
        for power in range(last, 1, -1):
            bits = self.bits - (_STEP_BITS + 1) * (power - 1)
            rest = rest * r.shortened(bits - _STEP_BITS)
            if power > 2:
                rest += _inverse_factorial(type(self), power - 1, self.bits).shortened(bits - _STEP_BITS)
        whole = steps.astype(np.int64)
        power_of_two = powers[0, whole & 2**_STEP_BITS - 1].scaled((whole >> _STEP_BITS) + exponent)
        return self.constant(power_of_two), r + rest * r.shortened(self.bits - 2 * _STEP_BITS - 1)

    def log(self) -> Self:
        # For any y, log x = y + log(1 + t), where t = x·exp(−y) − 1.
        half = self.shortened(self.bits // 2 + 8)
        guess = self.constant(np.log(self.terms[0]) if half.bits <= FLOAT else half.log().midpoint())
        power, growth = (-guess)._exponential(0)
        return (self * (power + power * growth) - 1)._added_to_log(guess)

    def log1p(self) -> Self:
        # The same for 1 + x. Keeping the 1 out of every sum keeps the relative accuracy of a small result.
        half = self.shortened(self.bits // 2 + 8)
        guess = self.constant(np.log1p(self.terms[0]) if half.bits <= FLOAT else half.log1p().midpoint())
        power, growth = (-guess)._exponential(0)
        less_one = (power - 1) + power * growth
        return (self + less_one + self * less_one)._added_to_log(guess)

    def _added_to_log(self, guess: Self) -> Self:
        """Enclose guess + log(1 + t), given this t: for |t| ≤ 1/2, log(1 + t) is within t² of t."""
        size = self.magnitude()
        return (self + guess).widened(np.where(size <= 0.5, size * size, inf))


def _from_fixed(kind: type[_Kind], fixed: int, bits: int) -> _Kind:
    """Enclose a constant of `exact.elementary`."""
    return kind.of(Fraction(fixed, 1 << bits), bits - 8).widened(ERROR * 2.0**-bits)


@cache
def _inverse_factorial(kind: type[Floating], number: int, bits: int) -> Floating:
    return kind.of(Fraction(1, factorial(number)), bits)


@cache
def _powers(kind: type[Floating], bits: int) -> tuple[Floating, Floating]:
    """Enclose the step (log 2)/4096, and a row of the powers 2^(n/4096) for n from 0 to 4095. The first is exact."""
    # In units of 2^-fine the step is off by under 2, and its exponential by under 5. Each product adds under 11 to the
    # error so far, which all later factors at most double. So a power is off by under 2^17 units.
    fine = 2 * bits + 32
    step = fixed_log(2, 1, fine) >> _STEP_BITS
    powers, factor = [1 << fine], fixed_exp(step, fine)
    while len(powers) < 2**_STEP_BITS:
        powers.append(powers[-1] * factor >> fine)
    error = max(2.0 ** (17 - fine), 2.0**-1000)
    table = kind.of(Rational(np.array([powers], dtype=object), 1 << fine), bits).widened(error)
    is_first = np.arange(len(powers)) == 0
    return kind.of(Fraction(step, 1 << fine), bits).widened(error), table.replaced(is_first, 1)
