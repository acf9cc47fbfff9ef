"""The right answers of searches and of k-NN."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from ...engine.balls import EXACT, Precision
from ...engine.groups import Groups
from ...engine.neighbours.index import Index
from ...engine.neighbours.listing import nearest_list, nearest_others
from ...engine.neighbours.pairs import Pairs
from ...engine.neighbours.ranking import in_order
from ...engine.neighbours.voting import NeighbourRule
from ...engine.refinement import Rows as Columns
from ...engine.refinement import Values
from ...exact.number import Array, Number, joined
from ...inputs import parameters
from ...models.base import Model, fit_of
from ...models.training import Training
from .models import ModelTruth
from .parameters import Rows, rough_metric
from .values import Lazy, TrueValues, of_pairs


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """The rows that are near some queries, nearest first. Spare places at the end of a list have no copies.

    Attributes
    ----------
    rows
        Which queries these are.
    indices, copies
        Each row's position in the training data, and how many equal rows of its class it stands for.
    ranks
        Whole numbers that compare, within a list, as the exact distances do.
    distances
        The nearest floats.
    """

    rows: Array
    indices: Array
    copies: Array
    ranks: Array
    distances: Array


class NeighbourTruth(ModelTruth):
    """The answers of a search, or of k-NN, whose values are "probabilities" and "log_probabilities"."""

    def __init__(self, model: Model[Any], queries: Any) -> None:
        super().__init__(model, queries)
        self._rule: NeighbourRule = self._fit.rule
        self._index: Index = self._rule.index
        self._index.require_directions(self.queries)
        self.k, self.weights, self.ties = self._rule.k, self._rule.weights, self._rule.ties
        self.row_count = self._index.row_count
        self.metric = rough_metric(self.options["metric"], self._index.measure, self._index.distinct.rows)

    @cached_property
    def _distinct_rows(self) -> Array:
        return self._index.distinct.of_each_position()

    @cached_property
    def training_classes(self) -> Array:
        """Each training row's place among the classes."""
        return np.asarray(self._index.distinct.classes[self._distinct_rows])

    def training_rows(self, indices: Array) -> Rows:
        return self._index.distinct.rows[self._distinct_rows[indices]]

    def training_sample(self, count: int) -> Rows:
        rows = self._index.distinct.rows  # they come in a random order, as similar rows are often side by side
        return rows[np.random.default_rng(0).choice(len(rows), min(count, len(rows)), replace=False)]

    @cached_property
    def _nearest(self) -> tuple[Array, Array]:
        return nearest_list(self._index, self.queries, self.k)

    @property
    def nearest(self) -> Array:
        """A right list of k training rows for each query, nearest first."""
        return self._nearest[1]

    def _pairs(self, rows: Array, indices: Array) -> Pairs:
        query = np.repeat(np.arange(len(rows)), indices.shape[1])
        return Pairs(self.queries[rows], self._index.distinct.rows, query, self._distinct_rows[indices.ravel()])

    def longer_lists(self, count: int) -> tuple[Array, Array]:
        """Give the distances and the indices of a right list of so many rows for each query."""
        return nearest_list(self._index, self.queries, count)

    def ranks(self, rows: Array, indices: Array, distances: Array) -> Array:
        """Give whole numbers that compare as the exact distances do, from each of some queries to the listed rows.

        `distances` holds their nearest floats, which settle most of the order.
        """
        pairs, ranks = self._pairs(rows, indices), np.empty(indices.size, dtype=np.intp)
        order, found = in_order(self._index.measure, pairs, Groups(pairs.query, len(rows)), distances.ravel())
        ranks[order] = found - pairs.query * indices.shape[1]
        return ranks.reshape(indices.shape)

    def distances(self, rows: Array, indices: Array, squared: bool = False) -> TrueValues:
        """Give the distances from each of some queries to the training rows that are listed for it."""
        measure = self._index.measure

        def nearest(part: Array) -> Array:
            floats, is_missing = np.empty(indices[part].shape), np.ones(indices[part].shape, dtype=bool)
            if "_nearest" in vars(self) and not squared and indices.shape[1] % self.k == 0:
                # The search has measured the rows that stand where they do in its own lists.
                floats, listed = (np.tile(each[rows[part]], indices.shape[1] // self.k) for each in self._nearest)
                is_missing = indices[part] != listed
            pairs = self._pairs(rows[part], indices[part])[np.flatnonzero(is_missing)]
            floats[is_missing] = measure.values(pairs, is_root=not squared).rounded()[0]
            return floats

        def picked(part: Array, columns: Array) -> Values:
            pairs = self._pairs(rows[part], np.take_along_axis(indices[part], columns, axis=1))
            return of_pairs(measure, pairs, columns.shape[1], is_root=not squared)

        return Lazy(indices.shape, nearest, picked)

    def neighbourhoods(self, rows: Array, count: int) -> Iterator[Neighbourhoods]:
        """Yield in batches the `count` nearest rows to each of some queries, and all that are as far as the last."""
        index = self._index
        for near in index.neighbourhoods(self.queries[rows], count):
            queries, floats = near.queries, index.measure.values(near.pairs, is_root=True).rounded()[0]
            order, ranks = in_order(index.measure, near.pairs, queries, floats)
            yield Neighbourhoods(
                rows[near.numbers],
                _padded(queries, index.distinct.first_positions(near.pairs.row[order]), 0),
                _padded(queries, (near.inside + near.tied)[order], 0),
                _padded(queries, ranks - queries.spread(queries.starts), int(queries.sizes.max())),
                _padded(queries, floats[order], np.inf),
            )

    def _values_of(self, name: str) -> TrueValues:
        as_logs = name == "log_probabilities"

        def exactly(row: int, classes: Array) -> Number:
            """Give one query's values for some classes, as a column. A class with no vote gets 0."""
            (votes,) = self._rule.votes(self.queries[row : row + 1])
            shares, cells = (
                votes.shares_at(EXACT).T,
                np.searchsorted(votes.classes, classes).clip(max=len(votes.classes) - 1),
            )
            return (shares.log() if as_logs else shares)[cells].replaced((votes.classes[cells] != classes)[:, None], 0)

        def picked(rows: Array, columns: Array) -> Values:
            def evaluate(part: Columns, _: Precision) -> Number:
                return joined(list(map(exactly, rows[part].tolist(), columns[part])), axis=-1)

            return Values((columns.shape[1], len(rows)), evaluate, precisions=[EXACT])

        shape = len(self.queries), len(self.classes)
        return Lazy(shape, lambda rows: self._rule.shares(self.queries[rows], as_logs).T, picked)


def _padded(queries: Groups, entries: Array, filler: float) -> Array:
    """Give each query's entries in a row of their own."""
    table = np.full((queries.count, queries.sizes.max()), filler, dtype=entries.dtype)
    table[queries.of_each, queries.places] = entries
    return table


class GraphTruth(NeighbourTruth):
    """Each training row's neighbours among the other rows. The queries are the training rows."""

    def __init__(self, model: Model[Any]) -> None:
        training = fit_of(model).source()
        assert isinstance(training, Training)
        super().__init__(model, training.rows)
        parameters.require(self.k < self.row_count, f"k is {self.k}, but each row has only {self.row_count - 1} others")

    def _for_model(self, model: Model[Any]) -> Self:
        return type(self)(model)

    @cached_property
    def _nearest(self) -> tuple[Array, Array]:
        return nearest_others(self._index, self.k)
