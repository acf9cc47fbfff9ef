"""The radii of `Expansion`: its sums and products, and what Newton's step leaves in its reciprocal and its root."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from exactclass.engine.balls.expansion import Expansion

from ..rounding.reals import Real, variable
from ..rounding.symbol import is_infinite
from .balls import OPERANDS, expansion, holds, with_spare
from .bound import Argument, bound
from .members import BALLS_HOLD, EitherWay, Member
from .symbols import SMALLEST

# The numbers of terms in the two operands and in the result.
_TERMS = [(*pair, n) for n in range(2, 9) for pair in product(range(1, n + 1), repeat=2)]


@bound(
    "Sums and products of expansions",
    "any entry, with 1 to 8 terms",
    *(Expansion.gathered, Expansion.plus, Expansion.times, Expansion.of),
)
def expansion_arithmetic(argument: Argument) -> None:
    """The sum and product of two expansions hold those of all numbers in them, whatever the sizes of their terms."""
    argument.suppose(OPERANDS)
    for left, right, result in _TERMS:
        (a, x), (b, y) = expansion(left, 52 * result), expansion(right, 52 * result)
        holds(argument, "x + y", a + b, x + y)
        holds(argument, "xy", a * b, x * y)
        if left == result:
            holds(argument, "x, when shortened", Expansion.of(a, 52 * right), x)


def within_room(argument: Argument, words: str, found: Any, truth: Real) -> None:
    argument.within(f"the result holds {words}", truth - found.value, with_spare(found.room.value))


@bound("The reciprocal of an expansion", "any entry, and any number of terms", Expansion.reciprocal)
def expansion_reciprocal(argument: Argument) -> None:
    """From any guess y, a step holds 1/x, or is unknown if |1 − xy| is above 1/2."""
    argument.suppose("x is any real number in the ball, and y is any guess but 0", BALLS_HOLD)
    for guess, sign in product((variable(SMALLEST), -variable(SMALLEST)), (1, -1)):
        x: Any = Member((1 - sign * variable(0, 0.5)) / guess, Member(guess))
        within_room(argument, "1/x", Expansion.reciprocal(x), 1 / x.value)
        x = _Unknown((1 - sign * variable(0.5 + 2.0**-53)) / guess, Member(guess))
        found: Any = Expansion.reciprocal(x)
        argument.claim("a poor guess gives an infinite radius", is_infinite(found.room))


class _Unknown(Member):
    """A number that may be 0. Its reciprocal serves only for its midpoint."""

    def reciprocal(self) -> Any:
        return self._made(variable())


@dataclass(frozen=True, eq=False)
class _Square(Member):
    """A number with a known `root`."""

    root: Real | None = None

    def sqrt(self) -> Any:
        assert self.root and not (self.root * self.root - self.value).numerator
        return replace(self, value=self.root)

    @property
    def radius(self) -> Any:
        return _Radius()

    def replaced(self, mask: EitherWay, other: Member) -> tuple[Member, Member]:
        return self, other


class _Radius:
    def __lt__(self, other: object) -> EitherWay:
        return EitherWay()


@bound("The root of an expansion", "any entry, and any number of terms", Expansion.sqrt)
def expansion_root(argument: Argument) -> None:
    """From any positive guess, a step holds √x. So does the rougher root, which may be taken in its place."""
    argument.suppose("x ≥ 0 is any real number in the ball, and the guess is from the least float to 2^520", BALLS_HOLD)
    guess = variable(SMALLEST, 2.0**520)
    # If the guess is off by less than this share, the step's share of it may underflow.
    slight = 2.0**-1000
    for share in variable(0, slight), -variable(0, slight), variable(slight), -variable(slight, 1):
        root = guess * (1 + share)
        x: Any = _Square(root * root, _Square(guess), root=root)
        found: Any = Expansion.sqrt(x)
        within_room(argument, "√x", found[0], root)
        argument.equal("the ball that may replace it holds √x", found[1].value, root)
    x = _Square(guess * guess, _Square(-guess), root=guess)
    found = Expansion.sqrt(x)
    argument.claim("a guess that is not positive gives an infinite radius", is_infinite(found[0].room))
