"""The float64 nearest to an exact number.

As in IEEE 754, a number halfway between two floats goes to the even one, and one too large for
any float goes to infinity. Zero is always +0.0.
"""

import struct
from bisect import bisect_left
from fractions import Fraction
from math import inf, isqrt

import numpy as np

from .closed_forms import Real, rational_square, sign
from .ieee import require_ieee
from .number import Array

# Positive floats are ordered as their bit patterns are.
_INFINITY_PATTERN = 0x7FF << 52


def nearest_quotient(numerator: int, denominator: int) -> float:
    """Round a fraction with a positive denominator. Python divides integers with one rounding."""
    try:
        return numerator / denominator + 0.0
    except OverflowError:
        return inf if numerator > 0 else -inf


def nearest_quotients(numerators: Array, denominator: int) -> Array:
    """Round each entry of an object array of integers over one denominator."""
    require_ieee()
    try:
        if denominator.bit_count() == 1 and denominator <= 2**1022:
            # Python rounds an integer correctly, and as no quotient is subnormal, the scaling is exact.
            return np.asarray(np.ldexp(numerators.astype(np.float64), 1 - denominator.bit_length()))
        return np.asarray((numerators / np.array(denominator, dtype=object)).astype(np.float64) + 0.0)
    except OverflowError:
        floats = [nearest_quotient(numerator, denominator) for numerator in numerators.ravel().tolist()]
    return np.array(floats, dtype=np.float64).reshape(numerators.shape)


def nearest_root(square: Fraction) -> float:
    """Round a square root.

    Scale the root to above 2^64. Every boundary of rounding is then a whole number. So if the root is not whole, its
    floor plus 1/2 rounds as it does.
    """
    bits = 65 + square.denominator.bit_length() // 2
    scaled = square.numerator << 2 * bits
    floor = isqrt(scaled // square.denominator)
    return nearest_quotient(2 * floor + (floor * floor * square.denominator != scaled), 2 << bits)


def nearest_float(value: Real) -> float:
    """Round by comparing exactly with the points halfway between floats."""
    if isinstance(value, Fraction | int):
        return nearest_quotient(*value.as_integer_ratio())
    direction = sign(value)
    if direction == 0:
        return 0.0
    if square := rational_square(value):
        return direction * nearest_root(square) + 0.0

    def rounds_to_at_most(pattern: int) -> bool:
        halfway = (_fraction_at(pattern) + _fraction_at(pattern + 1)) / 2
        side = direction * sign(value - direction * halfway)
        return side < 0 or (side == 0 and pattern % 2 == 0)

    return direction * _float_at(bisect_left(range(_INFINITY_PATTERN), True, key=rounds_to_at_most)) + 0.0


def _float_at(pattern: int) -> float:
    return float(struct.unpack("<d", struct.pack("<Q", pattern))[0])


def _fraction_at(pattern: int) -> Fraction:
    return Fraction(2**1024) if pattern == _INFINITY_PATTERN else Fraction(_float_at(pattern))
