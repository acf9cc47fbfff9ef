"""How large the errors of many cases are."""

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from ..judging import summary
from ..judging.hints import least_passing
from ..judging.tolerances import Tolerance
from .outcomes import Outcome

_TOLERANCES = [Fraction(10) ** exponent for exponent in range(-16, -1)]


def largest_error(failures: Sequence[Outcome]) -> tuple[float, str]:
    """Give the largest error of the worst verdict, and that in words. Cases differ in their units, so it is a share.

    It is that of the probabilities, or else of the earliest values, or else the margin of a decision.
    """
    pairs = [(name, each.trial) for each in failures if each.trial for name in each.wrong_quantities]
    if not pairs:
        return 0, ""
    worst = max(trial.comparison(name).worst for name, trial in pairs)
    pairs = [(name, trial) for name, trial in pairs if trial.comparison(name).worst == worst]
    names = [name for name, _ in pairs]
    name = min(names, key=lambda each: (each != "probabilities", each in ("labels", "indices", "agreement")))
    trial = max((each for own, each in pairs if own == name), key=lambda each: each.comparison(name).largest_share)
    comparison, theirs = trial.comparison(name), summary.mistakes(trial, name, 1)[0].theirs
    if name in trial.misshapen or (isinstance(theirs, float) and not np.isfinite(theirs)):
        return np.inf, f"{summary.title(name)} {'misshapen' if name in trial.misshapen else 'not finite'}"
    # A share is infinite where it is one of 0, such as of the distance to a copy.
    is_finite, by = comparison.largest_share < 1e300, "a margin of " * bool(trial.quantities[name].decisions)
    error, measure = (comparison.largest_share, comparison.measure) if is_finite else (comparison.largest_error, "{}")
    return error, f"{summary.title(name)} off by {by}up to {summary.in_words(error, measure)}" * bool(error)


def words(failures: Sequence[Outcome], judged: Sequence[Outcome], ordinary: Outcome, where: str) -> str:
    """Say how many decisions differ in all, and give the largest error of the failures, or else of one case."""
    differing, totals = Counter[str](), Counter[str]()
    for trial in (each.trial for each in judged if each.trial):
        for name, (count, total) in summary.differing_decisions(trial).items():
            differing[name] += count
            totals[name] += total
    error = re.sub("(.+?) (?=off by|not finite|misshapen)", r"the \1 are ", largest_error(failures)[1], count=1)
    if not failures and ordinary.trial and ordinary.answers.keys() - {"labels", "indices"}:
        error = f"{where} {summary.error_words(ordinary.trial)}"
    decisions = summary.decision_words({name: (differing[name], total) for name, total in totals.items()})
    return ", and ".join(filter(None, [decisions, error]))


def passing_tolerance(failures: Sequence[Outcome]) -> dict[str, float]:
    """Give the least power of ten, as `rtol`, `atol` or both, with which some imprecise cases all pass."""

    def passes(kinds: Sequence[str], amount: Fraction) -> bool:
        tolerance, trials = Tolerance(**dict.fromkeys(kinds, amount)), (each.trial for each in failures if each.trial)
        return all(each.with_tolerances(dict.fromkeys(each.quantities, tolerance)).passes for each in trials)

    if not (amount := least_passing(partial(passes, ("atol", "rtol")), _TOLERANCES)):
        return {}
    kinds = next((each for each in (["rtol"], ["atol"]) if passes(each, amount)), ["atol", "rtol"])
    return dict.fromkeys(kinds, float(amount))


def is_out_of_range(outcome: Outcome) -> bool:
    """Tell whether a value that passes lies just outside its range, where a root or a logarithm of it would be NaN."""
    if not (trial := outcome.trial) or not outcome.passed:
        return False
    ranges = {"probabilities": (0.0, 1.0), "log_probabilities": (-np.inf, 0.0)}
    if trial.question.options.get("metric") == "cosine":
        ranges["distances"] = ranges["values"] = (-1, 1) if trial.convention.get("form") == "similarity" else (0, 2)
    pairs = ((values, *ranges[name]) for name, values in outcome.answers.items() if name in ranges)
    return any(((values < low) | (values > high)).any() for values, low, high in pairs)
