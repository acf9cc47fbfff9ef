"""The labels of k-NN, and the shares of its vote. They are right if some right choice of neighbours gives them."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from ...exact.ieee import quietly
from ...exact.number import Array
from ..allowances import Allowance
from ..answers import Answer, Answers
from ..derived import Quotients
from ..precision import Precision
from ..questions import NeighbourQuestion, Question
from ..tolerances import Tolerance
from ..truth import TrueValues
from ..values import ROUGH, Target, compare_values, nearest_floats
from ..verdicts import Comparison, Mistake, Standard, Verdict
from .ballots import Ballot, ballots, true_ballots
from .classes import ClassColumns, both_columns, given_columns, in_given_columns
from .labels import Labels
from .probabilities import STRICTNESS, LogProbabilities, Probabilities
from .swaps import distance_measure, true_lists, verdicts_to_try

_SHARES = (Probabilities.name, LogProbabilities.name)
# Under ties="all", splitting a tie admits any number of neighbours. More rows than this share may not rest on that.
_MOST_SPLIT_SHARE = 1 / 20
_MOST_SPLIT_ANYWAY = 2
_SPLIT_TIES = "pass only if rounding split a tie, and they are so many that another k would pass too"


def _votes(question: Question) -> bool:
    return isinstance(question, NeighbourQuestion) and question.is_classifier


def _of_adding_up(question: NeighbourQuestion, precision: Precision) -> float:
    """Give the relative allowance for adding up the votes and dividing."""
    return float(8 * precision.unit + 4 * precision.sum_unit * np.sqrt(question.truth.k))


def _with_doubt_on_split_ties(question: NeighbourQuestion, comparison: Comparison, is_swapped: Array) -> Comparison:
    """Make the rows inconclusive that pass only by a split tie, if they are many."""
    is_split = is_swapped & (comparison.verdicts <= Verdict.ROUNDING)
    if question.truth.ties != "all" or is_split.sum() <= max(_MOST_SPLIT_ANYWAY, _MOST_SPLIT_SHARE * len(is_split)):
        return comparison
    verdicts = np.where(is_split, Verdict.INCONCLUSIVE, comparison.verdicts)
    return replace(comparison, verdicts=verdicts, doubt=_SPLIT_TIES)


def _ballots_that_pass(question: NeighbourQuestion, precision: Precision) -> Iterator[Ballot]:
    return ballots(question, precision, np.full(len(question.queries), Verdict.WRONG), [Verdict.ROUNDING])


class MostVotes(Labels[NeighbourQuestion]):
    def applies(self, question: Question) -> bool:
        return _votes(question)

    def margin_name(self, question: NeighbourQuestion) -> str:
        return "vote share"

    def measure(self, question: NeighbourQuestion) -> str:
        return "{} in vote share"

    def margins(self, question: NeighbourQuestion, rows: Array, labels: Array) -> Array:
        shares = question.truth.values("probabilities").enclose(rows).mid
        best = np.where(question.truth.admissible[rows], shares, 0).max(axis=1)
        return np.asarray(best - shares[np.arange(len(rows)), labels])

    def _tolerances(self, answers: Answers, standard: Standard) -> tuple[Tolerance | None, Tolerance | None]:
        """Give that of the distances and that of the shares. Labels that come alone lend theirs to the distances."""
        is_alone = not any(name in answers for name in _SHARES)
        of_distances = standard.tolerance("distances", "indices") or (
            standard.tolerance("labels") if is_alone else None
        )
        return of_distances, standard.tolerance("probabilities") or (None if is_alone else standard.tolerance("labels"))

    def graded(
        self, question: NeighbourQuestion, answers: Answers, standard: Standard, rows: Array, labels: Array
    ) -> tuple[Array, Array]:
        of_distances, of_shares = self._tolerances(answers, standard)
        verdicts, answered = np.zeros((2, len(question.queries)), dtype=np.intp)
        verdicts[rows], answered[rows] = Verdict.WRONG, labels
        tried = verdicts_to_try(standard, of_distances)
        for ballot in ballots(question, standard.precision, verdicts, tried if of_shares else tried[1:], of_distances):
            wins = self._can_win(ballot, answered[ballot.rows], standard, of_shares)
            verdicts[ballot.rows[wins]] = max(ballot.leeway.verdict, Verdict.TOLERATED)
        return verdicts[rows], self.margins(question, rows, labels)

    def _can_win(self, ballot: Ballot, labels: Array, standard: Standard, of_shares: Tolerance | None) -> Array:
        leeway, lists, precision = ballot.leeway, ballot.leeway.lists, standard.precision
        reach: Array | float = (leeway.upper - lists.distances)[ballot.places]
        slack = of_shares or Tolerance()
        if lists.question.truth.weights == "uniform" or leeway.verdict <= Verdict.TOLERATED:
            return ballot.can_win(labels, np.nan_to_num(reach), slack)
        if leeway.verdict == Verdict.IMPRECISE:
            slack = replace(slack, atol=max(slack.atol, Fraction(precision.imprecise / 2)))
        elif standard.allows_rounding(of_shares):
            # A root is rounded even where its square is exact, so weights move where the order cannot.
            reach = (
                lists.allowance.amount
                if leeway.verdict == Verdict.INCONCLUSIVE
                else np.fmin(lists.allowance.amount, lists.ceiling / 2)
            )
            reach, slack = (
                reach[ballot.places],
                replace(slack, rtol=max(slack.rtol, Fraction(_of_adding_up(lists.question, precision)))),
            )
        else:
            reach = 0
        return ballot.can_win(labels, np.nan_to_num(reach), slack)

    def compare(self, question: NeighbourQuestion, answers: Answers, standard: Standard) -> Comparison:
        comparison = replace(
            super().compare(question, answers, standard), resolution_measure=distance_measure(question)
        )
        return _with_doubt_on_split_ties(question, comparison, comparison.verdicts != Verdict.EXACT)

    def resolution(self, question: NeighbourQuestion, answers: Answers, standard: Standard, rows: Array) -> float:
        found = true_ballots(question, standard.precision, rows)
        return max(each.leeway.lists.resolution(self._tolerances(answers, standard)[0], standard) for _, each in found)

    def tolerable(self, question: NeighbourQuestion, precision: Precision) -> Array:
        marks = np.zeros(question.truth.admissible.shape, dtype=bool)
        for ballot in _ballots_that_pass(question, precision):
            places, labels = np.nonzero(ballot.by_class(ballot.inside + ballot.tied))
            marks[ballot.rows[places], labels] |= self._can_win(ballot[places], labels, Standard(precision), None)
        return marks

    @quietly
    def coarseness(self, question: NeighbourQuestion, precision: Precision) -> Array:
        return true_lists(question, precision, np.arange(len(question.queries))).coarseness()


class VoteShares(ClassColumns[NeighbourQuestion]):
    """Our own shares average over the choices among tied rows. Those of any one choice are right too."""

    name, noun, methods = Probabilities.name, Probabilities.noun, Probabilities.methods
    strictness = STRICTNESS

    def applies(self, question: Question) -> bool:
        return _votes(question)

    def conventions(self, question: NeighbourQuestion) -> list[str]:
        return question.decision_conventions()

    def measure(self, question: NeighbourQuestion) -> str:
        return "{}"

    def of_other_class(self, values: Array) -> Array | None:
        return 1 - values

    def true_values(self, question: NeighbourQuestion) -> TrueValues:
        return question.truth.values(self.name)

    def impossible(self, question: NeighbourQuestion, theirs: Array) -> Array:
        return np.asarray(theirs < 0)

    def _as_shares(self, values: Array) -> Array:
        return values

    def _of_votes(self, votes: Array) -> TrueValues:
        return Quotients(votes, votes.sum(axis=1, keepdims=True))

    def _allowance_in(self, lowest: Array, highest: Array, of_adding_up: float, theirs: Array) -> Allowance:
        """Give the allowance of the given columns, from the range that the rounding of weights gives each share."""
        return Allowance(given_columns(highest - lowest, theirs) + of_adding_up)

    def allowance(
        self, question: NeighbourQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        lowest, highest = np.ones((2, len(rows), len(question.classes)))
        if question.truth.weights != "uniform":
            for places, ballot in true_ballots(question, precision, rows):
                lowest[places], highest[places] = ballot.share_range(ballot.averaged())
        return self._allowance_in(lowest, highest, _of_adding_up(question, precision), answers[self.name].values[rows])

    def _against_the_closest_choice(self, ballot: Ballot, answer: Answer, standard: Standard) -> Comparison:
        question, theirs = ballot.leeway.lists.question, answer.values
        voting = ballot.closest_to(both_columns(self._as_shares(theirs), len(question.classes)))

        def allowance(places: Array, true: Array) -> Allowance:
            lowest, highest = ballot[places].share_range(voting[places])
            return self._allowance_in(lowest, highest, _of_adding_up(question, standard.precision), theirs[places])

        true = in_given_columns(self._of_votes(ballot.votes(voting)), theirs)
        target = Target(true, allowance, None, self.impossible(question, theirs), self.least_size, self.strictness)
        return compare_values(answer, target, standard, standard.tolerance(self.name), self.wording(question, answer))

    @quietly
    def compare(self, question: NeighbourQuestion, answers: Answers, standard: Standard) -> Comparison:
        first, answer = super().compare(question, answers, standard), answers[self.name]
        verdicts, errors, shares = first.verdicts.copy(), first.errors.copy(), first.shares.copy()
        has_choice, is_swapped = np.zeros((2, len(verdicts)), dtype=bool)
        tolerance = standard.tolerance("distances", "indices")
        for ballot in ballots(question, standard.precision, verdicts, verdicts_to_try(standard, tolerance), tolerance):
            if not len((ballot := ballot[np.flatnonzero(ballot.vacancies)]).rows):
                continue
            rows, own = ballot.rows, self._against_the_closest_choice(ballot, answer[ballot.rows], standard)
            earned = np.maximum(own.fine_verdicts, ballot.leeway.verdict)
            better = np.flatnonzero(earned < verdicts[rows])
            verdicts[rows[better]], errors[rows[better]] = earned[better], own.errors[better]
            shares[rows[better]] = np.nan_to_num(own.shares[better], posinf=np.inf)
            is_swapped[rows[better]] = ballot.leeway.verdict != Verdict.EXACT
            has_choice[rows] |= ballot.leeway.verdict == Verdict.EXACT

        def reworded(mistake: Mistake) -> Mistake:
            stem = mistake.text.rpartition(": ")[0]
            if is_swapped[mistake.row]:
                return replace(mistake, text=f"{stem}: that takes a neighbour that is a little too far", allowance=None)
            if has_choice[mistake.row]:
                return replace(mistake, text=f"{stem}: no right choice of neighbours gives that row", allowance=None)
            return mistake

        comparison = replace(
            first,
            verdicts=verdicts,
            errors=errors,
            shares=shares,
            describe=lambda rows: list(map(reworded, first.describe(rows))),
            unit="{} for the neighbours that it chose" if is_swapped.any() else first.unit,
            wider_allowance=first.wider_allowance if (verdicts >= Verdict.IMPRECISE).any() else 0,
            facts={"swapped": int(is_swapped.sum())},
        )
        return _with_doubt_on_split_ties(question, comparison, is_swapped)

    @quietly
    def allowed(self, question: NeighbourQuestion, precision: Precision) -> dict[str, Any]:
        movable = np.zeros((len(question.queries), 1))
        for ballot in _ballots_that_pass(question, precision):
            movable[ballot.rows, 0] = np.maximum(movable[ballot.rows, 0], ballot.movable_share())
        return {self.name: super().allowed(question, precision)[self.name] + self._moved_by(question, movable)}

    def _moved_by(self, question: NeighbourQuestion, movable: Array) -> Array:
        """Give how far each value moves, if the shares move so far."""
        return movable


class LogVoteShares(VoteShares):
    name, noun, methods = LogProbabilities.name, LogProbabilities.noun, LogProbabilities.methods
    strictness = 1

    def measure(self, question: NeighbourQuestion) -> str:
        return "{} times the true value (or 1, if larger)"

    def of_other_class(self, values: Array) -> None:
        """A log that is rounded to 0 says nothing of the other."""

    def impossible(self, question: NeighbourQuestion, theirs: Array) -> Array:
        return np.asarray(theirs == np.inf)

    def _as_shares(self, values: Array) -> Array:
        return np.asarray(np.exp(values))

    def _of_votes(self, votes: Array) -> TrueValues:
        return Quotients(np.log(votes / votes.sum(axis=1, keepdims=True)))

    def _allowance_in(self, lowest: Array, highest: Array, of_adding_up: float, theirs: Array) -> Allowance:
        lowest, highest = given_columns(lowest, theirs), given_columns(highest, theirs)
        amounts = np.where(highest > 0, np.log(highest / lowest), 0) + of_adding_up
        # If rounding may bring another class's distance to 0, any log up to that of a tiny share is right.
        is_free = (lowest == 0) & (highest > 0) & (highest < ROUGH) & (theirs <= np.log(highest))
        sizes = np.maximum(np.nan_to_num(abs(theirs), posinf=1), 1)
        amounts = np.where((lowest == 0) & (highest < ROUGH) & ~is_free, of_adding_up, amounts)
        return Allowance(amounts, np.where(is_free, np.inf, sizes))

    def _moved_by(self, question: NeighbourQuestion, movable: Array) -> Array:
        shares = nearest_floats(question.truth.values("probabilities"))
        return np.where(movable == 0, 0, np.where(shares > movable, -np.log1p(-movable / shares), np.inf))
