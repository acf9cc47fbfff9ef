"""Work out an implementation's printing, precision and convention. Its errors are no evidence in its favour."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..exact.number import Array
from ..judging.answers import float_type
from ..judging.conventions import CONVENTIONS
from ..judging.precision import PRECISIONS, Precision, coarsest_of
from ..judging.printing import Printing
from ..judging.quantities import catalogue
from .cases import Case, Reply
from .outcomes import Outcome, Terms, judged
from .questions import question_of
from .suite.boundaries import around_its_boundaries, decisions_in

# The probe is moved out to where rounding leaves it this many bits, so that the true answers visibly change.
_BITS_KEPT = 10
# Brackets this narrow, 32^-7 of a class's width, are far inside any rounding below float64.
_ROUNDS = 7
# The true values have to change by this many times the last printed digit.
_VISIBLE = 20


def printing_of(outcomes: Iterable[Outcome]) -> dict[str, Printing | None]:
    """Read off how many digits a program prints, from all its answers."""
    arrays: dict[str, list[Array]] = {}
    for outcome in outcomes:
        for name, values in outcome.answers.items():
            arrays.setdefault(name, []).append(values)
    return {name: Printing.of_floats(each) for name, each in arrays.items() if name not in ("labels", "indices")}


def precision_of(probe: Case, run: Callable[[Case], Outcome], terms: Terms) -> Precision:
    """Give the precision that a program declares, or that is the type of the answers, or that an experiment shows."""
    first = run(replace(probe, is_experiment=True))
    given = first.reply.parts[0] if first.reply.parts else {}
    types = (float_type(given[name]) for name in given.keys() & {"probabilities", "distances", "values"})
    stated = coarsest_of([first.reply.precision, *types])
    if first.reply.precision in PRECISIONS or not first.answers:
        return stated
    coarser = [each for each in reversed(PRECISIONS.values()) if each.bits < stated.bits]
    return next((each for each in coarser if _ignores_rounding(probe, each, run, terms)), stated)


def _ignores_rounding(probe: Case, precision: Precision, run: Callable[[Case], Outcome], terms: Terms) -> bool:
    """Tell whether the answers stay the same when the input is rounded, although right answers would change.

    Labels are asked for on both sides of the implementation's own boundaries, so close that rounding merges the two.
    """
    for offset in dict.fromkeys([2.0 ** max(precision.bits - _BITS_KEPT, 0), 1]):
        moved = replace(
            probe,
            is_experiment=True,
            X=probe.X + offset,
            queries=None if probe.queries is None else probe.queries + offset,
        )
        case = around_its_boundaries(moved, lambda each: run(each).answers, _ROUNDS)
        plain, rounded = run(case), run(replace(case, rounded_to=precision))
        if not plain.answers:
            continue
        if not all(np.array_equal(values, rounded.answers.get(name, ())) for name, values in plain.answers.items()):
            return False
        if _splits_close_pairs(moved, case, plain.answers) or _values_would_change(
            case, precision, plain.answers, terms
        ):
            return True
    return False


def _splits_close_pairs(plain: Case, bracketed: Case, answers: Mapping[str, Array]) -> bool:
    """Tell whether the narrowest brackets still hold a boundary. They do not if answers depend on the batch."""
    if not (count := (bracketed.sizes["queries"] - plain.sizes["queries"]) // (2 * _ROUNDS)):
        return False
    decisions = decisions_in(answers)
    return bool((decisions[-2 * count : -count] != decisions[-count:]).mean() > 1 / 2)


def _values_would_change(case: Case, precision: Precision, answers: Mapping[str, Array], terms: Terms) -> bool:
    """Tell whether the true values change visibly, and theirs are no constant."""
    if "values" not in answers or len(np.unique(answers["values"])) < 2:
        return False
    twin = replace(
        case, X=precision.rounded(case.X), queries=None if case.queries is None else precision.rounded(case.queries)
    )
    truths: list[Any] = []
    for question in (
        question_of(each, {**terms.settings, "kind": "zca"} if case.method == "whitening" else terms.settings)
        for each in (case, twin)
    ):
        truths.append(question and catalogue.quantities_of(question)["values"].expected(question)["values"])
    printing = terms.standard.printing.get("values")
    unseen = _VISIBLE * printing.error(answers["values"]).max() if printing else 0
    return all(truth is not None for truth in truths) and bool(abs(truths[0] - truths[1]).max() > unseen)


def with_convention(replies: Mapping[Case, Reply], terms: Terms) -> Terms:
    """Adopt the convention with the fewest failures, if it explains most of the core.

    Where none does, one that comes within float32's rounding still says what was meant.
    """
    answered = [case for case, reply in replies.items() if not reply.trouble and case.tier in ("core", "numerical")]
    telling = [case for case in answered if case.tier == "core"] or answered
    seen: dict[Any, int] = {}

    def wrong_quantities(case: Case, candidate: Terms) -> int:
        # Labels are left out where there are probabilities, which say more: a tolerance for ties is no convention.
        question, has_values = question_of(case, terms.settings), "probabilities" in replies[case].parts[0]
        names = (
            catalogue.convention_of(question, catalogue.judged_among(question, replies[case].parts[0]))
            if question
            else {}
        )
        key = (
            case,
            candidate.standard.precision,
            *(candidate.convention.get(name) for name in names if name not in case.options),
        )
        if key not in seen:
            left_out = ("agreement", *["labels"] * (has_values and case.method != "minimum-distance"))
            outcome = judged(case, replies[case], replace(candidate, ignored=(*terms.ignored, *left_out)))
            seen[key] = len(outcome.wrong_quantities) + (outcome.verdict == "inconclusive")
            if question and outcome.verdict == "answered undefined":  # under this convention none of them is right
                seen[key] = len(replies[case].parts[0])
        return seen[key]

    def failures(candidate: Terms, at_most: float) -> int:
        count = 0
        for case in telling:
            if (count := count + wrong_quantities(case, candidate)) > at_most:
                break
        return count

    def is_shown(name: str, best: Terms) -> bool:
        """Tell whether each other value of a choice does worse in some case, and better in none."""
        values = CONVENTIONS[name].values.keys() - {best.convention[name]}
        others = (replace(best, convention={**best.convention, name: value}) for value in values)
        return CONVENTIONS[name].is_open and all(does_worse(other, best) for other in others)

    def does_worse(other: Terms, best: Terms) -> bool:
        # A case that passes cannot be bettered, so one of those is enough.
        failing = [case for case in telling if wrong_quantities(case, best)]
        if any(wrong_quantities(case, other) < wrong_quantities(case, best) for case in failing):
            return False
        return any(wrong_quantities(case, other) > wrong_quantities(case, best) for case in telling)

    for precision in dict.fromkeys([terms.standard.precision, coarsest_of([terms.standard.precision.name, "float32"])]):
        best, least = None, np.inf
        for candidate in terms.at(precision).variants():
            if least and (count := failures(candidate, least - 1)) < least:
                best, least = candidate, count
        assert best
        determined = [name for name in best.convention if name in terms.determined or is_shown(name, best)]
        if 2 * sum(bool(wrong_quantities(case, best)) for case in telling) <= len(telling) or (
            determined != list(terms.determined) and _explains(best, telling, wrong_quantities, terms)
        ):
            return replace(terms, convention=best.convention, determined=tuple(determined))
    return terms


def _explains(best: Terms, cases: list[Case], wrong: Callable[[Case, Terms], int], terms: Terms) -> bool:
    """Tell whether a convention mends some quantity in most cases, although another is still wrong."""
    own = terms.at(best.standard.precision)
    return 2 * sum(wrong(case, best) < wrong(case, own) for case in cases) > len(cases)


def excused_by_conventions(outcomes: list[Outcome], terms: Terms) -> list[Outcome]:
    """Pass each failing case that is right under a convention which the run leaves open, if others fail under all.

    If none do, the fault is that no one convention fits the run, and the failures stand. Advisory cases have no part in
    finding the convention, so they are always excused.
    """

    def excused(outcome: Outcome) -> Outcome:
        bearing = outcome.trial.convention if outcome.trial and outcome.wrong_quantities else {}
        others = {tuple(map(each.convention.get, bearing)): each for each in reversed(terms.variants())}
        results = (judged(outcome.case, outcome.reply, each) for each in list(others.values()) if len(others) > 1)
        return next((each for each in results if each.passed), outcome)

    fairer = list(map(excused, outcomes))
    if any(each.wrong_quantities and each.case.tier == "core" for each in fairer):
        return fairer
    return [new if old.case.tier == "extreme" else old for old, new in zip(outcomes, fairer, strict=True)]
