"""Whole matrices of distances."""

from typing import Any

from ...engine.neighbours.listing import all_distances
from ...engine.neighbours.measures import Measure, measure_for
from ...exact.number import Array
from ...exact.table import Table
from ...inputs import numbers, options, parameters
from ...inputs.names import feature_names, in_one_order


def between(queries: Any, rows: Any, metric: Any) -> tuple[Table, Table, Measure]:
    """Check the arguments of a matrix of distances."""
    queries, rows = in_one_order({"queries": queries, "rows": queries if rows is None else rows})
    names, rows = feature_names(rows), numbers.samples(rows, "rows")
    points, context = (
        numbers.table(queries, "queries", rows.width),
        options.Context(rows.width, names=names),
    )
    measure = measure_for(options.checked(distances, {"metric": metric}, context)["metric"], rows)
    for table, name in (points, "queries"), (rows, "rows"):
        measure.metric.require_directions(table.zero_rows(), name)
    return points, rows, measure


def distances(
    queries: Any, rows: Any = None, metric: options.Metric = "euclidean", squared: options.Squared = False
) -> Array:
    """Measure each query against each of the `rows`, or against each query: one row of results for each.

    Parameters
    ----------
    metric : str, or a covariance matrix
        "euclidean", "manhattan", "chebyshev", "cosine" or "inner-product", as `Neighbours` defines them. A covariance
        gives Mahalanobis distance.
    squared : bool
        Give the squares of Euclidean or Mahalanobis distances.

    Examples
    --------
    >>> distances([[0, 0], [3, 4]], [[0, 1]], metric="chebyshev")
    array([[1.],
           [3.]])
    """
    points, rows, measure = between(queries, rows, metric)
    is_root = not parameters.flag(squared, "squared")
    parameters.require(is_root or measure.metric.is_squared, f"squared=True is not for {metric} distances")
    return all_distances(measure, points, rows, is_root)
