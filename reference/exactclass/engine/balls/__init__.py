"""Balls: matrices whose entries are each known to within a radius.

Every operation returns a ball that holds the exact result for all operands in its argument balls. The precision, in
bits, says how small a radius to aim at, and `enclose` picks the kind of ball for it.

| Precision | Kind | Midpoint |
|---|---|---|
| `FLOAT` | `FloatBall` | One float |
| Up to 416 bits | `Expansion` | The sum of several floats |
| More | `LongBall` | A long integer, in fixed point. It cannot overflow |

`ball` is their interface, and `floats` states the facts that the first two rest on.
"""

from math import inf
from typing import TypeAlias

from ...exact.digits import Digits
from ...exact.number import Number, Operand
from ...exact.rational import Rational
from .ball import Ball
from .expansion import Expansion
from .float_ball import FloatBall
from .floats import FLOAT
from .long_ball import LongBall

__all__ = ["EXACT", "FLOAT", "Ball", "FloatBall", "Precision", "enclose", "number"]

# A number of bits, or `EXACT`.
Precision: TypeAlias = float
EXACT: Precision = inf
# Eight floats. More would come too near underflow.
_MOST_EXPANSION_BITS = 416


def enclose(values: Operand, bits: Precision) -> Ball:
    """Convert exact numbers, or other balls, to the kind of ball that has this precision."""
    if bits <= FLOAT:
        return FloatBall.of(Expansion.of(values, FLOAT) if isinstance(values, LongBall | Digits) else values)
    return Expansion.of(values, int(bits)) if bits <= _MOST_EXPANSION_BITS else LongBall.of(values, int(bits))


def number(values: Operand, bits: Precision) -> Number:
    """Do as `enclose` does, but keep the numbers exact if the precision is `EXACT`."""
    return Rational.of(values) if bits == EXACT else enclose(values, bits)
