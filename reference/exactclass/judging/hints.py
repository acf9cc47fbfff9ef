"""What would make a run pass that does not. Each hint is tried before it is given."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from ..exact.number import Array
from . import conventions
from .answers import Answer
from .precision import FLOAT32, FLOAT64, coarsest_of
from .printing import Printing
from .questions import FunctionQuestion, NeighbourQuestion, Question
from .search import Search
from .summary import rounded_up
from .tolerances import Tolerance
from .trial import Trial
from .truth import around_nearest
from .verdicts import Verdict

_POWERS_OF_TEN = [Fraction(10) ** exponent for exponent in range(-30, 30)]


def hints(search: Search, is_precision_declared: bool) -> Iterator[str]:
    trial = search.best
    if trial.worst == Verdict.WRONG and (other := search.ruled_out()):
        changes = {name: value for name, value in other.convention.items() if value != search.first.convention[name]}
        yield _about_convention(trial.question, changes)
        return
    if allowance := max(each.wider_allowance for each in trial.comparisons.values()):
        name = trial.standard.precision.name
        yield f"The tolerance is tighter than rounding, which can move sound {name} code by {allowance:.1g} here."
    if trial.worst.fails:
        yield from _about_indices(trial)
        yield from _about_printing(trial)
        if not is_precision_declared:
            yield from _about_float32(trial)


def _about_convention(question: Question, changes: Mapping[str, Any]) -> str:
    words = conventions.described(changes)
    # A function that has no option `squared` says by its name whether it squares.
    if isinstance(question, FunctionQuestion) and "squared" in changes.keys() - question.options.keys():
        name = question.function.__name__
        advice = f"Judge them as squared_{name}." if changes["squared"] else f"But {name} gives their squares."
        return f"The values would be right as {words}. {advice}"
    options = ", ".join(f"{name}={value!r}" for name, value in changes.items())
    return f"It would be right under {words} ({options}), which the options rule out."


def _values(trial: Trial) -> dict[str, Answer]:
    return {name: each for name, each in trial.answers.items() if not trial.quantities[name].decisions}


def _about_indices(trial: Trial) -> Iterator[str]:
    if "indices" in trial.answers and isinstance(trial.question, NeighbourQuestion) and trial.question.is_graph:
        lists = trial.answers["indices"].values
        if (lists == np.arange(len(lists))[:, None]).any(axis=1).mean() > 1 / 2:
            yield "Most lists hold their own row. If that is meant, give the training rows as the queries."
    if "indices" in trial.answers and (indices := trial.answers["indices"].values).min() > 0:
        counted_from_one = replace(trial, answers={**trial.answers, "indices": Answer(indices - 1)})
        if not trial.comparison("indices").worst.passes and counted_from_one.comparison("indices").worst.passes:
            yield "Its indices would be right if they are counted from 1: subtract 1, or use --first-index 1."


def _about_printing(trial: Trial) -> Iterator[str]:
    values = _values(trial)
    if trial.standard.tolerances or any(each.printed is not None for each in values.values()):
        return
    printing = Printing.of_floats(each.values for each in values.values())

    def passes_as(printing: Printing) -> bool:
        printed = {name: each.printed_with(printing) for name, each in values.items()}
        return replace(trial, answers={**trial.answers, **printed}).passes

    # One digit and no decimals are more likely hard decisions than printing.
    if not printing or (printing.decimals == 0 and printing.significant == 1):
        return
    # `digits` does not say whether it counts decimals, so it may excuse more than the format that is seen.
    if passes_as(replace(printing, is_declared=True)) and passes_as(Printing.declared(printing.digits)):
        yield f"Its numbers all have few digits. As printed numbers they would be right: digits={printing.digits}."


def _about_float32(trial: Trial) -> Iterator[str]:
    """Speak of float32 only on evidence other than the errors, which any small fault would give too."""
    if trial.standard.precision.name != FLOAT64.name or trial.standard.tolerances:
        return
    values = [each.values for each in _values(trial).values()]
    if coarsest_of(trial.question.data_types()) is not FLOAT64:
        evidence = f"The data are {coarsest_of(trial.question.data_types()).name}, but the answers are float64"
    elif values and _come_from_float32(np.concatenate([each.ravel() for each in values])):
        evidence = "Every value is a float32 number"
    else:
        return
    if replace(trial, standard=replace(trial.standard, precision=FLOAT32)).passes:
        yield f"{evidence}. Rounding in float32 would explain the errors: if it works in that, declare precision=."


def _come_from_float32(values: Array) -> bool:
    """Cancellation in float64 leaves few bits too, but it leaves exactly 24 only in values of about one size."""
    fractions, exponents = np.frexp(values[np.isfinite(values)])
    uses_the_last_bit = np.ldexp(fractions, FLOAT32.bits - 1) % 1 != 0
    return np.array_equal(FLOAT32.rounded(values), values) and len(np.unique(exponents[uses_the_last_bit])) > 1


def least_passing(passes: Callable[[Fraction], bool], amounts: Sequence[Fraction] = _POWERS_OF_TEN) -> Fraction | None:
    """Give the least of some ascending amounts that passes, if any does."""
    place = bisect_left(amounts, True, key=passes)
    return amounts[place] if place < len(amounts) else None


def passing_tolerances(trial: Trial) -> Mapping[str, float]:
    """Give by quantity an `atol` with which an imprecise run passes, or nothing if none is found."""
    needed = {}
    for name, answer in _values(trial).items():
        if not trial.comparison(name).worst.passes:
            # An answer that is the nearest float has no error on record, but it is not exact.
            error = trial.comparison(name).largest_error or around_nearest(answer.values).radius.max()
            needed[name] = Tolerance(Fraction(f"{rounded_up(error):g}"))
    trial = trial.with_tolerances(needed)
    if not trial.passes:
        # What is left are decisions. They follow their own tolerance, or that of the values that give them.
        names = {"distances" if isinstance(trial.question, NeighbourQuestion) else "labels"}
        names |= trial.standard.tolerances.keys() & {"indices"}
        least = max(trial.standard.tolerances.get(name, Tolerance()).atol for name in names)

        def passes(atol: Fraction) -> bool:
            return trial.with_tolerances(dict.fromkeys(names, Tolerance(atol))).passes

        if (atol := least_passing(passes, [each for each in _POWERS_OF_TEN if each > least])) is None:
            return {}
        needed |= dict.fromkeys(sorted(names), Tolerance(atol))
    return {name: each.floats[0] for name, each in needed.items()}
