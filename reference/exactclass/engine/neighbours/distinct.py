"""Training rows, with the copies of one row and label counted and not repeated."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...exact.ieee import quietly
from ...exact.number import Array
from ...exact.table import Table, blocks
from ..groups import run_starts
from .pairs import Pairs

# Merging pays only if at least this share of the rows are copies.
_WORTH_MERGING = 1 / 8
_FEW_FEATURES = 8
_ENTRIES_AT_ONCE = 2**16


@dataclass(frozen=True, eq=False)
class DistinctRows:
    """Each row has a class and a number of copies.

    The copies of row i stood in X at `positions[starts[i]:]`, in ascending order.
    """

    rows: Table
    classes: Array
    copies: Array
    starts: Array
    positions: Array

    @classmethod
    def of(cls, rows: Table, classes: Array) -> Self:
        positions, starts = _merged(rows, classes)
        first = positions[starts]
        return cls(rows[first], classes[first], np.diff(starts, append=len(rows)), starts, positions)

    def first_positions(self, rows: Array) -> Array:
        return np.asarray(self.positions[self.starts[rows]])

    def of_each_position(self) -> Array:
        """Give for each row of X the distinct row that it is a copy of."""
        distinct = np.empty(len(self.positions), dtype=np.intp)
        distinct[self.positions] = np.repeat(np.arange(len(self.starts)), self.copies)
        return distinct


def without_copies(rows: Table) -> tuple[Table, slice | Array]:
    """Give the distinct rows, and which of them each row is. If few are copies, give the rows as they are."""
    order, starts = _merged(rows, np.zeros(len(rows), dtype=np.uint8))
    if len(starts) == len(rows):
        return rows, slice(None)
    which = np.empty(len(rows), dtype=np.intp)
    which[order] = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(rows)))
    return rows[order[starts]], which


@quietly
def _merged(rows: Table, classes: Array) -> tuple[Array, Array]:
    """Put copies side by side, and give where each run starts. A copy that the hash misses costs only time."""
    # A few features mostly show that the rows differ.
    for width in sorted({min(_FEW_FEATURES, rows.width), rows.width}):
        hashes = _hashes(rows.floats[:, :width])
        if np.count_nonzero(~run_starts(np.sort(hashes))) <= _WORTH_MERGING * len(rows):
            return np.arange(len(rows)), np.arange(len(rows))
    order = np.lexsort((classes, hashes))
    suspects = np.flatnonzero(~run_starts(hashes[order]) & ~run_starts(classes[order]))
    is_first = np.ones(len(rows), dtype=bool)
    is_first[suspects] = ~Pairs(rows, rows, order[suspects - 1], order[suspects]).are_equal()
    return order, np.flatnonzero(is_first)


def _hashes(floats: Array) -> Array:
    # Irrational weights keep rows of small integers from colliding.
    hashes, weights = np.empty(len(floats)), np.sqrt(np.arange(floats.shape[1]) * np.pi + 2)
    for block in blocks(len(floats), _ENTRIES_AT_ONCE // floats.shape[1]):
        hashes[block] = np.subtract(floats[block], floats[0], dtype=np.float64) @ weights
    return hashes
