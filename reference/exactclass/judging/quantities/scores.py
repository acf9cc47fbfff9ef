"""The scores of minimum distance, LDA and QDA."""

import numpy as np

from ...exact.number import Array
from ..allowances import SAFETY, Allowance
from ..allowances.gaussians import GaussianErrors
from ..answers import Answers
from ..derived import Second
from ..precision import Precision
from ..questions import GaussianQuestion, Question, remembered
from ..truth import TrueValues
from .base import UpToAnOffset
from .classes import ClassColumns


@remembered
def errors_of(question: GaussianQuestion, precision: Precision) -> GaussianErrors:
    return GaussianErrors(question.truth.gaussians, precision)


def score_allowances(question: GaussianQuestion, precision: Precision, rows: Array) -> tuple[Array, Array]:
    """Give for some queries each class's allowance and the size of its score, both times 2^score_exponent."""
    errors = errors_of(question, precision)
    typical, sizes = errors.of_scores(errors.points(question.queries[rows]))
    factor = question.truth.score_factor
    return np.nan_to_num(factor * SAFETY * typical, nan=np.inf, posinf=np.inf), factor * sizes


def half_squared_distances(question: GaussianQuestion, precision: Precision, rows: Array) -> Array:
    """Give what an error in each score of minimum distance is measured against, times 2^score_exponent."""
    errors = errors_of(question, precision)
    return errors.half_squared_distances(errors.points(question.queries[rows]))


class Scores(UpToAnOffset[GaussianQuestion], ClassColumns[GaussianQuestion]):
    name, noun = "scores", "score"
    methods = ("decision_function", "predict_joint_log_proba", "scores")

    def applies(self, question: Question) -> bool:
        return isinstance(question, GaussianQuestion)

    def conventions(self, question: GaussianQuestion) -> list[str]:
        return question.scoring_conventions()

    def measure(self, question: GaussianQuestion) -> str:
        return (
            "{} times the score" if question.scoring.scores_are_distances else "{} times the log-odds (or 1, if larger)"
        )

    def true_values(self, question: GaussianQuestion) -> TrueValues:
        return question.scoring.truth.values("scores")

    def differences(self, question: GaussianQuestion, theirs: Array) -> tuple[TrueValues, Array | None]:
        truth = question.scoring.truth
        if theirs.shape[1] < len(question.classes):
            return Second(truth.values("score_differences"), axis=1, is_lead=True), None
        return truth.values("score_differences"), np.take_along_axis(theirs, truth.leaders[:, None], axis=1)

    def allowance(
        self, question: GaussianQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        question, theirs = question.scoring, answers[self.name].values[rows]
        exponent, leaders = -errors_of(question, precision).score_exponent, question.truth.leaders[rows, None]
        amounts = np.ldexp(score_allowances(question, precision, rows)[0], exponent)
        if question.scores_are_distances:
            scale = np.ldexp(half_squared_distances(question, precision, rows), exponent)
        else:
            scale = np.maximum(abs(true - np.take_along_axis(true, leaders % true.shape[1], axis=1)), 1)
        if theirs.shape[1] < len(question.classes):
            scale = scale.max(axis=1, keepdims=True) if question.scores_are_distances else np.maximum(abs(true), 1)
            return Allowance(amounts.sum(axis=1, keepdims=True), scale)
        # Their own offset is rounded with each score.
        of_offset = SAFETY * precision.unit * abs(np.nan_to_num(np.take_along_axis(theirs, leaders, axis=1)))
        return Allowance(amounts + np.take_along_axis(amounts, leaders, axis=1) + of_offset, scale)
