"""From failures to findings. The plainest failure that is left is examined, and takes with it all that are like it."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import Any, Protocol

from ...judging.summary import listed, title
from ..cases import Case
from ..outcomes import SIDE_EFFECTS, Outcome
from ..sizes import largest_error
from .conditions import Condition, conditions_of, has_only_wrong_decisions, passes_in, path_of, sharpened
from .explanations import Explanation
from .mistakes import mistakes
from .relations import relations

# Findings that are the implementation's own affair come after those that are faults.
_FAULTS = ("wrong formula", "relation", "unexplained", "inconsistent", "side effect", "crash")
KINDS = (*_FAULTS, "lost digits", "refusal", "trade-off")
# An explanation is tried on so many failures, and held against so many cases that pass.
_MOST_TRIED, _MOST_CONTROLS = 40, 6
# A model of a mistake is fitted only to a case with no more numbers than this.
_MOST_NUMBERS = 20_000
# A few wrong labels fit many mistakes.
_LEAST_WRONG_DECISIONS = 3


class Run(Protocol):
    """Runs a new case on the implementation, or on another that `make` gives."""

    def __call__(self, case: Case, make: Callable[..., Any] | Sequence[str] | None = None) -> Outcome: ...


@dataclass(frozen=True, eq=False)
class Remedy:
    """What a library's own documents say of a kind of failure. It is given where all that is set here holds.

    Attributes
    ----------
    make
        The library under another option, which has to pass the case.
    condition
        Words that have to be in the library's message or in the conditions of the failure, such as "far from 0".
    test
        Any other test of the failure.
    """

    kind: str
    explanation: str
    make: Callable[..., Any] | Sequence[str] | None = None
    condition: str = ""
    test: Callable[[Outcome], bool] | None = None


@dataclass(frozen=True, eq=False)
class Cause:
    """One finding: failures that have one explanation, or that depend on the same conditions.

    Attributes
    ----------
    kind : str
        "wrong formula" or "lost digits", where a model of the mistake gives the answers; "relation", where a simple
        map leads from the right answers to them; "trade-off", where a library chose it; "inconsistent", "side effect",
        "refusal" or "crash", which are seen directly; or "unexplained".
    explanation : str
        The cause, or the facts, in words.
    outcomes : list of Outcome
        The cases that fail by it.
    example : Outcome
        The smallest failing input that was found.
    mistakes : tuple of str
        The mistakes that give the answers, in words.
    condition : str
        What experiments show that it depends on.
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

    @property
    def verdict(self) -> str:
        """The word "IMPRECISE" if that is all that its cases are, or else "WRONG"."""
        return "IMPRECISE" if all(each.verdict == "imprecise" for each in self.outcomes) else "WRONG"

    @property
    def size(self) -> str:
        """The largest error, in words. Empty if there is none to measure."""
        return largest_error(self.outcomes)[1]


def causes(
    failures: Sequence[Outcome],
    outcomes: Sequence[Outcome],
    run: Run,
    remedies: Sequence[Remedy] = (),
    is_replay: bool = False,
) -> list[Cause]:
    """Put each failure in one finding. A replay gets no explanation, as many fit one small case."""
    conditions = cache(lambda outcome: conditions_of(outcome, run))
    by_remedy: dict[Remedy | None, list[Outcome]] = defaultdict(list)
    for outcome in sorted(failures, key=_plainness):
        by_remedy[next((each for each in remedies if _applies(each, outcome, conditions, run)), None)].append(outcome)
    found = [Cause(each.kind, each.explanation, group, group[0]) for each, group in by_remedy.items() if each]
    left = by_remedy[None]
    while left:
        needed = [] if left[0].verdict == "timed out" else conditions(left[0])
        found.append(_finding(left, needed, [] if is_replay else outcomes, run))
        left = [each for each in left if each not in found[-1].outcomes]
    return sorted(found, key=lambda cause: cause.rank)


def _applies(remedy: Remedy, outcome: Outcome, conditions: Callable[[Outcome], list[Condition]], run: Run) -> bool:
    if remedy.test and not remedy.test(outcome):
        return False
    # The other option may have a finding of its own, in another quantity.
    mended = run(outcome.case, remedy.make) if remedy.make else None
    if mended and not mended.passed and not passes_in(mended, outcome.kind or "labels"):
        return False
    is_in_the_message = remedy.condition in outcome.reply.detail
    return is_in_the_message or any(remedy.condition in each.text for each in conditions(outcome))


def _plainness(outcome: Outcome) -> tuple[bool | int, ...]:
    """Rank a failure as the one to examine: a wrong answer, on small and ordinary data, with few options."""
    case = outcome.case
    is_special = not outcome.wrong_quantities, case.X.size > _MOST_NUMBERS, bool(case.form), case.tier != "core"
    return *is_special, len(case.options), case.is_one_of_many


def _finding(left: Sequence[Outcome], needed: Sequence[Condition], outcomes: Sequence[Outcome], run: Run) -> Cause:
    """Make a finding of the first failure that is left, which needs some conditions, and of those that are like it."""
    seed = left[0]
    # The same crash at the same place has one cause, so only the conditions that all such cases share are kept.
    same_crashes = [each.case for each in left if each.verdict == "crashed" and each.detail == seed.detail]
    needed = [each for each in needed if all(map(each.removed, same_crashes))]
    condition = "; ".join(each.text for each in needed)

    def is_alike(other: Outcome) -> bool:
        # Under its conditions, a fault may show now as a wrong answer and now as an error.
        is_same_kind = _seen(other) == _seen(seed) or (bool(needed) and not _seen(seed) and not other.trial)
        is_same_kind |= seed.kind == SIDE_EFFECTS and other.case.form == "read-only"
        return is_same_kind and all(each.removed(other.case) for each in needed)

    alike = [seed, *filter(is_alike, left[1:])]
    if seen := _seen(seed):
        return Cause(seen[0], f"{seen[1]} {condition}".strip(), alike, seed, condition=condition)
    whole = run(replace(seed.case, is_one_of_many=False)) if seed.case.is_one_of_many else seed
    whole = whole if whole.wrong_quantities else seed
    in_order = [*alike, *(each for each in left if each not in alike)]
    if not outcomes or not (ranked := _explanations(whole, in_order, outcomes, run)):
        text = f"its {title(whole.kind)} fail {condition}".strip() + _order_of_failure(whole, alike)
        return Cause("unexplained", text, alike, seed, condition=condition)

    best, results = ranked[0]
    ties = [each for each, own in ranked[1:] if own == results and each.kind == best.kind == "wrong formula"]
    # The explanation was chosen on a sample of the failures. Any other failure that it explains joins this finding.
    untried = (each for each in left if each not in results and each not in alike and _is_quick_to_model(each.case))
    results = results | dict.fromkeys(filter(best.holds, untried), True)
    # A case that refutes the explanation has another cause, unless it needs the same conditions.
    group = [each for each in left if results.get(each) or (each in alike and (needed or results.get(each, True)))]
    shown = [each for each in group if results.get(each)]
    text = best.text(shown) + "".join(f"; or, just as well, {each.name}" for each in ties)
    text += f" (confirmed in {len(shown)} of these cases)" * (len(shown) < len(group))
    text += f". Its first case fails {condition}" * bool(needed) + _order_of_failure(whole, group)
    return Cause(best.kind, text, group, seed, tuple(each.name for each in (best, *ties) if each.name), condition)


def _explanations(
    seed: Outcome, left: Sequence[Outcome], outcomes: Sequence[Outcome], run: Run
) -> list[tuple[Explanation, dict[Outcome, bool]]]:
    """List those that hold in a failure, the widest first, each with what the failures that can tell say of it."""
    if has_only_wrong_decisions(seed):
        seed = seed if seed.case.batch else run(sharpened(seed.case, run))
        if len(seed.wrong_rows) < _LEAST_WRONG_DECISIONS:
            return []
    path = path_of(seed.case)
    small = [each for each in left[1:] if each.trial and _is_quick_to_model(each.case)][:_MOST_TRIED]
    passing = (each for each in outcomes if each.passed and each.trial and each.case.tier == "core")
    controls = [each for each in passing if path_of(each.case) == path][:_MOST_CONTROLS]

    def tried(explanation: Explanation) -> dict[Outcome, bool]:
        if not explanation.holds(seed) or any(explanation.holds(each) is False for each in controls):
            return {}
        others = [each for each in left[1:] if each.trial] if explanation.kind == "lost digits" else small
        results = {left[0]: explanation.holds(left[0]) is not False}
        for outcome in others:
            # Under other options the mistake may take another form than our model of it, which is no refutation.
            if (holds := explanation.holds(outcome)) or (holds is False and path_of(outcome.case) == path):
                results[outcome] = bool(holds)
        is_shown = any(explanation.is_shown_by(each) for each, holds in results.items() if holds)
        plain = [holds for each, holds in results.items() if holds or each.case.tier == seed.case.tier]
        return results if is_shown and results[left[0]] and 2 * sum(plain) > len(plain) else {}

    found = [(each, own) for each in mistakes(seed) if _is_quick_to_model(seed.case) and (own := tried(each))]
    # Only the simplest relation in the earliest quantity is wanted.
    simplest = ((each, own) for name in seed.wrong_quantities for each in relations(seed, name) if (own := tried(each)))
    # A mistake says more than a relation, so it is enough that it holds in half as many cases.
    weights = {"wrong formula": 2, "lost digits": 2, "relation": 1}
    return sorted([*found, *islice(simplest, 1)], key=lambda pair: -weights[pair[0].kind] * sum(pair[1].values()))


def _is_quick_to_model(case: Case) -> bool:
    """A model of a mistake has a covariance for each class, so many classes cost as many rows do."""
    return case.X.size + case.sizes["classes"] ** 2 <= _MOST_NUMBERS


def _order_of_failure(seed: Outcome, group: Sequence[Outcome]) -> str:
    """Name the quantities that fail, in the order in which code works them out, and those that never do."""
    wrong = [title(name) for name in seed.wrong_quantities if name != "agreement"]
    judged = [name for name in seed.quantities if name != "agreement"]
    right = [
        title(name)
        for name in judged
        if all(passes_in(each, name) for each in (seed, *group) if name in each.quantities)
    ]
    text = f". The earliest to fail are its {wrong[0]}, then its {listed(wrong[1:])}" if len(wrong) > 1 else ""
    text += ". Its labels disagree with its own probabilities" * ("agreement" in seed.wrong_quantities)
    return text + f". Its {listed(right)} pass in these cases" * bool(right)


def _seen(outcome: Outcome) -> tuple[str, str] | None:
    """Give the kind and the words of a failure that needs no explanation."""
    if outcome.kind == "agreement":
        return "inconsistent", "its labels disagree with its own probabilities"
    if outcome.kind == SIDE_EFFECTS:
        return "side effect", outcome.detail
    if outcome.case.tier == "invalid":
        return "refusal" if outcome.kind else "crash", "it does not refuse invalid input with an error"
    if outcome.trial:
        return None
    if outcome.detail.startswith("malformed reply"):
        return "crash", f"its answer cannot be read ({message_of(outcome)})"
    phrases = {"refused": "it refuses valid input", "crashed": "it stops", "timed out": "it takes too long"}
    return "refusal" if outcome.verdict == "refused" else "crash", f"{phrases[outcome.verdict]} ({message_of(outcome)})"


def message_of(outcome: Outcome) -> str:
    """Give what the messages of two troubles of one kind share."""
    first = outcome.detail.partition("\n")[0].partition(" (")[0].partition(". ")[0]
    if outcome.verdict == "timed out":
        return first
    number = r"(?<![A-Za-z\d])[-\d.]*\d[-+e\d.]*"
    return re.sub(rf"{number}( +{number})*", "…", first)[:120].strip() if outcome.reply.trouble else ""
