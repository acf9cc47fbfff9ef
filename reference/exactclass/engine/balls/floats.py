"""The facts about float arithmetic that every radius rests on.

Unless it overflows, an IEEE 754 operation returns t(1 + δ) + η for the exact result t, with
|δ| ≤ u and |η| ≤ 2^-1075; for + and −, η = 0. The error is also at most u times the rounded result,
plus |η|. A dot product of k terms, summed in any order, with or without fused multiply-add, is off by
at most γ_k Σ|a_i b_i| + 2kη, where γ_k = ku/(1 − ku) (Higham, Accuracy and Stability of Numerical
Algorithms, 2nd edition, sections 2.2 and 3.1).

Overflow leaves an infinity or a NaN in the midpoint or the radius. Such a ball means "unknown",
and every test on a ball is written so that an unknown one decides nothing.
"""

import numpy as np

from ...exact.number import Array

FLOAT = 53
UNIT = 2.0**-FLOAT
SMALLEST = 2.0**-1074
# A radius is itself computed in floats, from terms that are not negative. This factor covers
# thirty such roundings, as (1 − u)^30·(1 + 32u) > 1.
SAFETY = 1 + 32 * UNIT
# Added to a radius, this covers underflow many times over.
FLOOR = 2.0**-900


def raised(radius: Array | float) -> Array:
    """Turn a bound that was computed in floats into one that holds."""
    return np.asarray(radius * SAFETY + FLOOR)


def gamma(terms: int, unit: float = UNIT) -> float:
    """Bound γ_k from above, and γ_k/(1 − γ_k) too."""
    first_order = terms * unit
    return first_order / (1 - 2 * first_order) * SAFETY if first_order < 0.25 else np.inf


def two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """Split a + b exactly into the rounded sum and the rest (Knuth)."""
    total = a + b
    part_of_b = total - a
    rest = total - part_of_b
    # In place, as fresh arrays cost more than the arithmetic.
    np.subtract(a, rest, out=rest)
    rest += np.subtract(b, part_of_b, out=part_of_b)
    return total, rest


def two_product(a: Array, b: Array) -> tuple[Array, Array]:
    """Split ab into the rounded product and the rest (Dekker): exact but for underflow in the rest."""
    product = a * b
    a_high, a_low = _halves(a)
    b_high, b_low = (a_high, a_low) if b is a else _halves(b)
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _halves(value: Array) -> tuple[Array, Array]:
    """Split a float exactly into two of 26 bits (Veltkamp)."""
    spread = value * (2.0**27 + 1)
    high = spread - (spread - value)
    return high, value - high


def unrepeated(array: Array) -> Array:
    """Undo broadcasting, so that work on a radius that many entries share is done once."""
    return array if all(array.strides) else array[tuple(slice(None if stride else 1) for stride in array.strides)]
