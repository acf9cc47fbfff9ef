"""What minimum distance, LDA and QDA share: each class has a mean and a score, and the highest wins."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from ..engine.gaussian.covariance import Covariance, entries, estimated, identity
from ..engine.gaussian.decisions import GaussianRule
from ..engine.gaussian.estimates import Estimate, pooled, stacks
from ..engine.gaussian.moments import Sample
from ..engine.gaussian.parameters import Gaussians, equal_priors
from ..errors import InputError
from ..exact.number import Array, Undecided
from ..exact.rational import Rational
from ..exact.table import Table
from ..inputs import covariance, labels, numbers, options, parameters
from ..inputs.names import by_names, feature_names
from ..spec.covariances import Estimator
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
        copy, sample = training.by_class()
        estimator, priors = options.estimator(checked), options.priors(checked, default=sample.frequencies())
        if self._is_euclidean(checked):
            gaussians = Gaussians([sample], [identity(sample.width)])
        elif self._is_shared:
            sample, name = pooled(sample, estimator), "the pooled within-class covariance"
            gaussians = Gaussians([sample], [self._estimated(sample, estimator, priors, name, training)], priors)
        else:
            gaussians = Gaussians(*self._of_each_class(sample, estimator, training), priors)
        return self._rule(gaussians, checked.get("costs")), lambda: copy

    @staticmethod
    def _is_euclidean(chosen: Mapping[str, Any]) -> bool:
        return bool(chosen.get("metric") == "euclidean")

    def _of_each_class(
        self, sample: Sample, estimator: Estimator, training: Training
    ) -> tuple[list[Sample], list[Covariance]]:
        """Estimate many covariances at once. If floats cannot prove a stack usable, its classes go on one by one."""
        samples, covariances, first = list[Sample](), list[Covariance](), 0
        for stack in stacks(sample, estimator):
            own_labels, first = training.classes[first:][: stack.stack_size].tolist(), first + stack.stack_size
            if stack.stack_size > 1:
                with suppress(Undecided, InputError):
                    covariances.append(estimated(Estimate(stack, estimator)))
                    samples.append(stack)
                    continue
            for index, label in enumerate(own_labels):
                samples.append(stack.of_classes(slice(index, index + 1), False, stack.is_dense))
                name = f"the covariance of class {label!r}"
                covariances.append(self._estimated(samples[-1], estimator, None, name, training))
        return samples, covariances

    def _estimated(
        self, sample: Sample, estimator: Estimator, priors: Rational | None, name: str, training: Training
    ) -> Covariance:
        with covariance.refusing(name, self._remedy, training.names, len(sample.rows), len(sample.counts)):
            try:
                return estimated(Estimate(sample, estimator, priors or equal_priors(len(sample.counts))))
            except InputError as error:
                raise type(error)(f"{name} cannot be estimated: {error}") from None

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
        gaussians = Gaussians(means[:, order], covariances or [identity(means.shape[0])], priors and priors[order])
        rule = self._rule(gaussians, costs and costs[np.ix_(order, order)])
        return self._adopt(
            Fit(type(self).__name__, rule, fitted_options, classes, means.shape[0], names, lambda: given)
        )

    def _named_covariances(self, values: Any, classes: Array, order: Array) -> Sequence[tuple[str, Any]]:
        if self._is_shared:
            return [("covariance", values)]
        if self._is_euclidean(self.get_params()):
            return []
        values = parameters.by_class(values, "covariances", classes)
        if not hasattr(values, "__len__") or len(values) != len(classes):
            raise InputError(f"covariances must hold one matrix for each of the {len(classes)} classes")
        return [(f"covariances[{k}]", values[k]) for k in order]

    def _probabilities(self, queries: Table, as_logs: bool) -> Array:
        rule = self._fit.rule
        return (rule.log_probabilities(queries) if as_logs else rule.probabilities(queries)).rounded()

    def scores(self, X: Any) -> Array:
        """Give each class's score, correctly rounded. Without costs, the highest wins."""
        return self._fit.rule.scores(self._fit.queries(X)).rounded().T

    def squared_distances(self, X: Any, exact: bool = False) -> Array:
        """Give the squared distance to each class's mean: nearest floats, or `Fraction`s if `exact`."""
        return self._fit.rule.squared_distances(self._fit.queries(X)).as_asked(parameters.flag(exact, "exact")).T

    def parameters(self, exact: bool = False) -> Parameters:
        """Give the means, covariances and priors: nearest floats, or `Fraction`s if `exact`."""
        convert = Rational.fractions if parameters.flag(exact, "exact") else Rational.nearest
        gaussians = self._fit.rule.gaussians
        matrices = None if self._is_euclidean(self._fit.options) else self._covariances(exact)
        return Parameters(convert(gaussians.means.T), matrices, convert(gaussians.priors)[:, 0])

    def _covariances(self, exact: bool = False) -> Array:
        gaussians = self._fit.rule.gaussians
        rows = [entries(each.source).as_asked(exact).T for each in gaussians.covariances]
        return np.concatenate(rows).reshape(-1, gaussians.width, gaussians.width)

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
        return self._fit.rule.expected_costs(self._fit.queries(X)).rounded().T
