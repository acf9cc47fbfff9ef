"""Quadratic discriminant analysis."""

from dataclasses import dataclass
from typing import Any, Self

from ..engine.gaussian.decisions import GaussianRule
from ..engine.gaussian.parameters import Gaussians
from ..engine.gaussian.scores import Quadratic
from ..exact.number import Array
from ..exact.rational import Rational
from ..inputs import options
from .base import public
from .centroids import Discriminant


@public
@dataclass(eq=False, repr=False)
class QDA(Discriminant):
    """Apply Bayes' rule to Gaussian classes that each have their own covariance.

    A class's score is −½d² − ½ log det Σ_k + log π_k.

    Parameters
    ----------
    priors : list, dict or "equal", optional
        One for each class, in the order of `classes_` or by label. The default is each class's share of the rows.
    costs : matrix, optional
        `costs[k][j]` is the cost of answering j when the truth is k. The least expected cost wins.
    unbiased : bool
        Divide a class's scatter by one less than its number of rows.
    shrinkage : number from 0 to 1, "ledoit-wolf" or "auto"
        The share by which each covariance moves towards a sphere, as in `LDA`. It is estimated for each class apart.
    ridge : number from 0 to 1
        The share r by which each then moves towards the identity: (1 − r)Σ + rI.
    singular : "raise" or "pseudo-inverse"
        What to do if a covariance has no inverse. The pseudo-inverse comes with the pseudo-determinant.
    diagonal : bool
        Keep only the variances, which is Gaussian naive Bayes.
    epsilon : number
        What is added to each variance, after all the rest.

    Examples
    --------
    >>> model = QDA.from_parameters([[0], [0]], [[[1.44]], [[9]]], classes=["narrow", "wide"])
    >>> model.predict([[1], [3]]).tolist()
    ['narrow', 'wide']
    >>> QDA(epsilon=0.5).fit([[1], [1], [4], [6]], ["a", "a", "b", "b"]).covariances_.ravel()
    array([0.5, 1.5])
    """

    priors: options.Priors = None
    costs: options.Costs = None
    unbiased: options.Unbiased = False
    shrinkage: options.Shrinkage = 0
    ridge: options.Ridge = 0
    singular: options.ClassSingular = "raise"
    diagonal: options.Diagonal = False
    epsilon: options.Epsilon = 0

    @classmethod
    def from_parameters(
        cls, means: Any, covariances: Any, priors: Any = None, *, classes: Any = None, **options: Any
    ) -> Self:
        """Build from one mean and one covariance for each class. The rest is as for `LDA`."""
        return cls(priors, **options)._adopt_parameters(
            {"means": means, "covariances": covariances, "classes": classes}
        )

    def _rule(self, gaussians: Gaussians, costs: Rational | None) -> GaussianRule:
        return GaussianRule(Quadratic(gaussians), costs)

    @property
    def covariances_(self) -> Array:
        """The class covariances, correctly rounded."""
        return self._covariances()
