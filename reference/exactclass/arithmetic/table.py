"""Rows of exact numbers, kept so that floats are at hand and the exact values within reach."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from .entries import Array
from .rational import Rational, lowest_bits


@dataclass(frozen=True, eq=False)
class Table:
    """Samples or queries, one in each row.

    Attributes
    ----------
    floats
        The nearest float64 of each number, in any dtype that converts to it without loss.
    source
        The numbers themselves, or None if the floats are exact. Indexing it by rows, then
        `np.asarray`, gives them.
    """

    floats: Array
    source: Any = None

    def __len__(self) -> int:
        return len(self.floats)

    @property
    def width(self) -> int:
        return int(self.floats.shape[1])

    def __getitem__(self, rows: slice | Array) -> Self:
        floats = self.floats[rows] if isinstance(rows, slice) else self.floats.take(rows, axis=0)
        return type(self)(floats, None if self.source is None else self.source[rows])

    def numbers(self) -> Array:
        """Give the numbers in whatever dtype holds them exactly."""
        return self.floats if self.source is None else np.asarray(self.source)

    def exact(self) -> Rational:
        """Give the rows as the columns of an exact matrix."""
        return Rational.of(self.numbers()).T

    def equal_rows(self, other: Self) -> Array:
        """Compare with a table of the same shape, row by row."""
        equal = (self.floats.astype(np.float64) == other.floats).all(axis=1)
        if self.source is not None or other.source is not None:
            rows = np.flatnonzero(equal)
            equal[rows] = ((self[rows].exact() - other[rows].exact()).numerators == 0).all(axis=0)
        return np.asarray(equal)

    @cached_property
    def grids(self) -> Array:
        """Give for each row an e such that its floats are multiples of 2^e."""
        if self.floats.dtype.kind != "f":
            return np.zeros(len(self), dtype=np.int32)
        blocks = np.array_split(self.floats, self.floats.size // 2**16 + 1)
        return np.concatenate([lowest_bits(block.astype(np.float64)).min(axis=1) for block in blocks])


@dataclass(frozen=True, eq=False)
class Frame:
    """Coordinates (x − origin)·2^exponents, in which a model's numbers are of moderate size.

    Both fields are columns. No result depends on them, only how soon the balls settle it.
    """

    origin: Array
    exponents: Array

    @classmethod
    def plain(cls, width: int) -> Self:
        return cls(np.zeros((width, 1)), np.zeros((width, 1), dtype=np.int32))

    def of(self, columns: Rational) -> Rational:
        """Express exact points in this frame."""
        return Rational.of(columns - self.origin).scaled(self.exponents)
