"""The filter for any number of features: one pass over all the rows, a tile of pairs at a time.

A row is dropped only if its lower bound exceeds the upper bounds of k different rows. The sizes in this module affect
nothing but time and memory.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from math import gcd

import numpy as np

from ...exact.number import Array
from ...exact.table import Table, blocks
from ...progress import steps
from ..vectors import DOUBLE, SINGLE, Format
from .candidates import Candidates
from .embeddings import Embedding
from .kernels import kernel_for

_MOST_QUERIES = 2**10
_TILE_ENTRIES = 2**20
# A block of queries that keeps more pairs than this is split, which bounds the memory that masses of ties take.
_MOST_PAIRS = 2**19
# Minima over this many rows thin a tile out before anything slower looks at it.
_GROUP = 16
# Measuring one pair exactly takes about as long as scanning this many in float64.
_COST_OF_A_PAIR = 256


class Scan:
    """A scan in one float format. Float32 is twice as quick, and leaves what it cannot resolve to float64."""

    def __init__(self, embedding: Embedding, form: Format = SINGLE) -> None:
        self._embedding, self._kernel = embedding, kernel_for(embedding, form)
        # Sorted rows would bring nearer ones all the time, so they are visited in an order that spreads evenly.
        self._order = _spread_order(len(embedding.rows))
        self._rows, self._parts = self._kernel.stored(embedding.rows, self._order, are_queries=False)

    @cached_property
    def _finer(self) -> "Scan":
        return Scan(self._embedding, DOUBLE)

    def candidates(self, queries: Table, numbers: Array, k: int) -> Iterator[Candidates]:
        """Filter the queries with these numbers."""
        size, unresolved = min(_MOST_QUERIES, _MOST_PAIRS // (8 * k) + 1), [numbers[:0]]
        for block in steps(np.array_split(numbers, len(numbers) // size + 1), "Neighbours"):
            waiting = [block] if len(block) else []
            while waiting:
                part = waiting.pop()
                if (result := self._pass(queries, part, k)) is None:
                    waiting += np.array_split(part, min(4, len(part)))
                    continue
                unresolved.append(part[result[1]])
                yield result[0].numbered(part)
        if len(rest := np.concatenate(unresolved)):
            yield from self._finer.candidates(queries, rest, k)

    def _pass(self, queries: Table, numbers: Array, k: int) -> tuple[Candidates, Array] | None:
        """Keep the pairs below each query's cut-off, which is lowered after each of a few stages.

        Also mark the queries that are left to float64. Give None if there are too many pairs.
        """
        kernel, count = self._kernel, len(numbers)
        points, query_parts = kernel.stored(queries, numbers, are_queries=True)
        has_whole_values = self._embedding.has_whole_values(queries)
        most_in_doubt = 2 * k + 16 + len(self._rows) // _COST_OF_A_PAIR if kernel.form is SINGLE else np.inf
        tile_rows = max(_TILE_ENTRIES // count // _GROUP, 1) * _GROUP
        memory = np.empty(min(max(tile_rows, self._first_rows(k)), len(self._rows)) * count, kernel.form.dtype)
        kept, is_unresolved = list[Candidates](), np.zeros(count, dtype=bool)
        for stage in self._stages(k):
            pair_count = sum(map(len, kept))
            for tile in blocks(stage.stop - stage.start, tile_rows if stage.start else stage.stop):
                rows, parts = self._rows[stage][tile], self._parts[stage][tile]
                lower = kernel.lower(rows, points, memory[: len(rows) * count].reshape(-1, count, order=kernel.order))
                if not stage.start:
                    cut_offs = self._first_cut_offs(lower, parts, query_parts, k)
                    if not has_whole_values:  # spare the memory of pairs that would only be given up below
                        is_unresolved |= (lower <= cut_offs.astype(lower.dtype)).sum(
                            axis=0, dtype=np.int32
                        ) > most_in_doubt
                        cut_offs[is_unresolved] = np.nan
                row, query, values = _at_most(lower, cut_offs)
                upper = kernel.upper(values, query_parts.take(query), parts.take(row))
                kept.append(Candidates(query, row + (stage.start + tile.start), values, upper))
                pair_count += len(row)
                if count > 1 and pair_count > _MOST_PAIRS:
                    return None
            found = Candidates.joined(kept).by_query()
            if has_whole_values:
                found = Candidates(found.query, found.row, np.ceil(found.lower), np.floor(found.upper))
            cut_offs = found.cut_offs(k, count)
            found = found.within(cut_offs)
            is_unresolved |= np.bincount(found.query, found.lower < found.upper, count) > most_in_doubt
            cut_offs[is_unresolved] = np.nan  # nothing is below that
            kept = [found.within(cut_offs) if is_unresolved.any() else found]
            if is_unresolved.all():
                break
        return Candidates(kept[0].query, self._order.take(kept[0].row), kept[0].lower, kept[0].upper), is_unresolved

    def _first_rows(self, k: int) -> int:
        return 2 * _GROUP * max(2 * k, 32)

    def _stages(self, k: int) -> list[slice]:
        ends = [0, min(self._first_rows(k), len(self._rows))]
        while ends[-1] < len(self._rows):
            ends.append(min(4 * ends[-1], len(self._rows)))
        return [slice(start, stop) for start, stop in pairwise(ends)]

    def _first_cut_offs(self, lower: Array, parts: Array, query_parts: Array, k: int) -> Array:
        """Bound one row of each of some bundles of rows, and take the k-th least of those bounds.

        The row with a bundle's least lower bound has a margin that is no more than the bundle's largest. With four
        times k bundles, few of the k nearest rows share one.
        """
        size = max(min(len(parts) // (4 * k), _GROUP), 1)
        used = len(parts) // size * size
        if used < k:
            return np.full(len(query_parts), np.inf)
        least, largest = (
            lower[:used].reshape(size, -1, lower.shape[1]).min(axis=0),
            parts[:used].reshape(size, -1).max(axis=0),
        )
        upper = self._kernel.upper(np.ascontiguousarray(least.T), query_parts[:, None], largest)
        return np.asarray(np.partition(upper, k - 1)[:, k - 1])


def _spread_order(count: int) -> Array:
    """Step through range(count) by a share 1/φ of it, which visits it most evenly."""
    stride = int((5**0.5 - 1) / 2 * count) | 1
    while gcd(stride, count) != 1:
        stride += 2
    return np.arange(count) * stride % count


def _at_most(tile: Array, cut_offs: Array) -> tuple[Array, Array, Array]:
    """List the row, the column and the value of each entry that is at most the cut-off of its column.

    Rounding keeps order, so no such entry is above the cut-off when that is rounded to the tile's format.
    """
    (height, width), limits = tile.shape, cut_offs.astype(tile.dtype)
    size = gcd(height, _GROUP)
    groups = tile.reshape(size, -1, width)
    group, column = np.divmod(np.flatnonzero(groups.min(axis=0) <= limits), width)
    members = groups[:, group, column]
    chosen = np.flatnonzero(members <= limits.take(column))
    member, which = np.divmod(chosen, max(len(group), 1))
    return member * (height // size) + group.take(which), column.take(which), members.take(chosen).astype(np.float64)
