"""From failures to findings. The plainest failure that is left is examined, and takes with it all that are like it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Protocol

from ...judging.summary import listed, title
from ..cases import Case
from ..outcomes import SIDE_EFFECTS, Outcome
from ..sizes import largest_error
from .conditions import Condition, conditions_of, has_only_wrong_decisions, passes_in, sharpened
from .explanations import Explanation
from .mistakes import mistakes
from .relations import relations

# Findings that are the implementation's own affair come after those that are faults.
KINDS = (
    "wrong formula",
    "relation",
    "unexplained",
    "inconsistent",
    "side effect",
    "crash",
    "lost digits",
    "refusal",
    "trade-off",
)
# An explanation is tried on so many failures, and held against so many cases that pass.
_MOST_TRIED, _MOST_CONTROLS = 40, 6
# A model of a mistake is fitted only to a case with no more numbers than this.
_MOST_NUMBERS = 20_000
# A few wrong labels fit many mistakes.
_LEAST_WRONG_DECISIONS = 3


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
        Short names for the models that give the answers.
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
    def largest_error(self) -> tuple[float, str]:
        return largest_error(self.outcomes)

    @property
    def size(self) -> str:
        """The largest error, in words. Empty if there is none to measure."""
        return self.largest_error[1]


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
    if remedy.make and not (
        (mended := run(outcome.case, remedy.make)).passed or passes_in(mended, outcome.kind or "labels")
    ):
        return False
    return remedy.condition in outcome.reply.detail or any(
        remedy.condition in each.text for each in conditions(outcome)
    )


def _plainness(outcome: Outcome) -> tuple[bool | int, ...]:
    """Rank a failure as the one to examine: a wrong answer, on small and ordinary data, with few options."""
    case = outcome.case
    is_special = not outcome.wrong_quantities, case.X.size > _MOST_NUMBERS, bool(case.form), case.tier != "core"
    return *is_special, len(case.options), case.is_one_of_many


def _finding(left: Sequence[Outcome], needed: Sequence[Condition], outcomes: Sequence[Outcome], run: Run) -> Cause:
    seed, condition = left[0], "; ".join(each.text for each in needed)
    # Under a condition of the data, a fault may show now as a wrong answer and now as an error.
    alike = [
        each
        for each in left
        if all(condition.removed(each.case) for condition in needed)
        and (_seen(each) == _seen(seed) or (needed and not _seen(seed) and not each.trial))
    ] or [seed]
    if seen := _seen(seed):
        return Cause(seen[0], f"{seen[1]} {condition}".strip(), alike, seed, condition=condition)

    whole = run(replace(seed.case, is_one_of_many=False)) if seed.case.is_one_of_many else seed
    whole = whole if whole.wrong_quantities else seed
    ties, results = _best_explanations(whole, [whole, *left[1:]], alike, outcomes, run) if outcomes else ([], {})
    if not ties:
        return Cause("unexplained", _account(whole, condition), alike, seed, condition=condition)
    best, shown = ties[0], [each for each, result in results.items() if result]
    # A case that contradicts the explanation has another cause, unless it needs the same conditions.
    group = [
        each
        for each in left
        if each is seed
        or results.get(each)
        or (each in alike and (needed or results.get(each) is not False))
        or (each in results and results[each] is None and best.key == "cancellation")
    ]
    others = "".join(f"; or, just as well, {each.text(shown).partition(' match ')[2]}" for each in ties[1:])
    told = sum(result is not None for result in results.values() if result is not False) + sum(
        results.get(each) is False for each in group
    )
    text = f"{best.text(shown)}{others}" + f" (in {len(shown)} of {told} cases that could tell)" * (len(shown) < told)
    if needed or whole.wrong_quantities[0] != best.quantity:
        text += f". In {seed.case.title}, {_account(whole, condition)}"
    return Cause(best.kind, text, group, seed, tuple(each.key for each in ties if each.key), condition)


def _best_explanations(
    seed: Outcome, left: Sequence[Outcome], alike: Sequence[Outcome], outcomes: Sequence[Outcome], run: Run
) -> tuple[list[Explanation], dict[Outcome, bool | None]]:
    """Give the explanation that holds in most failures, any mistakes that do as well, and what each failure says of it."""
    witness = run(sharpened(seed.case, run)) if has_only_wrong_decisions(seed) and not seed.case.batch else seed
    if not witness.failed or (has_only_wrong_decisions(witness) and len(witness.wrong_rows) < _LEAST_WRONG_DECISIONS):
        return [], {}
    small = [each for each in left if each.trial and each.case.X.size <= _MOST_NUMBERS]
    tried = sorted(small, key=lambda each: (each.case.is_one_of_many, each is not seed and each not in alike))[
        :_MOST_TRIED
    ]
    passing = (each for each in outcomes if each.passed and each.trial and each.case.tier == "core")
    controls = [each for each in passing if _path(each.case) == _path(seed.case)][:_MOST_CONTROLS]
    candidates: Iterable[Explanation] = [
        *(mistakes(witness) if witness.case.X.size <= _MOST_NUMBERS else ()),
        *(each for name in witness.wrong_quantities for each in relations(witness, name)),
    ]
    scored = []
    for each in candidates:
        first = each.holds(witness)
        if not (first or (first is None and each.key == "cancellation")) or any(
            each.holds(control) is False for control in controls
        ):
            continue
        results = {
            outcome: each.holds(outcome)
            for outcome in (
                [seed, *[one for one in left[1:] if one.trial]] if each.key == "cancellation" else tried or [seed]
            )
        }
        against = sum(
            result is False
            for outcome, result in results.items()
            if outcome in alike and outcome.case.tier == seed.case.tier
        )
        if (count := sum(map(bool, results.values()))) > against:
            scored.append((count, each, results))
            if each.kind == "relation" and not against:
                break  # those that follow are less simple
    if not scored:
        return [], {}
    # A mistake says more than a relation, and so it is enough that it holds in nearly as many cases.
    _, best, results = max(scored, key=lambda each: each[0] * (1 if each[1].kind == "relation" else 2))
    ties = [each for _, each, own in scored if own == results and each.kind == best.kind == "wrong formula"]
    return ties or [best], results


def _path(case: Case) -> tuple[object, ...]:
    """Give what may send a case down a path of its own in the implementation."""
    return repr({name: value for name, value in case.options.items() if name != "k"}), case.X.dtype, case.form


def _account(outcome: Outcome, condition: str) -> str:
    """Name the quantities that fail, in the order in which code works them out, and those that pass."""
    wrong = [title(name) for name in outcome.wrong_quantities if name != "agreement"]
    right = [title(name) for name in outcome.quantities if name != "agreement" and passes_in(outcome, name)]
    text = f"its {wrong[0]} are {outcome.trial and outcome.trial.comparison(outcome.kind).worst.name.lower()} {condition}".strip()
    text += f". Its {listed(wrong[1:])}, which come later, fail too" * (len(wrong) > 1)
    return text + f". Its {listed(right)} pass there" * bool(right)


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
    phrases = {"refused": "it refuses valid input", "crashed": "it stops", "timed out": "it takes too long"}
    return "refusal" if outcome.verdict == "refused" else "crash", f"{phrases[outcome.verdict]} ({message_of(outcome)})"


def message_of(outcome: Outcome) -> str:
    """Give what the messages of two troubles of one kind share."""
    first = outcome.detail.partition("\n")[0].partition(" (")[0].partition(". ")[0]
    if outcome.reply.has_ended and not first.startswith("malformed"):
        return first
    number = r"(?<![A-Za-z\d])[-\d.]*\d[-+e\d.]*"
    return re.sub(rf"{number}( +{number})*", "…", first)[:120].strip() if outcome.reply.trouble else ""
