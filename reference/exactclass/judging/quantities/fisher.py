"""Fisher's coordinates, and each direction's share of the spread between the classes."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...exact.number import Array
from ...models.lda import LDA
from ..allowances import SAFETY, Allowance
from ..answers import Answer, Answers, plain_array, shaped
from ..derived import Quotients
from ..precision import Precision
from ..questions import GaussianQuestion, Question, remembered
from ..truth import TrueValues
from .axes import Eigenspaces
from .base import Undefined, Values
from .scores import errors_of, half_squared_distances

_TELLING_ROWS = 1000


def _model(question: GaussianQuestion) -> LDA:
    assert isinstance(question.truth.model, LDA)
    return question.truth.model


@remembered
def _spreads(question: GaussianQuestion) -> Array:
    """Give the variance of the class means along each direction."""
    model = _model(question)
    return np.asarray(model.priors_ @ model.transform(model.parameters(exact=True).means) ** 2)


@remembered
def _coordinates(question: GaussianQuestion, is_centred: bool = True) -> Array:
    if is_centred:
        return np.asarray(_model(question).transform(question.queries))
    return np.asarray(_coordinates(question) - _model(question).transform(np.zeros((1, question.queries.width))))


@remembered
def _allowances(question: GaussianQuestion, precision: Precision) -> tuple[float, float]:
    """Give the allowance of the whitening, and that of the whitened between-class scatter."""
    errors, largest = errors_of(question, precision), _spreads(question).max(initial=0)
    of_means, of_whitening = errors.inverses[0].whitened_size(errors.mean_errors).max(), errors.whitened_error()
    return SAFETY * of_whitening, SAFETY * (2 * np.sqrt(largest) * of_means + largest * of_whitening)


class _AlongDirections(Values[GaussianQuestion]):
    """Libraries differ in how many directions they keep, so any number up to that of the features is taken."""

    def applies(self, question: Question) -> bool:
        return isinstance(question, GaussianQuestion) and question.is_lda and not question.truth.is_singular

    def conventions(self, question: GaussianQuestion) -> list[str]:
        return question.decision_conventions()

    def _shaped(self, values: Any, question: GaussianQuestion, *leading: int) -> Array:
        count = len(_spreads(question))
        if not count:
            raise Undefined("the class means are all equal, so there are no directions")
        most, shape = max(question.queries.width, len(question.classes) - 1), plain_array(values, self.name).shape
        if len(shape) == len(leading) + 1 and 1 <= shape[-1] <= most:
            count = shape[-1]
        shapes = [(*leading, count), leading] if leading and shape == leading else [(*leading, count)]
        return shaped(values, self.name, shapes).reshape(*leading, -1)


class Coordinates(_AlongDirections):
    """Up to each direction's sign, and a turn where spreads are equal; about the centre, or about 0."""

    name, noun, methods = "coordinates", "coordinate", ("transform",)

    def measure(self, question: GaussianQuestion) -> str:
        return "{} times the distance from the centre"

    def read(self, values: Any, question: GaussianQuestion) -> Answer:
        array, count = self._shaped(values, question, len(question.queries)), len(_spreads(question))
        answer = Answer.of_numbers(array[:, :count], self.name)
        if array.shape[1] > count:
            return replace(answer, left_out=f"coordinates past the {count} that the class means span")
        if array.shape[1] < count:
            return replace(answer, left_out=f"coordinates past the first {array.shape[1]}, which it does not give")
        return answer

    def true_values(self, question: GaussianQuestion) -> TrueValues:
        return Quotients(_coordinates(question))

    def _form(self, question: GaussianQuestion, theirs: Array, precision: Precision) -> tuple[Eigenspaces, bool]:
        """Give the turns that are free, and whether their coordinates are about the centre. The first rows tell."""
        spreads, first = _spreads(question), theirs[:_TELLING_ROWS]
        errors = np.full(len(spreads), _allowances(question, precision)[1])
        has_null_space = len(spreads) < question.queries.width
        eigenspaces = Eigenspaces.of(spreads, errors, precision.coarsest * spreads.max(), has_null_space)

        def misfit(is_centred: bool) -> float:
            true = _coordinates(question, is_centred)[:_TELLING_ROWS]
            return float(np.nansum(abs(eigenspaces.turned(true, first) - first)))

        is_centred = misfit(True) <= misfit(False)
        return eigenspaces.suited_to(_coordinates(question, is_centred)[:_TELLING_ROWS], first), is_centred

    def in_their_form(self, question: GaussianQuestion, answers: Answers, precision: Precision) -> TrueValues:
        theirs = answers[self.name].values
        eigenspaces, is_centred = self._form(question, theirs, precision)
        return Quotients(eigenspaces.turned(_coordinates(question, is_centred), theirs))

    def allowance(
        self, question: GaussianQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        errors = errors_of(question, precision)
        eigenspaces, is_centred = self._form(question, answers[self.name].values, precision)
        points, inverse = errors.points(question.queries[rows]), errors.inverses[0]
        from_centre, from_zero = (
            np.sqrt(abs(np.einsum("ij,ij->i", v, inverse(v)))) for v in (points - errors.centre, points + errors.origin)
        )
        angles = _allowances(question, precision)[0] + eigenspaces.angles[: true.shape[1]]
        moved = inverse.whitened_size(
            precision.data_unit * abs(points + errors.origin) + errors.mean_errors.max(axis=0)
        )
        amounts = np.outer(from_centre if is_centred else from_zero, angles) + SAFETY * moved[:, None]
        to_near_class = np.sqrt(2 * half_squared_distances(question, precision, rows).min(axis=1))
        return Allowance(amounts, np.maximum(from_centre, 1)[:, None], np.maximum(to_near_class, 1)[:, None])


class SpreadShares(_AlongDirections):
    name, noun, attributes = "spread_shares", "spread_shares", ("explained_variance_ratio_",)

    def measure(self, question: GaussianQuestion) -> str:
        return "{}"

    def arranged(self, values: Any, question: GaussianQuestion) -> Array:
        return self._shaped(values, question)

    def true_values(self, question: GaussianQuestion) -> TrueValues:
        return Quotients(_model(question).explained_variance_ratio_)

    def in_their_form(self, question: GaussianQuestion, answers: Answers, precision: Precision) -> TrueValues:
        count = len(answers[self.name].values)
        return Quotients(np.pad(_model(question).explained_variance_ratio_, (0, count))[:count])

    def allowance(
        self, question: GaussianQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        return Allowance(np.array(2 * _allowances(question, precision)[1] / _spreads(question).mean()))
