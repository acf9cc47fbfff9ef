"""Minimum distance, LDA and QDA: each class has a mean and a score.

Every highest score is admissible or, with costs[true][answered], every least expected cost. Classes are in sorted
order, and priors default to their shares of the rows.
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from ..errors import InputError
from ..exact.number import Number, joined
from ..exact.rational import Rational
from ..formulas import bayes, discriminants, distances, estimation
from . import rules
from .covariances import Estimator, invertible, mean_of
from .data import by_label, columns, fraction, labels_of, one_of, points, scalar
from .rules import Label

CENTROID_METRICS = ("euclidean", "mahalanobis")


def minimum_distance(
    X: Any, y: Any, queries: Any, metric: str = "euclidean", unbiased: bool = False
) -> list[set[Label]]:
    """Give the classes whose means are nearest to each query. Mahalanobis distance uses each class's own covariance."""
    groups, queries = _data(X, y, queries)
    means = {label: mean_of(group) for label, group in groups.items()}
    is_euclidean = one_of(metric, "metric", CENTROID_METRICS) == "euclidean"
    if not is_euclidean:
        covariances = {label: invertible(Estimator(unbiased).covariance([group])) for label, group in groups.items()}

    def score(x: Number, label: Label) -> Number:
        if is_euclidean:
            return distances.minimum_distance_score(distances.squared_euclidean(x, means[label]))
        return distances.minimum_distance_score(distances.squared_mahalanobis(x, means[label], covariances[label]))

    return [decided({label: score(x, label) for label in groups}, costs=None) for x in queries]


def lda(X: Any, y: Any, queries: Any, priors: Any = None, costs: Any = None, **options: Any) -> list[set[Label]]:
    """Give the classes that Bayes' rule answers, if all share one covariance. The options are those of `Estimator`."""
    groups, queries = _data(X, y, queries)
    estimator, priors, costs = _estimator(options), _priors(priors, groups), _costs(costs, list(groups))
    covariance = invertible(estimator.covariance(list(groups.values()), list(priors.values())), estimator.singular)
    coefficients = {
        label: discriminants.lda_coefficients(mean_of(group), covariance, priors[label])
        for label, group in groups.items()
    }
    return [
        decided({label: discriminants.linear_function(x, *coefficients[label]) for label in groups}, costs)
        for x in queries
    ]


def qda(X: Any, y: Any, queries: Any, priors: Any = None, costs: Any = None, **options: Any) -> list[set[Label]]:
    """Give the classes that Bayes' rule answers, if each has its own covariance. The options are as for `lda`.

    A singular covariance has no density. Its pseudo-inverse and pseudo-determinant, if asked for, are a convention.
    """
    groups, queries = _data(X, y, queries)
    estimator, priors, costs = _estimator(options), _priors(priors, groups), _costs(costs, list(groups))
    if "pooling" in options or estimator.singular == "standardised-pseudo-inverse":
        raise InputError("QDA pools nothing, and a standardised pseudo-inverse has no determinant")
    parameters = {
        label: (mean_of(group), invertible(estimator.covariance([group]), estimator.singular), priors[label])
        for label, group in groups.items()
    }
    return [
        decided({label: discriminants.qda_score(x, *parameters[label]) for label in groups}, costs) for x in queries
    ]


def decided(scores: Mapping[Label, Number], costs: Mapping[Label, Mapping[Label, Fraction]] | None) -> set[Label]:
    """Without costs the highest score wins. With them, the least expected cost does."""
    if costs is None:
        return rules.highest({label: scalar(score) for label, score in scores.items()})
    posteriors = bayes.posterior(joined(list(scores.values()), axis=0))
    return rules.cheapest({label: scalar(posteriors[k : k + 1]) for k, label in enumerate(scores)}, costs)


def _data(X: Any, y: Any, queries: Any) -> tuple[dict[Label, Rational], list[Rational]]:
    """Give the rows of each class as the columns of one matrix, and the queries."""
    rows = points(X, "X")
    labels: list[Any] = labels_of(y, len(rows))
    groups = {
        label: joined([row for row, own in zip(rows, labels, strict=True) if own == label], axis=1)
        for label in sorted(set(labels))
    }
    return groups, points(queries, "queries", rows[0].shape[0])


def _priors(priors: Any, groups: Mapping[Label, Rational]) -> dict[Label, Rational]:
    """Scale the given priors, or else the sizes of the classes, to sum to exactly 1."""
    if priors is None:
        priors = [group.shape[1] for group in groups.values()]
    elif isinstance(priors, str):
        one_of(priors, "priors", ["equal"])
        priors = [1] * len(groups)
    weights = columns([list(by_label(priors, list(groups), "priors").values())], "priors")
    if (weights.fractions() <= 0).any():
        raise InputError("priors must be above 0")
    shares = estimation.shares(weights).T
    return {label: shares.column(k) for k, label in enumerate(groups)}


def _costs(costs: Any, classes: list[Label]) -> dict[Label, dict[Label, Fraction]] | None:
    if costs is None:
        return None
    return {
        truth: {answer: fraction(cost, "costs") for answer, cost in by_label(row, classes, "a row of costs").items()}
        for truth, row in by_label(costs, classes, "costs").items()
    }


def _estimator(options: dict[str, Any]) -> Estimator:
    amounts = {name for name in ("shrinkage", "ridge", "epsilon") if not isinstance(options.get(name, ""), str)}
    exact: dict[str, Any] = {name: fraction(options[name], name) for name in amounts}
    return Estimator(**options | exact)
