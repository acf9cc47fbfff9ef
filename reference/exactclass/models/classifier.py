"""What every classifier offers."""

from abc import abstractmethod
from typing import Any, Self, TypeVar

from ..engine.gaussian.decisions import GaussianRule
from ..engine.neighbours.voting import NeighbourRule
from ..errors import InputError
from ..exact.number import Array
from ..exact.table import Table
from ..inputs import labels, numbers, parameters
from ..inputs.names import by_names
from .base import Model, fit_to
from .explanation import Explanation
from .training import Training

_Rule = TypeVar("_Rule", bound=GaussianRule | NeighbourRule, covariant=True)


class Classifier(Model[_Rule]):
    """The base class of `KNN`, `MinimumDistance`, `LDA` and `QDA`, which answer as real-number arithmetic does."""

    _estimator_type = "classifier"

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the rows of `X` and their labels `y`. The model keeps its own copy."""
        return fit_to(self, Training.of(X, y))

    @property
    def classes_(self) -> Array:
        """The labels, sorted. Every result with one column for each class follows this order."""
        return self._fit.classes.copy()

    def admissible(self, X: Any) -> Array:
        """Mark every class that a correct implementation may answer, as booleans (rows, classes)."""
        return self._fit.rule.admissible(self._fit.queries(X)).T

    def predict(self, X: Any) -> Array:
        """Give the first admissible class; in k-NN, the first of those with the largest vote share."""
        return self._fit.classes.take(self._fit.rule.predict(self._fit.queries(X)))

    def decide(self, X: Any) -> tuple[Array, Array]:
        """Give the results of `predict` and `admissible`, for the work of one."""
        predicted, marks = self._fit.rule.decide(self._fit.queries(X))
        return self._fit.classes.take(predicted), marks.T

    def predict_proba(self, X: Any) -> Array:
        """Give each class's posterior probability, or in k-NN its share of the vote, correctly rounded."""
        return self._probabilities(self._fit.queries(X), as_logs=False).T

    def predict_log_proba(self, X: Any) -> Array:
        """Give the logs of `predict_proba`, correctly rounded even far in the tail. A class with no vote has −inf."""
        return self._probabilities(self._fit.queries(X), as_logs=True).T

    @abstractmethod
    def _probabilities(self, queries: Table, as_logs: bool) -> Array: ...

    def explain(self, x: Any) -> Explanation:
        """Show the decision on one query, given as a list of its features, step by step."""
        names = self._fit.names
        if (array := numbers.as_array(x, "x")).ndim == 1:
            x = numbers.as_array(by_names(x, "x", names), "x")[None] if names else array[None]
        query = self._fit.queries(x)
        if len(query) != 1:
            raise InputError(f"x must be one query, not {len(query)}")
        return explained(self, query, first_row=0)

    @abstractmethod
    def _explained(self, query: Table, first_row: int) -> Explanation: ...

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the share of rows, or of their weight, whose prediction is their label in `y`, correctly rounded."""
        predicted = self.predict(numbers.samples(self._fit.queries(X)))
        truth = labels.indices_among(self.classes_, labels.label_array(y, "y", len(predicted)))
        is_right = truth == labels.indices_among(self.classes_, predicted)
        if sample_weight is None:
            return int(is_right.sum()) / len(is_right)
        weights = parameters.weights(sample_weight, len(is_right), "sample_weight").fractions()[0]
        return float(weights[is_right].sum() / weights.sum())


def explained(model: Classifier[Any], query: Table, first_row: int) -> Explanation:
    """Explain the decision on a table of one row. Training rows and features are numbered from `first_row`."""
    return model._explained(query, first_row)
