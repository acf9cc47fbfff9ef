"""Labels. One is exact if it is admissible."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from ...errors import InputError
from ...exact.ieee import quietly
from ...exact.number import Array
from ...inputs.labels import indices_among, label_array, plain_label
from ..answers import Answer, Answers
from ..precision import Precision
from ..questions import GaussianQuestion, ModelQuestion, Question
from ..tolerances import Tolerance
from ..truth import ModelTruth
from ..values import ROUGH, in_blocks
from ..verdicts import Comparison, Mistake, Standard, Verdict
from .base import Quantity
from .probabilities import STRICTNESS, posterior_allowances
from .scores import errors_of, half_squared_distances, score_allowances

_Asked = TypeVar("_Asked", bound=ModelQuestion[ModelTruth])


class Labels(Quantity[_Asked]):
    """The labels of any classifier. In the methods below, `labels` holds for each of the `rows` a class's place."""

    name, noun, decisions, methods = "labels", "label", "labels", ("predict",)

    def conventions(self, question: _Asked) -> list[str]:
        return question.decision_conventions()

    def read(self, values: Any, question: _Asked) -> Answer:
        labels = label_array(values, self.name, len(question.queries))
        try:
            set(labels.tolist() if labels.dtype == object else ())
        except TypeError as error:
            raise InputError(f"labels must be hashable: {error}") from None
        return Answer(labels)

    @abstractmethod
    def margin_name(self, question: _Asked) -> str:
        """Say what a label loses in."""

    @abstractmethod
    def margins(self, question: _Asked, rows: Array, labels: Array) -> Array:
        """Give by how much some labels lose."""

    @abstractmethod
    def graded(
        self, question: _Asked, answers: Answers, standard: Standard, rows: Array, labels: Array
    ) -> tuple[Array, Array]:
        """Give the verdicts on some labels that are not admissible, and their margins as shares of `measure`."""

    @abstractmethod
    def measure(self, question: _Asked) -> str: ...

    @abstractmethod
    def resolution(self, question: _Asked, answers: Answers, standard: Standard, rows: Array) -> float: ...

    @abstractmethod
    def tolerable(self, question: _Asked, precision: Precision) -> Array:
        """Mark for each query the classes that pass as rounding."""

    @quietly
    def compare(self, question: _Asked, answers: Answers, standard: Standard) -> Comparison:
        theirs, admissible, classes = answers[self.name].values, question.truth.admissible, question.classes
        labels, width = indices_among(classes, theirs), len(classes) + question.queries.width
        verdicts = np.where(labels >= 0, Verdict.EXACT, Verdict.WRONG)
        margins, shares = np.where(labels >= 0, 0.0, np.nan), np.full(len(labels), np.nan)
        for rows in in_blocks(np.flatnonzero((labels >= 0) & ~admissible[np.arange(len(labels)), labels]), width):
            verdicts[rows], shares[rows] = self.graded(question, answers, standard, rows, labels[rows])
            margins[rows] = self.margins(question, rows, labels[rows])

        def mistake(row: int) -> Mistake:
            label, right = plain_label(theirs[[row]].tolist()[0]), classes[admissible[row]].tolist()
            margin = None if labels[row] < 0 else float(margins[row])
            reason = "that is not a class" if margin is None else f"{self.margin_name(question)} margin {margin:.3g}"
            text = f"answered {label!r}, should be {' or '.join(map(repr, right))}: {reason}"
            return Mistake(row, self.noun, label, right, margin, text=text)

        @quietly
        def resolution(rows: Array) -> float:
            return max(self.resolution(question, answers, standard, block) for block in in_blocks(rows, width))

        full_ties = int(admissible.all(axis=1).sum()) if len(classes) > 1 else 0
        return Comparison(
            verdicts,
            margins,
            shares,
            self.measure(question),
            describe=lambda rows: list(map(mistake, rows.tolist())),
            resolution=resolution,
            unit=f"{{}} in {self.margin_name(question)}",
            facts={"full_ties": full_ties},
        )

    def expected(self, question: _Asked) -> dict[str, Any]:
        admissible = [question.classes[marks].tolist() for marks in question.truth.admissible]
        return {"classes": question.classes.tolist(), "admissible": admissible}

    @quietly
    def allowed(self, question: _Asked, precision: Precision) -> dict[str, Any]:
        further = self.tolerable(question, precision) & ~question.truth.admissible
        rows = np.flatnonzero(further.any(axis=1))
        return {"tolerable": {str(row): question.classes[further[row]].tolist() for row in rows}}


@dataclass(frozen=True, eq=False)
class Losses:
    """For some queries and each class: by how much it loses, and how much of that rounding explains.

    `stakes` is the size of which a margin has to be a small share, to pass as rounding or be only imprecise.
    """

    margins: Array
    allowances: Array
    stakes: Array | float = 1.0
    strictness: float = 1

    def passing(self, precision: Precision) -> Array:
        return np.asarray(
            np.minimum(self.allowances, self.strictness * precision.coarsest * self.stakes + precision.smallest)
        )

    def verdicts(self, precision: Precision, allows_rounding: bool = True) -> Array:
        verdicts = np.where(self.margins <= precision.imprecise * self.stakes, Verdict.IMPRECISE, Verdict.WRONG)
        if allows_rounding:
            verdicts[self.margins <= self.allowances] = Verdict.INCONCLUSIVE
            verdicts[self.margins <= self.passing(precision)] = Verdict.ROUNDING
        return verdicts


class GaussianLabels(Labels[GaussianQuestion]):
    """The labels of minimum distance, LDA and QDA."""

    @abstractmethod
    def losses(self, question: GaussianQuestion, precision: Precision, rows: Array) -> Losses: ...

    @abstractmethod
    def deciding_values(self, question: GaussianQuestion) -> dict[str, str]:
        """Map each quantity whose tolerance counts for the labels to the true values that it is applied to."""

    @abstractmethod
    def could_win(
        self, question: GaussianQuestion, name: str, tolerance: Tolerance, rows: Array, labels: Array
    ) -> Array:
        """Tell whether some labels win or draw, for some values of this name that are within the tolerance."""

    def _tolerances(self, question: GaussianQuestion, standard: Standard) -> list[tuple[str, Tolerance]]:
        deciding = self.deciding_values(question)
        stated = [
            (values, standard.tolerances[name]) for name, values in deciding.items() if name in standard.tolerances
        ]
        return list(dict.fromkeys(stated))

    def graded(
        self, question: GaussianQuestion, answers: Answers, standard: Standard, rows: Array, labels: Array
    ) -> tuple[Array, Array]:
        verdicts, shares = np.full(len(rows), Verdict.TOLERATED), np.full(len(rows), np.nan)
        tolerances, left = self._tolerances(question, standard), np.arange(len(rows))
        for name, tolerance in tolerances:
            left = left[~self.could_win(question, name, tolerance, rows[left], labels[left])] if len(left) else left
        if len(left):
            losses, own = self.losses(question, standard.precision, rows[left]), (np.arange(len(left)), labels[left])
            allows_rounding = standard.keeps_allowances or not tolerances
            verdicts[left], shares[left] = (
                losses.verdicts(standard.precision, allows_rounding)[own],
                losses.margins[own],
            )
        return verdicts, shares

    def resolution(self, question: GaussianQuestion, answers: Answers, standard: Standard, rows: Array) -> float:
        # Only a class that loses narrowly, or the next best, could be answered unnoticed.
        losses = self.losses(question, standard.precision, rows)
        is_leader = np.arange(len(question.classes)) == question.truth.leaders[rows, None]
        rivals = np.where(is_leader, np.inf, losses.margins)
        matters = (losses.margins <= losses.allowances) | (rivals == rivals.min(axis=1, keepdims=True))
        return float(np.where(matters, losses.passing(standard.precision), 0).max())

    def _rounding_verdicts(self, question: GaussianQuestion, precision: Precision) -> Array:
        return self.losses(question, precision, np.arange(len(question.queries))).verdicts(precision)

    def tolerable(self, question: GaussianQuestion, precision: Precision) -> Array:
        return np.asarray(self._rounding_verdicts(question, precision) == Verdict.ROUNDING)

    @quietly
    def coarseness(self, question: GaussianQuestion, precision: Precision) -> Array:
        is_open = (self._rounding_verdicts(question, precision) == Verdict.INCONCLUSIVE) & ~question.truth.admissible
        return np.where(is_open.any(axis=1), np.inf, 0)


class HighestScores(GaussianLabels):
    """The labels without costs. Rounding explains one that loses by less than its allowance and the leader's."""

    def applies(self, question: Question) -> bool:
        return isinstance(question, GaussianQuestion) and question.truth.costs is None

    def margin_name(self, question: GaussianQuestion) -> str:
        return "score"

    def measure(self, question: GaussianQuestion) -> str:
        return "{} times the score" if question.scores_are_distances else "{} in log-odds"

    def margins(self, question: GaussianQuestion, rows: Array, labels: Array) -> Array:
        differences = question.truth.values("score_differences").enclose(rows, 0, ROUGH**2).mid
        return np.asarray(0 - differences[np.arange(len(rows)), labels])

    def losses(self, question: GaussianQuestion, precision: Precision, rows: Array) -> Losses:
        allowances = score_allowances(question, precision, rows)[0]
        allowances = allowances + np.take_along_axis(allowances, question.truth.leaders[rows, None], axis=1)
        margins = question.truth.rough_margins(rows, errors_of(question, precision).score_exponent)
        if question.scores_are_distances:
            scale = half_squared_distances(question, precision, rows).min(axis=1, keepdims=True)
            margins, allowances = (np.nan_to_num(each / scale, posinf=np.inf) for each in (margins, allowances))
        return Losses(margins, allowances)

    def deciding_values(self, question: GaussianQuestion) -> dict[str, str]:
        if question.scores_are_distances:  # its probabilities depend on the data's unit, so they decide nothing
            return {"labels": "scores", "scores": "scores"}
        # Log-probabilities are scores too, and unlike other scores they have no offset that could be huge.
        by_logs = dict.fromkeys(["log_probabilities", "scores"], "log_probabilities")
        return {"labels": "probabilities", "probabilities": "probabilities", **by_logs}

    def could_win(
        self, question: GaussianQuestion, name: str, tolerance: Tolerance, rows: Array, labels: Array
    ) -> Array:
        columns = np.column_stack([question.truth.leaders[rows], labels])
        return tolerance.could_cancel(question.truth.values(name), rows, columns, np.array([1, -1]))


class LeastCosts(GaussianLabels):
    """The labels under costs. Rounding explains one whose extra cost the posteriors' errors can make up."""

    def applies(self, question: Question) -> bool:
        return isinstance(question, GaussianQuestion) and question.truth.costs is not None

    def margin_name(self, question: GaussianQuestion) -> str:
        return "expected cost"

    def measure(self, question: GaussianQuestion) -> str:
        return "{} times the range of costs"

    def margins(self, question: GaussianQuestion, rows: Array, labels: Array) -> Array:
        costs, true = _costs(question).astype(float), question.truth.values("probabilities").enclose(rows).mid
        extras = costs[:, labels] - costs[:, question.truth.leaders[rows]]
        return np.asarray(np.maximum((true * extras.T).sum(axis=1), 0))

    def losses(self, question: GaussianQuestion, precision: Precision, rows: Array) -> Losses:
        costs, leaders = _costs(question).astype(float), question.truth.leaders[rows]
        costs = costs / (np.ptp(costs) or 1)
        true = question.truth.values("probabilities").enclose(rows).mid
        errors, expected = posterior_allowances(question, precision, rows, true).clip(max=1), true @ abs(costs)
        margins, allowances = np.zeros((2, *true.shape))
        for leader in np.unique(leaders):
            own, extras = leaders == leader, costs - costs[:, [leader]]
            margins[own] = true[own] @ extras
            allowances[own] = errors[own] @ abs(extras) + 4 * precision.unit * expected[own]
        # One huge cost that is not at stake must not excuse the choice among the others.
        stakes = np.minimum(expected + np.take_along_axis(expected, leaders[:, None], axis=1), 1)
        return Losses(margins, allowances, stakes, STRICTNESS)

    def deciding_values(self, question: GaussianQuestion) -> dict[str, str]:
        return {"labels": "probabilities", "probabilities": "probabilities"}

    def could_win(
        self, question: GaussianQuestion, name: str, tolerance: Tolerance, rows: Array, labels: Array
    ) -> Array:
        """A label passes unless some other answer is cheaper for all probabilities within the tolerance."""
        costs, true, could = _costs(question), question.truth.values(name), np.ones(len(rows), dtype=bool)
        for rival in range(len(costs)):
            if len(left := np.flatnonzero(could & (labels != rival))):
                columns = np.broadcast_to(np.arange(len(costs)), (len(left), len(costs)))
                extras = (costs - costs[:, [rival]]).T[labels[left]]
                could[left] = tolerance.could_cancel(true, rows[left], columns, extras)
        return could


def _costs(question: GaussianQuestion) -> Array:
    assert question.truth.costs is not None
    return np.asarray(question.truth.costs)
