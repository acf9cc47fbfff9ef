"""Rule rows out with a balanced k-d tree. All pairs of query and node go down a level at once.

A node or a row is dropped only if it is beyond `margins.search_radius`. The sizes in this module affect nothing but
time and memory.
"""

from collections.abc import Iterator

import numpy as np

from ...exact.number import Array
from ...exact.table import Table, blocks
from ...progress import steps
from ..balls.floats import gamma
from ..frames import medians
from ..vectors import DOUBLE
from . import margins
from .candidates import Candidates
from .embeddings import Embedding

_LARGEST_LEAF = 24
_QUERIES_AT_ONCE = 2**12
_LEAF_ENTRIES_AT_ONCE = 2**16
_MOST_PAIRS = 2**15
# The rows in the tree share one error radius, the largest of theirs. A row is an outlier, and stays out, if its radius
# is this many times the median. The median is about 2^-51 of a typical row's length, so the shared radius stays small.
_OUTLYING = 2.0**36
# With more outliers than this, a scan is used instead.
_MOST_OUTLIERS = 16


def is_worth_building(embedding: Embedding, queries: int, k: int) -> bool:
    """Tell whether a tree is quicker than a scan, for so many queries in all.

    Building it takes as long as scanning for a few hundred queries. The rows that a query visits double with each
    feature. A scan takes about four times as long for a norm that it cannot compute by a matrix product.
    """
    if embedding.norm is None or embedding.distortion > margins.MOST_TREE_DISTORTION:
        return False
    scan_cost = len(embedding.rows) * (1 if embedding.norm.is_squared else 4)
    tree_cost = (64 * k + 256) * 2 ** min(embedding.rows.width, 64)
    return queries >= 256 and tree_cost <= scan_cost


class Tree:
    """A tree of the rows. Distances are kept as the norm gives them, so Euclidean ones are squared."""

    def __init__(self, embedding: Embedding) -> None:
        assert embedding.norm
        self._embedding, self._norm, rows = embedding, embedding.norm, embedding.rows
        points = embedding.of_rows(rows, DOUBLE)
        self._depth = ((len(rows) - 1) // _LARGEST_LEAF).bit_length()
        # Copies of the first rows fill the leaves up evenly, and are never candidates.
        slots: Array = np.arange(-(-len(rows) >> self._depth) << self._depth)
        coordinates = np.ascontiguousarray(points.mid.T).take(slots, axis=1, mode="wrap")

        # The outliers stay out of the tree, and are candidates for every query.
        radii = points.extent.radius
        is_bounded = radii < np.fmin(_OUTLYING * medians(radii[:: len(rows) // 32 + 1]), 1 / DOUBLE.floor)
        self._row_radius, self._outliers = float(radii.max(initial=0, where=is_bounded)), np.flatnonzero(~is_bounded)
        self.is_usable = len(self._outliers) <= _MOST_OUTLIERS
        coordinates[:, ~is_bounded.take(slots, mode="wrap")] = 0

        self._splits: list[tuple[Array, Array]] = []
        for level in range(self._depth):
            slots = self._halved(coordinates, slots.reshape(1 << level, -1))
        slots = slots.reshape(1 << self._depth, -1)
        members = coordinates.take(slots.T, axis=1)
        self._boxes = [(members.min(axis=1), members.max(axis=1))]
        for _ in range(self._depth):
            low, high = self._boxes[0]
            self._boxes.insert(0, (np.minimum(low[:, ::2], low[:, 1::2]), np.maximum(high[:, ::2], high[:, 1::2])))
        self._leaves = np.ascontiguousarray(members.transpose(0, 2, 1))
        self._rows = np.where((slots < len(rows)) & is_bounded.take(slots, mode="wrap"), slots, -1)
        self._leaves[0, self._rows < 0] = np.inf

    def _halved(self, coordinates: Array, slots: Array) -> Array:
        """Split each node, a row of slots, at the median of the axis along which a few of its rows spread most."""
        nodes, size = slots.shape
        sample = coordinates.take(slots[:, :: max(size // 8, 1)].T, axis=1)
        axis = (sample.max(axis=1) - sample.min(axis=1)).argmax(axis=0)
        keys = coordinates.take(slots + axis[:, None] * coordinates.shape[1])
        order = np.argpartition(keys, size // 2, axis=1) + np.arange(nodes)[:, None] * size
        self._splits.append((axis, keys.take(order[:, size // 2])))
        return np.asarray(slots.take(order))

    def candidates(self, queries: Table, numbers: Array, k: int) -> Iterator[Candidates]:
        """Filter the queries with these numbers."""
        for block in steps(blocks(len(numbers), _QUERIES_AT_ONCE), "Neighbours"):
            points, relative, absolute = self._located(queries[numbers[block]])
            limits = self._limits(points, relative, absolute, k)
            for query, leaf in self._leaves_within(points, limits):
                measured = self._measured(points, query, leaf)
                chosen = np.flatnonzero(measured <= limits.take(query)[:, None])
                pair = chosen // measured.shape[1]
                query, row = query.take(pair), self._rows.take(chosen + (leaf.take(pair) - pair) * measured.shape[1])
                distance, error = self._root(measured.take(chosen)), absolute.take(query)
                lower = self._power(np.fmax(margins.least_distance(distance, relative, error), 0))
                upper = self._power(margins.greatest_distance(distance, relative, error))
                found = Candidates(query, row, lower, upper).where(row >= 0)
                yield self._with_outliers(found.within(found.cut_offs(k, len(limits)))).numbered(numbers[block])

    def _root(self, measured: Array) -> Array:
        return np.sqrt(measured) if self._norm.is_squared else measured

    def _power(self, distance: Array | float) -> Array:
        return np.asarray(distance * distance if self._norm.is_squared else distance)

    def _located(self, queries: Table) -> tuple[Array, float, Array]:
        """Give the queries as columns, and their errors. An unbounded one is put at 0, with an infinite error."""
        points, width = self._embedding.of_queries(queries, DOUBLE), queries.width
        relative, absolute = margins.tree_errors(
            points.extent.radius,
            self._row_radius,
            gamma(width + 16),
            self._embedding.distortion,
            self._norm.factor(width),
        )
        is_bounded = absolute < np.inf
        return np.ascontiguousarray(np.where(is_bounded, points.mid.T, 0)), float(relative), np.fmin(absolute, np.inf)

    def _with_outliers(self, found: Candidates) -> Candidates:
        if not len(self._outliers):
            return found
        query, row = (each.ravel() for each in np.meshgrid(np.unique(found.query), self._outliers))
        added = Candidates(query, row, np.zeros(len(row)), np.full(len(row), np.inf))
        return Candidates.joined([found, added]).by_query()

    def _measured(self, points: Array, query: Array, leaf: Array) -> Array:
        """Measure each query against all the slots of the leaf beside it."""
        measured = np.empty((len(query), self._rows.shape[1]))
        for part in blocks(len(query), _LEAF_ENTRIES_AT_ONCE // self._leaves[:, 0].size):
            gaps = self._leaves.take(leaf[part], axis=1)
            gaps -= points.take(query[part], axis=1)[:, :, None]
            measured[part] = self._norm.of(gaps)
        return measured

    def _limits(self, points: Array, relative: float, absolute: Array, k: int) -> Array:
        """Bound how far each query has to look, from the k-th nearest row in a node around it."""
        level = max(self._depth - (3 * k // self._rows.shape[1]).bit_length(), 0)
        count, leaves = points.shape[1], 1 << self._depth - level
        everyone, node, kth = np.arange(count), np.zeros(count, dtype=np.intp), np.full(count, np.inf)
        for axis, split in self._splits[:level]:
            node = 2 * node + (points.take(axis.take(node) * count + everyone) > split.take(node))
        for part in blocks(count * (k <= self._rows.size), _MOST_PAIRS // leaves):
            query, leaf = np.repeat(everyone[part], leaves), (node[part, None] * leaves + np.arange(leaves)).ravel()
            measured = self._measured(points, query, leaf).reshape(part.stop - part.start, -1)
            kth[part] = np.partition(measured, k - 1)[:, k - 1]
        return self._power(margins.search_radius(self._root(kth), relative, absolute))

    def _leaves_within(self, points: Array, limits: Array) -> Iterator[tuple[Array, Array]]:
        """Yield pairs of a query and a leaf that may hold a row within its limit. No query is split between yields."""
        count, radii = points.shape[1], self._root(limits)
        waiting = [(0, np.arange(count), np.zeros(count, dtype=np.intp))]
        while waiting:
            level, query, node = waiting.pop()
            if len(query) > _MOST_PAIRS and query[0] < query[-1]:
                middle = np.searchsorted(query, (query[0] + query[-1]) // 2, side="right")
                waiting += [(level, query[part], node[part]) for part in (slice(middle, None), slice(middle))]
                continue
            if level == self._depth:
                yield query, node
                continue
            axis, split = self._splits[level]
            past, radius = points.take(axis.take(node) * count + query) - split.take(node), radii.take(query)
            sides = np.empty((len(query), 2), dtype=bool)
            sides[:, 0], sides[:, 1] = past <= radius, -past <= radius
            chosen, level = np.flatnonzero(sides), level + 1
            query, node = query.take(chosen >> 1), 2 * node.take(chosen >> 1) + (chosen & 1)
            # The planes alone let a whole cube through. Boxes cost more, so they wait until that tells.
            if (self._depth - level) % 2 == 0 and len(query) > 2 * (query[-1] - query[0] + 1):
                (low, high), at = self._boxes[level], points.take(query, axis=1)
                gaps = at - np.minimum(np.maximum(at, low.take(node, axis=1)), high.take(node, axis=1))
                chosen = np.flatnonzero(self._norm.of(gaps) <= limits.take(query))
                query, node = query.take(chosen), node.take(chosen)
            waiting.append((level, query, node))
