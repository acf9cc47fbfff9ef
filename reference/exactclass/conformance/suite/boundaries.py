"""Queries close to decision boundaries, where a small error in a score changes the label."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ...exact.number import Array
from ...judging.conventions import alternatives
from ...models.methods import MODELS
from ..cases import BINDING_TIERS, Case
from ..questions import own_convention, question_of

_PARTS = 32
_LINES_OF_A_SUBJECT = 8
_completed: WeakKeyDictionary[Case, dict[str, Case]] = WeakKeyDictionary()


def with_close_calls(case: Case, fixed: Mapping[str, Any] | None = None) -> Case:
    """Add the queries that a case asks for, on both sides of the boundaries that each convention gives."""
    if not case.close_calls or case.inputs["queries"].dtype != float or case.tier not in BINDING_TIERS:
        return case
    known, key = _completed.setdefault(case, {}), repr(fixed or {})
    if key not in known:
        # The other conventions move no boundary, or only move it in the core, where the cases are small.
        is_euclidean = case.method == "minimum-distance" and "metric" not in case.options
        moving = {"pooling"} if case.tier == "core" else set()
        moving |= set() if is_euclidean or case.sweep else {"unbiased"}
        own, queries, found = own_convention(case.method), case.inputs["queries"], []
        for convention in alternatives(own, own.keys() - (moving - case.options.keys())):
            question: Any = question_of(case, {**convention, **(fixed or {})})
            found += _brackets(question.truth.model.predict, queries[:200], *case.close_calls) if question else []
        known[key] = replace(case, queries=np.vstack([queries, *found]), close_calls=None)
    return known[key]


def decisions_in(answers: Mapping[str, Array]) -> Array:
    return answers["labels"] if "labels" in answers else answers["indices"][:, 0]


def around_its_boundaries(case: Case, ask: Callable[[Case], Mapping[str, Array]], rounds: int) -> Case:
    """Add queries on both sides of an implementation's own boundaries: where its label, or its nearest row, changes.

    Where there are none to be found, give the case itself.
    """

    def decide(queries: Array) -> Array:
        return decisions_in(ask(replace(case, queries=queries, batch=None, is_experiment=True)))

    if case.queries is None or case.queries.dtype != float or case.method not in MODELS:
        return case
    try:
        found = _brackets(decide, case.queries[:200], _LINES_OF_A_SUBJECT, rounds)
    except KeyError:  # it gave no answer
        return case
    return replace(case, queries=np.vstack([case.queries, *found])) if found else case


def _brackets(decide: Callable[[Array], Array], queries: Array, lines: int, rounds: int) -> list[Array]:
    """Narrow down where the decision changes between pairs of queries, 32-fold in each round."""
    labels = decide(queries)
    starts = np.flatnonzero(labels[:-1] != labels[1:])[:lines]
    inner, outer, found = queries[starts], queries[starts + 1], []
    # Starting off the middle keeps the points off the exact ties of symmetric data.
    steps, each = np.append(0, (np.arange(1, _PARTS) + 0.1) / _PARTS)[:, None, None], np.arange(len(starts))
    for _ in range(rounds if len(starts) else 0):
        points = np.concatenate([inner + (outer - inner) * steps, [outer]])
        answers = decide(points.reshape(-1, queries.shape[1])).reshape(len(points), -1)
        first = (answers != labels[starts]).argmax(axis=0)
        inner, outer = points[first - 1, each], points[first, each]
        found += [inner, outer]
    return found
