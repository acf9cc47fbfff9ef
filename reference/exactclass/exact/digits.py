"""Exact binary fractions in arrays of floats, so that BLAS multiplies them without any rounding.

A number is cut into digits of 21 bits. A float holds every whole number up to 2^53, so thousands of products of two
digits add up exactly, in any order and with or without fused multiply-add. The idea is that of Ozaki, Ogita, Oishi and
Rump (Numerical Algorithms 59, 2012). Every long product in exactclass is made in this way.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from math import frexp, inf
from operator import add
from typing import final

import numpy as np

from .ieee import quietly, times_power_of_two
from .number import Array, Entries, Operand

BITS = 21
_BASE = 2.0**BITS
# The size of a digit that has passed its carry on. An uncarried one may grow to `_CAPACITY`, and still take a carry.
_HALF = _BASE / 2
_CAPACITY = 2.0**52


@final
class Digits(Entries):
    """The matrix Σ places[i]·2^(21i + exponent). Every digit is a whole float, and none exceeds `bound` in size."""

    precedence = -2

    def __init__(self, places: dict[int, Array], exponent: int, bound: float) -> None:
        self.places, self.exponent, self.bound = places, exponent, bound

    @classmethod
    def of_floats(cls, floats: Array, top: int | None = None, depth: float = inf) -> Digits:
        """Cut finite floats into digits, such that place 0 holds the leading bits of a number below 2^top.

        With a `depth`, only so many places from 0 down are kept. That moves a number by at most 2^(top − 21·depth).

        Taking the nearest whole number from a float is exact, and leaves at most 1/2. So no digit exceeds 2^20.
        """
        largest = frexp(max(float(floats.max(initial=0)), -float(floats.min(initial=0))))[1]
        top = largest if top is None else top
        place, exponent = -((top - largest) // BITS), top + 1 - BITS
        shift = -(BITS * place + exponent)
        rest = times_power_of_two(floats, shift)
        if shift < 0 and depth == inf and not (is_kept := times_power_of_two(rest, -shift) == floats).all():
            # These numbers are so far below the largest that scaling them rounded.
            return cls.of_floats(np.where(is_kept, floats, 0), top) + cls.of_floats(np.where(is_kept, 0, floats), top)
        places = {}
        while place > -depth:
            digits = np.rint(rest)
            if digits.flat[:1].any() or digits.any():
                places[place] = digits
            rest -= digits
            if not (rest.flat[:1].any() or rest.any()):
                break
            rest *= _BASE
            place -= 1
        return cls(places or {0: np.zeros(floats.shape)}, exponent, _HALF)

    @classmethod
    def of_integers(cls, integers: Array) -> Digits:
        """Cut Python's integers into digits."""
        count = (bit_length(integers) + 1) // BITS + 1
        size = count * BITS // 8 + 4
        biased = (integers.ravel() + _bias(count)).tolist()
        words = _words(b"".join([entry.to_bytes(size, "little") for entry in biased]), size)
        places = {}
        for place in range(count):
            byte, bit = divmod(place * BITS, 8)
            places[place] = ((words[:, byte] >> bit & 2**BITS - 1) - _HALF).reshape(integers.shape)
        return cls(places, 0, _HALF)

    def integers(self) -> tuple[Array, int]:
        """Give Python's integers, and the power of two by which they are to be multiplied."""
        places = self.carried.places
        lowest, count = min(places), max(places) - min(places) + 1
        size = count * BITS // 8 + 4
        memory = bytearray(size * places[lowest].size)
        words = _words(memory, size)
        for place in range(count):
            byte, bit = divmod(place * BITS, 8)
            words[:, byte] |= np.ravel(places.get(lowest + place, 0) + _HALF).astype(np.uint32) << bit
        entries, from_bytes = np.frombuffer(memory, f"V{size}").tolist(), int.from_bytes
        biased = np.array([from_bytes(entry, "little") for entry in entries], dtype=object)
        return (biased - _bias(count)).reshape(self.shape), self.exponent + BITS * lowest

    @cached_property
    def carried(self) -> Digits:
        """The same numbers with every digit from −2^20 to just under 2^20, and no place that holds only zeros.

        A number has only one such form, and two numbers compare as their highest different digits do.
        """
        places, place, last, carry = {}, min(self.places), max(self.places), np.zeros(())
        while place <= last or carry.any():
            total = carry + self.places.get(place, 0)
            carry = np.floor(total * (1 / _BASE) + 0.5)
            if (digits := total - carry * _BASE).any():
                places[place] = digits
            place += 1
        return Digits(places or {0: np.zeros(self.shape)}, self.exponent, _HALF)

    def parts(self) -> tuple[Array, ...]:
        return tuple(self.places.values())

    def with_parts(self, *parts: Array) -> Digits:
        return Digits(dict(zip(self.places, parts, strict=True)), self.exponent, self.bound)

    def constant(self, value: Operand) -> Digits:
        if isinstance(value, Digits):
            return value
        whole = np.atleast_2d(np.asarray(value)).astype(np.int64, casting="same_kind").astype(np.float64)
        assert abs(whole).max(initial=0) <= _CAPACITY
        return Digits({0: whole}, 0, float(abs(whole).max(initial=0)))

    def scaled(self, exponent: int) -> Digits:
        """Multiply by 2^exponent."""
        return Digits(self.places, self.exponent + exponent, self.bound)

    def _with_exponent(self, exponent: int) -> Digits:
        """Give the same numbers on the grid of another exponent."""
        if exponent == self.exponent:
            return self
        shift, bits = divmod(self.exponent - exponent, BITS)
        source = self if self.bound * 2**bits <= _CAPACITY else self.carried
        places = {place + shift: digits * 2.0**bits if bits else digits for place, digits in source.places.items()}
        return Digits(places, exponent, source.bound * 2**bits)

    def aligned(self, others: Sequence[Digits]) -> list[Digits]:
        matrices = [each._with_exponent(self.exponent) for each in (self, *others)]
        used = sorted({place for each in matrices for place in each.places})
        bound = max(each.bound for each in matrices)
        return [
            Digits({i: each.places.get(i, np.broadcast_to(0.0, each.shape)) for i in used}, self.exponent, bound)
            for each in matrices
        ]

    def __neg__(self) -> Digits:
        return self.rearranged(np.negative)

    def signs(self) -> Array:
        """Give −1, 0 or 1. Digits below 2^21 in size need no carrying for this, as the lower ones add up to less."""
        places = (self if self.bound < _BASE else self.carried).places
        leading: Array = np.zeros(())
        for place in sorted(places):
            leading = np.where(places[place], places[place], leading)
        return np.asarray(np.sign(leading))

    def zeros(self) -> Array:
        return np.asarray(self.signs() == 0)

    def __abs__(self) -> Digits:
        signs = self.signs()
        return self.rearranged(lambda digits: digits * signs)

    def plus(self, other: Digits) -> Digits:
        left, right = self, other._with_exponent(self.exponent)
        if left.bound + right.bound > _CAPACITY:
            left, right = left.carried, right.carried
        places = left.places | right.places
        for place in left.places.keys() & right.places.keys():
            places[place] = left.places[place] + right.places[place]
        if left.shape != right.shape:
            places = dict(zip(places, np.broadcast_arrays(*places.values(), left.parts()[0], right.parts()[0])))  # noqa: B905
        return Digits(places, self.exponent, left.bound + right.bound)

    def total(self) -> Digits:
        source = self if self.bound * self.shape[-2] <= _CAPACITY else self.carried
        sums = {place: digits.sum(axis=-2, keepdims=True) for place, digits in source.places.items()}
        return Digits(sums, self.exponent, source.bound * self.shape[-2])

    def largest(self) -> Digits:
        """Take the largest entry of each column."""
        source, is_leading, places = self.carried, np.array(True), {}
        for place in sorted(source.places, reverse=True):
            digits = np.where(is_leading, source.places[place], -inf)
            places[place] = digits.max(axis=-2, keepdims=True)
            is_leading = digits == places[place]
        return Digits(places, self.exponent, _HALF)

    def bounds(self) -> tuple[Array, Array]:
        """Give each entry's rank among all."""
        places = self.carried.places
        keys = [places[place].ravel() for place in sorted(places)]
        order = np.lexsort(keys)
        rises = np.logical_or.reduce([np.diff(key[order], prepend=key[order[:1]]) != 0 for key in keys])
        ranks = np.empty(len(order), dtype=np.intp)
        ranks[order] = rises.cumsum()
        return ranks.reshape(self.shape), ranks.reshape(self.shape)

    def times(self, other: Digits) -> Digits:
        return multiplied(self[..., None, :], other[..., None, :], np.multiply)[..., 0, :]  # dots of length 1

    def dot(self, other: Digits) -> Digits:
        return multiplied(self, other, dots)

    def product(self, other: Digits) -> Digits:
        return multiplied(self.T, other, inner_products)

    def gram(self) -> Digits:
        """Take the product with the matrix's own transpose, in about half the time."""
        columns = self.T
        return multiplied(columns, columns, inner_products)


def dots(left: Array, right: Array) -> Array:
    """Take the dot product of each column with the one in the same place."""
    return np.asarray(np.einsum("...ij,...ij->...j", left, right)[..., None, :])


@quietly
def inner_products(left: Array, right: Array) -> Array:
    """Take the dot product of each column with each."""
    return np.asarray(left.mT @ right)


def multiplied(left: Digits, right: Digits, contract: Callable[[Array, Array], Array], depth: float = inf) -> Digits:
    """Take `dots` or `inner_products` of columns. With a `depth`, leave out the product's places from −depth down.

    A digit of the result adds up one dot product for each pair of places with that sum. Whenever its terms could add
    up to more than a float holds, the operands are carried or else split.
    """
    length, pairs = left.shape[-2], min(len(left.places), len(right.places))
    bound = length * pairs * left.bound * right.bound
    if bound > _CAPACITY:
        if max(left.bound, right.bound) > _HALF and depth == inf:
            return multiplied(left.carried, right.carried, contract)
        return reduce(add, (multiplied(*halves, contract, depth) for halves in _halves(left, right)))
    sums: dict[int, Array] = {}
    for i, first in left.places.items():
        for j, second in right.places.items():
            if i + j <= -depth or (left is right and i > j):
                continue
            term = contract(first, second)
            if left is right and i < j:  # the places j and i give the mirror image
                term = term + (term.mT if contract is inner_products else term)
            sums[i + j] = np.add(sums[i + j], term, out=term) if i + j in sums else term
    return Digits(sums or {0: 0 * contract(left.parts()[0], right.parts()[0])}, left.exponent + right.exponent, bound)


def _halves(left: Digits, right: Digits) -> list[tuple[Digits, Digits]]:
    """Split a product into two that add up to it: by the entries of a column, or else by the places of one factor."""
    middle = left.shape[-2] // 2
    if not middle:
        places = list(left.places.items())
        return [(Digits(dict(places[start::2]), left.exponent, left.bound), right) for start in (0, 1)]
    firsts = left[..., :middle, :], left[..., middle:, :]
    seconds = firsts if left is right else (right[..., :middle, :], right[..., middle:, :])
    return list(zip(firsts, seconds, strict=True))


def bit_length(integers: Array) -> int:
    """Count the bits of the largest of some of Python's integers."""
    return max(int(integers.max(initial=0)).bit_length(), int(integers.min(initial=0)).bit_length())


def _bias(count: int) -> int:
    """Give the number whose digits are all 2^20. Adding it makes every digit a plain field of 21 bits."""
    return ((1 << BITS * count) - 1) // ((1 << BITS) - 1) << BITS - 1


def _words(memory: bytes | bytearray, size: int) -> Array:
    """View records of `size` bytes so that entry (i, j) is the 32-bit word that starts at byte j of record i."""
    return np.ndarray((len(memory) // size, size - 3), "<u4", memory, strides=(size, 1))
