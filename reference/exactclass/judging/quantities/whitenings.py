"""Whitenings, and the axes of a contour."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from ...exact.ieee import quietly
from ...exact.number import Array
from ...inputs import numbers
from ...models.functions import estimation
from ...models.functions.whitening import Contour, contour, whitening_matrix
from .. import truth
from ..allowances import SAFETY, Allowance
from ..allowances.gaussians import GaussianErrors
from ..allowances.sums import walk
from ..answers import Answer, Answers, shaped
from ..derived import Quotients
from ..precision import Precision
from ..questions import FunctionQuestion, Question, remembered
from ..tolerances import Tolerance
from ..truth import Gaussians, TrueValues
from ..values import Target, Wording, compare_values, with_last_rounding
from ..verdicts import Comparison, Standard
from .axes import Eigenspaces
from .base import Quantity
from .functions import FunctionValues

_ROWS_FOR_A_TYPICAL_ONE = 1000


@remembered
def _covariance(question: FunctionQuestion) -> Any:
    source = question.estimated_from
    if source is None:
        return question.options["covariance"]
    return estimation.covariance(source, question.choice("unbiased"), exact=True)


@remembered
def _gaussian(question: FunctionQuestion) -> Gaussians:
    covariance, source = truth.one_covariance(_covariance(question)), question.estimated_from
    zeros, groups = np.zeros(len(covariance.exponents)), None if source is None else truth.rows_by_class(source)
    return Gaussians(zeros, covariance.exponents, zeros[None], np.ones(1), [covariance], groups)


def _deviations(question: FunctionQuestion) -> Array:
    (covariance,) = _gaussian(question).covariances
    return np.asarray(np.ldexp(covariance.deviations, -covariance.exponents))


@remembered
def _allowance(question: FunctionQuestion, precision: Precision) -> float:
    """Give by how much an entry of WΣWᵀ may be off. Making W orthogonal takes sums of p terms too."""
    error = GaussianErrors(_gaussian(question), precision).whitened_error()
    error += precision.sum_unit * walk(len(_deviations(question)))
    return float(SAFETY * error) if error < 0.5 else np.inf


@remembered
def _matrix(question: FunctionQuestion) -> Array:
    """Give the whitening of the kind that is asked for."""
    return whitening_matrix(_covariance(question), question.given["kind"])[_order_of_axes(question)]


def _is_pca(question: FunctionQuestion) -> bool:
    return str(question.given.get("kind")).startswith("pca")


def _order_of_axes(question: FunctionQuestion) -> slice:
    return slice(None, None, -1 if _is_pca(question) and question.choice("axes") == "ascending" else 1)


def _turned_to(question: FunctionQuestion, theirs: Array, precision: Precision) -> tuple[Array, Array]:
    """Give the true W with the signs and turns of theirs, and how far rounding can turn each of its rows."""
    true, order = _matrix(question), _order_of_axes(question)
    if not _is_pca(question):
        return true, np.zeros(len(true))
    deviations = _deviations(question)
    lengths = np.hypot.reduce(true[order] * (deviations if question.given["kind"] == "pca-cor" else 1), 1, initial=0)
    variances = (lengths.min() / lengths) ** 2
    eigenspaces = Eigenspaces.of(variances, _allowance(question, precision) * variances, precision.coarsest * variances)
    columns = true[order].T, theirs[order].T, deviations[:, None]
    eigenspaces = eigenspaces.suited_to(*columns)
    return eigenspaces.turned(*columns).T[order], eigenspaces.angles[order]


def fitted_map(X: Any, output: Array) -> Array:
    """Give the linear map that fits some output best, by least squares with one step of refinement."""
    rows = numbers.samples(X).floats.astype(np.float64)
    rows, output = rows - rows.mean(axis=0), output - output.mean(axis=0)
    rows -= rows.mean(axis=0)  # what the first mean lost
    units = 1 / abs(rows).max(axis=0)
    inverse = np.linalg.pinv(rows * units, 0)
    solution = inverse @ output
    solution += inverse @ (output - rows * units @ solution)
    return np.asarray(solution.T * units)


@dataclass(frozen=True, eq=False)
class _Part:
    """One array that has to be right, for a whitening to be."""

    noun: str
    measure: str
    answer: Answer
    true: Array
    allowance: Allowance
    is_identity: bool = False

    def compared(self, standard: Standard, tolerance: Tolerance | None) -> Comparison:
        if tolerance and self.is_identity:  # every entry of I has the size 1
            tolerance = Tolerance(tolerance.atol + tolerance.rtol, Fraction(0))
        whole = Allowance(np.broadcast_to(self.allowance.amount, self.true.shape), self.allowance.scale)
        target = Target(Quotients(self.true), lambda rows, _: whole[rows])
        unit = self.measure if self.is_identity else "{}"
        wording = Wording(self.noun, self.measure, lambda row, at: (f"{self.noun}[{row}, {at[0]}]", at[0]), unit)
        return compare_values(self.answer, target, standard, tolerance, wording)


def _identity(question: FunctionQuestion, precision: Precision, noun: str, answer: Answer) -> _Part:
    allowance = Allowance(np.array(_allowance(question, precision)))
    return _Part(noun, f"{{}} in {noun}", answer, np.eye(len(answer.values)), allowance, is_identity=True)


def _of_one_kind(question: FunctionQuestion, precision: Precision, answer: Answer) -> _Part:
    """Any whitening is QW for an orthogonal Q. Rounding keeps Q near I, but may turn PCA's axes."""
    true, angles = _turned_to(question, answer.values, precision)
    lengths = np.hypot.reduce(true, axis=0, initial=0)
    allowance = Allowance((2 * _allowance(question, precision) + angles[:, None]) * lengths, lengths)
    return _Part("W", "{} times its column's length", answer, true, allowance)


def _product(answer: Answer, values: Array, blur: float) -> Answer:
    """Give a product of two whitened vectors. Printing moves each by `blur`, and so the product by twice that."""
    printed = None if answer.printed is None else np.full(values.shape, 2 * blur)
    return replace(answer, values=values, written=None, printed=printed)


def _parts_of_a_matrix(question: FunctionQuestion, precision: Precision, answer: Answer) -> list[_Part]:
    blur = 0 if answer.printed is None else np.max(answer.printed @ _deviations(question))
    product = _product(answer, truth.whitened_covariance(answer.values, _covariance(question)), blur)
    parts = [_identity(question, precision, "WΣWᵀ", product)]
    return [*parts, _of_one_kind(question, precision, answer)] if "kind" in question.given else parts


def _parts_of_rows(question: FunctionQuestion, precision: Precision, answer: Answer) -> list[_Part]:
    """Whitened rows are all the image of X under one map. Their covariance alone would hide a wrong row among many."""
    output, rows = answer.values, numbers.samples(question.estimated_from).floats.astype(np.float64)
    matrix, angles = fitted_map(rows, output), np.zeros(1)
    if "kind" in question.given:
        matrix, angles = _turned_to(question, matrix, precision)
    mapped, terms = (rows - rows.mean(axis=0)) @ matrix.T, abs(rows) @ abs(matrix.T)
    lengths = np.maximum(np.hypot.reduce(mapped, axis=1, initial=0, keepdims=True), 1)
    # Each row is rounded and multiplied out. The fitted map carries a typical row's errors to all the others.
    share = SAFETY * precision.data_unit + 2 * precision.sum_unit * np.sqrt(rows.shape[1])
    of_terms = share * (terms + terms[:_ROWS_FOR_A_TYPICAL_ONE].mean(axis=0))
    # Householder's QR takes the first p rows of Q from numbers near 1, and whitening multiplies Q by √N.
    of_terms[: rows.shape[1]] += SAFETY * precision.unit * np.sqrt(len(rows))
    allowance = Allowance(of_terms + (2 * _allowance(question, precision) + angles) * lengths, lengths)

    blur = 0 if answer.printed is None else answer.printed.max()
    covariance = _product(answer, estimation.covariance(output, question.choice("unbiased")), blur)
    on_one_map = replace(_product(answer, output, blur), written=answer.written)
    true = mapped + np.median(output - mapped, axis=0)
    return [
        _identity(question, precision, "the output's covariance", covariance),
        _Part("the output", "{} times a whitened row's length (or 1, if larger)", on_one_map, true, allowance),
    ]


class WhiteningValues(Quantity[FunctionQuestion]):
    """A matrix W, or the whitened rows that Σ came from. Any whitening is right unless a kind is named."""

    name, noun = "values", "whitening"

    def applies(self, question: Question) -> bool:
        return isinstance(question, FunctionQuestion) and question.function is whitening_matrix

    @property
    def is_per_query(self) -> bool:
        return False

    def conventions(self, question: FunctionQuestion) -> list[str]:
        names = [] if question.estimated_from is None else ["unbiased"]
        return [*names, "axes"] if _is_pca(question) else names

    def read(self, values: Any, question: FunctionQuestion) -> Answer:
        width, source = len(_deviations(question)), question.estimated_from
        shapes = [(width, width)] if source is None else [(width, width), (len(source), width)]
        return Answer.of_numbers(shaped(values, self.name, shapes), self.name)

    @quietly
    def compare(self, question: FunctionQuestion, answers: Answers, standard: Standard) -> Comparison:
        answer, tolerance, has_kind = answers[self.name], standard.tolerance(self.name), "kind" in question.given
        theirs, precision = answer.values, standard.precision
        if not np.isfinite(theirs).all():
            nothing = Answer(np.full((theirs.shape[1],) * 2, np.nan))
            return _identity(question, precision, "WΣWᵀ", nothing).compared(standard, tolerance)
        parts = (_parts_of_a_matrix if len(theirs) == theirs.shape[1] else _parts_of_rows)(question, precision, answer)
        # With a kind there are true values, and those are all that a tolerance speaks of.
        if has_kind and (tolerance or np.array_equal(theirs, _matrix(question))):
            return parts[-1].compared(standard, tolerance)
        comparisons = [part.compared(standard, tolerance) for part in parts]
        # The last part is the closest to the answers themselves, and so the most useful to name.
        worst = max(reversed(comparisons), key=lambda each: each.worst if not each.worst.passes else 0)
        if worst.worst.passes and not has_kind:
            worst = replace(worst, errors=np.maximum(worst.errors, comparisons[0].largest_error))

        def resolution(_: Array) -> float:
            return max(each.resolution(np.arange(len(each.verdicts))) for each in comparisons)

        return replace(worst, resolution=resolution, resolution_measure=comparisons[-1].measure)

    @quietly
    def _main(self, question: FunctionQuestion, precision: Precision) -> tuple[Array, Array]:
        """Give the allowance of the vectors' values, and the largest error in them that can pass."""
        if "kind" in question.given:
            part = _of_one_kind(question, precision, Answer(_matrix(question)))
        else:
            part = _identity(question, precision, "", Answer(np.eye(len(_deviations(question)))))
        return with_last_rounding(
            part.allowance.amount, part.true, precision.unit
        ), precision.coarsest * part.allowance.size

    def expected(self, question: FunctionQuestion) -> dict[str, Any]:
        if "kind" in question.given:
            return {"values": _matrix(question)}
        return {"whitened_covariance": np.eye(len(_deviations(question)))}

    def allowed(self, question: FunctionQuestion, precision: Precision) -> dict[str, Any]:
        return {"allowances": np.fmin(*self._main(question, precision))}

    @quietly
    def coarseness(self, question: FunctionQuestion, precision: Precision) -> Array:
        allowance, ceiling = self._main(question, precision)
        return np.asarray(np.nan_to_num(allowance / ceiling, posinf=np.inf).max(axis=1))


@remembered
def _contour(question: FunctionQuestion) -> Contour:
    return contour(**question.given)


def _of_a_decomposition(question: FunctionQuestion, precision: Precision) -> float:
    """Give the allowance of an eigenvalue, as a share of the largest."""
    return SAFETY * (2 * precision.data_unit + precision.sum_unit * walk(len(_contour(question).axes)))


class HalfLengths(FunctionValues):
    noun, functions = "half_lengths", (contour,)

    def measure(self, question: FunctionQuestion) -> str:
        return "{} times the longest axis"

    def arranged(self, values: Any, question: FunctionQuestion) -> Array:
        return super().arranged(values.half_lengths if isinstance(values, Contour) else values, question)

    def true_values(self, question: FunctionQuestion) -> TrueValues:
        return Quotients(_contour(question).half_lengths)

    def allowance(
        self, question: FunctionQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        longest = _contour(question).half_lengths[0]
        return Allowance(_of_a_decomposition(question, precision) * longest * (longest / true), longest)


class Axes(FunctionValues):
    name, noun, functions = "axes", "axes", (contour,)

    def measure(self, question: FunctionQuestion) -> str:
        return "{}"

    def true_values(self, question: FunctionQuestion) -> TrueValues:
        return Quotients(_contour(question).axes)

    def _eigenspaces(self, question: FunctionQuestion, answers: Answers, precision: Precision) -> Eigenspaces:
        lengths = _contour(question).half_lengths
        errors = np.full(len(lengths), _of_a_decomposition(question, precision))
        eigenspaces = Eigenspaces.of((lengths / lengths[0]) ** 2, errors, precision.coarsest)
        return eigenspaces.suited_to(_contour(question).axes, answers[self.name].values)

    def in_their_form(self, question: FunctionQuestion, answers: Answers, precision: Precision) -> TrueValues:
        eigenspaces = self._eigenspaces(question, answers, precision)
        return Quotients(eigenspaces.turned(_contour(question).axes, answers[self.name].values))

    def allowance(
        self, question: FunctionQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        return Allowance(
            self._eigenspaces(question, answers, precision).angles + _of_a_decomposition(question, precision)
        )
