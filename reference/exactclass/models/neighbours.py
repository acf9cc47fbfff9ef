"""The k nearest rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..engine.neighbours.index import Index
from ..engine.neighbours.listing import nearest_list, nearest_others
from ..engine.neighbours.pairs import Pairs
from ..engine.neighbours.voting import NeighbourRule
from ..exact.number import Array
from ..inputs import options, parameters
from .base import Model, fit_to, public
from .training import Training


class NeighbourModel(Model[NeighbourRule]):
    """What `Neighbours` and `KNN` share."""

    def _learned(self, training: Training, checked: dict[str, Any]) -> tuple[NeighbourRule, Callable[[], Training]]:
        index = Index(training.rows, training.class_indices, checked.pop("metric"))
        index.measure.metric.require_weights(checked.get("weights", "uniform"))
        outline = replace(training, rows=index.distinct.rows, class_indices=index.distinct.classes)

        def source() -> Training:
            order = index.distinct.of_each_position()
            return replace(outline, rows=outline.rows[order], class_indices=outline.class_indices[order])

        return NeighbourRule(index, **checked), source

    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """Give the distances to each query's k nearest rows, and the rows' positions in the training data.

        The order is exact, nearest first; equally far rows come by position. Distances are correctly rounded, and are
        not squared. Under "inner-product" the distance is −xᵀz. `n_neighbors` replaces k, and
        `return_distance=False` gives the positions alone.

        With no `X`, each training row gets its neighbours among the others. A copy of a row is one of those.
        """
        rule = self._fit.rule
        k = rule.k if n_neighbors is None else parameters.neighbour_count(n_neighbors, rule.index.row_count)
        if X is None:
            parameters.require(k < rule.index.row_count, f"k is {k}, but each row has only {k - 1} others")
            distances, indices = nearest_others(rule.index, k)
        else:
            distances, indices = nearest_list(rule.index, self._fit.queries(X), k)
        return (distances, indices) if parameters.flag(return_distance, "return_distance") else indices

    def squared_distances(self, X: Any, exact: bool = False) -> Array:
        """Give each query's k least squared distances, ascending: nearest floats, or `Fraction`s if `exact`.

        Only Euclidean and Mahalanobis distance have these.
        """
        queries, index, k = self._fit.queries(X), self._fit.rule.index, self._fit.rule.k
        parameters.require(
            index.measure.metric.is_squared, f"{self._fit.options['metric']} distances come from kneighbors"
        )
        squared, positions = nearest_list(index, queries, k, is_root=False)
        if not parameters.flag(exact, "exact"):
            return squared
        query, row = np.repeat(np.arange(len(queries)), k), index.distinct.of_each_position()[positions.ravel()]
        values = index.measure.values(Pairs(queries, index.distinct.rows, query, row), is_root=False)
        return values.fractions().reshape(-1, k)


@public
@dataclass(eq=False, repr=False)
class Neighbours(NeighbourModel):
    """Find the k nearest training rows.

    Parameters
    ----------
    k : int
        The number of neighbours.
    metric : str, or a covariance matrix
        "euclidean"; "manhattan", the sum of the features' differences; "chebyshev", the largest of them; "cosine",
        which is 1 − xᵀz/(‖x‖‖z‖) and refuses a row of zeros; or "inner-product", where the largest xᵀz is nearest.
        A covariance (not its inverse) gives Mahalanobis distance.

    Examples
    --------
    >>> Neighbours(k=2, metric="manhattan").fit([[0, 0], [3, 4], [1, 1]]).kneighbors([[2, 2]])
    (array([[2., 3.]]), array([[2, 1]]))
    """

    k: options.K = 5
    metric: options.Metric = "euclidean"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the rows of `X`. The model keeps its own copy, and takes no notice of `y`."""
        return fit_to(self, Training.unlabelled(X))
