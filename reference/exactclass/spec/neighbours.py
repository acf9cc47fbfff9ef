"""The nearest rows, and their vote."""

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from ..errors import InputError
from ..exact.closed_forms import Real
from ..exact.number import Number
from ..exact.rational import Rational
from . import metrics, rules
from .covariances import given, invertible
from .data import columns, labels_of, one_of, points, scalar
from .metrics import METRICS, WEIGHTS, Metric
from .rules import Label


def knn(
    X: Any,
    y: Any,
    queries: Any,
    k: int = 5,
    weights: str = "uniform",
    metric: Any = "euclidean",
    ties: str = "exactly-k",
) -> list[set[Label]]:
    """Give the admissible labels of each query: the classes that win or draw the vote of its k nearest rows.

    Where rows tie at the k-th distance, "all" lets them all vote. Under "exactly-k" any choice among them is right,
    so a class is admissible if some choice lets it win or draw.
    """
    rows, queries, measure = _data(X, queries, k, metric)
    labels, weight = labels_of(y, len(rows)), WEIGHTS[one_of(weights, "weights", WEIGHTS)]
    one_of(ties, "ties", rules.TIES)
    measure.require_weights(weights)
    return [winners([measure.distance(measure.compared(x, z)) for z in rows], labels, k, weight, ties) for x in queries]


def winners(
    distances: Sequence[Number], labels: Sequence[Label], k: int, weight: Callable[[Number], Number] | None, ties: str
) -> set[Label]:
    """Give the admissible labels of one query, from its distance to each row."""
    admissible = set[Label]()
    for voters in rules.choices_of_voters([scalar(each) for each in distances], labels, k, ties):
        admissible |= rules.highest(rules.votes(weights_of(voters, distances, weight), labels))
    return admissible


def weights_of(
    voters: list[int], distances: Sequence[Number], weight: Callable[[Number], Number] | None
) -> dict[int, Real]:
    """Weigh each voter. A weight by distance is infinite at 0, so if any voters are there, they alone vote."""
    if weight is None:
        return dict.fromkeys(voters, 1)
    if at_zero := [row for row in voters if scalar(distances[row]) == 0]:
        return dict.fromkeys(at_zero, 1)
    return {row: scalar(weight(distances[row])) for row in voters}


def nearest_rows(X: Any, queries: Any, k: int = 5, metric: Any = "euclidean") -> list[tuple[set[int], set[int]]]:
    """Give for each query the rows that every right list of k holds, and the tied ones that may fill it up."""
    rows, queries, measure = _data(X, queries, k, metric)
    answers = []
    for x in queries:
        nearer, tied = rules.nearest([scalar(measure.compared(x, z)) for z in rows], k)
        all_fit = len(nearer) + len(tied) == k
        answers.append(({*nearer, *tied}, set()) if all_fit else (set(nearer), set(tied)))
    return answers


def _data(X: Any, queries: Any, k: int, metric: Any) -> tuple[list[Rational], list[Rational], Metric]:
    """Check the arguments. A metric is a name, or a covariance matrix for Mahalanobis distance."""
    rows = points(X, "X")
    width = rows[0].shape[0]
    queries = points(queries, "queries", width)
    if not isinstance(k, Integral) or not 1 <= k <= len(rows):
        raise InputError(f"k must be a whole number from 1 to the {len(rows)} training rows")
    if isinstance(metric, str):
        measure = METRICS[one_of(metric, "metric", METRICS)]
    else:
        measure = metrics.mahalanobis(invertible(given(columns(metric, "metric", width), "metric")))
    for name, each in ("X", rows), ("queries", queries):
        measure.require_directions(np.array([point.zeros().all() for point in each]), name)
    return rows, queries, measure
