"""How large the errors of many cases are."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from ..judging import summary
from ..judging.hints import least_passing
from ..judging.tolerances import Tolerance
from ..judging.trial import Trial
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
    name, first = min(
        pairs, key=lambda pair: (pair[0] != "probabilities", pair[0] in ("labels", "indices", "agreement"))
    )
    trials = [trial for own, trial in pairs if own == name]
    if name in first.misshapen:
        return np.inf, f"{summary.title(name)} misshapen"
    error, measure = max((each.comparison(name).largest_share, each.comparison(name).measure) for each in trials)
    # An error is also infinite where it is measured against 0, such as the distance to a copy.
    if error > 1e300 and any(_has_no_number(each, name) for each in trials):
        return error, f"{summary.title(name)} not finite"
    by = "a margin of " * bool(first.quantities[name].decisions)
    return error, f"{summary.title(name)} off by {by}up to {summary.in_words(error, measure)}" * bool(error)


def _has_no_number(trial: Trial, name: str) -> bool:
    values = trial.answers[name].values if name in trial.answers else np.zeros(0, dtype=int)
    return values.dtype.kind == "f" and not np.isfinite(values[trial.comparison(name).failing_rows]).all()


def decision_words(outcomes: Sequence[Outcome]) -> str:
    """Say how many decisions differ from the exact ones, in all."""
    differing, totals = Counter[str](), Counter[str]()
    for trial in (each.trial for each in outcomes if each.trial):
        for name, (count, total) in summary.differing_decisions(trial).items():
            differing[name] += count
            totals[name] += total
    return summary.decision_words({name: (differing[name], total) for name, total in totals.items()})


def passing_tolerance(failures: Sequence[Outcome]) -> dict[str, float]:
    """Give the least power of ten, as `rtol`, `atol` or both, with which some imprecise cases all pass."""

    def passes(kinds: Sequence[str], amount: Fraction) -> bool:
        tolerance, trials = Tolerance(**dict.fromkeys(kinds, amount)), (each.trial for each in failures if each.trial)
        return all(each.with_tolerances(dict.fromkeys(each.quantities, tolerance)).passes for each in trials)

    if not (amount := least_passing(partial(passes, ("atol", "rtol")), _TOLERANCES)):
        return {}
    return dict.fromkeys(
        next((each for each in (["rtol"], ["atol"]) if passes(each, amount)), ["atol", "rtol"]), float(amount)
    )


def is_out_of_range(outcome: Outcome) -> bool:
    """Tell whether a value that passes lies just outside its range, where a root or a logarithm of it would be NaN."""
    if not (trial := outcome.trial) or not outcome.passed:
        return False
    ranges = {"probabilities": (0.0, 1.0), "log_probabilities": (-np.inf, 0.0)}
    if trial.question.options.get("metric") == "cosine":
        ranges |= dict.fromkeys(
            ("distances", "values"), (-1, 1) if trial.convention.get("form") == "similarity" else (0, 2)
        )
    pairs = ((values, *ranges[name]) for name, values in outcome.answers.items() if name in ranges)
    return any(((values < low) | (values > high)).any() for values, low, high in pairs)
