"""Rows of exact numbers, kept so that floats are at hand and the exact values within reach."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from .digits import Digits
from .number import Array
from .rational import Rational

_ENTRIES_AT_ONCE = 2**15


class Source(Protocol):
    """Rows whose exact values are worked out on demand, as those of a text file are."""

    def __getitem__(self, rows: slice | Array) -> Self: ...

    def exact(self) -> Rational: ...


def blocks(count: int, size: int) -> list[slice]:
    """Cut range(count) into parts of that size, or of size 1 if it is 0."""
    size = max(size, 1)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


@dataclass(frozen=True, eq=False)
class Table:
    """Samples or queries, one in each row.

    Attributes
    ----------
    floats
        The nearest float64 of each number, in any dtype that converts to it without loss.
    source
        The numbers themselves, or None if the floats are exact.
    """

    floats: Array
    source: Array | Source | None = None

    def __post_init__(self) -> None:
        # The memory may be the user's or a model's, and short cuts pass it on uncopied.
        object.__setattr__(self, "floats", self.floats.view())
        self.floats.setflags(write=False)

    def __len__(self) -> int:
        return len(self.floats)

    @property
    def width(self) -> int:
        return int(self.floats.shape[1])

    def __getitem__(self, rows: slice | Array) -> Self:
        floats = self.floats[rows] if isinstance(rows, slice) else self.floats.take(rows, axis=0)
        return type(self)(floats, None if self.source is None else self.source[rows])

    def sample(self) -> Array:
        """Give up to 32 rows from all over the table, as finite floats."""
        return np.fmax(np.fmin(self.floats[:: len(self) // 32 + 1], 1e300, dtype=np.float64), -1e300)

    def exact(self) -> Rational:
        """Give the rows as the columns of an exact matrix."""
        source = self.floats if self.source is None else self.source
        return (Rational.of(source) if isinstance(source, np.ndarray) else source.exact()).T

    def digits(self, top: int) -> Digits | Rational:
        """Do the same far sooner where the floats are exact. `top` is as in `Digits.of_floats`, and any is right."""
        return Digits.of_floats(self.floats.T, top) if self.source is None else self.exact()

    @cached_property
    def top(self) -> int:
        """An exponent such that nearly all the numbers are below 2^top in size."""
        return int(np.frexp(abs(self.sample()).max(initial=0))[1]) + 2

    def values(self) -> Array:
        """Give the numbers themselves, with no denominator in common."""
        source = self.floats if self.source is None else self.source
        if isinstance(source, np.ndarray):
            return source
        return np.vstack([self[row : row + 1].exact().fractions().T for row in range(len(self))])

    def equal_rows(self, other: Self) -> Array:
        """Compare with a table of the same shape, row by row."""
        equal = np.asarray(np.equal(self.floats, other.floats, signature="dd->?").all(axis=1))
        if (self.source is not None or other.source is not None) and len(rows := np.flatnonzero(equal)):
            equal[rows] = (_ratios(self[rows].values()) == _ratios(other[rows].values())).all(axis=1)
        return equal

    def zero_rows(self) -> Array:
        """Mark the rows that are all zeros."""
        is_zero = np.asarray(~self.floats.any(axis=1))
        if self.source is not None and is_zero.any():
            is_zero[is_zero] = (self[np.flatnonzero(is_zero)].values() == 0).all(axis=1)
        return np.asarray(is_zero)

    @cached_property
    def is_whole(self) -> bool:
        """Whether all the numbers are floats, and whole."""
        parts = (self.floats[rows] for rows in blocks(len(self), _ENTRIES_AT_ONCE // self.width))
        return self.source is None and (self.floats.dtype.kind != "f" or all((np.rint(x) == x).all() for x in parts))


def _ratios(numbers: Array) -> Array:
    """Give numerators and denominators, which compare exactly. NumPy's long doubles and Python's numbers do not."""
    return np.asarray(np.frompyfunc(lambda number: number.as_integer_ratio(), 1, 1)(numbers.astype(object)))
