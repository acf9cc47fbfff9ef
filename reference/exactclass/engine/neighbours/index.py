"""Find exactly which rows are among the k nearest, and which tie for the last places."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...exact.ieee import quietly, require_ieee
from ...exact.number import Array
from ...exact.table import Table
from .. import rules
from ..gaussian.covariance import Covariance
from ..groups import Groups, run_starts
from .candidates import Candidates
from .distinct import DistinctRows
from .embeddings import Embedding
from .measures import measure_for
from .pairs import Pairs
from .ranking import ranks
from .scan import Scan
from .tree import Tree, is_worth_building

_PAIRS_AT_ONCE = 2**16


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """For some queries, a list of the distinct rows that are no further than the k-th nearest.

    A right list of k has all the copies that are `inside`, and any `vacancies` of those that are `tied`. If all the
    tied ones fit, they count as inside.

    Attributes
    ----------
    numbers
        Which of all the queries these are.
    queries
        Which of these each entry of the list is for.
    lower, upper
        The filter's bounds on each entry's value, as in `Candidates`.
    """

    numbers: Array
    vacancies: Array
    queries: Groups
    pairs: Pairs
    inside: Array
    tied: Array
    lower: Array
    upper: Array

    def where(self, is_kept: Array) -> Self:
        """Keep only some entries. The tied ones of a query are kept or dropped together."""
        kept = np.flatnonzero(is_kept)
        queries, (inside, tied, lower, upper) = (
            self.queries[kept],
            (each.take(kept) for each in (self.inside, self.tied, self.lower, self.upper)),
        )
        vacancies = self.vacancies * (queries.sums(tied) > 0)
        return type(self)(self.numbers, vacancies, queries, self.pairs[kept], inside, tied, lower, upper)

    def of_queries(self, is_kept: Array) -> Self:
        """Keep only some queries."""
        if is_kept.all():
            return self
        kept = self.where(self.queries.spread(is_kept))
        queries = Groups.of_runs(run_starts(kept.queries.of_each))
        return replace(kept, numbers=self.numbers[is_kept], vacancies=self.vacancies[is_kept], queries=queries)

    def with_all_tied(self) -> Self:
        """Let every tied row in."""
        return replace(self, inside=self.inside + self.tied, tied=0 * self.tied, vacancies=0 * self.vacancies)


class Index:
    """Training rows with their classes, ready to be searched. A filter is built when it is first needed."""

    @quietly
    def __init__(self, rows: Table, classes: Array, metric: str | Covariance) -> None:
        self.class_count, self.row_count = int(classes.max()) + 1, len(rows)
        self.measure = measure_for(metric, rows)
        self.require_directions(rows)
        self.distinct = DistinctRows.of(rows, classes)
        self._asked = 0

    def require_directions(self, rows: Table) -> None:
        if self.measure.metric.needs_direction:
            self.measure.metric.require_directions(rows.zero_rows(), "X")

    @cached_property
    def _embedding(self) -> Embedding:
        return self.measure.embedding(self.distinct.rows)

    @cached_property
    def _scan(self) -> Scan:
        return Scan(self._embedding)

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self._embedding)

    @quietly
    def candidates(self, queries: Table, k: int) -> Iterator[Candidates]:
        """Yield lists that cover all the queries, with the pairs of each query together."""
        require_ieee()
        self._asked += len(queries)
        has_tree = is_worth_building(self._embedding, self._asked, k) and self._tree.is_usable
        parts = (self._tree if has_tree else self._scan).candidates(queries, np.arange(len(queries)), k)
        return _gathered(parts)

    def neighbourhoods(self, queries: Table, k: int) -> Iterator[Neighbourhoods]:
        """Yield batches that cover all the queries."""
        self.require_directions(queries)
        for found in self.candidates(queries, k):
            yield self._nearest(Pairs(queries, self.distinct.rows, found.query, found.row), found, k)

    def _nearest(self, pairs: Pairs, found: Candidates, k: int) -> Neighbourhoods:
        """To begin with, all the candidates are tied for all k places.

        The rule is applied to the filter's bounds, and then to the exact order of the rows that still seem tied.
        """
        queries = Groups.of_runs(run_starts(found.query))
        tied = self.distinct.copies.take(found.row)
        inside, vacancies = np.zeros_like(tied), np.full(queries.count, k)

        def admit(entries: Array) -> None:
            inside[entries] += tied[entries]
            vacancies[:] -= queries[entries].sums(tied[entries])
            tied[entries] = 0

        def admit_where_all_fit() -> None:
            admit(np.flatnonzero(queries.spread(queries.sums(tied) == vacancies)))

        def apply(entries: Array, lower: Array, upper: Array) -> None:
            is_nearer, is_tied = rules.nearest(queries[entries], lower, upper, tied[entries], vacancies)
            admit(entries[is_nearer])
            tied[entries[~is_tied]] = 0
            admit_where_all_fit()

        admit_where_all_fit()
        if len(entries := np.flatnonzero(tied)):
            apply(entries, found.lower[entries], found.upper[entries])
        # A tie is certain if all the bounds in it are exact.
        is_rough = queries.sums((tied > 0) & (found.lower < found.upper)) > 0
        if len(entries := np.flatnonzero((tied > 0) & queries.spread(is_rough))):
            exact = ranks(self.measure, pairs[entries], queries[entries])
            apply(entries, exact, exact)
        numbers = found.query.take(queries.starts)
        whole = Neighbourhoods(numbers, vacancies, queries, pairs, inside, tied, found.lower, found.upper)
        return whole if (inside + tied).all() else whole.where(inside + tied > 0)


def _gathered(parts: Iterator[Candidates]) -> Iterator[Candidates]:
    """Join short lists, as each step that follows has a fixed cost."""
    waiting = list[Candidates]()
    while (part := quietly(next)(parts, None)) is not None:
        waiting.append(part)
        if sum(map(len, waiting)) >= _PAIRS_AT_ONCE:
            joined, waiting = Candidates.joined(waiting), []
            yield joined
    if sum(map(len, waiting)):
        yield Candidates.joined(waiting)
