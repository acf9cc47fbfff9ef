"""From failures to findings."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Protocol

import numpy as np

from ...judging.quantities import catalogue
from ...judging.summary import listed, title
from ...judging.trial import Trial
from ...judging.verdicts import Verdict
from ..cases import Case
from ..outcomes import SIDE_EFFECTS, Outcome, Terms
from .facts import fact_about, sizes_in_words
from .reproduction import reproduced

# With more plain failures than this the fault is everywhere, and no experiment takes it away.
_PERVASIVE = 10
# Findings that are the implementation's own affair come after those that are faults.
KINDS = ("wrong formula", "unexplained", "inconsistent", "side effect", "crash", "lost digits", "refusal", "trade-off")


class Run(Protocol):
    """Runs a new case on the implementation, or on another that `make` gives."""

    def __call__(self, case: Case, make: Callable[..., Any] | Sequence[str] | None = None) -> Outcome: ...


@dataclass(frozen=True)
class Remedy:
    """What a library's own documents say of a kind of failure. It is given where all that is set here holds.

    Attributes
    ----------
    make
        The library under another option, which has to pass the case.
    mistake
        The key of a hypothesis, which has to reproduce the answers.
    condition
        Words that have to be in the library's message or in the facts of the failure, such as "far from 0".
    """

    kind: str
    explanation: str
    make: Callable[..., Any] | Sequence[str] | None = None
    mistake: str = ""
    condition: str = ""


@dataclass(frozen=True, eq=False)
class Cause:
    """Failures that have one explanation, or that share the facts of having none.

    Attributes
    ----------
    kind : str
        "wrong formula" or "lost digits", where a model of the mistake reproduces the answers; "trade-off", where a
        library chose it; "inconsistent", "side effect", "refusal" or "crash", which are seen directly; or
        "unexplained".
    explanation : str
        The cause, or the facts, in words.
    outcomes : list of Outcome
        The cases that fail by it.
    example : Outcome
        The smallest failing input that was found.
    mistakes : tuple of str
        Short names for the models that reproduce the answers.
    condition : str
        For an unexplained cause: what experiments show that it depends on.
    """

    kind: str
    explanation: str
    outcomes: Sequence[Outcome]
    example: Outcome
    mistakes: tuple[str, ...] = ()
    condition: str = ""

    @property
    def rank(self) -> tuple[int, int]:
        """Faults come first, and the widest of each kind."""
        return KINDS.index(self.kind), -len(self.outcomes)

    @cached_property
    def largest_error(self) -> tuple[float, str]:
        """The largest error in the probabilities, or else in the first quantity that is wrong; and that in words."""
        wrong = [(name, each.trial) for each in self.outcomes if each.trial for name in each.wrong_quantities]
        names = [name for name in catalogue.names() if name in dict(wrong)]
        chosen = "probabilities" if "probabilities" in names else next(iter(names), "")
        trials = [trial for name, trial in wrong if name == chosen]
        comparisons = [trial.comparison(chosen) for trial in trials]
        sizes = [(error, each.measure) for each in comparisons if (error := each.largest_error)]
        if not sizes:
            return 0, ""
        error, measure = max(sizes)
        # An error is also infinite where it is measured against 0, such as the distance to a copy.
        if error > 1e300 and any(_has_no_number(trial, chosen) for trial in trials):
            return error, f"{title(chosen)} not finite"
        return error, f"{title(chosen)} off by up to {measure.format(f'{error:.2g}')}"

    @property
    def size(self) -> str:
        """The largest error, in words. Empty if there is none to measure."""
        return self.largest_error[1]


def _has_no_number(trial: Trial, name: str) -> bool:
    answers = trial.answers[name]
    return answers.dtype.kind == "f" and not np.isfinite(answers[trial.comparison(name).wrong_rows]).all()


def causes(
    failures: Sequence[Outcome],
    outcomes: Sequence[Outcome],
    terms: Terms,
    run: Run,
    remedies: Sequence[Remedy] = (),
    is_replay: bool = False,
) -> list[Cause]:
    """Explain as many failures as can be, with as few causes.

    In a replay no mistake is simulated: on one shrunk case, many that it does not make give the same answers.
    """
    groups: dict[tuple[str, str, tuple[str, ...]], list[Outcome]] = defaultdict(list)
    wrong = [each for each in failures if set(each.wrong_quantities) - {"agreement"}]
    named: dict[Outcome, tuple[str, str, tuple[str, ...]]] = {}
    for finding in () if is_replay else reproduced(wrong, outcomes, terms, run):
        named |= dict.fromkeys(finding.outcomes, (finding.kind, finding.explanation, finding.mistakes))
    is_pervasive, is_named_pervasive = (
        sum(each.case.tier == "core" for each in some) > _PERVASIVE for some in (wrong, named)
    )
    fact_of = cache(lambda outcome: fact_about(outcome, run, is_named_pervasive or (is_pervasive and not remedies)))

    unexplained = defaultdict(list)
    for outcome in failures:
        if remedy := _remedy(outcome, named.get(outcome, ("", "", ()))[2], fact_of, remedies, run):
            groups[remedy.kind, remedy.explanation, ()].append(outcome)
        elif outcome in named:
            groups[named[outcome]].append(outcome)
        elif outcome in wrong:
            unexplained[fact_of(outcome)].append(outcome)
        else:
            kind, text = _seen(outcome)
            is_of_form = outcome.case.form and outcome.kind != SIDE_EFFECTS and fact_of(outcome).startswith("only")
            groups[kind, f"{text} {fact_of(outcome)}" if is_of_form else text, ()].append(outcome)

    found = [Cause(kind, text, group, min(group, key=_plainness), keys) for (kind, text, keys), group in groups.items()]
    for fact, group in unexplained.items():
        text = _facts(fact, group, outcomes, after_others=is_named_pervasive)
        found.append(Cause("unexplained", text, group, min(group, key=_plainness), condition=fact))
    return sorted(found, key=lambda cause: cause.rank)


def _remedy(
    outcome: Outcome, mistakes: Sequence[str], fact_of: Callable[[Outcome], str], remedies: Sequence[Remedy], run: Run
) -> Remedy | None:
    def mends(make: Callable[..., Any] | Sequence[str]) -> bool:
        # The other option may have a finding of its own, in another quantity.
        mended = run(outcome.case, make)
        return mended.passed or (bool(mended.answers) and (outcome.kind or "labels") not in mended.wrong_quantities)

    def holds(remedy: Remedy) -> bool:
        return (
            remedy.mistake in ("", *mistakes)
            and (not remedy.condition or remedy.condition in (outcome.reply.detail or fact_of(outcome)))
            and (not remedy.make or mends(remedy.make))
        )

    return next(filter(holds, remedies), None)


def _seen(outcome: Outcome) -> tuple[str, str]:
    """Describe a failure that needs no model."""
    if outcome.kind == "agreement":
        return "inconsistent", "its labels disagree with its own probabilities"
    if outcome.kind == SIDE_EFFECTS:
        return "side effect", outcome.detail
    if outcome.case.tier == "invalid":
        return "refusal" if outcome.kind else "crash", "it does not refuse invalid input with an error"
    phrases = {"refused": "it refuses valid input", "crashed": "it stops", "timed out": "it takes too long"}
    return "refusal" if outcome.verdict == "refused" else "crash", f"{phrases[outcome.verdict]} ({message_of(outcome)})"


def message_of(outcome: Outcome) -> str:
    """Give what the messages of two troubles of one kind share."""
    first = outcome.detail.partition("\n")[0].partition(" (")[0].partition(". ")[0]
    if outcome.verdict == "timed out":
        return first
    number = r"(?<![A-Za-z\d])[-\d.]*\d[-+e\d.]*"
    return re.sub(rf"{number}( +{number})*", "…", first)[:120].strip() if outcome.reply.trouble else ""


def _facts(fact: str, group: Sequence[Outcome], outcomes: Sequence[Outcome], after_others: bool) -> str:
    wrong = list(dict.fromkeys(name for each in group for name in each.wrong_quantities if name != "agreement"))
    judged = dict.fromkeys(name for each in group for name in each.answers)
    comparisons = [pair for each in group if each.trial for pair in each.trial.comparisons.items()]
    not_passed = {name for name, each in comparisons if each.worst > Verdict.APPROXIMATE}
    right = [title(name) for name in judged if name not in not_passed]
    facts = [f"its {listed([title(name) for name in wrong])} are wrong{' ' * bool(fact)}{fact}"]
    facts += [f"its {listed(right)} pass there"] * bool(right)
    return "; ".join(facts + (["mend the named cause first"] if after_others else sizes_in_words(group, outcomes)))


def _plainness(outcome: Outcome) -> tuple[int, ...]:
    """Rank a failure as an example: small, plain, with wrong labels, and wrong broadly and not by a hair."""
    case = outcome.case
    is_rare = case.queries is not None and 3 * len(outcome.wrong_rows) < len(case.queries)
    is_special = case.X.size > 20_000, bool(case.form), case.tier != "core"
    return *is_special, outcome.kind != "labels", is_rare, len(case.options), case.X.size
