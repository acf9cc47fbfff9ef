"""Compare an array of numbers with the truth, entry by entry.

The truth is first asked for coarsely. It is asked for more accurately only in the rows whose verdict that leaves open,
and in those that the report prints. An allowance is estimated only for a row that has not already passed.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ..exact.ieee import quietly
from ..exact.number import Array
from ..progress import steps
from .allowances import Allowance
from .answers import Answer, as_fractions
from .tolerances import FLOAT_MARGIN, Tolerance
from .truth import TrueValues, around_nearest
from .verdicts import Comparison, Mistake, Standard, Verdict

FEW_DIGITS = "agree only to the few digits that they show. If they were printed so, declare that with digits="
_TOO_FEW_FOR_TOLERANCE = "are printed with too few digits to tell whether they meet the tolerance"
# Allowances are estimated from true values of this relative accuracy.
ROUGH = 2.0**-10
# A block fits the cache, unless its rows would then be too few to repay what is done for each of their classes.
_ENTRIES_AT_ONCE, _ROWS_AT_ONCE, _MOST_ENTRIES = 2**16, 2**11, 2**19
# The largest error of a run that passes is stated as an upper bound, if finding it exactly takes more rows than this.
_MOST_ROWS_REFINED = 1000


def in_blocks(rows: Array, width: int) -> Iterable[Array]:
    """Cut some rows, of so many entries each, into blocks."""
    entries = min(max(_ROWS_AT_ONCE * width, _ENTRIES_AT_ONCE), _MOST_ENTRIES)
    count = min(len(rows) * width // entries + 1, len(rows))
    return steps(np.array_split(rows, count) if count else [], "Judging")


def nearest_floats(values: TrueValues) -> Array:
    return values.enclose(np.arange(values.shape[0])).mid


@dataclass(frozen=True, eq=False)
class Target:
    """What some answers should be.

    Attributes
    ----------
    allowance
        Gives the allowance of some rows, from rough true values of those rows.
    offset
        What the answers may have added to the true values. A tolerance is not relative to that.
    impossible
        Marks the answers that no rounding gives.
    least_size
        Sound code rounds at this size even where the value is smaller, as it does at 1 in a probability.
    strictness
        Scales the largest error that can pass as rounding.
    """

    values: TrueValues
    allowance: Callable[[Array, Array], Allowance]
    offset: Array | None = None
    impossible: Array | bool = False
    least_size: float = 0
    strictness: float = 1


@dataclass(frozen=True)
class Wording:
    """How to speak of an array. `entry` gives the name of the entry at a row and an index, and its class or column."""

    noun: str
    measure: str
    entry: Callable[[int, tuple[int, ...]], tuple[str, object]]
    unit: str = "{}"


class _Errors:
    """What is known of the errors in some rows. Each array has one flattened row for each."""

    def __init__(self, answer: Answer, target: Target, rows: Array, atol: float = 0, rtol: float = 0) -> None:
        self.rows, self._answer, self._target = rows, answer, target
        self._theirs, self.offset = self.flat(answer.values), self.flat(0 if target.offset is None else target.offset)
        self._is_left_out, self._own_radius = ~self.flat(answer.is_judged), np.zeros(1)
        if target.offset is not None or answer.written is not None:
            self._own_radius = around_nearest(self._theirs - self.offset).radius
            self._own_radius += around_nearest(self._theirs).radius if answer.written is not None else 0
        self.true, self._radius = (each.reshape(len(rows), -1) for each in target.values.enclose(rows, atol, rtol))

    def flat(self, entries: Array | float) -> Array:
        """Take these rows of an array that is shaped as all the answers."""
        return np.broadcast_to(entries, self._answer.values.shape)[self.rows].reshape(len(self.rows), -1)

    def refine(self, places: Array, atol: Array | float = 0, rtol: float = 0) -> None:
        """Ask again for the rows at some places, unless they are already known as well as that."""
        atol = np.broadcast_to(atol, places.shape)
        wanted = np.maximum(atol[:, None] + rtol * abs(self.true[places]), around_nearest(self.true[places]).radius)
        is_coarse = (self._radius[places] > wanted).any(axis=1)
        if is_coarse.any():
            places = places[is_coarse]
            mid, radius = self._target.values.enclose(self.rows[places], atol[is_coarse], rtol)
            self.true[places], self._radius[places] = mid.reshape(len(places), -1), radius.reshape(len(places), -1)

    @property
    def gaps(self) -> Array:
        """How far each answer is from the middle of its enclosure."""
        theirs = self._theirs if self._target.offset is None else self._theirs - self.offset
        return np.where((theirs == self.true) | self._is_left_out, 0, abs(theirs - self.true))

    @property
    def radius(self) -> Array:
        """By how much each true error may differ from its gap."""
        return np.where(self._is_left_out, 0, self._radius + self._own_radius)

    @property
    def are_nearest(self) -> Array:
        return np.asarray((self.gaps == 0) & (self._radius <= 4 * around_nearest(self.true).radius))

    def within(self, tolerance: Tolerance) -> Array:
        """Decide exactly which entries are within a tolerance. In a row that misses it, one on the edge may count."""
        is_inside, is_open = self._against(tolerance)
        if is_open.any():
            self.refine(np.flatnonzero(is_open.any(axis=1)))
            is_inside, is_open = self._against(tolerance)
            is_inside |= is_open
            places, columns = np.nonzero(is_open & is_inside.all(axis=1, keepdims=True))
            is_inside[places, columns] = self._exactly_within(tolerance, places, columns)
        return is_inside

    def _against(self, tolerance: Tolerance) -> tuple[Array, Array]:
        """Mark the entries that are surely within a tolerance, and those on which floats cannot tell."""
        gaps, limits = self.gaps, tolerance.at(self.true)
        doubt = (1 + tolerance.floats[1]) * self.radius + FLOAT_MARGIN * gaps
        is_inside = (gaps + doubt <= limits) & (gaps < np.inf)
        return is_inside, ~is_inside & (gaps - doubt <= limits)

    def _exactly_within(self, tolerance: Tolerance, places: Array, columns: Array) -> Array:
        rows, values, ones = self.rows[places], self._target.values, np.ones((len(places), 1), dtype=object)
        theirs = self._answer.exactly(rows, columns) - as_fractions(self.offset[places, columns])
        signs = np.sign(self.true[places, columns]).astype(int)
        if len(unsure := np.flatnonzero(abs(self.true[places, columns]) < self._radius[places, columns])):
            signs[unsure] = values.signs(rows[unsure], columns[unsure, None], ones[unsure], 0 * theirs[unsure])
        # For each side s = ±1, it takes s·(t − a) − rtol·|t| − atol ≤ 0.
        is_within = np.ones(len(places), dtype=bool)
        for side in (-1, 1) if len(places) else ():
            slopes, constants = side - signs * np.array(tolerance.rtol), -side * theirs - tolerance.atol
            # With weights of ±1, a sum that holds a logarithm still has a closed form.
            excess, asked = np.sign(constants), np.flatnonzero(slopes)
            weights, scaled = np.sign(slopes[asked, None]), constants[asked] / abs(slopes[asked])
            excess[asked] = values.signs(rows[asked], columns[asked, None], weights, scaled)
            is_within &= excess <= 0
        return is_within


@dataclass(frozen=True, eq=False)
class _Limits:
    """For each entry: the largest errors that pass as rounding, that are inconclusive, and that are imprecise."""

    passing: Array
    inconclusive: Array
    imprecise: Array
    allowance: Array
    printed: Array
    scale: Array

    def grade(self, gaps: Array) -> Array:
        conditions = [gaps <= self.passing, (gaps <= self.inconclusive) & (gaps < np.inf), gaps <= self.imprecise]
        return np.select(conditions, [Verdict.ROUNDING, Verdict.INCONCLUSIVE, Verdict.IMPRECISE], Verdict.WRONG)


class _Comparer:
    def __init__(self, answer: Answer, target: Target, standard: Standard, tolerance: Tolerance | None) -> None:
        self._answer, self._target, self._standard, self._tolerance = answer, target, standard, tolerance
        count = len(answer.values)
        self._width = answer.values.size // count
        self.verdicts = np.full(count, Verdict.TOLERATED if tolerance else Verdict.ROUNDING)
        self.errors, self._least_errors, self.shares = np.zeros(count), np.zeros(count), np.full(count, np.nan)
        # For a row that does not pass: its worst entry, and how far that could have been off.
        self._columns, self._allowed = np.zeros(count, dtype=np.intp), np.zeros(count)
        self.doubt, self.wider_allowance, self.are_bounds = "", 0.0, False

    def run(self) -> None:
        atol, rtol = (amount / 4 for amount in self._tolerance.floats) if self._tolerance else (0, ROUGH)
        for rows in in_blocks(np.arange(len(self.verdicts)), self._width):
            errors = _Errors(self._answer, self._target, rows, atol, rtol)
            has_passed = errors.within(self._tolerance) if self._tolerance else self._within_a_few_roundings(errors)
            self._measure(errors)
            if len(places := np.flatnonzero(~has_passed.all(axis=1))):
                self._grade(_Errors(self._answer, self._target, rows[places], 0, ROUGH), has_passed[places])
        contenders = np.flatnonzero(self.errors > 1.001 * np.fmax.reduce(self._least_errors))
        self.are_bounds = len(contenders) > _MOST_ROWS_REFINED and self.verdicts.max() < Verdict.INCONCLUSIVE
        if not self.are_bounds:
            for rows in in_blocks(contenders, self._width):
                self._measure(_Errors(self._answer, self._target, rows))

    def _within_a_few_roundings(self, errors: _Errors) -> Array:
        """Mark the entries that are within any allowance, so that none has to be estimated."""
        sizes = np.maximum(np.nan_to_num(abs(errors.true), posinf=0), self._target.least_size)
        share = min(4 * self._standard.precision.unit, self._target.strictness * self._standard.precision.coarsest)
        return np.asarray(errors.gaps + errors.radius <= share * sizes)

    def _measure(self, errors: _Errors) -> None:
        gaps, radius = np.nan_to_num(errors.gaps, nan=np.inf, posinf=np.inf), errors.radius
        self.errors[errors.rows] = np.where(errors.are_nearest.all(axis=1), 0, (gaps + radius).max(axis=1))
        self._least_errors[errors.rows] = (gaps - radius).max(axis=1)

    def _limits(self, errors: _Errors) -> _Limits:
        answer, precision, shape = self._answer, self._standard.precision, self._answer.values[errors.rows].shape
        estimate = self._target.allowance(errors.rows, errors.true.reshape(shape))
        amount, scale, size = (
            np.broadcast_to(each, shape).reshape(errors.true.shape)
            for each in (estimate.amount, estimate.scale, estimate.size)
        )
        allowance = with_last_rounding(amount, errors.true, precision.unit) + precision.smallest
        printed = errors.flat(0.0 if answer.printed is None else answer.printed)
        imprecise = precision.imprecise * size + printed
        if self._tolerance and not self._standard.keeps_allowances:
            undecided = np.where(printed > 0, self._tolerance.at(errors.true) + printed, -1)
            return _Limits(np.full(size.shape, -1.0), undecided, imprecise, allowance, printed, scale)
        # Printing that is declared may be as coarse as the user likes.
        ceiling = self._target.strictness * precision.coarsest * size + (printed if answer.is_declared else 0)
        passing = np.minimum(allowance + (printed if answer.is_trusted else 0), ceiling)
        return _Limits(passing, allowance + printed, imprecise, allowance, printed, scale)

    def _grade(self, errors: _Errors, has_passed: Array) -> None:
        limits, rows, each = self._limits(errors), errors.rows, np.arange(len(errors.rows))
        for accuracy in limits.allowance.min(axis=1) / 16, np.zeros(len(rows)):
            gaps, radius = errors.gaps, errors.radius
            is_open = ~has_passed & (limits.grade(gaps - radius) != limits.grade(gaps + radius))
            places = np.flatnonzero(is_open.any(axis=1))
            errors.refine(places, accuracy[places])
        gaps = errors.gaps
        grades = np.where(errors.flat(self._target.impossible), Verdict.WRONG, limits.grade(gaps))
        grades = np.where(has_passed, Verdict.EXACT, grades)
        self.verdicts[rows] = verdicts = grades.max(axis=1)
        self._measure(errors)

        shares = np.where(gaps == 0, 0, np.nan_to_num(gaps / limits.scale, nan=np.inf, posinf=np.inf))
        self._columns[rows] = worst = np.where(grades == verdicts[:, None], shares, -1).argmax(axis=1)
        self.shares[rows], self._allowed[rows] = shares[each, worst], (limits.allowance + limits.printed)[each, worst]
        is_open = grades == Verdict.INCONCLUSIVE
        if self._tolerance:
            stated = self._tolerance.at(errors.true)
            self._allowed[rows] = stated[each, worst]
            is_below_one_rounding = stated < self._standard.precision.unit * abs(errors.true)
            is_too_tight = (grades >= Verdict.IMPRECISE) & ((gaps <= limits.allowance) | is_below_one_rounding)
            self.wider_allowance = max(self.wider_allowance, limits.allowance[is_too_tight].max(initial=0))
        if self._tolerance and not self._standard.keeps_allowances:
            self.doubt = _TOO_FEW_FOR_TOLERANCE if is_open.any() else self.doubt
        elif not self._answer.is_trusted and (is_open & (gaps > limits.allowance)).any():
            self.doubt = FEW_DIGITS

    @quietly
    def resolution(self, rows: Array) -> float:
        largest = 0.0
        for block in in_blocks(rows, self._width):
            errors = _Errors(self._answer, self._target, block, 0, ROUGH)
            limits = self._limits(errors)
            passing = np.maximum(limits.passing, self._tolerance.at(errors.true) if self._tolerance else 0)
            largest = max(largest, float(np.nan_to_num(passing / limits.scale, posinf=0).max()))
        return largest

    @quietly
    def are_nearest(self, rows: Array) -> Array:
        blocks = (_Errors(self._answer, self._target, block) for block in in_blocks(rows, self._width))
        return np.concatenate([np.zeros(0, dtype=bool), *((each.gaps == 0).all(axis=1) for each in blocks)])

    @quietly
    def mistakes(self, rows: Array, wording: Wording) -> list[Mistake]:
        errors, found = _Errors(self._answer, self._target, rows), []
        entries = np.arange(len(rows)), self._columns[rows]
        theirs, right = errors.flat(self._answer.values)[entries], (errors.true + errors.offset)[entries]
        gaps, is_impossible = errors.gaps[entries], errors.flat(self._target.impossible)[entries]
        for place, row in enumerate(rows.tolist()):
            index = np.unravel_index(self._columns[row], self._answer.values.shape[1:])
            subject, label = wording.entry(row, tuple(map(int, index)))
            value, true, gap, allowed = (
                float(each) for each in (theirs[place], right[place], gaps[place], self._allowed[row])
            )
            if is_impossible[place] or np.isnan(value):
                reason = "no rounding gives that"
            elif np.isinf(value):
                reason = "that is not finite"
            elif gap == 0:
                reason = f"even the nearest float misses the tolerance of {allowed:.3g}"
            else:
                causes = "rounding explains" if self._answer.printed is None else "rounding and printing explain"
                limit = "the tolerance is" if self._tolerance else causes
                reason = f"off by {gap:.3g}, where {limit} {allowed:.3g}"
            text = f"{subject} is {value!r}, should be {true!r}: {reason}"
            found.append(Mistake(row, wording.noun, value, true, gap, label, allowed, text))
        return found


def with_last_rounding(amount: Array, true: Array, unit: float) -> Array:
    """Add to an allowance the rounding of the result itself. One that could not be estimated is infinite."""
    return np.asarray(np.nan_to_num(amount, nan=np.inf, posinf=np.inf) + 4 * unit * np.nan_to_num(abs(true), posinf=0))


@quietly
def compare_values(
    answer: Answer, target: Target, standard: Standard, tolerance: Tolerance | None, wording: Wording
) -> Comparison:
    """Hold each entry to the tolerance, or if there is none to its allowance."""
    comparer = _Comparer(answer, target, standard, tolerance)
    comparer.run()
    return Comparison(
        comparer.verdicts,
        comparer.errors,
        comparer.shares,
        wording.measure,
        describe=lambda rows: comparer.mistakes(rows, wording),
        resolution=comparer.resolution,
        unit=wording.unit,
        are_nearest=comparer.are_nearest,
        doubt=comparer.doubt,
        wider_allowance=comparer.wider_allowance,
        are_bounds=comparer.are_bounds,
    )
