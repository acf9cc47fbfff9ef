"""Lists of pairs of a query and a training row, and formulas that are run on each pair."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

import numpy as np

from ...exact.number import Array, Entries, joined
from ...exact.table import Table, blocks
from ...formulas import distances
from ...formulas.protocol import dot
from ..groups import run_starts, stable_order
from ..refinement import Rows

_Kind = TypeVar("_Kind", bound=Entries)
_ENTRIES_AT_ONCE = 2**15
# A cell of a matrix product costs about this many times less than a pair whose two points are gathered.
_COST_OF_GATHERING = 16
_TILE_SIDE = 2**8


@dataclass(frozen=True, eq=False)
class Block(Generic[_Kind]):
    """Pair i is column `query[i]` of x and column `row[i]` of z. Results have a column for each pair.

    In a tile, the pairs are so many that it pays to take the inner products of all the columns.
    """

    x: _Kind
    z: _Kind
    query: Array
    row: Array
    is_tile: bool

    def each(self, formula: Callable[[_Kind, _Kind], _Kind]) -> _Kind:
        return formula(_taken(self.x, self.query), _taken(self.z, self.row))

    def products(self) -> _Kind:
        """Give xᵀz."""
        if not self.is_tile:
            return self.each(dot)
        cells = self.query * self.z.shape[1] + self.row
        return (self.x.T @ self.z).rearranged(lambda part: part.take(cells)[None])

    def squares(self) -> tuple[_Kind, _Kind]:
        """Give xᵀx and zᵀz."""
        return _taken(dot(self.x, self.x), self.query), _taken(dot(self.z, self.z), self.row)

    def squared_distances(self) -> _Kind:
        if not self.is_tile:
            return self.each(distances.squared_euclidean)
        x_squared, z_squared = self.squares()
        return distances.expanded_square(x_squared, self.products(), z_squared)


def _taken(columns: _Kind, chosen: Array) -> _Kind:
    return columns.rearranged(lambda part: part.T.take(chosen, axis=0).T)


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pair i is row `query[i]` of `queries` and row `row[i]` of `rows`."""

    queries: Table
    rows: Table
    query: Array
    row: Array

    def __len__(self) -> int:
        return len(self.query)

    def __getitem__(self, chosen: Rows) -> Self:
        return type(self)(self.queries, self.rows, self.query[chosen], self.row[chosen])

    def _in_blocks(self) -> list[slice]:
        return blocks(len(self), max(_ENTRIES_AT_ONCE // self.rows.width, 64))

    def are_equal(self) -> Array:
        """Mark the pairs whose two points are the same."""
        marks = [self.queries[self.query[block]].equal_rows(self.rows[self.row[block]]) for block in self._in_blocks()]
        return np.concatenate([np.zeros(0, dtype=bool), *marks])

    def measured(
        self, convert: Callable[[Table], _Kind], formula: Callable[[Block[_Kind]], _Kind], is_of_products: bool = True
    ) -> _Kind:
        """Convert the points to columns, and run a formula on them, a block of pairs at a time."""
        (queries, query), (rows, row) = _renumbered(self.query), _renumbered(self.row)
        if not is_of_products or len(queries) * len(rows) > _COST_OF_GATHERING * len(self):
            return joined([formula(self[part]._block(convert, is_tile=False)) for part in self._in_blocks()], axis=-1)
        tiles = query // _TILE_SIDE * (len(rows) // _TILE_SIDE + 1) + row // _TILE_SIDE
        order = stable_order(tiles)
        parts = np.split(order, np.flatnonzero(run_starts(tiles.take(order)))[1:])
        results = joined([formula(self[part]._block(convert, is_tile=True)) for part in parts], axis=-1)
        return results if len(parts) == 1 else _taken(results, np.argsort(order, kind="stable"))

    def _block(self, convert: Callable[[Table], _Kind], is_tile: bool) -> Block[_Kind]:
        (queries, query), (rows, row) = _renumbered(self.query), _renumbered(self.row)
        return Block(convert(self.queries[queries]), convert(self.rows[rows]), query, row, is_tile)


def _renumbered(numbers: Array) -> tuple[Array, Array]:
    """Give the distinct numbers, and the place of each number among those."""
    least = numbers.min()
    if numbers.max() - least > 8 * len(numbers):
        distinct, places = np.unique(numbers, return_inverse=True)
        return distinct, places
    is_used = np.bincount(numbers - least) > 0
    return np.flatnonzero(is_used) + least, (is_used.cumsum() - 1).take(numbers - least)
