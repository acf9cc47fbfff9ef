"""Balls whose midpoint is the sum of several floats, each about 2^53 times smaller than the one before.

Sums and products are split into floats without error, and those are gathered into a few terms again. What does not fit
is added to the radius. So no bound rests on the terms' sizes, and a sum that fits is known to be exact.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain, zip_longest
from math import inf
from operator import add
from typing import Self

import numpy as np

from ...exact import digits
from ...exact.digits import Digits
from ...exact.ieee import times_power_of_two
from ...exact.number import Array, Operand
from ...exact.rational import Rational
from .float_ball import FloatBall, as_floats
from .floating import Floating
from .floats import FLOAT, FLOOR, UNIT, gamma, raised, two_product, two_sum, unrepeated
from .long_ball import LongBall

_NO_RADIUS = np.zeros(())
# The digits of a matrix take several times its memory, so only those of small ones are kept for the next product.
_MOST_KEPT_ENTRIES = 2**14


def _term_count(bits: int) -> int:
    """Count the floats that hold so many bits, with one to spare in each."""
    return max(-(-bits // (FLOAT - 1)), 2)


class Expansion(Floating):
    """A matrix within `radius` of the sum of its `terms`. Operations aim at a relative accuracy of 2^-bits."""

    @classmethod
    def of(cls, values: Operand, bits: int) -> Self:
        if isinstance(values, Floating):
            if len(values.terms) > _term_count(bits):
                return cls.gathered([[term] for term in values.terms], values.radius, bits)
            return values if isinstance(values, cls) and values.bits == bits else cls(values.terms, values.radius, bits)
        if isinstance(values, LongBall):
            middle, radius = values.exactly()
            return cls.of(middle, bits).widened(radius.nearest())
        if isinstance(values, Digits):
            return cls._of_digits(values, bits)
        if (floats := as_floats(values)) is not None:
            return cls((floats,), _NO_RADIUS, bits)
        return cls._of_rational(Rational.of(values), bits)

    @classmethod
    def _of_digits(cls, exact: Digits, bits: int) -> Self:
        """Each digit times its power of two is a float, unless that underflows, which the floor covers."""
        exact = exact if len(exact.places) == 1 else exact.carried
        powers = {place: digits.BITS * place + exact.exponent for place in sorted(exact.places, reverse=True)}
        floats = [times_power_of_two(exact.places[place], power) for place, power in powers.items()]
        # Two neighbouring digits have 42 bits, so their sum is exact.
        pairs: dict[int, Array] = {}
        for place, each in zip(powers, floats, strict=True):
            pairs[place // 2] = pairs[place // 2] + each if place // 2 in pairs else each
        return cls.gathered([list(pairs.values())], np.asarray(FLOOR * (min(powers.values()) < -1074)), bits)

    @classmethod
    def _of_rational(cls, exact: Rational, bits: int) -> Self:
        terms = [exact.nearest()]
        while len(terms) < _term_count(bits):
            exact = exact - np.where(np.isfinite(terms[-1]), terms[-1], 0)
            if not exact.numerators.any():
                return cls(tuple(terms), _NO_RADIUS, bits)
            terms.append(exact.nearest())
        return cls(tuple(terms), raised(UNIT * abs(terms[-1])), bits)

    @classmethod
    def gathered(cls, tiers: Sequence[Sequence[Array]], radius: Array, bits: int) -> Self:
        """Enclose what is within `radius` of the sum of some floats. Those of tier i should be of size u^i or so.

        Each tier is summed into one term, and what that rounds away joins the next tier. What is left at the end joins
        the radius, and γ pays for adding it up.
        """
        terms, rests, count = [], list[Array](), _term_count(bits)
        for tier in [*tiers, *[()] * count][:count]:
            floats, rests = [*rests, *tier], []
            if floats:
                terms.append(floats[0])
            for each in floats[1:]:
                terms[-1], rest = two_sum(terms[-1], each)
                rests.append(rest)
        left_over = [*rests, *chain(*tiers[count:])]
        radius = sum(map(abs, left_over), unrepeated(radius)) * (1 + gamma(len(left_over) + 4))
        # Where much has cancelled, the first term is no longer the largest. This pass mends that.
        if sum(map(len, tiers)) > 2 or len(tiers) > 1:
            for index in reversed(range(len(terms) - 1)):
                terms[index : index + 2] = two_sum(terms[index], terms[index + 1])
        return cls(tuple(terms), np.asarray(radius), bits)

    def aligned(self, others: Sequence[Self]) -> list[Self]:
        count = max(len(each.terms) for each in (self, *others))
        return [
            self.with_parts(*each.terms, *[np.broadcast_to(0.0, each.shape)] * (count - len(each.terms)), each.radius)
            for each in (self, *others)
        ]

    def rough(self) -> FloatBall:
        return FloatBall.of(self)

    def shortened(self, bits: int) -> Floating:
        return self.rough() if bits <= FLOAT else self.of(self, min(bits, self.bits))

    def plus(self, other: Self) -> Self:
        tiers = [[term for term in pair if term is not None] for pair in zip_longest(self.terms, other.terms)]
        return self.gathered(tiers, unrepeated(self.radius) + unrepeated(other.radius), self.bits)

    def times(self, other: Self) -> Self:
        # (a + α)(b + β) − ab = aβ + α(b + β). The products that are too small to be split are added up in floats.
        count = _term_count(self.bits)
        tiers, small = [list[Array]() for _ in range(count)], list[Array]()
        for i, left in enumerate(self.terms):
            for j, right in enumerate(other.terms):
                if i + j < count - 1:
                    product, rest = two_product(left, right)
                    tiers[i + j].append(product)
                    (tiers[i + j + 1] if i + j < count - 2 else small).append(rest)
                else:
                    small.append(left * right)
        size, other_size = (reduce(add, map(abs, each.terms)) for each in (self, other))
        radius = size * other.radius + self.radius * (other_size + other.radius)
        if small:
            tiers[-1].append(reduce(add, small))
            radius = radius + gamma(2 * len(small)) * reduce(add, map(abs, small))
        return self.gathered(tiers, raised(radius), self.bits)

    @cached_property
    def T(self) -> Self:  # kept, so that the digits of its columns are
        return self.rearranged(np.matrix_transpose)

    def product(self, other: Self) -> Self:
        return self.T._contracted(other, is_each_with_each=True)

    def dot(self, other: Self) -> Self:
        left, right = self.with_one_kind(other)
        return left._contracted(right, is_each_with_each=False) if isinstance(left, Expansion) else left.dot(right)

    def total(self) -> Self:
        return self.constant(np.ones((1, self.shape[-2]))) @ self

    def _contracted(self, other: Self, is_each_with_each: bool) -> Self:
        """Take dot products of columns, exactly for their leading digits.

        Let two columns of k entries be scaled to sizes below 1, and their digits be within ρ and ρ′ of the true
        entries. The dot product of the digits is then within k(ρ + ρ′ + ρρ′) of the true one. Digits of at most b and
        b′ in the places −i and −j add at most kbb′·2^(−40 − 21(i + j)) to it. Those with i + j ≥ d, the depth, are left
        out. There are at most d − 1 of them for each value of i + j, so they add up to under kbb′d·2^(−40 − 21d).
        """
        length = self.shape[-2]
        depth = -(-(self.bits + (16 * length).bit_length()) // digits.BITS)
        left = self._columns(depth)
        right = left if other is self else other._columns(depth)
        contract = digits.inner_products if is_each_with_each else digits.dots
        exact = digits.multiplied(left.digits, right.digits, contract, depth)
        left_out = depth * left.digits.bound * right.digits.bound * 2.0 ** (-40 - digits.BITS * depth)
        error, exponents = (left.error.mT, left.exponents.mT) if is_each_with_each else (left.error, left.exponents)
        radius = raised(length * (error + left_out) + (length * (1 + error)) * right.error)
        tiers = [list[Array]() for _ in range(_term_count(self.bits))]
        for place in sorted(exact.places, reverse=True):
            tier = min(max(-place, 0) * digits.BITS // FLOAT, len(tiers) - 1)
            tiers[tier].append(exact.places.pop(place) * 2.0 ** (digits.BITS * place + exact.exponent))
        return self.gathered(tiers, radius, self.bits).scaled(exponents + right.exponents)

    @cached_property
    def _cuts(self) -> dict[int, "_Columns"]:
        return {}

    def _columns(self, depth: int) -> "_Columns":
        if depth in self._cuts:
            return self._cuts[depth]
        largest = raised(reduce(add, map(abs, self.terms)).max(axis=-2, keepdims=True, initial=0))
        radius = unrepeated(self.radius).max(axis=-2, keepdims=True, initial=0)
        reach = (largest + radius) * (1 + 2.0**-16)
        is_known = reach < inf
        exponents = np.frexp(np.where(is_known, reach, 1))[1]
        terms = self.terms if is_known.all() else [np.where(is_known, term, 0) for term in self.terms]
        cut = reduce(add, (Digits.of_floats(times_power_of_two(term, -exponents), 0, depth) for term in terms))
        # Long sums are exact only with small digits. As the entries are below 1 − 2^-17, place 0 passes no carry on.
        cut = cut.carried if len(terms) > 1 and self.shape[-2] > 64 else cut
        error = times_power_of_two(radius, -exponents) + len(terms) * 2.0 ** (-digits.BITS * depth)
        columns = _Columns(cut, exponents, np.where(is_known, raised(error), inf))
        if self.radius.size <= _MOST_KEPT_ENTRIES:
            self._cuts[depth] = columns
        return columns

    def reciprocal(self) -> Self:
        # For any y, with e = 1 − xy: 1/x = y + ye + ye²/(1 − e), and for |e| ≤ 1/2 the last is at most 2|y|e².
        guess = self.shortened(self.bits // 2 + 1).reciprocal().midpoint()
        error = (1 - self * guess).shortened(self.bits // 2 + 1)
        size = error.magnitude()
        return (self.constant(guess) + guess * error).widened(
            np.where(size <= 0.5, 2 * guess.magnitude() * size * size, inf)
        )

    def sqrt(self) -> Self:
        # For any s > 0, with t = (x − s²)/2s: √x = s + t − 2st²/(s + √x)², and the last is at most 2t²/s.
        rough = self.shortened(self.bits // 2 + 1).sqrt()
        guess = rough.midpoint()
        inverse, root = guess.reciprocal(), self.constant(guess)
        step = (self - root * root).shortened(self.bits // 2 + 1) * inverse / 2
        size = step.magnitude()
        result = (root + step).widened(np.where(guess.bounds()[0] > 0, 2 * (size * inverse.magnitude()) * size, inf))
        # Near 0 the rough root is the tighter one.
        is_worse = ~(result.radius < rough.radius)
        return result.replaced(is_worse, rough) if is_worse.any() else result


@dataclass(frozen=True, eq=False)
class _Columns:
    """Columns that were divided by 2^exponents, which left them below 1 in size, and cut into digits.

    Every true entry of a scaled column is within that column's `error` of its digits.
    """

    digits: Digits
    exponents: Array
    error: Array
