"""Work out which precision and convention an implementation follows. One has to explain the whole run."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from ..judging.conventions import CHOICES, alternatives
from ..judging.printing import Printing
from .cases import Case, Reply
from .outcomes import Standard, judged


def printing_of(probe: Reply) -> Printing | None:
    """Read off how many digits a program prints, from values that have many."""
    arrays = (array for kind, array in probe.answers.items() if kind != "labels")
    return Printing.of(Decimal(repr(value)) for array in arrays for value in array.ravel().tolist())


def _labels_if_values(case: Case, reply: Reply) -> tuple[str, ...]:
    """Leave the labels out where probabilities are judged, since those say more."""
    return ("labels", "agreement") if "probabilities" in reply.answers and case.method != "minimum-distance" else ()


def precision_of(probe: Case, reply: Reply, standard: Standard, pinned: Collection[str]) -> str:
    """Give float32 only if ordinary data is answered to that precision and no better.

    Hard data has no say, or an unstable float64 algorithm would pass as a float32 one. Nor have labels
    if there are probabilities, or a tolerance for ties would.
    """
    ignored = _labels_if_values(probe, reply)
    for precision, named in ("float64", "float64"), ("between", "float64"), ("float32", "float32"):
        for convention in alternatives(standard.convention, pinned):
            if not judged(probe, reply, replace(standard, convention=convention, precision=precision), ignored).failed:
                return named
    return "float64"


def convention_of(
    replies: Mapping[Case, Reply], standard: Standard, pinned: Collection[str]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Give the convention with the fewest failures, and those of its options that the replies show."""
    answered = [case for case, reply in replies.items() if not reply.trouble and not case.is_advisory]
    telling = [case for case in answered if case.tier == "core"] or answered

    def failures(convention: Mapping[str, Any], at_most: int) -> int:
        count = 0
        for case in telling:
            count += judged(
                case, replies[case], replace(standard, convention=convention), _labels_if_values(case, replies[case])
            ).failed
            if count > at_most:
                break
        return count

    best, least = dict(standard.convention), len(telling) + 1
    for convention in alternatives(standard.convention, pinned):
        if least and (count := failures(convention, least - 1)) < least:
            best, least = convention, count

    def is_shown(name: str) -> bool:
        return all(failures({**best, name: other}, least) > least for other in CHOICES[name] if other != best[name])

    return best, {name: value for name, value in best.items() if name in pinned or is_shown(name)}
