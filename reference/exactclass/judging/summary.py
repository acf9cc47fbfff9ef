"""A trial in words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, zip_longest
from math import ceil, floor, log10

import numpy as np

from ..exact.number import Array
from .conventions import described
from .trial import Trial
from .verdicts import Comparison, Mistake, Recall, Verdict

WHAT_NOW = "For what to do next, see docs/what-now.md in the exactclass repository."
_ALWAYS_COUNTED = (Verdict.EXACT, Verdict.ROUNDING, Verdict.INCONCLUSIVE, Verdict.IMPRECISE, Verdict.WRONG)
_DIGITS = {3: "three", 6: "six"}
# The resolution that is printed takes an allowance for each row, so in a long run it is that of the first rows.
_ROWS_OF_THE_RESOLUTION = 1000


def counts(verdicts: Array) -> dict[str, int]:
    """Count each verdict. "tolerated" and "approximate" are listed only where they occur."""
    found = np.bincount(verdicts, minlength=len(Verdict)).tolist()
    return {each.name.lower(): found[each] for each in Verdict if found[each] or each in _ALWAYS_COUNTED}


def title(name: str) -> str:
    return name.replace("log_", "log-").replace("_", " ")


def listed(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def rounded_up(size: float) -> float:
    """Round up to one significant digit."""
    if not 1e-300 < size < 1e300:
        return 1e-300 if 0 < size < 1 else size
    exponent = floor(log10(size))
    return float(f"{ceil(size / 10.0**exponent)}e{exponent}")


def in_words(size: float, measure: str) -> str:
    return measure.format(f"{size:.2g}" if size < 10 else f"{size:.3g}")


def _largest_error(comparison: Comparison) -> str:
    if comparison.are_bounds:
        return f"no more than {in_words(rounded_up(comparison.largest_error), comparison.unit)}"
    return f"up to {in_words(comparison.largest_error, comparison.unit)}"


def _has_non_finite(trial: Trial, name: str) -> bool:
    """Tell whether an error has no size, because the answer is NaN or infinite."""
    is_value = name in trial.answers and not trial.quantities[name].decisions
    return (
        is_value
        and trial.comparison(name).largest_error == np.inf
        and not np.isfinite(trial.answers[name].values).all()
    )


def differing_decisions(trial: Trial) -> dict[str, tuple[int, int]]:
    """Give for each kind of decision how many are not exactly right, and how many there are."""
    found = {}
    for name, comparison in trial.comparisons.items():
        if (decisions := trial.quantities[name].decisions) and name not in trial.misshapen:
            found[decisions] = int((comparison.verdicts != Verdict.EXACT).sum()), len(comparison.verdicts)
        elif (swapped := int(comparison.facts.get("swapped", 0))) and "indices" not in trial.answers:
            found["choices of neighbours"] = swapped, len(comparison.verdicts)
    return found


def decision_words(differing: Mapping[str, tuple[int, int]]) -> str:
    parts = [f"{count:,} of {total:,} {name}" for name, (count, total) in differing.items()]
    is_one = [count for count, _ in differing.values()] == [1]
    return f"{listed(parts)} {'differs' if is_one else 'differ'}" if parts else ""


def error_words(trial: Trial) -> str:
    """Give the largest error of the values with the worst verdict, or if only decisions fail, by how much they lose."""
    comparisons, worst = trial.comparisons, trial.worst
    if trial.misshapen:
        return f"its {listed(list(map(title, trial.misshapen)))} are misshapen"
    concerned = [name for name, each in comparisons.items() if each.worst == worst or worst.passes]
    values = [name for name in concerned if not trial.quantities[name].decisions and not trial.quantities[name].follows]
    if values:
        name = max(values, key=lambda each: comparisons[each].largest_error)
        if _has_non_finite(trial, name):
            return f"some {title(name)} are not finite"
        if comparisons[name].largest_error or comparisons[name].unit != "{}":
            return f"the {title(name)} are off by {_largest_error(comparisons[name])}"
        return f"the {title(name) if len(values) == 1 or not worst.passes else 'values'} are correctly rounded"
    name = concerned[0]
    if name == "agreement":
        return f"its own probabilities favour other labels by up to {comparisons[name].largest_error:.2g}"
    if error := comparisons[name].largest_error:
        return f"the worst is behind the right answer by {in_words(error, comparisons[name].unit)}"
    return ""


def headline(trial: Trial, differing_options: Sequence[str]) -> str:
    """Give the verdict, how many decisions differ, and the largest error."""
    verdict = "RIGHT" if trial.worst.passes else trial.worst.name
    findings = ", and ".join(filter(None, [decision_words(differing_decisions(trial)), error_words(trial)]))
    if trial.recall and (bar := trial.standard.min_recall) is not None:
        short = f", below {bar:g}" if trial.recall.overall < bar else ""
        findings = f"the recall is {_share(trial.recall.overall)}{short}; {findings}"
    if differing_options and not trial.worst.passes:
        return f"{verdict}: {'; '.join(differing_options)}. {findings[0].upper()}{findings[1:]}."
    return f"{verdict}: {findings}."


def _share(share: float) -> str:
    """Round down, so that a share that misses a bar is not shown to reach it."""
    return f"{floor(Fraction(str(share)) * 10**6) / 10**6:g}"


def recall_line(recall: Recall, first_row: int) -> str:
    among = f" of {recall.k} among {recall.length}" if recall.length > recall.k else ""
    line = f"Recall{among}: {_share(recall.overall)}."
    if recall.overall < 1:
        row, full = recall.worst_query, int((recall.found == recall.k).sum())
        line += f" It is full for {full:,} of {len(recall.found):,} queries."
        line += f" The worst is row {row + first_row}, with {recall.found[row]} of {recall.k}."
    return f"{line} Lists out of order: {recall.out_of_order:,}." if recall.out_of_order else line


def standard_line(trial: Trial) -> str:
    """Say what the answers were held to."""
    standard, by_tolerance = trial.standard, dict[str, list[str]]()
    for name in dict.fromkeys([*trial.answers, *standard.tolerances]):
        if tolerance := standard.tolerance(name):
            by_tolerance.setdefault(str(tolerance), []).append(title(name))
    rounding = f"{standard.precision.name} rounding"
    if standard.precision.data_error:
        rounding += " and the last digits of the data"
    others = [
        name for name in trial.answers if name not in standard.tolerances and not trial.quantities[name].decisions
    ]
    if not by_tolerance:
        held_to = rounding
    elif len(by_tolerance) == 1 and not others:
        held_to = next(iter(by_tolerance))
    else:
        held_to = "; ".join(f"{tolerance} in the {listed(names)}" for tolerance, names in by_tolerance.items())
        held_to += f"; and otherwise {rounding}" if others else ""
    if standard.min_recall is not None:
        held_to += f". Required recall: {standard.min_recall:g}"
    return f"Allowed error: {held_to}." + (f" Conventions: {described(trial.convention)}." if trial.convention else "")


def imprecision_line(trial: Trial, passing_atol: Mapping[str, float]) -> str:
    line = f"Even the answers that fail have {_DIGITS[trial.standard.precision.digits]} correct digits."
    if not passing_atol:
        return line
    values = {name for name in trial.answers if not trial.quantities[name].decisions}
    is_only_one = len(values | passing_atol.keys()) == 1
    atol = f"{max(passing_atol.values()):g}" if is_only_one else dict(passing_atol)
    return f"{line} It would pass with atol={atol}."


def doubt_line(trial: Trial) -> str:
    """Say why some answers are inconclusive."""
    name, precision = trial.inconclusive[0], trial.standard.precision
    beyond = f"are not exact, but {precision.name} is so coarse here that rounding alone could decide them"
    return f"Some {title(name)} {trial.comparison(name).doubt or beyond}."


def _tally(trial: Trial, name: str, comparison: Comparison) -> str:
    if name in trial.misshapen:
        return "misshapen"
    quantity = trial.quantities[name]
    if not trial.is_per_query(name):
        line = "right" if comparison.worst.passes else comparison.worst.name.lower()
    elif quantity.decisions:
        line = ", ".join(f"{count:,} {verdict}" for verdict, count in counts(comparison.verdicts).items() if count)
    else:
        found = counts(np.maximum(comparison.verdicts, Verdict.ROUNDING))
        words = {"rounding": "right"}
        line = ", ".join(f"{count:,} {words.get(verdict, verdict)}" for verdict, count in found.items() if count)
    if _has_non_finite(trial, name):
        return f"{line}; some are not finite"
    if error := comparison.largest_error:
        line += f"; {'behind by' if quantity.decisions else 'off by'} {_largest_error(comparison)}"
    if comparison.largest_share and comparison.measure not in ("{}", comparison.unit) and not quantity.decisions:
        line += f", and up to {in_words(comparison.largest_share, comparison.measure)}"
    if (
        name in trial.answers
        and trial.answers[name].printed is not None
        and error
        and not trial.standard.tolerance(name)
    ):
        line += "; the last printed digit is allowed for"
    if ties := comparison.facts.get("full_ties"):
        line += f"; in {ties:,} of them all classes tie, so any label is right"
    return line


def quantity_lines(trial: Trial) -> list[str]:
    """Give a line for each quantity that there is something to say of, and one for all the others."""
    lines, plain = [], []
    for name, comparison in trial.comparisons.items():
        quantity, answer = trial.quantities[name], trial.answers.get(name)
        is_plain = comparison.worst == Verdict.EXACT if quantity.decisions else comparison.worst.passes
        has_facts = comparison.facts.get("full_ties")
        if not is_plain or has_facts or (answer and answer.printed is not None and comparison.largest_error):
            lines.append(f"{title(name)}: {_tally(trial, name, comparison)}")
        elif not quantity.follows:
            plain.append(title(name))
    if plain and len(trial.answers) + len(trial.misshapen) > 1:
        lines.append(f"{', '.join(plain)}: right")
    return lines


def resolution_line(trial: Trial, where: str = "") -> str:
    """Say how small an error in the main quantity would have been seen. The other quantities are in the JSON."""
    values = [name for name, each in trial.quantities.items() if not each.decisions and not each.follows]
    if not values:
        return "An error is caught only if it changes a decision. Add probabilities or distances to catch smaller ones."
    name = values[0]
    comparison, rows = trial.comparison(name), _ROWS_OF_THE_RESOLUTION
    size = (comparison.resolution_measure or comparison.measure).format(f"{rounded_up(trial.resolution(name, rows)):g}")
    if len(comparison.verdicts) > rows:
        where = f"in the first {rows:,} rows"
    start = f"{where[0].upper()}{where[1:]}, this run" if where else "This run"
    return f"{start} would have caught any error in the {title(name)} above {size}."


def mistakes(trial: Trial, name: str, limit: int | None = None) -> list[Mistake]:
    """List the failing answers of one quantity, the worst first."""
    comparison = trial.comparison(name)
    rows = comparison.failing_rows[:limit]
    found = comparison.describe(rows) if len(rows) else []
    return [replace(each, verdict=Verdict(comparison.verdicts[each.row]).name.lower()) for each in found]


def mistake_lines(trial: Trial, first_row: int, limit: int | None) -> list[str]:
    """List the worst answer of each failing quantity, then the next worst of each, and so on."""

    def lines_of(name: str) -> list[str]:
        found = mistakes(trial, name, limit)
        return [f"row {each.row + first_row}: {each.text}" if trial.is_per_query(name) else each.text for each in found]

    names = sorted(trial.quantities, key=lambda name: (name not in trial.misshapen, -trial.comparison(name).worst))
    lines = list(filter(None, chain.from_iterable(zip_longest(*map(lines_of, names)))))[:limit]
    more = trial.failure_count - len(lines)
    return [*lines, f"and {more:,} more"] if more else lines
