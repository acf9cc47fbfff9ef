"""The means, priors and covariances of a fitted model."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from ...exact.number import Array
from ...inputs.names import by_names
from ..allowances import SAFETY, Allowance, or_typical
from ..allowances.moments import MomentErrors, of_given_covariance
from ..allowances.sums import walk
from ..answers import Answers, shaped
from ..precision import Precision
from ..questions import GaussianQuestion, Question, remembered
from ..truth import TrueValues
from .base import Values


@remembered
def _errors(question: GaussianQuestion, precision: Precision) -> MomentErrors | None:
    groups = question.truth.gaussians.groups
    return MomentErrors(groups, precision) if groups else None


def class_rows(values: Any, question: GaussianQuestion) -> Any:
    """Put a data frame's features in the model's order, and its rows in that of the classes, if they are named so."""
    classes, names = question.classes.tolist(), question.truth.feature_names
    if hasattr(values, "iloc") and set(values.index) == set(classes):
        values = values.loc[classes]
    return by_names(values, "the parameters", names) if names and np.ndim(values) > 1 else values


def negative_variances(theirs: Array) -> Array:
    return np.asarray((theirs < 0) & np.eye(theirs.shape[-1], dtype=bool))


class Means(Values[GaussianQuestion]):
    name, noun, class_axis = "means", "means", 0
    attributes: ClassVar[Sequence[str]] = ("means_", "centroids_", "theta_")

    def applies(self, question: Question) -> bool:
        return isinstance(question, GaussianQuestion)

    def measure(self, question: GaussianQuestion) -> str:
        return "{} times the feature's size"

    def arranged(self, values: Any, question: GaussianQuestion) -> Array:
        return super().arranged(class_rows(values, question), question)

    def true_values(self, question: GaussianQuestion) -> TrueValues:
        return question.truth.values(self.name)

    def allowance(
        self, question: GaussianQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        if errors := _errors(question, precision):
            return errors.of_means()[rows]
        return Allowance(np.zeros(1), or_typical(abs(true)))


class Priors(Means):
    name, noun, attributes = "priors", "priors", ("priors_", "class_prior_")

    def applies(self, question: Question) -> bool:
        return isinstance(question, GaussianQuestion) and not question.scores_are_distances

    def measure(self, question: GaussianQuestion) -> str:
        return "{}"

    def allowance(
        self, question: GaussianQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        return Allowance(SAFETY * (precision.unit + precision.sum_unit * walk(len(question.classes))) * true)


def _is_symmetric(matrix: Array) -> bool:
    """Tell whether the two triangles agree to half of float32's digits, as those of a computed covariance do."""
    deviations = np.sqrt(abs(np.diagonal(matrix)))
    return bool((abs(matrix - matrix.T) <= 2.0**-12 * np.outer(deviations, deviations)).all())


class Covariances(Values[GaussianQuestion]):
    """The shared matrix, or one for each class. Diagonal ones may be given by their variances alone."""

    name, noun, attributes, class_axis = "covariances", "covariances", ("covariances_", "covariance_", "var_"), 0

    def applies(self, question: Question) -> bool:
        return isinstance(question, GaussianQuestion) and question.truth.covariance_count > 0

    def conventions(self, question: GaussianQuestion) -> list[str]:
        return [name for name in question.decision_conventions() if name != "singular"]

    def measure(self, question: GaussianQuestion) -> str:
        return "{} times the product of the standard deviations"

    def arranged(self, values: Any, question: GaussianQuestion) -> Array:
        count, width = question.truth.covariance_count, question.queries.width
        full: list[tuple[int, ...]] = [(count, width, width)]
        variances: list[tuple[int, ...]] = [(count, width)]
        if count == 1:
            full, variances = [(width, width), *full], [(width,), *variances]
        shapes = full + variances if question.options.get("diagonal") else full
        array = shaped(
            by_names(values, self.name, question.truth.feature_names, is_square=count == 1), self.name, shapes
        )
        if array.shape in full:
            return array.reshape(count, width, width)
        return np.where(np.eye(width, dtype=bool), array.reshape(count, width, 1), 0)

    def true_values(self, question: GaussianQuestion) -> TrueValues:
        return question.truth.values(self.name)

    def reordered(self, values: Array, order: Array) -> Array | None:
        # A matrix that all classes share has no class axis, though it may be as tall as they are many.
        is_square = values.ndim == 2 and len(values) == values.shape[1]
        is_shared = values.ndim == 1 or (is_square and _is_symmetric(values.astype(np.float64)))
        return values if is_shared else super().reordered(values, order)

    def allowance(
        self, question: GaussianQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        errors, is_shared = _errors(question, precision), question.truth.covariance_count == 1

        def of_class(k: int, matrix: Array) -> Allowance:
            if errors is None:
                return of_given_covariance(matrix, precision)
            return errors.of_covariance(matrix, None if is_shared else k, question.options.get("shrinkage"))

        each = list(map(of_class, rows.tolist(), true))
        return Allowance(np.array([one.amount for one in each]), np.array([one.scale for one in each]))

    def impossible(self, question: GaussianQuestion, theirs: Array) -> Array:
        return negative_variances(theirs)
