"""Which training rows may change places in a list of neighbours, because their distances are not quite exact."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...exact.number import Array
from ..allowances import Allowance
from ..allowances.distances import DistanceErrors, has_squares, is_norm, measure
from ..derived import Shifted
from ..precision import Precision
from ..questions import NeighbourQuestion, Question, remembered
from ..tolerances import FLOAT_MARGIN, Tolerance
from ..truth import Metric, TrueValues
from ..verdicts import Standard, Verdict

_ROWS_FOR_THE_SPACING = 128
_ENTRIES_AT_ONCE = 2**18


def form_conventions(metric: Metric) -> list[str]:
    """Name the conventions that say in what form distances are given."""
    if has_squares(metric):
        return ["squared"]
    return ["form"] if metric.name in ("cosine", "inner-product") else []


@dataclass(frozen=True)
class Form:
    """How a distance d is given: as d², or as shift + sign·d."""

    is_squared: bool = False
    sign: int = 1
    shift: int = 0

    @classmethod
    def of(cls, question: Question, metric: Metric) -> "Form":
        if "form" not in form_conventions(metric) or question.choice("form") == "distance":
            return cls(is_squared=has_squares(metric) and question.choice("squared"))
        # The cosine distance is 1 less the similarity, and that of the inner product is 0 less.
        of_similarity = 1 if metric.name == "cosine" else 0
        if question.choice("form") == "similarity":
            return cls(sign=-1, shift=of_similarity)
        return cls(shift=1 - of_similarity)

    def shifted(self, true: TrueValues) -> TrueValues:
        """Put true distances into this form. They are already squared if they are to be."""
        return Shifted(true, self.sign, self.shift) if self.sign < 0 or self.shift else true

    def values(self, distances: Array) -> Array:
        return distances**2 if self.is_squared else self.shift + self.sign * distances

    def distances(self, values: Array) -> Array:
        return np.asarray(np.sqrt(values.clip(min=0)) if self.is_squared else self.sign * (values - self.shift))

    def allowance(self, of_distances: Allowance, distances: Array, precision: Precision) -> Allowance:
        amount, scale = of_distances.amount, of_distances.scale
        if self.is_squared:
            return Allowance(amount * (2 * distances + amount), np.square(scale))
        return Allowance(amount + 4 * precision.unit * self.shift, np.maximum(scale, self.shift))


@remembered
def distance_errors(question: NeighbourQuestion, precision: Precision) -> DistanceErrors:
    return DistanceErrors(question.truth.metric, precision, question.truth.training_sample(_ROWS_FOR_THE_SPACING))


def distance_measure(question: NeighbourQuestion) -> str:
    return measure(question.truth.metric, "{} times the k-th distance")


@dataclass(frozen=True, eq=False)
class Lists:
    """Some training rows for each of some queries, with what rounding does to their distances.

    Attributes
    ----------
    rows, indices, distances
        The queries, the positions of the rows that are listed for each, and how far those are.
    is_near
        Marks the listed rows by which a query's scale is set: the true neighbours.
    """

    question: NeighbourQuestion
    precision: Precision
    rows: Array
    indices: Array
    distances: Array
    is_near: Array | bool = True

    @cached_property
    def _errors(self) -> DistanceErrors:
        return distance_errors(self.question, self.precision)

    @cached_property
    def _of_queries(self) -> Array:
        return self._errors.of_points(self.question.queries[self.rows])[:, None]

    def _for_each_listed_row(self, name: str) -> Array:
        """Apply a method of `DistanceErrors` to the listed rows, once for each that occurs."""
        distinct, places = np.unique(self.indices, return_inverse=True)
        parts = np.array_split(distinct, len(distinct) * self.question.queries.width // _ENTRIES_AT_ONCE + 1)
        results = [getattr(self._errors, name)(self.question.truth.training_rows(part)) for part in parts]
        return np.asarray(np.concatenate(results)[places])

    @cached_property
    def _own_allowances(self) -> Allowance:
        return self._errors.allowance(self.distances, self._of_queries, self._for_each_listed_row("of_points"))

    def _largest_of_the_near(self, values: Array | float) -> Array:
        return np.asarray(np.where(self.is_near, np.broadcast_to(values, self.indices.shape), 0).max(1, keepdims=True))

    @cached_property
    def allowance(self) -> Allowance:
        """Errors are measured against the furthest neighbour, or if all are copies of the query the rows' spacing."""
        scale = self._largest_of_the_near(self._own_allowances.scale)
        if not scale.all():
            scale = np.where(scale > 0, scale, self._errors.spacing if is_norm(self.question.truth.metric) else 1)
        return Allowance(self._own_allowances.amount, scale)

    @cached_property
    def are_unrounded(self) -> Array:
        """Marks the distances that float code gets without rounding, so that it can get no order wrong."""
        grids = self._errors.grids(self.question.queries[self.rows])[:, None]
        if not self._errors.are_unrounded(self.distances, self._own_allowances.scale, grids).any():
            return np.zeros(self.indices.shape, dtype=bool)
        grids = np.minimum(grids, self._for_each_listed_row("grids"))
        return self._errors.are_unrounded(self.distances, self._own_allowances.scale, grids)

    @cached_property
    def reach(self) -> Array:
        """How far rounding can move each row's place in the order."""
        return np.where(self.are_unrounded, 0, np.nan_to_num(self.allowance.amount, nan=np.inf, posinf=np.inf))

    @cached_property
    def ceiling(self) -> Array:
        """The largest gap between two rows whose swap can pass as rounding, whatever the input."""
        kth = np.where(self.is_near, self.distances, -np.inf).max(axis=1, keepdims=True)
        contrast = self._errors.contrast(kth, self._of_queries)
        return np.asarray(self.precision.coarsest * np.fmin(self.allowance.scale, contrast))

    @cached_property
    def passing_reach(self) -> Array:
        """The part of the reach that passes. A very long row does not get more than the true neighbours do."""
        largest = self._largest_of_the_near(self.allowance.amount)
        return np.asarray(np.fmin(self.reach, np.fmin(2 * largest, self.ceiling / 2)))

    def resolution(self, tolerance: Tolerance | None, standard: Standard) -> float:
        """Give the largest gap of a swap that passes, as a share of the scale."""
        gaps = np.zeros(1)
        if standard.allows_rounding(tolerance):
            gaps = np.fmin(4 * self._largest_of_the_near(self.allowance.amount), self.ceiling)
        if tolerance:
            stated = _by_tolerance(self, tolerance)
            gaps = np.maximum(gaps, stated.upper - stated.lower)
        return float(np.nan_to_num(gaps / self.allowance.scale, posinf=0).max())

    def coarseness(self) -> Array:
        return np.asarray(np.nan_to_num(2 * self.reach / self.ceiling, posinf=np.inf).max(axis=1))


def true_lists(question: NeighbourQuestion, precision: Precision, rows: Array) -> Lists:
    indices = question.truth.nearest[rows]
    distances = question.truth.distances(rows, indices).enclose(np.arange(len(rows))).mid
    return Lists(question, precision, rows, indices, distances)


@dataclass(frozen=True, eq=False)
class Leeway:
    """A range for each distance in some lists, and the verdict on a decision that distances in those ranges give.

    If the ranges come from a `tolerance`, their ends are exact: where floats cannot tell, the truth is asked.
    """

    verdict: Verdict
    lists: Lists
    lower: Array
    upper: Array
    tolerance: Tolerance | None = None

    def may_swap(self, ranks: Array, further: Array, nearer: Array) -> Array:
        """Tell whether the rows at some places of each list may come before those at some others."""
        further, nearer = np.broadcast_arrays(further, nearer)
        is_no_swap = np.take_along_axis(ranks, further, 1) <= np.take_along_axis(ranks, nearer, 1)
        if self.verdict == Verdict.EXACT:
            return np.asarray(is_no_swap)
        lower, upper = np.take_along_axis(self.lower, further, 1), np.take_along_axis(self.upper, nearer, 1)
        may = np.asarray(is_no_swap | (lower <= upper))
        if self.tolerance:
            question, form = self.lists.question, Form.of(self.lists.question, self.lists.question.truth.metric)
            sizes = abs(np.take_along_axis(self.lists.distances, further, 1)) + abs(upper) + form.shift
            is_close = (abs(lower - upper) <= FLOAT_MARGIN * sizes) & np.isfinite(lower)
            is_on_edge = ~is_no_swap & (is_close | ~(np.isfinite(lower) | np.isfinite(upper)))
            if is_on_edge.any():
                lists, places = np.nonzero(is_on_edge)[0], np.column_stack([further[is_on_edge], nearer[is_on_edge]])
                pairs = np.take_along_axis(self.lists.indices[lists], places, 1)
                true = form.shifted(question.truth.distances(self.lists.rows[lists], pairs, form.is_squared))
                columns, weights = np.broadcast_to([0, 1], pairs.shape), form.sign * np.array([1, -1])
                may[is_on_edge] = self.tolerance.could_cancel(true, np.arange(len(pairs)), columns, weights)
        return may


def _within(verdict: Verdict, lists: Lists, reach: Array | float) -> Leeway:
    return Leeway(verdict, lists, lists.distances - reach, lists.distances + reach)


def _by_tolerance(lists: Lists, tolerance: Tolerance) -> Leeway:
    form = Form.of(lists.question, lists.question.truth.metric)
    values = form.values(lists.distances)
    reach = form.sign * tolerance.at(values)
    return Leeway(Verdict.TOLERATED, lists, form.distances(values - reach), form.distances(values + reach), tolerance)


def leeway(verdict: Verdict, lists: Lists, tolerance: Tolerance | None = None) -> Leeway:
    """Give the ranges that earn a verdict, for distances that have this tolerance."""
    if verdict == Verdict.EXACT:
        return _within(verdict, lists, 0)
    if verdict == Verdict.TOLERATED and tolerance:
        return _by_tolerance(lists, tolerance)
    if verdict == Verdict.IMPRECISE:
        # Two rows may then differ by the sixth digit, or by what passes in any case.
        surely_less = lists.distances - FLOAT_MARGIN * abs(lists.distances)
        passing = surely_less - _by_tolerance(lists, tolerance).lower if tolerance else lists.passing_reach
        return _within(verdict, lists, np.fmax(lists.precision.imprecise * lists.allowance.scale / 2, passing))
    return _within(verdict, lists, lists.passing_reach if verdict == Verdict.ROUNDING else lists.reach)


def verdicts_to_try(standard: Standard, tolerance: Tolerance | None) -> list[Verdict]:
    """List the verdicts that a leeway can earn, from the best."""
    verdicts = [Verdict.EXACT]
    if tolerance:
        verdicts.append(Verdict.TOLERATED)
    if standard.allows_rounding(tolerance):
        verdicts += [Verdict.ROUNDING, Verdict.INCONCLUSIVE]
    return [*verdicts, Verdict.IMPRECISE]
