"""Reduce a failing case to a few rows of round numbers that fail in the same way."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..exact.number import Array
from .cases import OF_ESTIMATES, Case
from .diagnosis.causes import message_of
from .outcomes import Outcome

_MOST_TRIES = 400
_MOST_SECONDS = 3


def _fails_alike(result: Outcome, outcome: Outcome) -> bool:
    has_its_fault = outcome.kind in (result.kind, *result.wrong_quantities)
    return has_its_fault and (result.verdict, message_of(result)) == (outcome.verdict, message_of(outcome))


def shrunk(outcome: Outcome, run: Callable[[Case], Outcome]) -> Outcome:
    """Try smaller cases for a few seconds, and give the last that still fails alike."""
    deadline, tries, best = time.monotonic() + _MOST_SECONDS, 0, outcome

    def improves(**changes: Any) -> bool:
        nonlocal best, tries
        if tries >= _MOST_TRIES or time.monotonic() > deadline:
            raise TimeoutError
        tries += 1
        result = run(replace(best.case, **changes))
        best = result if _fails_alike(result, outcome) else best
        return best is result

    try:
        if outcome.wrong_rows:
            improves(queries=outcome.case.inputs["queries"][list(outcome.wrong_rows[:1])])
        for k in range(1, min(outcome.case.sizes["k"], 4)):
            if improves(options={**outcome.case.options, "k": k}):
                break
        before = None
        while best is not before:
            before = best
            for length, without in _parts():
                _thin_out(lambda: length(best.case), lambda kept: without(best.case, kept), improves)  # noqa: B023
            any(improves(**changes) for changes in _rounder(best.case))
    except TimeoutError:
        pass
    return best


def _thin_out(length: Callable[[], int], changes: Callable[[Array], Any], improves: Callable[..., bool]) -> None:
    """Drop halves, then quarters, and so on down to single items."""
    size = length() // 2
    while size:
        start = 0
        # A fault that needs many items would use up every try here.
        while start < length() and (length() <= 16 * size or size == 1) and size < length():
            kept = np.delete(np.arange(length()), slice(start, start + size))
            if not ((change := changes(kept)) and improves(**change)):
                start += size
        size = 0 if length() > 32 * size else size // 2


def _parts() -> list[tuple[Callable[[Case], int], Callable[[Case, Array], Any]]]:
    return [
        (lambda case: 0 if case.queries is None else len(case.queries), _with_queries),
        (lambda case: 0 if case.y is None else len(np.unique(case.y)), _with_classes),
        (lambda case: case.X.shape[1], _with_columns),
        (lambda case: len(case.X), _with_rows),
    ]


def _with_queries(case: Case, kept: Array) -> Any:
    return {"queries": case.inputs["queries"][kept]}


def _with_rows(case: Case, kept: Array) -> Any:
    # Fewer rows have a singular covariance, which its rounding may hide. Whitened rows would also look like a matrix W.
    for_full_rank = (case.method in OF_ESTIMATES) * (case.X.shape[1] + 1)
    if len(kept) < max(2, case.options.get("k", 0), for_full_rank):
        return None
    if case.y is None:
        weights = {"weights": np.array(case.options["weights"])[kept].tolist()} if "weights" in case.options else {}
        return {"X": case.X[kept], "options": {**case.options, **weights}}
    classes = len(np.unique(case.y[kept]))
    return {"X": case.X[kept], "y": case.y[kept]} if classes == len(np.unique(case.y)) else None


def _with_classes(case: Case, kept: Array) -> Any:
    y, options = case.inputs["y"], dict(case.options)
    rows = np.isin(y, np.unique(y)[kept])
    if len(kept) < 2 or rows.sum() < options.get("k", 0) or "priors" in options:
        return None
    if "costs" in options:
        options["costs"] = np.array(options["costs"])[np.ix_(kept, kept)].tolist()
    return {"X": case.X[rows], "y": y[rows], "options": options}


def _with_columns(case: Case, kept: Array) -> Any:
    options = dict(case.options)
    if isinstance(options.get("metric"), list):
        options["metric"] = np.array(options["metric"])[np.ix_(kept, kept)].tolist()
    return {
        "X": case.X[:, kept],
        "queries": None if case.queries is None else case.queries[:, kept],
        "options": options,
    }


def _rounder(case: Case) -> Iterator[dict[str, Any]]:
    """Yield the case with its numbers rounded, the roundest first, relative to each column's spread."""
    arrays: dict[str, Array] = {name: array for name, array in case.inputs.items() if name in ("X", "queries")}
    if case.X.dtype != float or sum(array.size for array in arrays.values()) > 2000:
        return
    with np.errstate(all="ignore"):
        sizes = np.nan_to_num(np.floor(np.log10(np.ptp(case.X, axis=0))), posinf=0, neginf=0).astype(int).tolist()
    for names in dict.fromkeys([tuple(arrays), ("X",), tuple(arrays)[-1:]]):
        for digits in range(9):
            rounded = {
                name: np.array(
                    [
                        [round(x, digits - size) + 0.0 for x, size in zip(row, sizes, strict=True)]
                        for row in arrays[name].tolist()
                    ]
                )
                for name in names
            }
            if all((rounded[name] == arrays[name]).all() for name in names):
                break
            yield rounded
