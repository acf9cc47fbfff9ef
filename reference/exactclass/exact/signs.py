"""The exact sign of Σ c·√a·exp(q), for rational c, a > 0 and q.

Exponentials of distinct rationals are linearly independent over the algebraic numbers
(Lindemann–Weierstrass), and so are square roots over the rationals unless their ratio is rational
(Besicovitch). So once like terms are merged, the sum is 0 only if no term is left. Any other sum
has a sign that enough digits will show.
"""

from collections import defaultdict
from fractions import Fraction
from math import isqrt
from typing import TypeAlias

from ..errors import LimitError
from .elementary import ERROR, fixed_exp, fixed_log

# (q, a) -> c
Terms: TypeAlias = dict[tuple[Fraction, Fraction], Fraction]

MOST_BITS = 2**14


def rational_root(square: Fraction) -> Fraction | None:
    """Take the square root if it is rational."""
    top, bottom = isqrt(square.numerator), isqrt(square.denominator)
    return Fraction(top, bottom) if (top * top, bottom * bottom) == square.as_integer_ratio() else None


def sign_of_sum(terms: Terms) -> int:
    """Return −1, 0 or 1."""
    terms = _merged(terms)
    signs = {1 if coefficient > 0 else -1 for coefficient in terms.values()}
    if len(signs) < 2:
        return sum(signs)
    if len(terms) == 2:
        (q, square), (rival_q, rival_square) = (
            (q, c * c * a) for (q, a), c in sorted(terms.items(), key=lambda term: -term[1])
        )
        if q >= rival_q and square >= rival_square:
            return 1
        if q <= rival_q and square <= rival_square:
            return -1
    bits = 128
    while bits <= MOST_BITS:
        if sign := _sign_at(terms, bits):
            return sign
        bits *= 2
    raise LimitError(f"two values differ, but agree to {MOST_BITS} bits, which is the limit")


def _merged(terms: Terms) -> Terms:
    groups: dict[Fraction, dict[Fraction, Fraction]] = defaultdict(dict)
    for (q, a), coefficient in terms.items():
        group = groups[q]
        for kept in group:
            if (ratio := rational_root(a / kept)) is not None:
                group[kept] += coefficient * ratio
                break
        else:
            group[a] = coefficient
    return {(q, a): c for q, group in groups.items() for a, c in group.items() if c}


def _sign_at(terms: Terms, bits: int) -> int:
    """Give the sign if this many bits show it, else 0."""
    # A term is ±exp(q + ½ log c²a). Dividing all by the largest keeps the sign, and rules out
    # overflow and underflow of the whole.
    logs = [
        (q.numerator << bits) // q.denominator
        + fixed_log(c.numerator**2 * a.numerator, c.denominator**2 * a.denominator, bits) // 2
        for (q, a), c in terms.items()
    ]
    largest = max(logs)
    total = sum(
        fixed_exp(log - largest, bits) * (1 if c > 0 else -1) for log, c in zip(logs, terms.values(), strict=True)
    )
    # A log is off by under 2 + ERROR/2 units, and exp has a slope below 2 there.
    error = len(terms) * (2 * (2 + ERROR // 2) + ERROR)
    return (total > error) - (total < -error)
