"""The votes of the neighbours.

A cell is a query together with a class to which one of its neighbours belongs. Results have an entry for each cell.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...exact.number import Array, Number
from ...exact.rational import Rational
from .. import rules
from ..balls import EXACT, FLOAT, Ball, FloatBall, Precision, number
from ..groups import Groups, run_starts
from ..refinement import FIRST, PRECISIONS, Rows, Values, settle
from .index import Index, Neighbourhoods
from .measures import entries_of_a_pair
from .ranking import rank_bounds, ranks


class Votes:
    """The votes for some queries whose neighbours all weigh the same.

    Attributes
    ----------
    queries, classes
        The query and the class of each cell.
    inside, tied
        How many of its class's rows each cell has of either sort.
    """

    def __init__(self, index: Index, near: Neighbourhoods) -> None:
        self.index, self.near = index, near
        keys = near.queries.of_each * index.class_count + index.distinct.classes.take(near.pairs.row)
        self._order = np.argsort(keys)
        self._cells = Groups.of_runs(run_starts(keys.take(self._order)))
        query, self.classes = np.divmod(keys.take(self._order.take(self._cells.starts)), index.class_count)
        self.queries = Groups(query, near.queries.count)
        self.inside, self.tied = (self._cells.sums(each.take(self._order)) for each in (near.inside, near.tied))

    @cached_property
    def _usable(self) -> Array:
        """How many tied rows each class can take."""
        return np.minimum(self.tied, self.queries.spread(self.near.vacancies))

    @cached_property
    def _average_counts(self) -> tuple[Array, Array]:
        """By what the vote from inside, and the weight of a tied row, are multiplied for the average over all choices.

        A tied row is chosen in a share vacancies/tied of them. To keep the counts whole, all are multiplied by `tied`.
        """
        tied = np.maximum(self.queries.sums(self.tied), 1)
        return self.queries.spread(tied), self.tied * self.queries.spread(self.near.vacancies)

    def decide(self) -> tuple[Array, Array]:
        """Mark the admissible cells, and those of them that have the largest share of the vote."""
        cell, seat = Groups.repeated(self._usable)
        levels, best = self.inside[cell] + seat + 1, self.inside + self._usable
        marks = rules.can_win(self.queries, self.inside, best, self.queries[cell], levels, self.near.vacancies)
        averages = self._whole_averages() * marks
        return marks, averages == self.queries.spread(self.queries.largest(averages))

    def _whole_averages(self) -> Array:
        for_inside, for_tied = self._average_counts
        return np.asarray(self.inside * for_inside + for_tied)

    def shares_at(self, bits: Precision) -> Number:
        """Give each cell's share of the vote, as a row."""
        averages = self._whole_averages()
        return number(averages, bits) / self.queries.spread(self.queries.sums(averages))

    def shares(self, as_logs: bool) -> Array:
        """Round each cell's share of the vote, or its log."""
        averages = self._whole_averages()
        totals = self.queries.spread(self.queries.sums(averages))
        if not as_logs:
            return np.asarray(averages / totals)  # whole floats are divided with one rounding

        def evaluate(cells: Rows, bits: Precision) -> Number:
            return (number(averages[cells], bits) / totals[cells]).log()

        return np.asarray(Values((1, len(totals)), evaluate).rounded((averages < totals)[None])[0])


class WeightedVotes(Votes):
    """The votes for some queries with no neighbour at distance 0. Only the ratios of a query's weights matter."""

    def __init__(self, index: Index, near: Neighbourhoods, weight: Callable[[Number], Number]) -> None:
        super().__init__(index, near)
        self._weight = weight

    def _votes(self, bits: Precision) -> tuple[Number, Number]:
        """Give each cell's vote from the rows inside, and the weight of one of its query's tied rows, if it has any."""
        near, measure = self.near, self.index.measure
        # The tied rows are equally far, so the first is weighed for them all.
        tied = np.flatnonzero(near.tied)
        one_of_each = near.queries.starts.copy()
        one_of_each[near.queries.of_each[tied]] = tied
        is_inside = near.inside[self._order] > 0
        inside = self._order[is_inside]
        is_weighed = near.inside > 0
        is_weighed[one_of_each] = True
        weighed, place = np.flatnonzero(is_weighed), is_weighed.cumsum() - 1
        if bits <= FLOAT:  # the filter's bounds serve as they are
            compared: Number = FloatBall.between(near.lower[None, weighed], near.upper[None, weighed])
        else:
            compared = measure.compared(near.pairs[weighed], bits)
        # The bounds of separate numbers can be compared between matrices, which those over one denominator cannot.
        compared = compared.separately() if isinstance(compared, Rational) else compared
        weights = self._weight(measure.metric.distance(compared))
        votes = self._cells[is_inside].totals(weights[:, place[inside]] * near.inside[inside])
        return votes, weights[:, self.queries.spread(place[one_of_each])]

    def _averages(self, votes: Number, tied_weight: Number) -> Number:
        for_inside, for_tied = self._average_counts
        return votes * for_inside + tied_weight * for_tied if for_tied.any() else votes

    def _part(self, rows: Rows) -> tuple["WeightedVotes", Array]:
        """Give the votes of some of the queries, and mark their cells among these."""
        is_chosen = np.zeros(self.queries.count, dtype=bool)
        is_chosen[rows] = True
        part = self if is_chosen.all() else WeightedVotes(self.index, self.near.of_queries(is_chosen), self._weight)
        return part, self.queries.spread(is_chosen)

    @property
    def _row_entries(self) -> int:
        return 2 * len(self.near.pairs) // self.queries.count * entries_of_a_pair(self.near.pairs)

    def _may_win(self, votes: Number, tied_weight: Number) -> Array:
        if isinstance(votes, Ball):  # its bounds may be plain floats, which tell close votes apart by differences only
            votes = votes - votes[:, self.queries.spread(self.queries.first_largest(votes.bounds()[0][0]))]
        if not self.near.vacancies.any():
            lower, upper = (end[0] for end in votes.bounds())
            return rules.can_win(self.queries, lower, upper, self.queries[:0], lower[:0], self.near.vacancies)
        cell, seat = Groups.repeated(self._usable)
        lower, best = votes.bounds()[0][0], (votes + tied_weight * self._usable).bounds()[1][0]
        levels = (votes[:, cell] + tied_weight[:, cell] * (seat + 1)).bounds()[0][0]
        return rules.can_win(self.queries, lower, best, self.queries[cell], levels, self.near.vacancies)

    def _names(self) -> Array:
        """Give each cell a number as its name. Cells share a name if their nearer rows are at the same distances."""
        near = self.near
        rank = ranks(self.index.measure, near.pairs, near.queries)[self._order]
        order = self._cells.ascending(rank)
        listed, ends = np.repeat(rank[order], near.inside[self._order][order]).tolist(), self.inside.cumsum().tolist()
        numbers: dict[tuple[int, ...], int] = {}
        return np.array(
            [numbers.setdefault(tuple(listed[start:end]), len(numbers)) for start, end in pairwise([0, *ends])]
        )

    def _decide_by_names(self, votes: Number, tied_weight: Number) -> tuple[Array, Array, Array]:
        """Give what `decide` does, and mark the queries for which that is certain.

        No ball can show that two votes are equal, but they are if they add up the weights of the same distances. On
        whole numbers most ties are of this kind, and exact numbers would take up to 50 times as long.
        """
        queries, names = self.queries, self._names()
        # Each cell's vote with none of its tied rows, then with one, and so on.
        cell, taken = Groups.repeated(self._usable + 1)
        levels = votes[:, cell] + tied_weight[:, cell] * taken
        lower, upper = rank_bounds(queries[cell], levels, np.stack([names[cell], taken]))
        is_seat, is_best = taken > 0, taken == self._usable[cell]

        def can_win(rivals: Array, own: Array) -> Array:
            seats, vacancies = queries[cell[is_seat]], self.near.vacancies
            return rules.can_win(queries, rivals[~is_seat], own[is_best], seats, rivals[is_seat], vacancies)

        # A class that can win with its own vote at its lowest, and all the others at their highest, surely can.
        marks, sure_marks = can_win(lower, upper), can_win(upper, lower)
        averages = rank_bounds(queries, self._averages(votes, tied_weight), np.stack([names, self.tied]))
        lower, upper = (np.where(marks, each, -1) for each in averages)
        leaders = upper >= queries.spread(queries.largest(lower))
        sure_leaders = (lower == upper) | queries.spread(queries.sums(leaders) == 1)
        return marks, leaders, queries.sums((marks & ~sure_marks) | (leaders & ~sure_leaders)) == 0

    def decide(self) -> tuple[Array, Array]:
        marks, leaders = np.ones((2, len(self.classes)), dtype=bool)

        def attempt(rows: Rows, bits: Precision) -> Array:
            part, cells = self._part(rows)
            votes, tied_weight = part._votes(bits)
            marks[cells] = leaders[cells] = may_win = part._may_win(votes, tied_weight)
            if bits == EXACT and part.near.vacancies.any():
                averages = part._averages(votes, tied_weight).replaced(~may_win, 0).bounds()[0][0]
                leaders[cells] = averages == part.queries.spread(part.queries.largest(averages))
            # Some class is admissible, so a lone mark is certain.
            is_certain = (part.queries.sums(may_win) == 1) | (bits == EXACT)
            if bits == FIRST and not is_certain.all():
                *found, is_certain_by_names = part._decide_by_names(votes, tied_weight)
                marks[cells], leaders[cells] = np.where(part.queries.spread(is_certain), may_win, found)
                is_certain |= is_certain_by_names
            return np.asarray(is_certain)

        settle(self.queries.sizes > 1, attempt, (FLOAT, FIRST, EXACT), self._row_entries)
        return marks, leaders

    def shares_at(self, bits: Precision) -> Number:
        averages = self._averages(*self._votes(bits))
        return averages / self.queries.totals(averages)[:, self.queries.of_each]

    def shares(self, as_logs: bool) -> Array:
        floats = np.full(len(self.classes), 0.0 if as_logs else 1.0)
        missing = self.queries.spread(self.queries.sizes > 1)

        def attempt(rows: Rows, bits: Precision) -> Array:
            part, cells = self._part(rows)
            shares = part.shares_at(bits)
            nearest, is_certain = (shares.log() if as_logs else shares).rounded(missing[None, cells])
            floats[cells] = np.where(is_certain[0], nearest[0], floats[cells])
            missing[cells] &= ~is_certain[0]
            return np.asarray(part.queries.sums(missing[cells]) == 0)

        settle(self.queries.sizes > 1, attempt, PRECISIONS, self._row_entries)
        return floats
