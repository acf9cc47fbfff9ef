"""Whether labels follow from the implementation's own probabilities, and the costs."""

from typing import Any

import numpy as np

from ...exact.ieee import quietly
from ...exact.number import Array
from ...inputs.labels import indices_among
from ..answers import Answer, Answers
from ..questions import GaussianQuestion, ModelQuestion, Question
from ..truth import ModelTruth
from ..verdicts import Comparison, Mistake, Standard, Verdict
from .base import Quantity
from .classes import both_columns
from .probabilities import STRICTNESS, posterior_allowances


class Agreement(Quantity[ModelQuestion[ModelTruth]]):
    name, noun, follows = "agreement", "agreement", ("probabilities", "log_probabilities")

    def applies(self, question: Question) -> bool:
        return isinstance(question, ModelQuestion) and question.is_classifier

    def read(self, values: Any, question: ModelQuestion[ModelTruth]) -> Answer:
        raise NotImplementedError("agreement is no answer of its own")

    def _probabilities(self, answers: Answers, standard: Standard, class_count: int) -> tuple[Array, Array]:
        """Give their probabilities, and how far each may be from the one that their label was decided by."""
        name = next(name for name in self.follows if name in answers)
        answer, tolerance = answers[name], standard.tolerance(name)
        theirs, errors = answer.values, np.full(answer.values.shape, 4 * standard.precision.unit)
        if answer.printed is not None:
            errors += answer.printed
        if tolerance:  # both may be off the truth by that
            errors += 2 * tolerance.at(theirs)
        if name == "log_probabilities":
            theirs = np.exp(theirs)
            errors = np.nan_to_num(theirs * np.expm1(errors)) + 4 * standard.precision.unit
        theirs = both_columns(theirs, class_count)
        return theirs, np.broadcast_to(errors, theirs.shape)

    @quietly
    def compare(self, question: ModelQuestion[ModelTruth], answers: Answers, standard: Standard) -> Comparison:
        precision, labels = standard.precision, indices_among(question.classes, answers["labels"].values)
        theirs, errors = self._probabilities(answers, standard, len(question.classes))
        costs = question.truth.costs if isinstance(question, GaussianQuestion) else None
        gains = None if costs is None else -costs.astype(float)
        merits = theirs if gains is None else theirs @ gains

        def losing(rows: Array, errors: Array) -> Array:
            """Keep the rows in which the label loses, however each probability is moved by its error."""
            blur, own = errors if gains is None else errors @ abs(gains), (np.arange(len(rows)), labels[rows])
            return np.asarray(rows[(merits[rows] + blur)[own] < (merits[rows] - blur).max(axis=1)])

        rows = np.flatnonzero(labels >= 0)
        rows = losing(rows, errors[rows])
        if len(rows) and isinstance(question, GaussianQuestion):
            # Labels and probabilities may be worked out apart, each with its own rounding.
            apart = np.fmin(posterior_allowances(question.scoring, precision, rows), STRICTNESS * precision.coarsest)
            rows = losing(rows, errors[rows] + apart / 2)
        elif len(rows):
            # Averaged over the choices among tied rows, a class can have the largest share and yet never win.
            averages = question.truth.values("probabilities").enclose(rows).mid
            is_average = (abs(theirs[rows] - averages) <= errors[rows]).all(axis=1)
            best = np.where(question.truth.admissible[rows], theirs[rows], 0).max(axis=1)
            rows = rows[~(is_average & (theirs[rows, labels[rows]] + 2 * errors[rows, 0] >= best))]

        verdicts, gaps = np.full(len(theirs), Verdict.EXACT), np.zeros(len(theirs))
        verdicts[rows], gaps[rows] = Verdict.IMPRECISE, merits[rows].max(axis=1) - merits[rows, labels[rows]]
        verdicts[losing(rows, errors[rows] + precision.imprecise / 2)] = Verdict.WRONG

        def mistake(row: int) -> Mistake:
            label, favourite = question.classes[[labels[row], merits[row].argmax()]].tolist()
            basis = "probabilities" if gains is None else "probabilities and the costs"
            text = f"answered {label!r}, but its own {basis} favour {favourite!r}, by {gaps[row]:.3g}"
            return Mistake(row, self.noun, label, [favourite], float(gaps[row]), text=text)

        return Comparison(verdicts, gaps, gaps, "{}", lambda rows: list(map(mistake, rows.tolist())), lambda _: 0)
