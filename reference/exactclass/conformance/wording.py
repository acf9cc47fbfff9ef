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
    reasons = Counter(_reason(each.detail) for each in skipped)
    lacking = {each: count for each, count in reasons.items() if each.startswith(_LACKS)}
    counted = [f"{each} ({count})" for each, count in reasons.most_common() if each not in lacking]
    names = listed([each.removeprefix(_LACKS) for each in lacking], "or")
    return "; ".join([f"{_LACKS}{names} ({sum(lacking.values())})"] * bool(lacking) + counted)


def _reason(detail: str) -> str:
    """Shorten the reason for a skip to what those of one kind share."""
    return re.split(r"[;\n]", detail)[0][:80]


def conduct(outcome: Outcome) -> str:
    """Say what an implementation does with invalid input."""
    verbs = {"answered undefined": "answers", "timed out": "hangs on"}
    return f"it {verbs.get(outcome.verdict, 'crashes on')} {outcome.case.catches}"


def finding(cause: Cause, whose: str = "") -> str:
    """Give a cause's kind, the size of its error, and its explanation. `whose` names who has that size."""
    size = (
        ", only imprecise" * (cause.verdict == "IMPRECISE")
        + f", {cause.size}" * bool(cause.size)
        + f" in {whose}" * bool(whose)
    )
    return f"{cause.kind.capitalize()}{size}: {cause.explanation}."


def cause_lines(cause: Cause, facts: Sequence[str], bullet: str, with_example: bool) -> list[str]:
    lines = [*wrapped(f"{bullet} {finding(cause)}", 2), *wrapped(f"in {titles(cause.outcomes)}", 5)]
    lines += [line for fact in facts for line in wrapped(fact, 5)]
    detail = cause.example.detail.splitlines()
    if (
        cause.example.trial
        and cause.example.trial.convention.get("squared")
        and cause.example.kind in ("values", "distances")
    ):
        detail[0] += " (these are squared distances)"
    shown = ["; ".join(example_inputs(cause.example)), *(line[:400] for line in (*detail[:1], *detail[1:][-4:]))]
    return lines + [line for text in shown * with_example for line in wrapped(text, 5)]


def example_inputs(outcome: Outcome) -> list[str]:
    """Show a case's options and arrays, or only the shapes of large ones."""
    case = outcome.case
    arrays = {name: case.inputs[name] for name in ("X", "y", "queries") if name in case.inputs}
    shown = [f"{name} = {json.dumps(value)}"[:250] for name, value in case.options.items()]
    for name, array in arrays.items():
        numbers = (
            json.dumps(for_json(array)).replace(".0,", ",").replace(".0]", "]")
            if array.size <= _MOST_NUMBERS_SHOWN
            else ""
        )
        shown.append(f"{name} = {numbers}" if 0 < len(numbers) < 250 else f"{name}: shape {array.shape}")
    return shown + [f"dtype {case.X.dtype}"] * (case.X.dtype != float) + [case.form] * bool(case.form)
