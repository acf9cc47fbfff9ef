"""Lists of neighbours, and their distances."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...errors import InputError
from ...exact.ieee import quietly
from ...exact.number import Array
from ..allowances import Allowance
from ..allowances.distances import is_norm
from ..answers import Answer, Answers, as_floats, plain_array, shaped
from ..precision import FLOAT64, Precision
from ..questions import NeighbourQuestion, Question
from ..truth import TrueValues
from ..values import in_blocks
from ..verdicts import Comparison, Mistake, Recall, Standard, Verdict
from .base import Quantity, Values
from .swaps import Form, Lists, distance_measure, form_conventions, leeway, true_lists, verdicts_to_try

# What FAISS and others put where they found no neighbour.
_MISSING = -1
# Indices are kept as int64, in which this stands for any that is too large or is no number.
_FAR = 2**62
_MOST_LISTED = 10


def _k_columns(values: Any, name: str, question: NeighbourQuestion) -> Array:
    """Take a list for each query, of k entries, or of more if they are candidates."""
    array, count, k = plain_array(values, name), len(question.queries), question.truth.k
    if question.takes_candidates and array.ndim == 2 and array.shape[1] > k:
        return shaped(array, name, [(count, array.shape[1])])
    shapes = [(count, 1), (count,)] if k == 1 else [(count, k)]
    return shaped(array, name, shapes, f", as k is {k}").reshape(count, k)


def _are_rows(question: NeighbourQuestion, indices: Array) -> Array:
    return np.asarray((indices >= 0) & (indices < question.truth.row_count))


def _are_own_rows(question: NeighbourQuestion, rows: Array, indices: Array) -> Array:
    """Mark the entries of a graph that name the row whose list they are in."""
    return np.asarray((indices == rows[:, None]) & question.is_graph)


def _are_repeats(indices: Array) -> Array:
    """Mark each entry that stood earlier in its row."""
    order, is_repeat = np.argsort(indices, axis=1, kind="stable"), np.zeros(indices.shape, dtype=bool)
    np.put_along_axis(is_repeat, order[:, 1:], np.diff(np.take_along_axis(indices, order, axis=1), axis=1) == 0, axis=1)
    return is_repeat


@dataclass(frozen=True, eq=False)
class _Findings:
    """What is found of some lists, with one entry for each.

    Attributes
    ----------
    found
        The most of its rows that one right list holds.
    of_choice, of_order
        The verdicts on which rows it holds, and on their order.
    gaps, scales
        By how much a row in it is further than one that it should follow, and what that is measured against.
    """

    found: Array
    of_choice: Array
    of_order: Array
    gaps: Array
    scales: Array


def _best_candidates(question: NeighbourQuestion, rows: Array, theirs: Array) -> Array:
    """Keep the k nearest rows of each longer list, in the order that they came in."""
    truth, counts = question.truth, _are_rows(question, theirs) & ~_are_repeats(theirs)
    listed = np.where(counts, theirs, truth.nearest[rows, :1])
    ranks = truth.ranks(rows, listed, truth.distances(rows, listed).enclose(np.arange(len(rows))).mid)
    best = np.argsort(np.where(counts, ranks, theirs.shape[1]), axis=1, kind="stable")[:, : truth.k]
    return np.take_along_axis(theirs, np.sort(best, axis=1), axis=1)


def _examined(question: NeighbourQuestion, standard: Standard, rows: Array, theirs: Array) -> _Findings:
    truth, k, tolerance = question.truth, question.truth.k, standard.tolerance("indices", "distances")
    theirs = np.where(_are_own_rows(question, rows, theirs), _MISSING, theirs)
    theirs = theirs if theirs.shape[1] == k else _best_candidates(question, rows, theirs)
    ours, is_row = truth.nearest[rows], _are_rows(question, theirs)
    # Their lists and ours stand side by side, so that any two rows can be compared.
    both = np.hstack([np.where(is_row, theirs, ours), ours])
    distances = truth.distances(rows, both).enclose(np.arange(len(rows))).mid
    ranks = truth.ranks(rows, both, distances)
    lists = Lists(question, standard.precision, rows, both, distances, is_near=np.arange(2 * k) >= k)

    counted, kth = is_row & ~_are_repeats(theirs), ranks[:, -1:]
    nearer, tied = (counted & (ranks[:, :k] < kth)).sum(axis=1), (counted & (ranks[:, :k] == kth)).sum(axis=1)
    found = nearer + np.minimum(tied, (ranks[:, k:] == kth).sum(axis=1))

    # Each listed row is held against the furthest one up to it, and the nearest row left out against them all.
    furthest = np.maximum.accumulate(np.where(is_row, ranks[:, :k], 0) * k + np.arange(k), axis=1) % k
    is_left_out = ~_are_repeats(np.hstack([theirs, ours]))[:, k:]
    further = np.column_stack([furthest, furthest[:, -1]])
    nearer = np.column_stack([np.broadcast_to(np.arange(k), theirs.shape), k + is_left_out.argmax(axis=1)])
    counts = np.column_stack([is_row, is_left_out.any(axis=1)])

    of_choice, of_order = np.full((2, len(rows)), Verdict.WRONG)
    for verdict in verdicts_to_try(standard, tolerance):
        is_right = leeway(verdict, lists, tolerance).may_swap(ranks, further, nearer) | ~counts
        of_order[is_right[:, :k].all(axis=1) & (of_order > verdict)] = verdict
        of_choice[is_right[:, k] & is_row.all(axis=1) & (of_choice > verdict)] = verdict
        if max(of_order.max(), of_choice.max()) < Verdict.WRONG:
            break
    gaps = np.where(counts, np.take_along_axis(distances, further, 1) - np.take_along_axis(distances, nearer, 1), 0)
    scales = lists.allowance.scale[:, 0] if gaps.any() else np.ones(len(rows))  # type: ignore[index]
    return _Findings(found, of_choice, of_order, np.nan_to_num(gaps, posinf=np.inf).max(axis=1), scales)


class Indices(Quantity[NeighbourQuestion]):
    """A list is right if it holds k distinct rows, no row left out is nearer than one in it, and it is in order.

    Under `min_recall` the order does not count, as an index sorts by its own approximate distances.
    """

    name, noun, decisions, methods, part = "indices", "neighbours", "lists of neighbours", ("kneighbors",), 1

    def applies(self, question: Question) -> bool:
        return isinstance(question, NeighbourQuestion)

    def read(self, values: Any, question: NeighbourQuestion) -> Answer:
        array = as_floats(_k_columns(values, self.name, question), self.name)
        if len(fractions := array[np.floor(array) < array]):
            raise InputError(f"indices must be whole numbers, not {fractions[0]}")
        return Answer(np.where(abs(array) < _FAR, array, _FAR).astype(np.int64), written=array)

    @quietly
    def compare(self, question: NeighbourQuestion, answers: Answers, standard: Standard) -> Comparison:
        theirs, ours, k = answers[self.name].values, question.truth.nearest, question.truth.k
        found, (of_choice, of_order) = np.full(len(ours), k), np.full((2, len(ours)), Verdict.EXACT)
        gaps, shares = np.zeros((2, len(ours)))
        for rows in in_blocks(np.flatnonzero((theirs[:, :k] != ours).any(axis=1)), 8 * theirs.shape[1]):
            own = _examined(question, standard, rows, theirs[rows])
            found[rows], of_choice[rows], of_order[rows] = own.found, own.of_choice, own.of_order
            gaps[rows], shares[rows] = own.gaps, own.gaps / own.scales

        is_row, is_own = _are_rows(question, theirs), _are_own_rows(question, np.arange(len(theirs)), theirs)
        is_valid = is_row & ~is_own & ~_are_repeats(theirs)
        recall = Recall(found, k, theirs.shape[1], out_of_order=int((of_order != Verdict.EXACT).sum()))
        if standard.min_recall is not None:
            is_valid |= theirs == _MISSING
            is_reached = recall.overall >= standard.min_recall
            of_choice = _held_to_the_recall(of_choice, found < k, is_reached, shares, standard)
            of_order = np.minimum(of_order, Verdict.APPROXIMATE)
        verdicts = np.where(is_valid.all(axis=1), np.maximum(of_choice, of_order), Verdict.WRONG)
        has_no_size = ~is_valid.all(axis=1) | ~is_row.any(axis=1)
        gaps[has_no_size] = shares[has_no_size] = np.nan
        measure = distance_measure(question)

        def mistake(row: int) -> Mistake:
            written = theirs if (floats := answers[self.name].written) is None else floats
            given = [int(index) if abs(index) < _FAR else index for index in written[row].tolist()]
            if not is_valid[row].all():
                place = is_valid[row].argmin()
                problem = "is not its own neighbour" if is_own[row, place] else "is repeated"
                is_a_row, index = is_row[row, place], given[place]
                reason = f"row {index} {problem}" if is_a_row else f"{index} is no row of the training data"
            elif of_choice[row] < of_order[row] or found[row] == k:
                reason = "they are not in order, nearest first"
            else:
                reason = f"{found[row]} of {k} are right"
                if shares[row] > 0 and of_order[row] == Verdict.EXACT:
                    reason += f", and one is {measure.format(f'{shares[row]:.3g}')} too far"
            start = int((theirs[row, :k] != ours[row]).argmax()) // _MOST_LISTED * _MOST_LISTED
            text = (
                f"neighbours are {_listed(given, start)}, and could be {_listed(ours[row].tolist(), start)}: {reason}"
            )
            margin = None if np.isnan(shares[row]) else float(shares[row])
            return Mistake(row, self.noun, given, ours[row].tolist(), margin, text=text)

        @quietly
        def resolution(rows: Array) -> float:
            tolerance = standard.tolerance("indices", "distances")
            blocks = in_blocks(rows, 8 * k)
            return max(
                true_lists(question, standard.precision, each).resolution(tolerance, standard) for each in blocks
            )

        return Comparison(
            verdicts,
            gaps,
            shares,
            measure,
            describe=lambda rows: list(map(mistake, rows.tolist())),
            resolution=resolution,
            unit="{} in distance",
            facts={"recall": recall.overall},
            recall=recall,
        )

    def expected(self, question: NeighbourQuestion) -> dict[str, Any]:
        return {"indices": question.truth.nearest, "tied": _past_the_kth(question, Verdict.EXACT, FLOAT64)}

    def allowed(self, question: NeighbourQuestion, precision: Precision) -> dict[str, Any]:
        return {"swappable": _past_the_kth(question, Verdict.ROUNDING, precision)}

    @quietly
    def coarseness(self, question: NeighbourQuestion, precision: Precision) -> Array:
        return true_lists(question, precision, np.arange(len(question.queries))).coarseness()


def _held_to_the_recall(verdicts: Array, misses: Array, is_reached: bool, shares: Array, standard: Standard) -> Array:
    """If the recall is reached, every miss passes. If not, none does, however close it is."""
    if is_reached:
        return np.where(misses & (verdicts > Verdict.ROUNDING), Verdict.APPROXIMATE, verdicts)
    if standard.keeps_allowances:
        return verdicts
    by_size = np.where(shares <= standard.precision.imprecise, Verdict.IMPRECISE, Verdict.WRONG)
    return np.where(misses, np.maximum(verdicts, by_size), verdicts)


@quietly
def _past_the_kth(question: NeighbourQuestion, verdict: Verdict, precision: Precision) -> dict[str, list[int]]:
    """List by query the rows past the k-th that may take its place."""
    truth, k, everyone = question.truth, question.truth.k, np.arange(len(question.queries))
    count, indices, may_enter = k, truth.nearest, np.ones((1, k), dtype=bool)
    while may_enter[:, -1].any() and count < truth.row_count:
        count = min(2 * count + 2, truth.row_count)
        distances, indices = truth.longer_lists(count)
        lists = Lists(question, precision, everyone, indices, distances, is_near=np.arange(count) < k)
        places = np.broadcast_to(np.arange(count), indices.shape)
        may_enter = leeway(verdict, lists).may_swap(truth.ranks(everyone, indices, distances), places, np.array(k - 1))
    rows = np.flatnonzero(may_enter[:, k:].any(axis=1)).tolist()
    return {str(row): indices[row, k:][may_enter[row, k:]].tolist() for row in rows}


def _listed(indices: list[float], start: int) -> str:
    before, after = "…, " if start else "", ", …" if len(indices) > start + _MOST_LISTED else ""
    return f"[{before}{', '.join(map(str, indices[start : start + _MOST_LISTED]))}{after}]"


class NeighbourDistances(Values[NeighbourQuestion]):
    """The distances to the rows that they listed, or to the true neighbours if they listed none."""

    name, noun, methods, part = "distances", "distance", ("kneighbors",), 0

    def applies(self, question: Question) -> bool:
        return isinstance(question, NeighbourQuestion)

    def conventions(self, question: NeighbourQuestion) -> list[str]:
        return form_conventions(question.truth.metric)

    def measure(self, question: NeighbourQuestion) -> str:
        return distance_measure(question)

    def arranged(self, values: Any, question: NeighbourQuestion) -> Array:
        return _k_columns(values, self.name, question)

    def _indices(self, question: NeighbourQuestion, answers: Answers, rows: Array | slice = slice(None)) -> Array:
        """Give their lists, with our own k-th neighbour in place of an index that names no row."""
        if "indices" not in answers:
            return question.truth.nearest[rows]
        indices = answers["indices"].values[rows]
        is_row = _are_rows(question, indices)
        return indices if is_row.all() else np.where(is_row, indices, question.truth.nearest[rows, -1:])

    def true_values(self, question: NeighbourQuestion) -> TrueValues:
        return self.in_their_form(question, {}, FLOAT64)

    def in_their_form(self, question: NeighbourQuestion, answers: Answers, precision: Precision) -> TrueValues:
        form, everyone = Form.of(question, question.truth.metric), np.arange(len(question.queries))
        return form.shifted(question.truth.distances(everyone, self._indices(question, answers), form.is_squared))

    @quietly
    def compare(self, question: NeighbourQuestion, answers: Answers, standard: Standard) -> Comparison:
        true, answer = self.in_their_form(question, answers, standard.precision), answers[self.name]
        if "indices" in answers and not (is_row := _are_rows(question, answers["indices"].values)).all():
            # Beside an index that names no row there is no distance to judge. The index itself is judged.
            answer = replace(answer, is_judged=is_row)
        return self.against(true, question, {**answers, self.name: answer}, standard)

    def allowance(
        self, question: NeighbourQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        form = Form.of(question, question.truth.metric)
        lists = Lists(question, precision, rows, self._indices(question, answers, rows), form.distances(true))
        return form.allowance(lists.allowance, lists.distances, precision)

    def impossible(self, question: NeighbourQuestion, theirs: Array) -> Array:
        return np.asarray((theirs < 0) & is_norm(question.truth.metric))
