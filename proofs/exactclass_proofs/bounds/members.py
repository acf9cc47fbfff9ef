"""Run code that is made of operations on balls, on one exact number from each ball.

Every operation on balls holds the exact result, so a ball at the end holds the number at the end. What is left to prove
is that this is the true one, or is within whatever the code adds to the radius.
"""

from dataclasses import dataclass, replace
from typing import Any

from ..kernel.terms import ProofError
from ..rounding.reals import Real, variable
from ..rounding.sizes import Size, no_upper_bound
from ..rounding.symbol import Open

BALLS_HOLD = "every operation on balls holds the exact result"


def absolute(value: Real) -> Real:
    for signed in value, -value:
        if signed.is_never_negative():
            return signed
    raise ProofError("a sign is not known")


@dataclass(frozen=True, eq=False)
class Member:
    """A number in a ball that has last been widened by `room`. The ball's midpoint may be any number, the `guess`."""

    value: Real
    guess: "Member | None" = None
    room: Any = None
    bits: int = 416
    shape = (1, 1)

    def _made(self, value: Real) -> Any:
        return replace(self, value=value, room=None)

    def constant(self, other: Any) -> Any:
        return other if isinstance(other, Member) else self._made(Real.of(other))

    def _value_of(self, other: Any) -> Real:
        return other.value if isinstance(other, Member) else Real.of(other)

    def __neg__(self) -> Any:
        return self._made(-self.value)

    def __add__(self, other: Any) -> Any:
        return self._made(self.value + self._value_of(other))

    def __sub__(self, other: Any) -> Any:
        return self._made(self.value - self._value_of(other))

    def __rsub__(self, other: int) -> Any:
        return -self + other

    def __mul__(self, other: Any) -> Any:
        return self._made(self.value * self._value_of(other))

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: int) -> Any:
        return self._made(self.value / other)

    def reciprocal(self) -> Any:
        return self._made(1 / self.value)

    def shortened(self, bits: int) -> Any:
        return self

    def midpoint(self) -> Any:
        """A midpoint has nothing to do with the number. A proof has one guess, so it stands for one midpoint only."""
        guess = self.guess
        if guess is None or vars(guess).setdefault("taken_from", self) is not self:
            raise ProofError("the radius of something other than the guess is dropped")
        return guess

    def magnitude(self) -> Size:
        """Give any float that is at least the number's size."""
        return Size(absolute(self.value), no_upper_bound)

    def bounds(self) -> tuple[Size, Size]:
        """Give a lower end that is not above the number. Ends serve only in tests that a number is positive."""
        return Size(self.value * variable(0, 1) if self.value.is_never_negative() else 0), Size(variable())

    @property
    def radius(self) -> Size:
        return Size(variable())

    def widened(self, room: Any) -> Any:
        return replace(self._made(self.value), room=room)


class EitherWay(Open):
    """Marks that may be set or not. Code may skip its work where none is set, and a proof follows the other way."""

    def any(self) -> bool:
        return True
