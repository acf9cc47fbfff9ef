"""The right results of the public functions, and their checked arguments."""

from collections.abc import Callable, Mapping
from functools import partial
from inspect import signature
from typing import Any

import numpy as np

from ...engine.gaussian import densities
from ...engine.gaussian import parameters as engine
from ...engine.neighbours.pairs import Pairs
from ...engine.refinement import Values
from ...exact.number import Array
from ...exact.rational import Rational
from ...exact.table import Table
from ...formulas.whitening import mapped_covariance
from ...inputs import numbers, parameters
from ...inputs.covariance import given
from ...models.functions import distances, pairwise
from ...models.training import Training
from ...spec.covariances import Estimator
from .parameters import Covariance, Gaussians, Metric, Rows, rough_covariance, rough_gaussians, rough_metric
from .values import Lazy, TrueValues, of_pairs, of_rationals

_ABOUT_A_GAUSSIAN: dict[Callable[..., Any], Callable[[Table, engine.Gaussians], Values]] = {
    distances.euclidean: partial(densities.distances, is_root=True),
    distances.mahalanobis: partial(densities.distances, is_root=True),
    distances.density: densities.densities,
    distances.log_density: densities.log_densities,
}


def of_function(function: Callable[..., Any], arguments: Mapping[str, Any]) -> TrueValues:
    """Give the result of one of the public functions, whose result is rational, or a distance or a density."""
    floats = np.asarray(function(**arguments))
    if "exact" in signature(function).parameters:
        return of_rationals(floats, lambda: Rational.of(function(**arguments, exact=True)))

    def about_a_gaussian(rows: Array, _: Array) -> Values:
        points, gaussian = distances.about_a_gaussian(**arguments)
        return _ABOUT_A_GAUSSIAN[function](points[rows], gaussian)

    def between_rows(rows: Array, columns: Array) -> Values:
        metric = arguments.get("metric", "euclidean")
        queries, others, measure = pairwise.between(arguments["queries"], arguments.get("rows"), metric)
        pairs = Pairs(queries, others, rows.repeat(columns.shape[1]), columns.ravel())
        return of_pairs(measure, pairs, columns.shape[1], is_root=not arguments.get("squared", False))

    return Lazy(floats.shape, floats.__getitem__, between_rows if function is pairwise.distances else about_a_gaussian)


def groups_of(rows: Rows, counts: Array) -> list[Rows]:
    """Split rows that are sorted by class."""
    return [rows[end - count : end] for end, count in zip(counts.cumsum().tolist(), counts.tolist(), strict=True)]


def rows_by_class(X: Any, y: Any = None) -> list[Rows]:
    """Check some rows, and split them by their labels if they have any."""
    if y is None:
        return [numbers.samples(X)]
    _, sample = Training.of(X, y).by_class()
    return groups_of(sample.rows, sample.counts)


def one_gaussian(X: Any, mean: Any, covariance: Any = None, singular: str = "raise") -> tuple[Rows, Gaussians]:
    """Check the arguments of a distance to a mean, or of a density."""
    rows, own = distances.about_a_gaussian(X, mean, covariance, singular)
    return rows, rough_gaussians(own, is_euclidean=covariance is None)


def one_covariance(matrix: Any, singular: str = "raise") -> Covariance:
    """Check a covariance."""
    own = given(matrix, "covariance", None, Estimator(singular=singular))
    return rough_covariance(own, 0, own.exponents[0])


def two_sets_of_rows(queries: Any, rows: Any, metric: Any) -> tuple[Rows, Rows, Metric]:
    """Check the arguments of a matrix of distances."""
    queries, rows, own = pairwise.between(queries, rows, metric)
    return queries, rows, rough_metric(metric, own, rows)


def relative_weights(weights: Any, count: int) -> Array:
    """Check the weights of so many rows, and scale them so that the largest is about 1."""
    row = parameters.weights(weights, count)
    return np.asarray(row.scaled(-row.exponents()[~row.zeros()].max()).nearest()[0])


def whitened_covariance(matrix: Array, covariance: Any) -> Array:
    """Give the nearest floats of WΣWᵀ."""
    return np.asarray(mapped_covariance(Rational.of(matrix), parameters.symmetric(covariance, "covariance")).nearest())
