"""Hypothesis strategies for inputs that are hard for float arithmetic. Judge the answers with `judge`."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .conformance.cases import Case
from .conformance.questions import question_of
from .conformance.suite.boundaries import with_close_calls
from .conformance.suite.data import blobs
from .errors import missing_extra
from .exact.number import Array
from .models.methods import CLASSIFIERS
from .spec.data import one_of

with missing_extra("hypothesis"):
    from hypothesis import assume
    from hypothesis import strategies as st


class Problem(NamedTuple):
    """Training rows, their labels, and queries."""

    X: Array
    y: Array
    queries: Array


@st.composite
def _distortions(draw: st.DrawFn, width: int) -> Any:
    """Draw a map of the features that shrinks towards doing nothing."""
    scales = np.array([10.0 ** draw(st.integers(-8, 8)) for _ in range(width)])
    offsets = np.array([draw(st.sampled_from([0, 4096, 5.4e6, 1.7e9])) for _ in range(width)])
    gap, on_grid = 2.0 ** -draw(st.integers(0, 18)), draw(st.booleans())

    def distort(rows: Array) -> Array:
        rows = np.rint(2 * rows) if on_grid else rows
        leaning = rows if gap == 1 else np.column_stack([rows[:, :1], rows[:, :1] + gap * rows[:, 1:]])
        return np.asarray((leaning + offsets) * scales)

    return distort


def hard_matrices(max_features: int = 5) -> st.SearchStrategy[Array]:
    """Draw data with large offsets, mixed units, nearly collinear columns, or ties on a grid."""
    return hard_problems("minimum-distance", max_features).map(lambda problem: problem.X)


def hard_problems(method: str = "lda", max_features: int = 5, **options: Any) -> st.SearchStrategy[Problem]:
    """Draw `(X, y, queries)`: a hard matrix in classes, and queries close to the model's boundaries.

    The options are the model's. It is always defined on the data.
    """
    return _problems(one_of(method, "method", tuple(CLASSIFIERS)), max_features, options)


@st.composite
def _problems(draw: st.DrawFn, method: str, max_features: int, options: dict[str, Any]) -> Problem:
    width = draw(st.integers(1, max_features))
    sizes = draw(st.lists(st.integers(width + 3, width + 20), min_size=2, max_size=4))
    sample = blobs(str(draw(st.integers(0, 2**32))), sizes, width, queries=8).mapped(draw(_distortions(width)))
    case = replace(Case(method, "numerical", "drawn", "", sample.X, sample.y, sample.queries), options=options)
    assume(question_of(case, {}) is not None)
    return Problem(
        sample.X, sample.y, with_close_calls(replace(case, close_calls=(2, draw(st.integers(0, 10))))).inputs["queries"]
    )
