"""Work out an implementation's printing, precision and convention. Its errors are no evidence in its favour."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..exact.number import Array
from ..judging.conventions import closed
from ..judging.precision import PRECISIONS, Precision, coarsest_of
from ..judging.printing import Printing
from ..judging.quantities import catalogue
from ..judging.search import Search
from ..judging.trial import Trial
from .cases import BINDING_TIERS, Case, Reply
from .outcomes import Outcome, Terms, unjudged
from .questions import question_of
from .suite.boundaries import around_its_boundaries, decisions_in

# The probe is moved out to where rounding leaves it this many bits, so that the true answers visibly change.
_BITS_KEPT = 10
# Brackets this narrow, 32^-7 of a class's width, are far inside any rounding below float64.
_ROUNDS = 7
# The true values have to change by this many times the last printed digit.
_VISIBLE = 20
# When so many cases have shown one value of a convention, no more are asked about it.
_ENOUGH_VOTES = 5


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
    stated = coarsest_of([first.reply.precision, first.reply.answer_type])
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
    printing = terms.printing.get("values")
    unseen = _VISIBLE * printing.error(answers["values"]).max() if printing else 0
    return all(truth is not None for truth in truths) and bool(abs(truths[0] - truths[1]).max() > unseen)


def keeps_data_type(case: Case, reply: Reply, ask: Callable[[Case], Reply]) -> bool:
    """Tell whether it works in the short float type of some data: the same numbers as float64 get other answers."""
    if reply.trouble or case.X.dtype.name not in ("float32", "float16"):
        return False
    if reply.answer_type == case.X.dtype.name:
        return True
    twin = ask(case.mapped(lambda rows: rows.astype(float)))
    names = reply.parts[0].keys() & set(catalogue.names())
    return not twin.trouble and not all(
        np.array_equal(reply.parts[0][each], twin.parts[0].get(each, ())) for each in names
    )


def with_convention(replies: Mapping[Case, Reply], terms: Terms) -> Terms:
    """Let the core cases vote on each open convention. A case votes for a value if it passes under that alone.

    A lone vote beside cases that fail may be chance, so the choice then stays open. Errors are measured against the
    value that has that vote, or else against one that comes far closer in most cases.
    """
    answered = [case for case, reply in replies.items() if not reply.trouble and case.tier in BINDING_TIERS]
    votes, closest = defaultdict[str, Counter[Any]](Counter), defaultdict[str, Counter[Any]](Counter)
    for case in [case for case in answered if case.tier == "core"] or answered:
        if not (trial := unjudged(case, replies[case], terms).trial):
            continue
        search = Search(trial := _telling(trial), [*terms.determined, *case.options])
        names = terms.convention.keys() & trial.convention.keys()
        if not (names := names - {*terms.determined, *case.options, *closed(trial.convention)}):
            continue
        for name in names - set(search.undetermined() if search.best.passes else ()):
            tally = (votes if search.best.passes else closest)[name]
            tally[value := search.best.convention[name]] += 1
            if votes[name][value] >= _ENOUGH_VOTES:
                terms = _settled(terms, name, value)
    for name in terms.convention.keys() - set(terms.determined):
        for value, count in (votes[name] or closest[name]).most_common(1):
            if votes[name][value] > (1 if closest[name] else 0):
                terms = _settled(terms, name, value)
            elif votes[name] or 2 * count > closest[name].total():
                terms = replace(terms, convention={**terms.convention, name: value})
    return terms


def _telling(trial: Trial) -> Trial:
    """Keep the answers that say most. A fault in the others, such as a tolerance for ties, is no convention."""
    best = [name for name in ("probabilities", "scores", "labels") if name in trial.answers][:1]
    ignored = trial.quantities.keys() - {*best, "distances", "values"}
    return replace(trial, misshapen={}, ignored=ignored)


def _settled(terms: Terms, name: str, value: Any) -> Terms:
    return replace(terms, convention={**terms.convention, name: value}, determined=(*terms.determined, name))
