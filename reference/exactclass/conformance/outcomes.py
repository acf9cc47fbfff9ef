"""Judge the reply to one case, on the terms of the run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..exact.number import Array
from ..judging import conventions
from ..judging.precision import FLOAT64, Precision, coarsest_of
from ..judging.quantities import catalogue
from ..judging.questions import Question
from ..judging.summary import title
from ..judging.trial import Trial
from ..judging.verdicts import Standard, Verdict
from .cases import Case, Reply
from .questions import question_of
from .replies import Malformed, answers_in, required

PASSES = ("exact", "rounding", "approximate")
FAILURES = ("wrong", "refused", "crashed", "timed out")
VERDICTS = (*PASSES, "inconclusive", *FAILURES, "answered undefined", "skipped")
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
    """

    convention: Mapping[str, Any]
    standard: Standard = field(default_factory=Standard)
    determined: tuple[str, ...] = ()
    fixed: Mapping[str, Any] = field(default_factory=dict)
    ignored: tuple[str, ...] = ()

    @property
    def options(self) -> dict[str, Any]:
        return {name: value for name, value in self.convention.items() if name in self.determined}

    @property
    def settings(self) -> dict[str, Any]:
        return {**self.convention, **self.fixed}

    def variants(self) -> list["Terms"]:
        """List these terms, then those that differ in choices that are open and not determined."""
        kept = {*self.determined, *conventions.closed(self.convention)}
        return [replace(self, convention=each) for each in conventions.alternatives(self.convention, kept)]

    def at(self, precision: Precision) -> "Terms":
        return replace(self, standard=replace(self.standard, precision=precision))

    def precision_for(self, case: Case) -> Precision:
        """Data of a coarser type may be worked on in that type."""
        return coarsest_of([self.standard.precision.name, case.X.dtype.name])


@dataclass(frozen=True, eq=False)
class Outcome:
    """The verdict on one case.

    Attributes
    ----------
    case
        The input, with its `name`, `X`, `y`, `queries` and `options`.
    verdict : str
        "exact", "rounding", "approximate", "inconclusive", "wrong", "refused", "crashed", "timed out",
        "answered undefined" or "skipped".
    detail : str
        A wrong answer beside the right one, or the implementation's own message.
    kind : str
        The first quantity that is wrong or inconclusive, such as "labels"; or "side_effects".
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
        return self.trial.answers if self.trial else {}

    @property
    def wrong_quantities(self) -> list[str]:
        return (
            [name for name, each in self.trial.comparisons.items() if each.worst == Verdict.WRONG] if self.trial else []
        )


def judged(case: Case, reply: Reply, terms: Terms) -> Outcome:
    """Give the verdict on a reply."""
    if reply.trouble in ("skipped", "timed out"):
        return Outcome(case, reply, reply.trouble, reply.detail)
    question = None if case.tier == "invalid" else question_of(case, terms.settings)
    if question is None:
        return _of_undefined(case, reply)
    if reply.trouble:
        return Outcome(case, reply, reply.trouble, reply.detail)
    try:
        answers, unread = answers_in(reply, case, question, terms.ignored)
    except Malformed as error:
        return Outcome(case, replace(reply, trouble="crashed"), "crashed", f"malformed reply: {error}")
    trial = Trial(question, answers, replace(terms.standard, precision=terms.precision_for(case)), terms.ignored)
    if case.is_experiment:
        return Outcome(case, reply, "skipped", trial=trial)
    outcome = Outcome(case, reply, trial.worst.name.lower(), trial=trial, unread=tuple(unread))
    if outcome.wrong_quantities:
        return _described(outcome, trial, outcome.wrong_quantities[0])
    if reply.changed and SIDE_EFFECTS not in terms.ignored:
        return replace(
            outcome, verdict="wrong", detail=f"it changed the caller's {' and '.join(reply.changed)}", kind=SIDE_EFFECTS
        )
    if not answers:
        return Outcome(case, reply, "skipped", "all that it answers is ignored")
    if trial.worst == Verdict.INCONCLUSIVE:
        name = next(name for name, each in trial.comparisons.items() if each.worst == Verdict.INCONCLUSIVE)
        doubt = trial.comparison(name).doubt or "are beyond the precision"
        return replace(outcome, detail=f"the {title(name)} {doubt}", kind=name)
    return outcome


def _described(outcome: Outcome, trial: Trial, name: str) -> Outcome:
    comparison = trial.comparison(name)
    rows = comparison.wrong_rows
    rows = rows[np.argsort(-np.nan_to_num(comparison.errors[rows], nan=np.inf, posinf=np.inf), kind="stable")]
    (worst,), total = comparison.mistakes(rows[:1]), len(comparison.verdicts)
    if not trial.is_per_query(name):
        return replace(outcome, detail=worst.text, kind=name)
    detail = f"query {worst.row}: {worst.text}" + f" ({len(rows)} of {total} queries)" * (total > 1)
    return replace(outcome, detail=detail, kind=name, wrong_rows=tuple(rows.tolist()))


def _of_undefined(case: Case, reply: Reply) -> Outcome:
    """Where there is no answer, any error is a refusal. So is NaN in place of values."""
    if reply.trouble:
        is_orderly = reply.trouble == "refused" or (
            case.tier == "invalid" and not reply.detail.startswith(("it ended", "the program"))
        )
        return Outcome(case, reply, "exact" if is_orderly else "crashed", reply.detail)
    answer = reply.parts[0].get(required(case.method, case.y is not None))
    shown = " ".join(str(np.asarray(answer, dtype=object).tolist()).split())[:60]
    if (
        case.tier == "invalid"
        and case.y is None
        and any(word in str(np.asarray(answer, dtype=object).tolist()).lower() for word in ("nan", "inf", "none"))
    ):
        return Outcome(case, reply, "exact", "it answers NaN")
    reason = "there is no answer" if case.tier == "invalid" else "there is no answer, as for a singular covariance"
    return Outcome(case, reply, "answered undefined", f"{reason}, but it gives {shown}")


def is_beyond(case: Case, terms: Terms) -> bool:
    """Tell whether a case is past the range or the digits of a precision below float64, so that it can show nothing."""
    precision = terms.standard.precision
    if precision is FLOAT64 or case.tier == "invalid" or (question := question_of(case, terms.settings)) is None:
        return False
    return is_past_range(case, precision) or is_too_coarse(question, precision)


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
