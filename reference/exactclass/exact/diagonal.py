"""Exact diagonal matrices, kept as a column."""

from dataclasses import dataclass
from math import isqrt
from typing import Self, TypeVar

import numpy as np

from .number import Number
from .rational import Rational

_Kind = TypeVar("_Kind", bound=Number)
_ROOT_BITS = 192


@dataclass(frozen=True, eq=False)
class Diagonal:
    """A diagonal matrix with no negative entry. Where an entry is 0, it stands for its pseudo-inverse."""

    entries: Rational

    @property
    def T(self) -> Self:
        return self

    def __matmul__(self, other: _Kind) -> _Kind:
        return other * self.entries

    def __rmatmul__(self, other: _Kind) -> _Kind:
        return other * self.entries.T

    def solve(self, columns: Number) -> Number:
        is_zero = self.entries.zeros()
        return columns * self.entries.replaced(is_zero, 1).reciprocal().replaced(is_zero, 0)

    def log_det(self) -> Number:
        return self.entries.replaced(self.entries.zeros(), 1).log().total()

    def dimension(self) -> Rational:
        return self.entries.dimension()

    def inverse_root(self) -> Self:
        """Give rationals in place of the inverse roots, with a relative error below 2^-190."""
        bits = _ROOT_BITS + max(int(self.entries.exponents().max()), 0) // 2
        squares = (self.entries.denominator << 2 * bits) // self.entries.numerators
        return type(self)(Rational(np.frompyfunc(isqrt, 1, 1)(squares), 1 << bits))
