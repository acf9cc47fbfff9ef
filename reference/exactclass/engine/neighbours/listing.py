"""Distances as lists and tables of floats."""

import numpy as np

from ...exact.ieee import quietly
from ...exact.number import Array
from ...exact.table import Table, blocks
from ...progress import steps
from ..groups import Groups
from .distinct import without_copies
from .index import Index, Neighbourhoods
from .measures import Measure
from .pairs import Pairs
from .ranking import in_order

_TILE_SIDE = 2**7


def nearest_list(index: Index, queries: Table, k: int, is_root: bool = True) -> tuple[Array, Array]:
    """Give each query's k distances, or compared values, correctly rounded; and the positions of those rows in X.

    The rows are in their exact order, and by position where they are equally far.
    """
    index.require_directions(queries)
    queries, spread = without_copies(queries)
    values, positions = np.empty((len(queries), k)), np.empty((len(queries), k), dtype=np.intp)
    for near in index.neighbourhoods(queries, k):
        values[near.numbers], positions[near.numbers] = _listed(index, _with_first_of_the_tied(index, near), k, is_root)
    return values[spread], positions[spread]


def nearest_others(index: Index, k: int) -> tuple[Array, Array]:
    """Give the distances and the positions of each training row's k nearest other rows."""
    copied = index.distinct.of_each_position()
    values, positions = (each[copied] for each in nearest_list(index, index.distinct.rows, k + 1))
    is_other = positions != np.arange(index.row_count)[:, None]
    # If a row is not in its own list, the last entry is dropped instead.
    is_other[:, -1] &= ~is_other.all(axis=1)
    return values[is_other].reshape(-1, k), positions[is_other].reshape(-1, k)


def _with_first_of_the_tied(index: Index, near: Neighbourhoods) -> Neighbourhoods:
    """Keep only as many of the tied rows as there are vacancies: those that come first in X."""
    if not len(tied := np.flatnonzero(near.tied)):
        return near
    queries, positions = near.queries[tied], index.distinct.first_positions(near.pairs.row[tied])
    last = queries.kth_smallest(positions, np.minimum(near.vacancies, queries.sizes))
    is_kept = near.inside > 0
    is_kept[tied] = positions <= queries.spread(last)
    return near.where(is_kept)


def _listed(index: Index, near: Neighbourhoods, k: int, is_root: bool) -> tuple[Array, Array]:
    floats = index.measure.values(near.pairs, is_root).rounded()[0]
    order, rank = in_order(index.measure, near.pairs, near.queries, floats)
    floats, pairs = floats[order], near.pairs[order]

    distinct = index.distinct
    entry, copy = Groups.repeated(np.minimum(distinct.copies[pairs.row], k))
    positions = distinct.positions[distinct.starts[pairs.row[entry]] + copy]
    order = np.argsort(rank[entry] * index.row_count + positions, kind="stable")
    first = order[near.queries[entry].starts[:, None] + np.arange(k)]
    return floats[entry[first]], positions[first]


@quietly
def all_distances(measure: Measure, queries: Table, rows: Table, is_root: bool) -> Array:
    """Give one row of results for each query: the compared values, or if `is_root` the distances themselves."""
    result = np.empty((len(queries), len(rows)))
    height = min(len(queries), max(_TILE_SIDE, 2 * _TILE_SIDE**2 // len(rows)))
    for down in steps(blocks(len(queries), height), "Distances"):
        for across in blocks(len(rows), 2 * _TILE_SIDE**2 // height):
            query, row = np.indices(result[down, across].shape)
            pairs = Pairs(queries[down], rows[across], query.ravel(), row.ravel())
            result[down, across] = measure.values(pairs, is_root).rounded().reshape(query.shape)
    return result
