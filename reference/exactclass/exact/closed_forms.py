"""Exact scalars beyond the rationals: quotients of sums Σ c·√a·exp(q), and their logarithms.

Every score, posterior, expected cost and vote has one of these two forms. A result that is evidently rational is a
plain `Fraction`. All of them compare exactly, with the usual operators.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from ..errors import LimitError
from .signs import Terms, rational_root, sign_of_sum

Real: TypeAlias = "int | Fraction | ClosedForm"
_ZERO, _ONE = Fraction(0), Fraction(1)
_PLAIN = (_ZERO, _ONE)
_UNIT: Terms = {_PLAIN: _ONE}


class ClosedForm(ABC):
    """The operators that follow from sums, products and signs."""

    @abstractmethod
    def __add__(self, other: Real) -> Real: ...

    @abstractmethod
    def __mul__(self, other: Real) -> Real: ...

    @abstractmethod
    def sign(self) -> int: ...

    def __radd__(self, other: Real) -> Real:
        return self + other

    def __rmul__(self, other: Real) -> Real:
        return self * other

    def __neg__(self) -> Real:
        return self * -1

    def __sub__(self, other: Real) -> Real:
        return _ZERO if other is self else self + -other

    def __rsub__(self, other: Real) -> Real:
        return -self + other

    def __truediv__(self, other: Real) -> Real:
        return self * reciprocal(other)

    def __rtruediv__(self, other: Real) -> Real:
        return reciprocal(self) * other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, int | Fraction | ClosedForm) and sign(self - other) == 0

    def __lt__(self, other: Real) -> bool:
        return sign(self - other) < 0

    def __gt__(self, other: Real) -> bool:
        return sign(self - other) > 0

    def __le__(self, other: Real) -> bool:
        return not self > other

    def __ge__(self, other: Real) -> bool:
        return not self < other


@dataclass(frozen=True, eq=False)
class Quotient(ClosedForm):
    """One sum over another, which is not 0."""

    top: Terms
    bottom: Terms

    def __add__(self, other: Real) -> Real:
        top, bottom = _terms(other)
        if bottom == self.bottom:
            return _quotient(_sum(self.top, top), bottom)
        crossed = _sum(_product(self.top, bottom), _product(top, self.bottom))
        return _quotient(crossed, _product(self.bottom, bottom))

    def __mul__(self, other: Real) -> Real:
        top, bottom = _terms(other)
        return _quotient(_product(self.top, top), _product(self.bottom, bottom))

    def __neg__(self) -> Real:
        return Quotient({key: -coefficient for key, coefficient in self.top.items()}, self.bottom)

    def sign(self) -> int:
        return sign_of_sum(self.top) * (1 if self.bottom is _UNIT else sign_of_sum(self.bottom))


@dataclass(frozen=True, eq=False)
class Logarithm(ClosedForm):
    """The log of a positive number. A rational q is added to it as log exp(q)."""

    argument: Real

    def __add__(self, other: Real) -> Real:
        return log(self.argument * exp(other))

    def __mul__(self, other: Real) -> Real:
        if other < 0:
            return log(reciprocal(self.argument)) * -other
        if other == 0 or other == 1:
            return self if other else _ZERO
        if other * 2 == 1:
            return log(sqrt(self.argument))
        raise LimitError(f"this needs the exact value of a logarithm times {other}, for which no closed form is kept")

    def sign(self) -> int:
        return sign(self.argument - 1)


def _terms(value: Real) -> tuple[Terms, Terms]:
    if isinstance(value, Quotient):
        return value.top, value.bottom
    return ({_PLAIN: _rational(value)} if value else {}), _UNIT


def _rational(value: Real) -> Fraction:
    if isinstance(value, ClosedForm):
        raise TypeError(f"no closed form is kept for this operation on a {type(value).__name__}")
    return Fraction(value)


def _sum(left: Terms, right: Terms) -> Terms:
    terms = dict(left)
    for key, coefficient in right.items():
        if total := terms.pop(key, _ZERO) + coefficient:
            terms[key] = total
    return terms


def _product(left: Terms, right: Terms) -> Terms:
    if right is _UNIT or left is _UNIT:
        return left if right is _UNIT else right
    terms: Terms = defaultdict(Fraction)
    for (q, a), c in left.items():
        for (r, b), d in right.items():
            if a == b:
                terms[q + r, _ONE] += c * d * a
            else:
                terms[q + r, a * b] += c * d
    return {key: coefficient for key, coefficient in terms.items() if coefficient}


def _quotient(top: Terms, bottom: Terms) -> Real:
    if len(bottom) == 1 and bottom != _UNIT:
        (((q, a), c),) = bottom.items()
        top, bottom = _product(top, {(-q, a): 1 / (c * a)}), _UNIT
    if not top or (bottom == _UNIT and top.keys() == {_PLAIN}):
        return top.get(_PLAIN, _ZERO)
    return Quotient(top, bottom)


def reciprocal(value: Real) -> Real:
    """Take 1/t of a number that is not 0."""
    top, bottom = _terms(value)
    if len(top) == 2:
        # 1/(a + b) = (a − b)/(a² − b²) takes roots out of the bottom. Else a sum of k such would have 2^k terms.
        first, (key, coefficient) = top.items()
        conjugate = dict([first, (key, -coefficient)])
        if len(norm := _product(top, conjugate)) == 1:
            return _quotient(_product(bottom, conjugate), norm)
    return _quotient(bottom, top)


def log(value: Real) -> Real:
    """Take the log of a positive number. That of exp(q) is the rational q."""
    top, bottom = _terms(value)
    (q, a), c = next(iter(top.items()))
    return q if len(top) == 1 and a == 1 and c == 1 and bottom == _UNIT else Logarithm(value)


def exp(value: Real) -> Real:
    """Take the exponential of a rational or a logarithm."""
    if isinstance(value, Logarithm):
        return value.argument
    return _quotient({(_rational(value), _ONE): _ONE}, _UNIT)


def sqrt(value: Real) -> Real:
    """Take the root of c·exp(q), with c ≥ 0."""
    top, bottom = _terms(value)
    if not top:
        return _ZERO
    ((q, a), c), *others = top.items()
    if others or a != 1 or bottom != _UNIT:
        raise TypeError("no closed form is kept for the root of a sum or of a root")
    root = rational_root(c)
    return _quotient({(q / 2, c): _ONE} if root is None else {(q / 2, _ONE): root}, _UNIT)


def rational_square(value: Real) -> Fraction | None:
    """Give the square of c·√a, or None for a number of any other form."""
    if not isinstance(value, Quotient) or value.bottom != _UNIT or len(value.top) > 1:
        return None
    (((q, a), c),) = value.top.items()
    return None if q else c * c * a


def sign(value: Real) -> int:
    """Return −1, 0 or 1."""
    return value.sign() if isinstance(value, ClosedForm) else (value > 0) - (value < 0)
