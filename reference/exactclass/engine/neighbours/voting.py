"""k-NN's answers, from the votes of the neighbours. Results have a row for each class, and a column for each query."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...exact.ieee import quietly
from ...exact.number import Array
from ...exact.table import Table
from ...spec.metrics import WEIGHTS
from ..groups import run_starts
from .distinct import without_copies
from .index import Index, Neighbourhoods
from .pairs import Pairs
from .votes import Votes, WeightedVotes


@dataclass(frozen=True, eq=False)
class NeighbourRule:
    """An index, and the options of the vote."""

    index: Index
    k: int
    weights: str = "uniform"
    ties: str = "exactly-k"

    def neighbourhoods(self, queries: Table) -> Iterator[Neighbourhoods]:
        for near in self.index.neighbourhoods(queries, self.k):
            yield near.with_all_tied() if self.ties == "all" else near

    def votes(self, queries: Table) -> Iterator[Votes]:
        """Yield the votes in batches that cover all the queries."""
        weight = WEIGHTS[self.weights]
        for near in self.neighbourhoods(queries):
            if weight is None:
                yield Votes(self.index, near)
                continue
            # A weight is infinite at distance 0, so neighbours there share the whole vote equally.
            at_zero = self.at_zero(near)
            has_zero = near.queries.sums(at_zero) > 0
            voters = near.where(at_zero | ~near.queries.spread(has_zero)) if has_zero.any() else near
            is_even = has_zero | (voters.queries.sums(voters.inside) == 0) | _are_one_point(voters)
            if is_even.any():
                yield Votes(self.index, voters.of_queries(is_even))
            if not is_even.all():
                yield WeightedVotes(self.index, voters.of_queries(~is_even), weight)

    @quietly
    def at_zero(self, near: Neighbourhoods) -> Array:
        """Mark the neighbours at distance exactly 0."""
        marks = np.asarray(near.lower <= 0)
        if marks.any():
            marks[marks] = self.index.measure.are_zero(near.pairs[marks])
        return marks

    def _distinct(self, queries: Table) -> tuple[Table, slice | Array]:
        self.index.require_directions(queries)
        return without_copies(queries)

    def _decided(self, queries: Table, marks: Array | None) -> Array:
        """Give the first of the admissible classes with the largest share of the vote, and fill in any marks."""
        predicted = np.empty(len(queries), dtype=np.intp)
        for votes in self.votes(queries):
            is_admissible, is_leader = votes.decide()
            query = votes.near.numbers.take(votes.queries.of_each)
            leaders = np.flatnonzero(is_leader)
            first = leaders[run_starts(query[leaders])]
            predicted[query[first]] = votes.classes[first]
            if marks is not None:
                marks[votes.classes, query] = is_admissible
        return predicted

    def predict(self, queries: Table) -> Array:
        queries, spread = self._distinct(queries)
        return self._decided(queries, marks=None)[spread]

    def decide(self, queries: Table) -> tuple[Array, Array]:
        """Give the predicted classes, and mark the admissible ones."""
        queries, spread = self._distinct(queries)
        marks = np.zeros((self.index.class_count, len(queries)), dtype=bool)
        return self._decided(queries, marks)[spread], marks[:, spread]

    def admissible(self, queries: Table) -> Array:
        return self.decide(queries)[1]

    def shares(self, queries: Table, as_logs: bool) -> Array:
        """Give each class's share of the vote, or its log, correctly rounded."""
        queries, spread = self._distinct(queries)
        floats = np.full((self.index.class_count, len(queries)), -np.inf if as_logs else 0.0)
        for votes in self.votes(queries):
            floats[votes.classes, votes.near.numbers.take(votes.queries.of_each)] = votes.shares(as_logs)
        return floats[:, spread]


def _are_one_point(near: Neighbourhoods) -> Array:
    """Mark the queries whose neighbours are all copies of one point. No ball could show that those weigh the same."""
    queries, rows = near.queries, near.pairs.row
    may_be = queries.largest(near.lower) <= -queries.largest(-near.upper)
    entries = np.flatnonzero(queries.spread(may_be))
    with_first = Pairs(near.pairs.rows, near.pairs.rows, rows[queries.spread(queries.starts)[entries]], rows[entries])
    return np.asarray(may_be & (queries[entries].sums(~with_first.are_equal()) == 0))
