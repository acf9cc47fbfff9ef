"""Posterior probabilities and their logs."""

import numpy as np

from ...exact.number import Array
from ..allowances import Allowance
from ..allowances.sums import sum_of_others
from ..answers import Answers
from ..precision import Precision
from ..questions import GaussianQuestion, Question
from ..truth import TrueValues
from ..values import ROUGH
from .classes import ClassColumns, given_columns
from .scores import errors_of, score_allowances

# In a probability, an error can pass as rounding only up to this share of what can in other values.
STRICTNESS = 1 / 5
# An allowance on a score above this could bring back a probability that underflowed.
_REVIVING = 100
# No type rounds a probability further out of its range than this.
_MOST_OVERSHOOT = 2.0**-7


def _movement(question: GaussianQuestion, precision: Precision, rows: Array, logs: Array) -> tuple[Array, Array, Array]:
    """Give the true logs, by how much the scores' errors can move them, and what normalising adds to any error.

    If each score moves by at most a, then log P_k moves by at most log(1 + Σ_{j ≠ k} P_j·(exp(a_j + a_k) − 1)).
    """
    exponent = -errors_of(question, precision).score_exponent
    allowances, sizes = (np.ldexp(part, exponent) for part in score_allowances(question, precision, rows))
    if len(lost := np.flatnonzero(np.isinf(logs).any(axis=1) & (allowances.max(axis=1) > _REVIVING))):
        logs = logs.copy()
        logs[lost] = question.truth.values("log_probabilities").enclose(rows[lost], 0, ROUGH).mid
    raised = np.exp(logs + allowances)
    moved = np.log1p(np.expm1(allowances) * sum_of_others(raised) + sum_of_others(-raised * np.expm1(-allowances)))
    if not np.isfinite(moved).all():
        # The same, for terms that overflow: each of the others is at most the largest of them.
        ordered = np.sort(logs + allowances, axis=1)
        largest, next_largest = ordered[:, -1:], ordered[:, -2:][:, :1]
        others = np.where(logs + allowances == largest, next_largest, largest) + np.log(logs.shape[1])
        moved = np.where(np.isfinite(moved), moved, np.logaddexp(0, others + allowances))
    # Normalising by log-sum-exp rounds at the size of the leading score, even where that class is near certain.
    leading = np.take_along_axis(sizes, logs.argmax(axis=1)[:, None], axis=1)
    return logs, moved, 2 * (precision.unit * (4 + 2 * leading) + precision.sum_unit * 2 * np.sqrt(logs.shape[1]))


def posterior_allowances(
    question: GaussianQuestion, precision: Precision, rows: Array, true: Array | None = None
) -> Array:
    """Give the allowance of each class's probability. `true` may bring their rough values."""
    if true is None or true.shape[1] < len(question.classes):
        true = question.truth.values("probabilities").enclose(rows, 0, ROUGH).mid
    logs, moved, of_normalising = _movement(question, precision, rows, np.log(true))
    return np.asarray(
        np.nan_to_num(-np.exp(logs + moved) * np.expm1(-moved), nan=np.inf, posinf=np.inf) + of_normalising
    )


class Probabilities(ClassColumns[GaussianQuestion]):
    name, noun, methods = "probabilities", "probability", ("predict_proba",)
    least_size, strictness = 1, STRICTNESS

    def applies(self, question: Question) -> bool:
        return isinstance(question, GaussianQuestion)

    def conventions(self, question: GaussianQuestion) -> list[str]:
        return question.scoring_conventions()

    def measure(self, question: GaussianQuestion) -> str:
        return "{}"

    def of_other_class(self, values: Array) -> Array | None:
        return 1 - values

    def true_values(self, question: GaussianQuestion) -> TrueValues:
        return question.scoring.truth.values(self.name)

    def allowance(
        self, question: GaussianQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        return Allowance(given_columns(posterior_allowances(question.scoring, precision, rows, true), true))

    def impossible(self, question: GaussianQuestion, theirs: Array) -> Array:
        return np.asarray((theirs < -_MOST_OVERSHOOT) | (theirs > 1 + _MOST_OVERSHOOT))


class LogProbabilities(Probabilities):
    name, noun, methods = "log_probabilities", "log-probability", ("predict_log_proba",)
    strictness = 1

    def measure(self, question: GaussianQuestion) -> str:
        return "{} times the true value (or 1, if larger)"

    def of_other_class(self, values: Array) -> None:
        """A log that is rounded to 0 says nothing of the other."""

    def allowance(
        self, question: GaussianQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        is_whole = true.shape[1] == len(question.classes)
        logs = true if is_whole else self.true_values(question).enclose(rows, 0, ROUGH).mid
        logs, moved, of_normalising = _movement(question.scoring, precision, rows, logs)
        amounts = moved + of_normalising + 4 * precision.unit * abs(logs)
        return Allowance(given_columns(amounts, true), np.maximum(abs(true), 1))

    def impossible(self, question: GaussianQuestion, theirs: Array) -> Array:
        return np.asarray(theirs > _MOST_OVERSHOOT)
