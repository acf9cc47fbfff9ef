"""The suite as JSON files with their answers, for test suites that have no Python."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from ..exact.number import Array
from ..files import write_whole
from ..judging import conventions
from ..judging.precision import PRECISIONS
from ..judging.quantities import catalogue
from ..judging.questions import Question
from ..judging.summary import rounded_up
from ..progress import steps
from ..text import for_json
from .cases import Case
from .outcomes import is_past_range, is_too_coarse
from .questions import own_convention, question_of
from .replies import wanted
from .storage import INFINITY, case_document
from .suite import probe_of
from .suite.boundaries import with_close_calls

USUAL_PRECISIONS = ("float64", "float32")
# Larger arrays of probabilities or distances are left out, or the files would run to hundreds of megabytes.
_MOST_VALUES = 5000
# The small set has the cases with at most this many numbers in X.
_MOST_NUMBERS = 300


def small_set(cases: Iterable[Case]) -> list[Case]:
    """Keep the small cases, each with a few of its queries."""
    return [
        _with_few_queries(with_close_calls(case))
        for case in cases
        if case.X.size <= _MOST_NUMBERS and not case.is_one_of_many
    ]


def _with_few_queries(case: Case) -> Case:
    """Keep the first two, and two from each side of the narrowest brackets, which are the last two runs of six."""
    if case.queries is None or len(case.queries) <= 10:
        return case
    return replace(case, queries=case.queries[[0, -1] if case.method == "distances" else [0, 1, -8, -7, -2, -1]])


def write_vectors(cases: Sequence[Case], folder: Path, precisions: Collection[str], is_whole: bool) -> None:
    """Write one file for each case, and the schema."""
    for case in steps(cases, "Vectors"):
        text = json.dumps(vector(with_close_calls(case), precisions, is_whole), allow_nan=False, separators=(",", ":"))
        write_whole(folder / f"{case.name}.json", text + "\n")
    write_whole(folder / "schema.json", resources.files(__package__).joinpath("schema.json").read_text("utf-8"))


def vector(case: Case, precisions: Collection[str] = USUAL_PRECISIONS, is_whole: bool = True) -> dict[str, Any]:
    """Give a case with what is expected under each convention that bears on it.

    Unless `is_whole`, only the probe and the case of tails have more than the main quantities.
    """
    is_rich = is_whole or case.title in (probe_of(case.method).title, "log-posterior-tails")
    main = ("labels", "probabilities", "values", *["indices", "distances"] * (case.y is None))
    names = [name for name in wanted(case, ()) if is_rich or name in main]
    own = {name: case.options.get(name, value) for name, value in own_convention(case.method).items()}
    first = None if case.tier == "invalid" else question_of(case, own)
    bearing = catalogue.convention_of(first, catalogue.judged_among(first, names)) if first else {}
    kept = (own.keys() - bearing.keys()) | case.options.keys() | conventions.closed(own) | {"form", "scoring"}
    expected = []
    for convention in conventions.alternatives(own, kept):
        shown = {name: value for name, value in convention.items() if name in bearing or name in case.options}
        expected.append(
            {"convention": shown, **_expected(case, first and question_of(case, convention), names, precisions)}
        )
    return case_document(case) | {"expected": for_json(expected, INFINITY)}


def _expected(
    case: Case, question: Question | None, names: Collection[str], precisions: Collection[str]
) -> dict[str, Any]:
    if question is None:
        return {"undefined": True}
    count = len(case.inputs.get("queries", ()))
    widths = dict.fromkeys(("probabilities", "log_probabilities"), case.sizes["classes"]) | {
        "distances": case.sizes["k"]
    }
    judged = catalogue.judged_among(question, names)
    quantities = [each for each in judged if count * widths.get(each.name, 0) <= _MOST_VALUES]
    expected = {key: value for each in quantities for key, value in each.expected(question).items()}
    for precision in map(PRECISIONS.__getitem__, precisions):
        is_beyond = (precision.bits < 53 and is_past_range(case, precision)) or is_too_coarse(question, precision)
        allowed = {
            key: _short(value) for each in quantities for key, value in each.allowed(question, precision).items()
        }
        expected[precision.name] = {"inconclusive": bool(is_beyond), **allowed}
    return expected


def _short(allowed: Array | dict[str, Any]) -> Any:
    """Round allowances up to one digit, which keeps the files small."""
    return allowed if isinstance(allowed, dict) else np.vectorize(rounded_up, otypes=[float])(allowed)
