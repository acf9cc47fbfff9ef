"""Work out which precision and convention an implementation follows. One has to explain the whole run."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal

from ..judging.conventions import CHOICES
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


def precision_of(probe: Case, reply: Reply, standard: Standard) -> str:
    """Give float32 only if ordinary data is answered to that precision and no better.

    Hard data has no say, or an unstable float64 algorithm would pass as a float32 one. Nor have labels
    if there are probabilities, or a tolerance for ties would.
    """
    ignored = _labels_if_values(probe, reply)
    # Labels alone are too coarse to tell a small error in float64 from float32's rounding.
    finer = ("float64", "between") if ignored or "values" in reply.answers else ("float64",)
    for precision in *finer, "float32":
        if not all(
            judged(probe, reply, replace(each, precision=precision), ignored).failed for each in standard.variants()
        ):
            return "float64" if precision in finer else precision
    return "float64"


def with_convention(replies: Mapping[Case, Reply], standard: Standard) -> Standard:
    """Adopt the convention with the fewest failures, if it explains most of the core.

    Where none does, one that comes within float32's rounding still says what was meant.
    """
    answered = [case for case, reply in replies.items() if not reply.trouble and not case.is_advisory]
    telling = [case for case in answered if case.tier == "core"] or answered

    def failures(candidate: Standard, at_most: int) -> int:
        count = 0
        for case in telling:
            count += judged(case, replies[case], candidate, _labels_if_values(case, replies[case])).failed
            if count > at_most:
                break
        return count

    for precision in dict.fromkeys([standard.precision, "float32"]):
        best, least = None, len(telling) // 4 + 1
        for candidate in replace(standard, precision=precision).variants():
            if least and (count := failures(candidate, least - 1)) < least:
                best, least = candidate, count
        if best:
            shown = [
                name
                for name, value in best.convention.items()
                if name in standard.shown
                or all(
                    failures(replace(best, convention={**best.convention, name: other}), least) > least
                    for other in CHOICES[name].keys() - {value}
                )
            ]
            return replace(standard, convention=best.convention, shown=tuple(shown))
    return standard
