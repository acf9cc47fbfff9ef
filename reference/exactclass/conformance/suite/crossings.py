"""Each value of each option, alone, on each kind of size, scale, type and layout."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...exact.number import Array
from ...judging.conventions import CONVENTIONS
from ..cases import FORMS, Case
from ..questions import options_of
from .data import Sample, blobs
from .making import Maker

# The cases that are crossed have ordinary data: at least so many rows, of numbers below this size.
_LEAST_ROWS, _LARGEST = 12, 50
_CATCHES = "a fault in an option's own code path"
# These have no code path of their own: they are what a case without the option means.
_DEFAULTS = ("uniform", "euclidean", "raise")
_FEW_QUERIES = 8


def option_values(make: Maker) -> Iterator[dict[str, Any]]:
    """Yield each value of each option that cases use. An empty list is filled in to fit the data."""
    if make.method in ("mean", "covariance"):
        yield {"weights": []}
    for name, option in options_of(make.method).items():
        # A covariance that is handed over has been rounded, and so is never exactly singular.
        if name in ("k", "squared", "weighting") or (name == "singular" and not make.is_classifier):
            continue
        others: dict[str, list[Any]] = {
            "word": [],
            "flag": [True, False] if name in CONVENTIONS else [True],
            "number": [0.25],
        }
        words = [] if name == "priors" else [word for word in option.words if word not in _DEFAULTS]
        yield from ({name: value} for value in [*words, *others.get(option.form, [[]])])


def key_of(options: dict[str, Any]) -> str:
    """Name the last of some options, with its value if that is a word."""
    name, value = [*options.items()][-1]
    return f"{name}-{value}" if isinstance(value, str) else f"no-{name}" if value is False else name


def crossings(make: Maker, cases: Sequence[Case]) -> Iterator[Case]:
    """Cross the first case that has each value, or else a new one."""
    patterns: dict[str, Case] = {}
    for case in cases:
        options = {name: value for name, value in case.options.items() if name != "k"}
        if len(options) == 1 + ("weighting" in options) and len(case.X) >= _LEAST_ROWS and abs(case.X).max() < _LARGEST:
            patterns.setdefault(f"option-{key_of(options)}", case)
    ordinary = blobs("crossings", [9, 21, 13], 3, _FEW_QUERIES)
    for options in option_values(make):
        if (title := f"option-{key_of(options)}") not in patterns:
            patterns[title] = on_sample(ordinary, make.close(f"core/{title}", _CATCHES, ordinary, **options))
            yield patterns[title]
    for title, case in patterns.items():
        pattern = replace(case, catches=_CATCHES, tier="numerical", close_calls=None, is_one_of_many=True)
        for kind, crossed in _kinds(make, pattern):
            yield replace(crossed, title=f"{title}-with-{kind}")


def on_sample(sample: Sample, case: Case) -> Case:
    """Put a case on other data, and make the options that have an entry for each class, feature or row fit that."""
    classes, (rows, width) = np.arange(len(np.unique(sample.y))), sample.X.shape
    fitting: dict[str, Callable[[], Array]] = {
        # These grow from class to class, and are exact in binary, so that they add up to 1.
        "priors": lambda: np.diff(np.cumsum(np.arange(len(classes) + 1)) * 512 // (classes + 1).sum()) / 512,
        "costs": lambda: (classes[:, None] != classes) * (1 + (3 * classes[:, None] + classes) % 4),
        "metric": lambda: 2 * np.eye(width) + (np.eye(width, k=1) + np.eye(width, k=-1)) * 0.75,
        "weights": lambda: 1 + 7 * np.arange(rows) % 5,
    }
    lists = {name: fitting[name]().tolist() for name, value in case.options.items() if isinstance(value, list)}
    y, queries = None if case.y is None else sample.y, None if case.queries is None else sample.queries
    return replace(case, X=sample.X, y=y, queries=queries, options={**case.options, **lists})


def _kinds(make: Maker, case: Case) -> Iterator[tuple[str, Case]]:
    largest = max(abs(rows).max() for rows in (case.X, case.queries) if rows is not None)
    yield "fortran-order", replace(case, form="fortran-order")
    yield "float32", case.mapped(lambda rows: rows.astype(np.float32))
    yield "int8", case.mapped(lambda rows: (rows * (127 / largest)).astype(np.int8))
    if case.y is not None:
        names = np.array([f"class {index:02}" for index in np.unique(case.y, return_inverse=True)[1]])
        yield "string-labels", replace(case, y=names)
    if case.method == "knn":
        yield "more-classes-than-k", replace(case, y=np.arange(len(case.X)) % 11, options={**case.options, "k": 3})
    if case.method in ("lda", "qda", "covariance") and "unbiased" not in case.options:
        yield "unbiased", replace(case, options={**case.options, "unbiased": True})

    ordinary = on_sample(blobs("crossings", [9, 21, 13], 3, _FEW_QUERIES), case)
    for form in FORMS[1:]:
        if form != "data-frame" or make.has_data_frames:
            yield form, replace(ordinary, form=form)
    for kind, change in SCALES_AND_TYPES.items():
        yield kind, ordinary.mapped(change)
    for kind, (sizes, width, queries) in _sizes(make, case).items():
        yield kind, on_sample(blobs(kind, sizes, width, queries, apart=min(1.5, 3 / width**0.5)), case)
    if case.queries is not None:
        yield "training-rows-as-queries", replace(ordinary, queries=ordinary.X[:_FEW_QUERIES])
        yield "far-queries", replace(ordinary, queries=ordinary.inputs["queries"] * 100)


def scaled_as(dtype: Any, factor: float, rows: Array) -> Array:
    return np.asarray(rows * factor, dtype)


SCALES_AND_TYPES: dict[str, Callable[[Array], Array]] = {
    "timestamps": lambda rows: rows + 1.7e9,
    "tiny-units": partial(scaled_as, np.float64, 2.0**-30),
    "large-units": partial(scaled_as, np.float64, 2.0**30),
    "mixed-units": lambda rows: rows * np.array([256, 1, 0.125]),
    "ties": lambda rows: np.floor(2 * rows) + 0.5,
    "bytes": lambda rows: (24 * rows + 128).clip(1, 255).astype(np.uint8),
    "integers": lambda rows: (2 * np.floor(8 * rows) + 1).astype(np.int64),
    "float16": partial(scaled_as, np.float16, 1),
    # Squares still fit float32 here, and products of squares do not.
    "tiny-float32": partial(scaled_as, np.float32, 2.0**-45),
    "large-float32": partial(scaled_as, np.float32, 2.0**45),
}


def _sizes(make: Maker, case: Case) -> dict[str, tuple[list[int], int, int]]:
    """Give by kind the sizes of the classes, the number of features and the number of queries."""
    # A product of a thousand densities underflows. Without a full matrix, so many features are cheap.
    is_searched = make.searches and not isinstance(case.options.get("metric"), list)
    is_wide = is_searched or make.method == "mean" or "diagonal" in case.options
    sizes = {
        "one-feature": ([9, 13, 11], 1, _FEW_QUERIES),
        "many-features": ([9, 12], 1031, 4) if is_wide else ([44, 49], 19, 4),
        "many-rows": ([600, 431], 2, 4),
    }
    sizes |= {"one-query": ([9, 13, 11], 3, 1), "many-queries": ([9, 13], 2, 523)} if case.queries is not None else {}
    return sizes | ({"many-classes": ([6, 7] * 6, 2, 12)} if make.is_classifier else {})
