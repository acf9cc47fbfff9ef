"""The cases cover what they are built to cover, and those that were released do not change."""

import hashlib
from collections import defaultdict

import numpy as np
import pytest

from exactclass.conformance.cases import FORMS, METHODS
from exactclass.conformance.questions import options_of, question_of
from exactclass.conformance.suite import suite


def kinds_of(case):
    """Measure a case's data, without going by its name."""
    rows, sizes = case.X.astype(float), case.sizes
    spreads = np.ptp(rows, axis=0)
    tests = {
        "one feature": sizes["features"] == 1,
        "many features": sizes["features"] > (1000 if "diagonal" in case.options else 16),
        "many rows": sizes["rows"] > 1024,
        "one query": sizes["queries"] <= 1,
        "many queries": case.queries is None or sizes["queries"] > 512,
        "two classes": sizes["classes"] in (0, 2),
        "many classes": case.y is None or sizes["classes"] > 10,
        "string labels": case.y is None or case.y.dtype.kind == "U",
        "far from 0": abs(rows).max() > 1e6 * spreads.max(),
        "tiny": spreads.max() < 1e-6,
        "large": spreads.min() > 1e6,
        "mixed units": spreads.max() > 500 * spreads.min(),
    }
    return {case.X.dtype.name, case.form, *(kind for kind, holds in tests.items() if holds)}


KINDS = {"one feature", "many features", "many rows", "one query", "many queries", "two classes", "many classes"}
KINDS |= {"string labels", "far from 0", "tiny", "large", "mixed units", *FORMS}
KINDS |= {"float64", "float32", "float16", "int64", "int8", "uint8"}


@pytest.mark.parametrize("method", METHODS)
def test_each_value_of_each_option_alone_meets_each_kind_of_data(method):
    met = defaultdict(set)
    for case in suite(method):
        options = {name: value for name, value in case.options.items() if name != "k"}
        if len(options) == 1 and case.tier in ("core", "numerical"):
            ((name, value),) = options.items()
            met[name, value if isinstance(value, str | bool) else "numbers"] |= kinds_of(case)
    wanted = [("weights", "numbers")] if method in ("mean", "covariance") else []
    for name, option in options_of(method).items():
        others = {"word": [], "flag": [True, False] if name == "unbiased" else [True]}.get(option.form, ["numbers"])
        if name not in ("k", "squared", "weighting") and (method, name) != ("mahalanobis", "singular"):
            words = set(option.words) - {"uniform", "euclidean", "raise", "equal"}
            wanted += [(name, value) for value in (*words, *others)]
    assert {each: KINDS - met[each] for each in wanted if KINDS - met[each]} == {}
    assert len({case.name for case in suite(method)}) == len(suite(method))


@pytest.mark.parametrize("method", METHODS)
def test_each_crossing_has_an_answer(method):
    assert [each.name for each in suite(method) if "-with-" in each.name and not question_of(each, {})] == []


def digest(cases):
    total = hashlib.sha256()
    for case in sorted(cases, key=lambda case: case.name):
        total.update(repr((case.name, case.options, case.batch, case.form, case.close_calls)).encode())
        for array in (each for each in (case.X, case.y, case.queries) if each is not None):
            total.update(repr((array.dtype.name, array.shape)).encode() + np.ascontiguousarray(array).tobytes())
    return total.hexdigest()[:16]


# For each method, the number of cases and the digest of their names and inputs.
# Before you renew these for a new case, see that they still hold without it.
RELEASED = {
    "knn": (651, "2e72aa7df3e249e4"),
    "minimum-distance": (362, "50e2cc6e7702b417"),
    "lda": (676, "22ad8414c3b87cf1"),
    "qda": (575, "0d12422e7739fc60"),
    "neighbours": (617, "199a25537fdf69e2"),
    "distances": (553, "8a7064f9110e7121"),
    "mean": (207, "4978fc1b8d61da88"),
    "covariance": (365, "34d0854a4f0f125d"),
    "mahalanobis": (213, "80eed5fa3b1ce1a0"),
    "density": (215, "9078548bc6b905f7"),
    "whitening": (295, "a4a34ff8cbe3a465"),
}


@pytest.mark.parametrize("method", METHODS)
def test_the_cases_are_as_they_were_released(method):
    assert (len(suite(method)), digest(suite(method))) == RELEASED[method]
