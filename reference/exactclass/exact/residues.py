"""Integers modulo primes, held in floats so that BLAS multiplies them, and the way back.

The primes are below 2^22, and a residue is kept near 0, so its size is below 2^21. A residue plus
`MOST_TERMS` products of residues then stays below 2^53 − 2^22, and floats hold every partial sum exactly.
"""

from functools import cache
from math import isqrt, prod

import numpy as np

from .digits import BITS, Digits
from .ieee import quietly
from .number import Array

MOST_TERMS = 2**11 - 1
# Every prime in use is above 2^PRIME_BITS.
PRIME_BITS = 21
# The primes are enough for integers of this many bits, with many to spare.
MOST_BITS = 10**6
_WORKING_ENTRIES = 2**22


@cache
def primes() -> Array:
    """List the primes from 2^22 down to 2^21, as floats."""
    is_prime = np.ones(2 ** (PRIME_BITS + 1), dtype=bool)
    for divisor in range(2, isqrt(len(is_prime)) + 1):
        if is_prime[divisor]:
            is_prime[divisor * divisor :: divisor] = False
    return np.flatnonzero(is_prime[2**PRIME_BITS :])[::-1] + 2.0**PRIME_BITS


def reduced(values: Array, moduli: Array) -> Array:
    """Take residues of whole floats below 2^53 − 2^22 in size. A multiple of the modulus gives 0.

    The quotient is off by a relative 2^-53 before it is rounded to a whole number. So the result is within
    q/2 + 1 of 0, which is below 2^21 as q ≤ 2^22 − 3. The product and the difference are exact.
    """
    multiples = values / moduli
    np.rint(multiples, out=multiples)
    multiples *= moduli
    return np.subtract(values, multiples, out=multiples)


def inverses(values: Array, moduli: Array) -> Array:
    """Invert each residue modulo its own prime, and leave 0 as it is."""
    pairs = zip(
        values.astype(np.int64).tolist(), np.broadcast_to(moduli, values.shape).astype(np.int64).tolist(), strict=True
    )
    return reduced(np.array([pow(value, -1, prime) if value else 0 for value, prime in pairs], dtype=float), moduli)


@quietly
def of_digits(digits: Array, moduli: Array) -> Array:
    """Reduce integers, given as a stack of their digits from the lowest. The primes are on the result's first axis."""
    powers = np.ones((len(digits), len(moduli)))
    for place in range(1, len(digits)):
        powers[place] = reduced(powers[place - 1] * 2**BITS, moduli)
    flat, sums = digits.reshape(len(digits), -1), np.zeros(())
    for start in range(0, len(digits), MOST_TERMS):
        terms = slice(start, start + MOST_TERMS)
        sums = reduced(sums + powers[terms].T @ flat[terms], moduli[:, None])
    return sums.reshape(len(moduli), *digits.shape[1:])


def combined(residues: Array, moduli: Array) -> Array:
    """Give the integers of least size with these residues, which have the primes on their first axis.

    With M the product of the primes, that is Σ c_q·M/q modulo M, where c_q·M/q has the given residue
    modulo q (the Chinese remainder theorem).
    """
    if not residues.size:
        return np.zeros(residues.shape[1:], dtype=object)
    whole_moduli = moduli.astype(np.int64).tolist()
    modulus = prod(whole_moduli)
    weights = inverses(np.array([modulus // prime % prime for prime in whole_moduli]), moduli)
    coefficients = reduced(residues.reshape(len(moduli), -1) * weights[:, None], moduli[:, None])
    step, sums = _WORKING_ENTRIES // len(moduli) + 1, Digits({0: np.zeros((1, 1))}, 0, 0)
    for start in range(0, len(moduli), step):
        cofactors = np.array([[modulus // prime for prime in whole_moduli[start : start + step]]], dtype=object)
        sums += Digits.of_integers(cofactors) @ Digits({0: coefficients[start : start + step]}, 0, 2**PRIME_BITS)
    integers, exponent = sums.integers()
    return np.asarray(((integers << exponent) + modulus // 2) % modulus - modulus // 2).reshape(residues.shape[1:])
