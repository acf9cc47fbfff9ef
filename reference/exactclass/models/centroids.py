"""What minimum distance, LDA and QDA share: each class has a mean and a score, and the highest wins."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from ..errors import InputError
from ..exact.number import Array
from ..exact.rational import Rational
from ..fast.covariances import Covariance
from ..fast.estimates import Estimates
from ..fast.gaussian_rules import GaussianRule
from ..fast.gaussians import Gaussians
from ..fast.table import Table
from ..inputs import covariance, labels, numbers, options, parameters
from ..inputs.names import by_names, feature_names
from . import explaining
from .classifier import Classifier
from .explanation import Explanation
from .fit import Fit
from .training import Training


@dataclass(frozen=True, eq=False)
class Parameters:
    """A model's parameters, after any shrinkage or ridge.

    Attributes
    ----------
    means : ndarray
        One row for each class.
    covariances : ndarray or None
        A stack of matrices: one for each class, or one that all share. None for Euclidean distance.
    priors : ndarray
        One for each class.
    """

    means: Array
    covariances: Array | None
    priors: Array


class CentroidClassifier(Classifier[GaussianRule]):
    """A classifier with one mean for each class."""

    # What to advise if a covariance is singular, and whether the classes share one.
    _remedy: ClassVar[str] = "shrinkage=, ridge= or singular='pseudo-inverse' defines an answer"
    _is_shared: ClassVar[bool] = False

    @abstractmethod
    def _rule(self, gaussians: Gaussians, costs: Rational | None) -> GaussianRule: ...

    def _learned(self, training: Training, checked: dict[str, Any]) -> tuple[GaussianRule, Callable[[], Training]]:
        copy, groups = training.by_class()
        is_euclidean = checked.get("metric") == "euclidean"
        estimates = Estimates(groups, None if is_euclidean else options.estimator(checked), self._is_shared)
        priors = options.priors(checked, default=estimates.frequencies())
        own = [f"the covariance of class {label!r}" for label in training.classes.tolist()]
        names = [] if is_euclidean else ["the pooled within-class covariance"] if self._is_shared else own
        covariances = []
        for index, name in enumerate(names):
            rows, means = (len(training.rows), len(groups)) if self._is_shared else (len(groups[index]), 1)
            with covariance.refusing(name, self._remedy, training.names, rows, means):
                try:
                    covariances.append(estimates.covariance(index, priors))
                except InputError as error:
                    raise type(error)(f"{name} cannot be estimated: {error}") from None
        return self._rule(Gaussians(estimates, covariances, priors), checked.get("costs")), lambda: copy

    def _adopt_parameters(self, given: dict[str, Any], names: list[Any] | None = None) -> Self:
        """Take the means, a list of covariances and the classes, all in the user's order of classes."""
        given, fitted_options = deepcopy(given), deepcopy(self.get_params())
        means, names = numbers.exact(given["means"], "means", (None, None)).T, names or feature_names(given["means"])
        count = means.shape[1]
        classes, indices = labels.encoded(
            range(count) if given["classes"] is None else given["classes"], "classes", count
        )
        if len(classes) < count:
            raise InputError("classes must be distinct")
        order = np.argsort(indices)
        checked = options.checked(type(self), fitted_options, options.Context(means.shape[0], classes=classes[indices]))

        covariances: list[Covariance] = []
        for name, values in self._named_covariances(given["covariances"], classes[indices], order):
            names = names or feature_names(values)
            aligned = by_names(values, name, names, is_square=True)
            covariances.append(
                covariance.given(aligned, name, means.shape[0], options.estimator(checked), self._remedy)
            )
        priors, costs = options.priors(checked, default=None), checked.get("costs")
        gaussians = Gaussians(means[:, order], covariances, priors and priors[order])
        rule = self._rule(gaussians, costs and costs[np.ix_(order, order)])
        return self._adopt(
            Fit(type(self).__name__, rule, fitted_options, classes, means.shape[0], names, lambda: given)
        )

    def _named_covariances(self, values: Any, classes: Array, order: Array) -> Sequence[tuple[str, Any]]:
        if self._is_shared:
            return [("covariance", values)]
        if self.get_params().get("metric") == "euclidean":
            return []
        values = parameters.by_class(values, "covariances", classes)
        if not hasattr(values, "__len__") or len(values) != len(classes):
            raise InputError(f"covariances must hold one matrix for each of the {len(classes)} classes")
        return [(f"covariances[{k}]", values[k]) for k in order]

    def scores(self, X: Any) -> Array:
        """Give each class's score, correctly rounded. Without costs, the highest wins."""
        return self._fit.rule.scores(self._fit.queries(X)).T

    def squared_distances(self, X: Any, exact: bool = False) -> Array:
        """Give the squared distance to each class's mean: nearest floats, or `Fraction`s if `exact`."""
        return self._fit.rule.squared_distances(self._fit.queries(X), parameters.flag(exact, "exact")).T

    def parameters(self, exact: bool = False) -> Parameters:
        """Give the means, covariances and priors: nearest floats, or `Fraction`s if `exact`."""
        convert = Rational.fractions if parameters.flag(exact, "exact") else Rational.nearest
        gaussians = self._fit.rule.gaussians
        matrices = np.array([convert(each.matrix) for each in gaussians.covariances]) if gaussians.covariances else None
        return Parameters(convert(gaussians.means.T), matrices, convert(gaussians.priors)[:, 0])

    @property
    def means_(self) -> Array:
        """The class means, one in each row, correctly rounded."""
        return self._fit.rule.gaussians.means.T.nearest()

    def _explained(self, query: Table, first_row: int) -> Explanation:
        return explaining.of_centroids(self._fit, query, first_row)


class Discriminant(CentroidClassifier):
    """What LDA and QDA share."""

    @property
    def priors_(self) -> Array:
        """The priors, correctly rounded."""
        return self._fit.rule.gaussians.priors.nearest()[:, 0]

    def expected_costs(self, X: Any) -> Array:
        """Give the expected cost of each answer, correctly rounded. Without costs, a mistake costs 1."""
        return self._fit.rule.expected_costs(self._fit.queries(X)).T
