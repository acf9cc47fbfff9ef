"""Judge the reply to one case, on the terms of the run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..exact.number import Array
from ..judging import summary
from ..judging.precision import FLOAT64, Precision, coarsest_of
from ..judging.printing import Printing
from ..judging.quantities import catalogue
from ..judging.questions import Question
from ..judging.search import Search
from ..judging.trial import Trial
from ..judging.verdicts import Standard, Verdict
from .cases import Case, Reply
from .questions import question_of
from .replies import Malformed, read, required

PASSES = ("exact", "tolerated", "rounding", "approximate")
FAILURES = ("imprecise", "wrong", "refused", "crashed", "timed out")
VERDICTS = (*PASSES, "inconclusive", *FAILURES, "answered undefined", "skipped")
# The quantities in the order in which code works them out, so that the first to be wrong is nearest to the fault.
_ORDER = [
    *("means", "priors", "covariances", "coefficients", "intercepts", "scores", "distances", "indices", "values"),
    *("probabilities", "log_probabilities", "labels", "coordinates", "spread_shares", "agreement"),
]
SIDE_EFFECTS = "side_effects"
# A case is beyond a precision if this share of its rows has an allowance so many times the most that can pass.
_BEYOND_SHARE, _BEYOND_FACTOR = 1 / 4, 2


@dataclass(frozen=True, eq=False)
class Terms:
    """What a run is held to.

    Attributes
    ----------
    determined
        The choices of the convention that are pinned, or that the answers show.
    fixed
        Options that the implementation always has.
    ignored
        Quantities that are not judged.
    printing
        How a program prints each quantity.
    """

    convention: Mapping[str, Any]
    standard: Standard = field(default_factory=Standard)
    determined: tuple[str, ...] = ()
    fixed: Mapping[str, Any] = field(default_factory=dict)
    ignored: tuple[str, ...] = ()
    printing: Mapping[str, Printing | None] = field(default_factory=dict)

    @property
    def options(self) -> dict[str, Any]:
        return {name: value for name, value in self.convention.items() if name in self.determined}

    @property
    def settings(self) -> dict[str, Any]:
        return {**self.convention, **self.fixed}

    def at(self, precision: Precision) -> "Terms":
        return replace(self, standard=replace(self.standard, precision=precision))


@dataclass(frozen=True, eq=False)
class Outcome:
    """The verdict on one case.

    Attributes
    ----------
    case
        The input, with its `name`, `X`, `y`, `queries` and `options`.
    verdict : str
        "exact", "tolerated", "rounding", "approximate", "inconclusive", "imprecise", "wrong", "refused", "crashed",
        "timed out", "answered undefined" or "skipped".
    detail : str
        A wrong answer beside the right one, or the implementation's own message.
    kind : str
        The earliest quantity that fails or is inconclusive, such as "means"; or "side_effects".
    """

    case: Case = field(repr=False)
    reply: Reply = field(repr=False)
    verdict: str
    detail: str = ""
    kind: str = ""
    wrong_rows: tuple[int, ...] = field(default=(), repr=False)
    trial: Trial | None = field(default=None, repr=False)
    unread: tuple[str, ...] = field(default=(), repr=False)

    @property
    def failed(self) -> bool:
        return self.verdict in FAILURES

    @property
    def passed(self) -> bool:
        return self.verdict in PASSES

    @property
    def answers(self) -> Mapping[str, Array]:
        return {name: each.values for name, each in self.trial.answers.items()} if self.trial else {}

    @property
    def wrong_quantities(self) -> list[str]:
        """Those that are wrong or imprecise, the earliest first."""
        return [name for name in self.quantities if self.trial and self.trial.comparison(name).worst.fails]

    @property
    def quantities(self) -> list[str]:
        """Those that were judged, the earliest first."""
        return sorted(self.trial.quantities, key=_ORDER.index) if self.trial else []


def unjudged(case: Case, reply: Reply, terms: Terms) -> Outcome:
    """Read a reply. Where it has answers, the outcome has a trial, and its verdict is still open."""
    if reply.trouble in ("skipped", "timed out"):
        return Outcome(case, reply, reply.trouble, reply.detail)
    question = None if case.tier == "invalid" else question_of(case, terms.settings)
    if question is None:
        return _of_undefined(case, reply)
    if reply.trouble:
        return Outcome(case, reply, reply.trouble, reply.detail)
    try:
        reading = read(reply, case, question, terms.ignored)
    except Malformed as error:
        return Outcome(case, replace(reply, trouble="crashed"), "crashed", f"malformed reply: {error}")
    answers = {name: each.printed_with(terms.printing.get(name)) for name, each in reading.answers.items()}
    standard = terms.at(coarsest_of([terms.standard.precision.name, reply.works_in])).standard
    trial = Trial(question, answers, standard, terms.ignored, reading.misshapen)
    return Outcome(case, reply, "skipped", trial=trial, unread=tuple(reading.not_judged))


def judged(case: Case, reply: Reply, terms: Terms) -> Outcome:
    """Give the verdict on a reply. It passes under any value of a convention that the run has not determined."""
    outcome = unjudged(case, reply, terms)
    if not (trial := outcome.trial) or case.is_experiment:
        return outcome
    if trial.worst.fails and (best := Search(trial, [*terms.determined, *case.options]).best).passes:
        trial = best
    is_exact = trial.passes and not any(each.largest_error for each in trial.comparisons.values())
    verdict = Verdict.EXACT if is_exact and trial.worst != Verdict.APPROXIMATE else trial.worst
    outcome = replace(outcome, verdict=verdict.name.lower(), trial=trial)
    if reply.changed and SIDE_EFFECTS not in terms.ignored and verdict != Verdict.WRONG:
        detail = f"it changed the caller's {' and '.join(reply.changed)}"
        return replace(outcome, verdict="wrong", detail=detail, kind=SIDE_EFFECTS)
    if verdict.fails:
        return _described(outcome, trial)
    if not trial.quantities:
        return Outcome(case, reply, "skipped", "all that it answers is ignored")
    if verdict == Verdict.INCONCLUSIVE:
        name = next(name for name, each in trial.comparisons.items() if each.worst == Verdict.INCONCLUSIVE)
        doubt = trial.comparison(name).doubt or "are beyond the precision"
        return replace(outcome, detail=f"the {summary.title(name)} {doubt}", kind=name)
    return outcome


def _described(outcome: Outcome, trial: Trial) -> Outcome:
    """Show the worst answer of the earliest quantity that fails, and the worst decision."""
    first, *later = outcome.wrong_quantities
    lines, rows = [], list[int]()
    for name in first, *[each for each in later if trial.quantities[each].decisions][-1:]:
        (worst,), comparison = summary.mistakes(trial, name, 1), trial.comparison(name)
        own, total = comparison.failing_rows.tolist(), len(comparison.verdicts)
        if trial.is_per_query(name):
            lines.append(f"query {worst.row}: {worst.text}" + f" ({len(own)} of {total} queries)" * (total > 1))
            rows = rows or own
        else:
            lines.append(worst.text)
    return replace(outcome, detail="\n".join(lines), kind=first, wrong_rows=tuple(rows))


def _of_undefined(case: Case, reply: Reply) -> Outcome:
    """Where there is no answer, any error is a refusal. So is NaN in place of values."""
    if reply.trouble:
        is_orderly = reply.trouble == "refused" or (case.tier == "invalid" and not reply.has_ended)
        return Outcome(case, reply, "exact" if is_orderly else "crashed", reply.detail)
    answer = reply.parts[0].get(required(case.method, case.y is not None))
    text = " ".join(str(np.asarray(answer, dtype=object).tolist()).split())
    if case.tier == "invalid" and case.y is None and any(word in text.lower() for word in ("nan", "inf", "none")):
        return Outcome(case, reply, "exact", "it answers NaN")
    return Outcome(case, reply, "answered undefined", f"the answer is undefined, but it gives {text[:60]}")


def is_beyond(case: Case, terms: Terms) -> bool:
    """Tell whether a case is past the range or the digits of a precision below float64, so that it can show nothing."""
    precision = terms.standard.precision
    if precision is FLOAT64 or case.tier == "invalid" or (question := question_of(case, terms.settings)) is None:
        return False
    # The extreme cases of a short type are there to show what happens at the ends of its own range.
    is_at_its_ends = case.tier == "extreme" and case.X.dtype.name == precision.name
    return (is_past_range(case, precision) and not is_at_its_ends) or is_too_coarse(question, precision)


def is_past_range(case: Case, precision: Precision) -> bool:
    """Sums of squares have to stay among the normal numbers, with 4 bits to spare."""
    rows = np.vstack([case.inputs[name] for name in ("X", "queries") if name in case.inputs]).astype(float)
    spreads, limit = np.ptp(case.X.astype(float), axis=0), 2.0 ** (precision.exponents / 2 - 2)
    return bool(abs(rows).max() * np.sqrt(rows.shape[1]) > limit or spreads[spreads > 0].min(initial=1) * limit < 1)


def is_too_coarse(question: Question, precision: Precision) -> bool:
    quantities = catalogue.quantities_of(question)
    for name in quantities.keys() & {"labels", "indices", "values"}:
        if np.mean(quantities[name].coarseness(question, precision) > _BEYOND_FACTOR) > _BEYOND_SHARE:
            return True
    return False
