"""k nearest neighbours."""

from dataclasses import dataclass
from typing import Any

from ..engine.neighbours.voting import NeighbourRule
from ..exact.number import Array
from ..exact.table import Table
from ..inputs import options
from . import explaining
from .base import public
from .classifier import Classifier
from .explanation import Explanation
from .neighbours import NeighbourModel


@public
@dataclass(eq=False, repr=False)
class KNN(NeighbourModel, Classifier[NeighbourRule]):
    """Let the k nearest training rows vote.

    Parameters
    ----------
    k : int
        The number of neighbours.
    weights : "uniform", "distance" or "squared-distance"
        A neighbour's vote is 1, 1/d or 1/d². Under the last two, any neighbours at distance 0 share
        the whole vote equally.
    metric : str, or a covariance matrix
        The distance: "euclidean", "manhattan", "chebyshev", "cosine" or "inner-product", as `Neighbours` defines them.
        A covariance gives Mahalanobis distance. Under "inner-product" the weights must be uniform.
    ties : "exactly-k" or "all"
        What the rows tied at the k-th distance do. Under "exactly-k" a class is admissible if some
        choice among them lets it win or draw, and they share the remaining places in
        `predict_proba`. Under "all" they all vote.

    Examples
    --------
    >>> model = KNN(k=3, weights="distance").fit([[6], [-10], [15]], ["a", "b", "b"])
    >>> model.admissible([[0]])  # 1/6 = 1/10 + 1/15
    array([[ True,  True]])
    """

    k: options.K = 5
    weights: options.Weights = "uniform"
    metric: options.Metric = "euclidean"
    ties: options.Ties = "exactly-k"

    def _probabilities(self, queries: Table, as_logs: bool) -> Array:
        return self._fit.rule.shares(queries, as_logs)

    def scores(self, X: Any) -> Array:
        """Give each class's score, which is its share of the vote."""
        return self.predict_proba(X)

    def _explained(self, query: Table, first_row: int) -> Explanation:
        return explaining.of_neighbours(self._fit, query, first_row)
