"""The votes that a k-NN may count, if its distances are within some leeway of the true ones.

Any choice of neighbours leaves out a nearest row. It then holds all the rows that are nearer than that one, and fills
its other places from those that may come before it. There is one `Ballot` for each row that can be that one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from ...exact.number import Array
from ..allowances.sums import sum_of_others
from ..precision import Precision
from ..questions import NeighbourQuestion
from ..tolerances import Tolerance
from ..truth import Neighbourhoods
from ..values import ROUGH, in_blocks
from ..verdicts import Verdict
from .swaps import Leeway, Lists, leeway

_POWERS = {"uniform": 0, "distance": 1, "squared-distance": 2}
# A distance of 0 is taken for this share of the furthest, which gives it all the vote that floats can hold.
_LEAST_DISTANCE = 1e-60
# So a share below this is that of a row that surely has no vote.
_NO_SHARE = 1e-50


@dataclass(frozen=True, eq=False)
class Ballot:
    """For some queries: the neighbours are all the rows `inside`, and any `vacancies` of those `tied`.

    Attributes
    ----------
    leeway, places
        The ranges of the distances, and which of its lists these are.
    inside, tied
        How many copies of each listed row are so.
    """

    leeway: Leeway
    places: Array
    inside: Array
    tied: Array
    vacancies: Array

    @property
    def rows(self) -> Array:
        return np.asarray(self.leeway.lists.rows[self.places])

    @property
    def _question(self) -> NeighbourQuestion:
        return self.leeway.lists.question

    @property
    def _may_all_vote(self) -> bool:
        """Whether more of the tied rows than the vacancies may vote."""
        return bool(self._question.truth.ties == "all")

    def __getitem__(self, chosen: Array) -> "Ballot":
        return Ballot(self.leeway, self.places[chosen], self.inside[chosen], self.tied[chosen], self.vacancies[chosen])

    @cached_property
    def _classes(self) -> Array:
        return np.asarray(self._question.truth.training_classes[self.leeway.lists.indices[self.places]])

    def by_class(self, amounts: Array) -> Array:
        """Add up an amount for each listed row over the rows of each class."""
        count = len(self._question.classes)
        cells = self._classes + count * np.arange(len(self.places))[:, None]
        return np.bincount(cells.ravel(), amounts.ravel(), count * len(self.places)).reshape(-1, count)

    def _weights(self, reach: Array | float) -> Array:
        """Weigh each listed row as if it were so much further. Only the ratios within a list mean anything."""
        distances, is_voter = self.leeway.lists.distances[self.places], self.inside + self.tied > 0
        furthest = np.where(is_voter, distances, 0).max(axis=1, keepdims=True)
        relative = np.nan_to_num((distances + reach) / np.where(furthest > 0, furthest, 1), nan=1)
        return np.asarray(relative.clip(_LEAST_DISTANCE, 1 / _LEAST_DISTANCE) ** -_POWERS[self._question.truth.weights])

    def can_win(self, labels: Array, reach: Array | float, of_shares: Tolerance) -> Array:
        """Tell whether a class may win or draw. Each distance may move by `reach`, and each share by a tolerance.

        The class takes all the vacancies that it can, with its heaviest votes. Its rivals must fill the rest with their
        lightest, and none may get ahead of it.
        """
        lightest, heaviest, is_tied = self._weights(reach), self._weights(-reach), self.tied > 0
        light = np.where(is_tied.any(axis=1), np.where(is_tied, lightest, np.inf).min(axis=1), 1)
        heavy = np.where(is_tied, heaviest, 0).max(axis=1)
        least, tied = self.by_class(self.inside * lightest), self.by_class(self.tied)
        own = np.arange(len(labels)), labels
        taken = tied[own] if self._may_all_vote else np.minimum(tied[own], self.vacancies)
        to_fill = np.maximum(self.vacancies - taken, 0)
        votes = self.by_class(self.inside * heaviest)[own] + taken * heavy
        least[own], tied[own] = 0, 0
        limits = self._most_for_a_rival(votes, votes + least.sum(axis=1) + to_fill * light, of_shares)
        room = np.floor((limits[:, None] - least) / light[:, None])
        return np.asarray((room >= 0).all(axis=1) & (np.minimum(tied, room).sum(axis=1) >= to_fill))

    def _most_for_a_rival(self, votes: Array, totals: Array, tolerance: Tolerance) -> Array:
        """Give the largest vote whose share is within the tolerance of drawing: r(1 − rtol) ≤ v(1 + rtol) + 2·atol."""
        if tolerance.rtol >= 1:
            return np.full(len(votes), np.inf)
        if self._question.truth.weights != "uniform" or not (tolerance.atol or tolerance.rtol):
            atol, rtol = tolerance.floats
            return np.asarray((votes * (1 + rtol) + 2 * atol * totals) / (1 - rtol))
        votes, totals = votes.astype(int).astype(object), totals.astype(int).astype(object)
        limits = (votes * (1 + tolerance.rtol) + 2 * min(tolerance.atol, Fraction(1)) * totals) // (1 - tolerance.rtol)
        return np.asarray(np.minimum(limits, totals).astype(float))

    def averaged(self) -> Array:
        """Give how many copies of each listed row vote, on average over the choices."""
        share = self.vacancies / np.maximum(self.tied.sum(axis=1), 1)
        return np.asarray(self.inside + self.tied * share[:, None])

    def closest_to(self, shares: Array) -> Array:
        """Give how many copies of each listed row vote, in the choice whose shares are closest to some others."""
        weights, tied = self._weights(0), self.by_class(self.tied)
        votes, crowd = self.by_class(self.inside * weights), tied.sum(axis=1)
        one_vote = np.where(tied > 0, self.by_class(self.tied * weights) / tied, 1)
        typical = np.nan_to_num((one_vote * tied).sum(axis=1) / crowd)
        # A class's share cannot show how many tied rows it took, if its other votes dwarf theirs.
        doubts = np.maximum(ROUGH * votes / one_vote, 1)
        best, least_error = np.zeros(tied.shape), np.full(len(tied), np.inf)
        most = crowd if self._may_all_vote else self.vacancies
        for more in range(int((most - self.vacancies).max()) + 1):
            counts = np.minimum(self.vacancies + more, most)
            totals = votes.sum(axis=1) + counts * typical
            wanted = (np.nan_to_num(shares).clip(0, 1) * totals[:, None] - votes) / one_vote
            taken = _apportioned(wanted, doubts, tied, counts)
            result = votes + taken * one_vote
            error = np.nan_to_num(abs(result / result.sum(axis=1, keepdims=True) - shares), nan=2).max(axis=1)
            best[error < least_error], least_error = taken[error < least_error], np.minimum(error, least_error)
        return np.asarray(self.inside + self.tied * np.take_along_axis(np.nan_to_num(best / tied), self._classes, 1))

    def votes(self, voting: Array) -> Array:
        """Give each class's vote, if so many copies of each listed row vote."""
        if self._question.truth.weights == "uniform":
            return np.rint(self.by_class(voting))
        votes = self.by_class(voting * self._weights(0))
        return np.where(votes < _NO_SHARE * votes.sum(axis=1, keepdims=True), 0, votes)

    def share_range(self, voting: Array) -> tuple[Array, Array]:
        """Give the least and the largest share of each class, as rounding moves the weights of those voters."""
        reach = self.leeway.lists.allowance.amount[self.places]
        least, most = (self.by_class(voting * self._weights(sign * reach)) for sign in (1, -1))
        lowest, highest = least / (least + sum_of_others(most)), most / (most + sum_of_others(least))
        return np.where(lowest > _NO_SHARE, lowest, 0), np.where(highest > _NO_SHARE, highest, 0)

    def movable_share(self) -> Array:
        """Give the most by which the choice among the tied rows moves a share."""
        weights, is_tied = self._weights(0), self.tied > 0
        choice = (self.tied.sum(axis=1) if self._may_all_vote else self.vacancies) * np.where(is_tied, weights, 0).max(
            1
        )
        matters = (self.by_class(self.tied) > 0).sum(axis=1) > (0 if self._may_all_vote else 1)
        return np.where(matters, choice / ((self.inside * weights).sum(axis=1) + choice), 0)


def _apportioned(wanted: Array, doubts: Array, most: Array, counts: Array) -> Array:
    """Give whole numbers from 0 to `most` that add up to `counts`, and are as near as they can be to those wanted.

    Each step adds the least that it can to the sum of ((taken − wanted) / doubts)².
    """
    taken = np.rint(wanted).clip(0, most)
    while len(rows := np.flatnonzero(taken.sum(axis=1) != counts)):
        steps = np.sign(counts[rows] - taken[rows].sum(axis=1))[:, None]
        can_step = (taken[rows] + steps >= 0) & (taken[rows] + steps <= most[rows])
        costs = (1 - 2 * steps * (wanted - taken)[rows]) / doubts[rows] ** 2
        taken[rows, np.where(can_step, costs, np.inf).argmin(axis=1)] += steps[:, 0]
    return np.asarray(taken)


class _Search:
    """The ballots of one batch of neighbourhoods."""

    def __init__(self, question: NeighbourQuestion, precision: Precision, near: Neighbourhoods) -> None:
        self._truth, self._copies, self._ranks = question.truth, near.copies, near.ranks
        counts = near.copies.cumsum(axis=1)
        self._last = (near.copies > 0).sum(axis=1, keepdims=True) - 1
        # The places of the k-th row and of the next. The two are one if that row has further copies, or is the last.
        self._kth = (counts < self._truth.k).sum(axis=1, keepdims=True)
        self._next = np.minimum((counts <= self._truth.k).sum(axis=1, keepdims=True), self._last)
        self._is_near = (near.ranks <= np.take_along_axis(near.ranks, self._kth, 1)) & (near.copies > 0)
        self._has_more = counts[:, -1] < self._truth.row_count
        self.lists = Lists(question, precision, near.rows, near.indices, near.distances, self._is_near)

    def is_too_short(self, own: Leeway) -> Array:
        """Mark the lists past whose end there may be a row that can take the k-th's place."""
        is_further = ~np.take_along_axis(self._is_near, self._last, 1)[:, 0]
        may_enter = own.may_swap(self._ranks, self._last, self._kth)[:, 0]
        return np.asarray(self._has_more & may_enter & (is_further | (own.verdict != Verdict.EXACT)))

    def ballots(self, own: Leeway, verdicts: Array) -> Iterator[Ballot]:
        """Yield ballots for the queries whose verdict this leeway could still improve."""
        ranks, every_place = self._ranks, np.arange(self._ranks.shape[1])[None]
        pivots, is_left = self._kth, np.ones(len(ranks), dtype=bool)
        while (is_left := is_left & could_improve(verdicts[self.lists.rows], own.verdict)).any():
            is_inside = (ranks < np.take_along_axis(ranks, pivots, 1)) & (self._copies > 0)
            is_tied = ~is_inside & (self._is_near | own.may_swap(ranks, every_place, pivots)) & (self._copies > 0)
            yield self._ballot(own, np.flatnonzero(is_left), is_inside[is_left], is_tied[is_left])
            # The next ballot leaves out the furthest row that this one holds for sure.
            pivots = np.maximum(is_inside.sum(axis=1, keepdims=True) - 1, 0)
            is_left &= is_inside.any(axis=1) & own.may_swap(ranks, self._next, pivots)[:, 0]

    def _ballot(self, own: Leeway, places: Array, is_inside: Array, is_tied: Array) -> Ballot:
        inside, tied = self._copies[places] * is_inside, self._copies[places] * is_tied
        vacancies = self._truth.k - inside.sum(axis=1)
        all_vote = tied.sum(axis=1) == vacancies
        if self._truth.ties == "all":
            all_vote |= (own.verdict == Verdict.EXACT) | self._cannot_be_split(places, is_tied & ~all_vote[:, None])
        entering = tied * all_vote[:, None]
        return Ballot(own, places, inside + entering, tied - entering, np.where(all_vote, 0, vacancies))

    def _cannot_be_split(self, places: Array, is_tied: Array) -> Array:
        """Mark the ties whose rows all get the very same float: they are as far and unrounded, or they are equal."""
        ranks, indices = self._ranks[places], self.lists.indices[places]
        first = is_tied.argmax(axis=1)[:, None]
        is_alike = ranks == np.take_along_axis(ranks, first, 1)
        has_rounded = (is_tied & ~self.lists.are_unrounded[places]).any(axis=1, keepdims=True)
        lists, columns = np.nonzero(is_tied & is_alike & has_rounded)
        one, other = (self._truth.training_rows(indices[lists, each]).floats for each in (columns, first[lists, 0]))
        is_alike[lists, columns] = (one == other).all(axis=1)
        return np.asarray((is_alike | ~is_tied).all(axis=1))


def could_improve(verdicts: Array, verdict: Verdict) -> Array:
    return np.asarray(verdicts > max(verdict, Verdict.ROUNDING))


def ballots(
    question: NeighbourQuestion,
    precision: Precision,
    verdicts: Array,
    tried: Sequence[Verdict],
    tolerance: Tolerance | None = None,
) -> Iterator[Ballot]:
    """Yield the ballots under the leeway of each verdict that is `tried`.

    `verdicts` has one entry for each query, and the caller updates it as it goes. A query gets no more ballots once
    none could improve its verdict. The search widens until no further row could be swapped in.
    """
    truth, rows = question.truth, np.flatnonzero(could_improve(verdicts, tried[0]))
    count = truth.k if list(tried) == [Verdict.EXACT] else 2 * truth.k + 2
    while len(rows):
        count, unfinished = min(count, truth.row_count), [rows[:0]]
        for block in in_blocks(rows, 4 * count + len(question.classes)):
            for near in truth.neighbourhoods(block, count):
                search, is_short = _Search(question, precision, near), np.zeros(len(near.rows), dtype=bool)
                for verdict in tried:
                    if (is_open := could_improve(verdicts[near.rows], verdict)).any():
                        own = leeway(verdict, search.lists, tolerance)
                        yield from search.ballots(own, verdicts)
                        is_short |= is_open & could_improve(verdicts[near.rows], verdict) & search.is_too_short(own)
                unfinished.append(near.rows[is_short & could_improve(verdicts[near.rows], tried[0])])
        rows, count = np.concatenate(unfinished), 4 * count


def true_ballots(question: NeighbourQuestion, precision: Precision, rows: Array) -> Iterator[tuple[Array, Ballot]]:
    """Yield the exact ballots of some queries, each with the places of its queries among those, which ascend."""
    verdicts = np.full(len(question.queries), Verdict.EXACT)
    verdicts[rows] = Verdict.WRONG
    for ballot in ballots(question, precision, verdicts, [Verdict.EXACT]):
        yield np.searchsorted(rows, ballot.rows), ballot
