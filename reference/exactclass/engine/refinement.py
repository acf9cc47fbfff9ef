"""Work at a rising precision, and take along only the rows that are still open."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from ..errors import LimitError
from ..exact.ieee import quietly, require_ieee
from ..exact.number import Array, Number, Undecided
from ..exact.rational import DenominatorTooLong, Rational
from ..exact.table import blocks
from ..progress import steps
from .balls import EXACT, FLOAT, Ball, FloatBall, Precision, enclose

Rows: TypeAlias = slice | Array

# Enough to round all but about one value in a thousand.
FIRST = 72
# Enough for the rest, unless they are exactly 0 or halfway between two floats.
SECOND = 150
# Long integers, for what overflows or underflows in floats. They reach below the least float, 2^-1074.
LONG = 1280
PRECISIONS: tuple[Precision, ...] = (FIRST, SECOND, LONG, EXACT)

# About how many numbers are worked on at once: as floats, and as Python's integers.
_FLOAT_ENTRIES, _INTEGER_ENTRIES = 2**16, 2**13

# glibc gives freed memory back to the system once it exceeds twice the largest array, up to 32 MB, that was ever freed
# (mallopt(3), M_MMAP_THRESHOLD). Each block would then fault its pages in again, which doubles its time. This array is
# never touched, so it takes no memory.
np.empty(30 * 2**20, dtype=np.uint8)


@quietly
def settle(
    is_open: Array, attempt: Callable[[Rows, Precision], Array], precisions: Sequence[Precision], row_entries: int
) -> None:
    """Offer the open rows to `attempt` at each precision in turn. It marks those that it has settled.

    The rows go in blocks, whose size follows from how many numbers one row takes.
    """
    require_ieee()
    is_open = is_open.copy()
    for bits in precisions:
        if not is_open.any():
            return
        numbers = np.flatnonzero(is_open)
        size = (_FLOAT_ENTRIES if bits < LONG else _INTEGER_ENTRIES) // row_entries
        for block in steps(blocks(len(numbers), size), "Rows"):
            # While all rows are open they go by slices, which copy nothing.
            _offer(attempt, block if len(numbers) == len(is_open) else numbers[block], bits, is_open)
    if is_open.any():
        raise LimitError(f"row {np.argmax(is_open)} is not settled by {precisions[-1]} bits, which is the limit")


def _offer(attempt: Callable[[Rows, Precision], Array], rows: Rows, bits: Precision, is_open: Array) -> None:
    try:
        is_open[rows] = ~attempt(rows, bits)
    except Undecided:
        return
    except DenominatorTooLong:
        numbers = np.arange(len(is_open))[rows]
        if len(numbers) == 1:
            raise
        for part in np.array_split(numbers, min(len(numbers), 64)):
            _offer(attempt, part, bits, is_open)


@dataclass(frozen=True, eq=False)
class Scaled:
    """2^exponent times a ball. That way a ball of floats can stand for a number beyond their range."""

    ball: Ball
    exponent: Array | int

    def rounded(self, wanted: Array) -> tuple[Array, Array]:
        return self.ball.rounded(wanted, self.exponent)


def scaled(values: Number, exponent: Array | int) -> Number | Scaled:
    """Multiply a result by 2^exponent, with no risk of overflow or underflow."""
    return Scaled(values, exponent) if isinstance(values, Ball) else values.scaled(exponent)


@dataclass(frozen=True, eq=False)
class Values:
    """A matrix of true values, with a column for each row of the input. They are worked out only as far as asked.

    Attributes
    ----------
    evaluate
        Gives some of the columns, at a precision.
    row_entries
        About how many numbers that takes for each.
    zeros
        Marks entries of some columns that are exactly 0. No ball can show that, and exact numbers may be slow to.
    """

    shape: tuple[int, int]
    evaluate: Callable[[Rows, Precision], Number | Scaled]
    row_entries: int = 1
    precisions: Sequence[Precision] = PRECISIONS
    zeros: Callable[[Rows], Array] | None = None

    def rounded(self, wanted: Array | None = None) -> Array:
        """Give the nearest float of each wanted entry. The others are 0."""
        floats = np.zeros(self.shape)
        missing = np.ones(self.shape, dtype=bool) if wanted is None else wanted.copy()

        def attempt(rows: Rows, bits: Precision) -> Array:
            nearest, is_certain = self.evaluate(rows, bits).rounded(missing[:, rows])
            floats[:, rows] = np.where(is_certain, nearest, floats[:, rows])
            missing[:, rows] &= ~is_certain
            if self.zeros and len(numbers := np.arange(self.shape[1])[rows][missing[:, rows].any(axis=0)]):
                missing[:, numbers] &= ~self.zeros(numbers)
            return np.asarray(~missing[:, rows].any(axis=0))

        settle(np.asarray(missing.any(axis=0)), attempt, self.precisions, self.row_entries)
        return floats

    def fractions(self) -> Array:
        """Give values that are rational as an array of `Fraction`."""
        values = np.full(self.shape, Fraction(0), dtype=object)

        def attempt(rows: Rows, bits: Precision) -> Array:
            exact = self.evaluate(rows, bits)
            assert isinstance(exact, Rational)
            values[:, rows] = exact.fractions()
            return np.array(True)

        settle(np.ones(self.shape[1], dtype=bool), attempt, [EXACT], self.row_entries)
        return values

    def as_asked(self, exact: bool) -> Array:
        """Give `Fraction`s if `exact`, or else the nearest floats."""
        return self.fractions() if exact else self.rounded()

    def at(self, rows: Rows, bits: Precision) -> Number:
        """Give some columns as plain numbers, which may underflow."""
        found = self.evaluate(rows, bits)
        return found.ball.scaled(found.exponent) if isinstance(found, Scaled) else found

    def roughly(self) -> tuple[Array, Array]:
        """Give a midpoint and a radius in floats. That is many times quicker than rounding, and may say nothing."""
        mid, radius = np.zeros(self.shape), np.full(self.shape, np.inf)

        def attempt(rows: Rows, bits: Precision) -> Array:
            with suppress(Undecided):
                ball = FloatBall.of(enclose(self.at(rows, bits), bits))
                mid[:, rows], radius[:, rows] = ball.mid, ball.radius
            return np.array(True)

        settle(np.ones(self.shape[1], dtype=bool), attempt, [FLOAT], self.row_entries)
        return mid, radius
