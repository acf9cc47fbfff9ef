"""Outcomes and causes in words."""

import json
import re
import textwrap
from collections import Counter
from collections.abc import Sequence

from ..judging.summary import listed
from ..text import for_json
from .diagnosis import Cause
from .outcomes import Outcome

_WIDTH = 118
_MOST_NUMBERS_SHOWN = 48
_LACKS = "it takes no option "


def wrapped(text: str, indent: int) -> list[str]:
    return textwrap.wrap(
        text, _WIDTH, initial_indent=" " * indent, subsequent_indent=" " * (indent + 3), break_on_hyphens=False
    )


def titles(outcomes: Sequence[Outcome]) -> str:
    names = [f"{each.case.tier}/{each.case.title}" for each in outcomes]
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def skip_words(skipped: Sequence[Outcome]) -> str:
    """Count the reasons. Those of the options that it lacks are given as one."""
    reasons = Counter(re.split(r"[;\n]", each.detail)[0][:80] for each in skipped)
    lacking = {each: count for each, count in reasons.items() if each.startswith(_LACKS)}
    counted = [f"{each} ({count})" for each, count in reasons.most_common() if each not in lacking]
    names = listed([each.removeprefix(_LACKS) for each in lacking], "or")
    return "; ".join([f"{_LACKS}{names} ({sum(lacking.values())})"] * bool(lacking) + counted)


def conduct(outcome: Outcome) -> str:
    """Say what an implementation does with invalid input."""
    verbs = {"answered undefined": "answers", "timed out": "hangs on"}
    return f"it {verbs.get(outcome.verdict, 'crashes on')} {outcome.case.catches}"


def finding(cause: Cause, whose: str = "") -> str:
    """Give a cause's kind, the size of its error, and its explanation. `whose` names who has that size."""
    verdict = ", only imprecise" * (cause.verdict == "IMPRECISE")
    size = f", {cause.size}" * bool(cause.size) + f" in {whose}" * bool(whose)
    return f"{cause.kind.capitalize()}{verdict}{size}: {cause.explanation}."


def cause_lines(cause: Cause, number: int, facts: Sequence[str], with_example: bool) -> list[str]:
    example, (first, *rest) = cause.example, cause.example.detail.splitlines() or [""]
    if example.trial and example.trial.convention.get("squared") and example.kind in ("values", "distances"):
        first += " (these are squared distances)"
    if example.kind == "distances" and "indices" in example.wrong_quantities:
        first += " (to the row that it lists in that place)"
    shown = ["; ".join(example_inputs(example)), *(line[:400] for line in (first, *rest[-4:]))]
    texts = [f"in {titles(cause.outcomes)}", *facts, *shown * with_example]
    return [*wrapped(f"{number}. {finding(cause)}", 2), *(line for text in texts for line in wrapped(text, 5))]


def example_inputs(outcome: Outcome) -> list[str]:
    """Show a case's options and arrays, or only the shapes of large ones."""
    case = outcome.case
    # A function of these methods gets the mean and the covariance, and a model gets the rows that they come from.
    estimates = ("mean", "covariance") if case.method in ("mahalanobis", "density") else ()
    arrays = {name: case.inputs[name] for name in ("X", "y", *estimates, "queries") if name in case.inputs}
    shown = [f"{name} = {json.dumps(value)}"[:250] for name, value in case.options.items()]
    for name, array in arrays.items():
        numbers = json.dumps(for_json(array)) if array.size <= _MOST_NUMBERS_SHOWN else ""
        numbers = numbers.replace(".0,", ",").replace(".0]", "]")
        shown.append(f"{name} = {numbers}" if 0 < len(numbers) < 250 else f"{name}: shape {array.shape}")
    return shown + [f"dtype {case.X.dtype}"] * (case.X.dtype != float) + [case.form] * bool(case.form)
