"""The minimum-distance rule."""

from dataclasses import dataclass
from typing import Any, Self

from ..engine.gaussian.decisions import GaussianRule
from ..engine.gaussian.parameters import Gaussians
from ..engine.gaussian.scores import Euclidean, Mahalanobis
from ..exact.rational import Rational
from ..inputs import options
from .base import public
from .centroids import CentroidClassifier


@public
@dataclass(eq=False, repr=False)
class MinimumDistance(CentroidClassifier):
    """Answer the class whose mean is nearest.

    A class's score is −½d². The rule has no probabilities of its own: `predict_proba` gives
    exp(score) scaled to sum to 1, which is the posterior if priors and determinants are equal.

    Parameters
    ----------
    metric : "euclidean" or "mahalanobis"
        Mahalanobis distance uses each class's own covariance.
    unbiased : bool
        Divide a class's scatter by N − 1, not N.

    Examples
    --------
    >>> X, y = [[4], [6], [-8], [-2]], ["narrow", "narrow", "wide", "wide"]
    >>> [MinimumDistance(metric).fit(X, y).predict([[1]]).item() for metric in ("euclidean", "mahalanobis")]
    ['narrow', 'wide']
    >>> MinimumDistance.from_parameters([[5], [-5]], [[[1.44]], [[9]]]).predict([[1]])
    array([1])
    """

    metric: options.CentroidMetric = "euclidean"
    unbiased: options.Unbiased = False

    _remedy = "metric='euclidean' needs no covariance, and QDA has shrinkage=, ridge= and singular='pseudo-inverse'"

    @classmethod
    def from_parameters(cls, means: Any, covariances: Any = None, *, classes: Any = None) -> Self:
        """Build from one mean in each row and, for Mahalanobis distance, one covariance for each."""
        model = cls("euclidean" if covariances is None else "mahalanobis")
        return model._adopt_parameters({"means": means, "covariances": covariances, "classes": classes})

    def _rule(self, gaussians: Gaussians, costs: Rational | None) -> GaussianRule:
        return GaussianRule(Euclidean(gaussians) if self.metric == "euclidean" else Mahalanobis(gaussians))
