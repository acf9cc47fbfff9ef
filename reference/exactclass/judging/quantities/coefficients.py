"""The weights and offsets of LDA's linear scores."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...exact.number import Array
from ..allowances import SAFETY, Allowance, or_typical
from ..answers import Answers, shaped
from ..derived import Second
from ..precision import Precision
from ..questions import GaussianQuestion, Question, remembered
from ..truth import TrueValues
from ..values import ROUGH
from .base import UpToAnOffset
from .parameters import class_rows
from .scores import errors_of


@remembered
def _separations(question: GaussianQuestion, precision: Precision) -> Array:
    """Give each class's Mahalanobis distance to the nearest other, but at least 1."""
    errors = errors_of(question, precision)
    v, y = errors.means - errors.centre, errors.weights.y
    squares = (np.einsum("ij,ij->i", v - v[k], y - y[k]) for k in range(len(v)))
    return np.sqrt([max(np.sort(each)[:2][-1], 1) for each in squares])


class Coefficients(UpToAnOffset[GaussianQuestion]):
    name, noun, attributes, class_axis = "coefficients", "coefficients", ("coef_",), 0
    _differences = "coefficient_differences"

    def applies(self, question: Question) -> bool:
        return isinstance(question, GaussianQuestion) and question.is_lda

    def conventions(self, question: GaussianQuestion) -> list[str]:
        return question.decision_conventions()

    def measure(self, question: GaussianQuestion) -> str:
        return "{} times a typical value"

    def arranged(self, values: Any, question: GaussianQuestion) -> Array:
        count, *row = self.true_values(question).shape
        shapes = [(2, *row), (1, *row), tuple(row)] if count == 2 else [(count, *row)]
        return shaped(class_rows(values, question), self.name, shapes).reshape(-1, *row)

    def reordered(self, values: Array, order: Array) -> Array | None:
        # A plain vector of weights is the one row of two classes, though it may have two entries.
        return super().reordered(np.atleast_2d(values) if self.name == Coefficients.name else values, order)

    def true_values(self, question: GaussianQuestion) -> TrueValues:
        return question.truth.values(self.name)

    def differences(self, question: GaussianQuestion, theirs: Array) -> tuple[TrueValues, Array | None]:
        differences = question.truth.values(self._differences)
        return (differences, theirs[0]) if len(theirs) == len(question.classes) else (Second(differences, axis=0), None)

    def _typical_errors(self, question: GaussianQuestion, precision: Precision) -> Allowance:
        """Give each class's own. Entry i of P(ΔΣ·w + Δμ) is about row i's length of σPσ, over σ_i."""
        errors = errors_of(question, precision)
        inverse, w = errors.inverses[0], errors.weights
        of_means = (errors.mean_errors * inverse.per_deviation).max(axis=1)
        of_rows = precision.data_unit * w.distance * (errors.sizes * inverse.per_deviation).max()
        moved = errors.scatter_errors[0] * (w.by_deviation + w.twice_solved) + of_means + of_rows
        # A constant feature has the weight 0. Code gives it the unit of a typical feature, or 1, and rounds at that.
        units = np.ldexp(inverse.per_deviation, errors.exponents)
        units = np.where(units > 0, units, np.maximum(or_typical(units), 1))
        per_distance = np.sqrt(inverse.sensitivities()) * units
        stakes = np.outer(_separations(question, precision), per_distance)
        return Allowance(
            np.outer(moved, inverse.sensitivities() * units), per_distance * max(w.distance.max(), 1), stakes
        )

    def allowance(
        self, question: GaussianQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        theirs, typical = answers[self.name].values, self._typical_errors(question, precision)
        amounts = SAFETY * (typical.amount + typical.amount[0])
        if len(theirs) < len(question.classes):
            return replace(typical, amount=amounts)[rows + 1]
        # What their rows share is rounded with each.
        return replace(typical, amount=amounts + SAFETY * precision.unit * abs(np.nan_to_num(theirs[0])))[rows]


class Intercepts(Coefficients):
    name, noun, attributes = "intercepts", "intercepts", ("intercept_",)
    _differences = "intercept_differences"

    def _typical_errors(self, question: GaussianQuestion, precision: Precision) -> Allowance:
        """An offset is the score at 0. Two classes' offsets differ by their distance times about that of 0."""
        errors, separations = errors_of(question, precision), _separations(question, precision)
        typical, means = errors.of_scores(-errors.origin[None], is_linear=True)[0][0], errors.means + errors.origin
        from_zero = np.sqrt(abs(np.einsum("ij,ij->i", means, errors.inverses[0](means))))
        differences = question.truth.values(self._differences).enclose(np.arange(len(means)), 0, ROUGH).mid
        return Allowance(typical, max(float(abs(differences).max()), 1), separations * (separations + from_zero))
