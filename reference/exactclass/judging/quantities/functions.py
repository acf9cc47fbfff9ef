"""The results of the functions: means, covariances, distances, densities and linear maps."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from ...exact.number import Array
from ...inputs import numbers
from ...inputs.names import by_names, feature_names, in_one_order
from ...models.functions import distances, estimation, pairwise, whitening
from .. import truth
from ..allowances import SAFETY, Allowance, or_typical
from ..allowances.distances import DistanceErrors, is_norm, measure
from ..allowances.gaussians import GaussianErrors, Inverse
from ..allowances.moments import MomentErrors, of_given_covariance
from ..allowances.sums import walk
from ..answers import Answer, Answers
from ..precision import Precision
from ..questions import FunctionQuestion, Question, remembered
from ..truth import Gaussians, Metric, Rows, TrueValues
from ..values import ROUGH, Wording
from .base import Values
from .parameters import negative_variances
from .swaps import Form, form_conventions

_ROWS_FOR_A_TYPICAL_ONE = 1000


@remembered
def _result(question: FunctionQuestion) -> TrueValues:
    return truth.of_function(question.function, question.given)


def _first_rows(true: TrueValues) -> Array:
    return true.enclose(np.arange(min(true.shape[0], _ROWS_FOR_A_TYPICAL_ONE)), 0, ROUGH).mid


def _whole(true: TrueValues) -> Array:
    return true.enclose(np.arange(true.shape[0]), 0, ROUGH).mid


class FunctionValues(Values[FunctionQuestion]):
    name, noun = "values", "values"
    functions: ClassVar[Collection[Callable[..., Any]]]
    has_a_row_for_each_query: ClassVar[bool] = False

    def applies(self, question: Question) -> bool:
        return isinstance(question, FunctionQuestion) and question.function in self.functions

    @property
    def is_per_query(self) -> bool:
        return self.has_a_row_for_each_query

    def true_values(self, question: FunctionQuestion) -> TrueValues:
        return _result(question)


@remembered
def _moment_errors(question: FunctionQuestion, precision: Precision) -> MomentErrors:
    X, y, weights = (question.options.get(name) for name in ("X", "y", "weights"))
    groups = truth.rows_by_class(X, y)
    if weights is None:
        return MomentErrors(groups, precision)
    weights = truth.relative_weights(weights, len(groups[0]))
    kept = np.flatnonzero(weights)
    return MomentErrors([groups[0][kept]], precision, weights[kept])


class MeanValues(FunctionValues):
    noun, functions = "mean", (estimation.mean,)

    def measure(self, question: FunctionQuestion) -> str:
        return "{} times the feature's size"

    def arranged(self, values: Any, question: FunctionQuestion) -> Array:
        return super().arranged(by_names(values, self.name, feature_names(question.options["X"])), question)

    def allowance(
        self, question: FunctionQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        return _moment_errors(question, precision).of_means()[0][rows]


class CovarianceValues(FunctionValues):
    noun, functions = "covariance", (estimation.covariance, estimation.pooled_covariance, estimation.regularised)

    def measure(self, question: FunctionQuestion) -> str:
        return "{} times the product of the standard deviations"

    def conventions(self, question: FunctionQuestion) -> list[str]:
        names = question.among_options("unbiased", "pooling", "shrinkage")
        return names if question.options.get("weights") is None else names + question.among_options("weighting")

    def arranged(self, values: Any, question: FunctionQuestion) -> Array:
        names = feature_names(question.options.get("X", question.options.get("covariance")))
        return super().arranged(by_names(values, self.name, names, is_square=True), question)

    def allowance(
        self, question: FunctionQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        matrix = _whole(self.true_values(question))
        if "X" not in question.options:
            return of_given_covariance(matrix, precision)[rows]
        return _moment_errors(question, precision).of_covariance(matrix, None, question.options.get("shrinkage"))[rows]

    def impossible(self, question: FunctionQuestion, theirs: Array) -> Array:
        return negative_variances(theirs)


class InverseValues(FunctionValues):
    """Entry (i, j) of P·ΔΣ·P is about u times the lengths of rows i and j of σPσ, over σ_iσ_j."""

    noun, functions = "inverse", (estimation.pseudo_inverse,)

    def measure(self, question: FunctionQuestion) -> str:
        return "{} times a typical entry"

    def allowance(
        self, question: FunctionQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        covariance = truth.one_covariance(question.options["covariance"], "pseudo-inverse")
        inverse = Inverse(covariance)
        units = or_typical(np.ldexp(inverse.per_deviation, covariance.exponents))
        moved, sizes = inverse.sensitivities() * units, np.sqrt(inverse.sensitivities()) * units
        share = SAFETY * (2 * precision.data_unit + precision.sum_unit * walk(len(units)))
        return Allowance(share * np.outer(moved[rows], moved), np.outer(sizes[rows], sizes))


@remembered
def _about_a_gaussian(question: FunctionQuestion) -> dict[str, Any]:
    """Give X, the mean and any covariance, as `squared_mahalanobis` would take them."""
    options, source = question.options, question.estimated_from
    if source is not None:
        covariance = estimation.covariance(source, question.choice("unbiased"))
        return {"X": options["X"], "mean": estimation.mean(source), "covariance": covariance}
    if "variance" in options:
        X = numbers.as_array(options["x"], "x")
        distances.squared_standardised(X, options["mean"], options["variance"])  # for its own messages
        return {"X": X[:, None], "mean": [options["mean"]], "covariance": [[options["variance"]]]}
    return {name: options[name] for name in ("X", "mean", "covariance", "singular") if name in options}


@remembered
def _gaussian(question: FunctionQuestion) -> tuple[Rows, Gaussians]:
    rows, gaussian = truth.one_gaussian(**_about_a_gaussian(question))
    source = question.estimated_from
    return rows, gaussian if source is None else replace(gaussian, groups=truth.rows_by_class(source))


@remembered
def _gaussian_errors(question: FunctionQuestion, precision: Precision) -> GaussianErrors:
    return GaussianErrors(_gaussian(question)[1], precision)


def _half_distance_allowances(question: FunctionQuestion, precision: Precision, rows: Array) -> Array:
    errors, queries = _gaussian_errors(question, precision), _gaussian(question)[0][rows]
    points = errors.points(queries)
    of_queries, of_mean = precision.data_unit * abs(points + errors.origin), errors.mean_errors[0]
    if question.estimated_from is None:  # numbers that are given, and that fit the precision, are not rounded
        mean = numbers.table(numbers.as_array(_about_a_gaussian(question)["mean"], "mean")[None], "mean")
        of_queries = np.where(precision.holds(queries), 0, of_queries)
        of_mean = 0 * of_mean if precision.holds(mean).all() else of_mean
    typical, _ = errors.of_half_distances(0, points, of_queries + of_mean)
    return np.asarray(SAFETY * np.ldexp(typical, -errors.score_exponent))


@remembered
def _distances_to_mean(question: FunctionQuestion) -> TrueValues:
    arguments, is_squared = _about_a_gaussian(question), question.choice("squared")
    if "covariance" in arguments:
        return truth.of_function(distances.squared_mahalanobis if is_squared else distances.mahalanobis, arguments)
    return truth.of_function(distances.squared_euclidean if is_squared else distances.euclidean, arguments)


class DistanceValues(FunctionValues):
    noun, has_a_row_for_each_query = "distance", True
    functions = (
        distances.euclidean,
        distances.squared_euclidean,
        distances.squared_standardised,
        distances.mahalanobis,
        distances.squared_mahalanobis,
    )

    def measure(self, question: FunctionQuestion) -> str:
        return "{} times the true value (or a typical one, if larger)"

    def conventions(self, question: FunctionQuestion) -> list[str]:
        return ["squared"] if question.estimated_from is None else ["squared", "unbiased"]

    def true_values(self, question: FunctionQuestion) -> TrueValues:
        return _distances_to_mean(question)

    def allowance(
        self, question: FunctionQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        of_squares = 2 * _half_distance_allowances(question, precision, rows)
        amounts = of_squares if question.choice("squared") else np.fmin(np.sqrt(of_squares), of_squares / true)
        is_euclidean = not _gaussian(question)[1].covariances
        typical = np.median(or_typical(_first_rows(self.true_values(question)))) if is_euclidean else 1
        return Allowance(amounts, np.maximum(true, typical))

    def impossible(self, question: FunctionQuestion, theirs: Array) -> Array:
        return np.asarray(theirs < 0)


class DensityValues(FunctionValues):
    noun, functions, has_a_row_for_each_query = "density", (distances.density, distances.log_density), True

    def wording(self, question: FunctionQuestion, answer: Answer) -> Wording:
        if question.function is distances.density:
            return super().wording(question, answer)
        return Wording(self.noun, self.measure(question), lambda *_: ("log-density", None))

    def measure(self, question: FunctionQuestion) -> str:
        return (
            "{} times the true value"
            if question.function is distances.density
            else "{} times the true value (or 1, if larger)"
        )

    def allowance(
        self, question: FunctionQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        errors = _gaussian_errors(question, precision)
        of_constant = errors.of_half_log_determinant(0)[0] + precision.unit * len(errors.origin)
        of_log = _half_distance_allowances(question, precision, rows) + SAFETY * of_constant
        if question.function is distances.log_density:
            return Allowance(of_log, np.maximum(abs(true), 1))
        # Below the least normal number, a product of factors that underflow apart keeps no relative accuracy.
        least = precision.smallest / precision.unit
        amounts = np.nan_to_num(true * np.expm1(of_log)) + np.where(true < least, least, 0)
        return Allowance(amounts, np.maximum(true, least / precision.unit))

    def impossible(self, question: FunctionQuestion, theirs: Array) -> Array:
        return np.asarray((theirs < 0) & (question.function is distances.density))


@remembered
def _between(question: FunctionQuestion) -> tuple[Rows, Rows, Metric]:
    return truth.two_sets_of_rows(*(question.options[name] for name in ("queries", "rows", "metric")))


@remembered
def _distance_errors(question: FunctionQuestion, precision: Precision) -> tuple[DistanceErrors, Array]:
    _, rows, metric = _between(question)
    errors = DistanceErrors(metric, precision, rows[:_ROWS_FOR_A_TYPICAL_ONE])
    return errors, errors.of_points(rows)


class DistanceMatrix(FunctionValues):
    noun, functions, has_a_row_for_each_query = "distance", (pairwise.distances,), True

    def conventions(self, question: FunctionQuestion) -> list[str]:
        return form_conventions(_between(question)[2])

    def measure(self, question: FunctionQuestion) -> str:
        return measure(_between(question)[2], "{} times the row's typical distance")

    def true_values(self, question: FunctionQuestion) -> TrueValues:
        return Form.of(question, _between(question)[2]).shifted(_result(question))

    def allowance(
        self, question: FunctionQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        (queries, _, metric), (errors, of_rows) = _between(question), _distance_errors(question, precision)
        form = Form.of(question, metric)
        roots = form.distances(true)
        own = errors.allowance(roots, errors.of_points(queries[rows])[:, None], of_rows)
        scale = np.broadcast_to(own.scale, roots.shape)
        scale = or_typical(np.maximum(scale, np.median(scale, axis=1, keepdims=True)))
        return form.allowance(Allowance(own.amount, scale), roots, precision)

    def impossible(self, question: FunctionQuestion, theirs: Array) -> Array:
        return np.asarray((theirs < 0) & is_norm(_between(question)[2]))


class MappedRows(FunctionValues):
    """A product AB, whose entries are sums of rounded terms. For Q = W₂W₁⁻¹, a change in W₁ moves it by Q·ΔW₁·W₁⁻¹."""

    functions = (whitening.whiten, whitening.whitening_map)

    def measure(self, question: FunctionQuestion) -> str:
        return "{} times the largest entry"

    def allowance(
        self, question: FunctionQuestion, answers: Answers, precision: Precision, rows: Array, true: Array
    ) -> Allowance:
        options = question.options
        if question.function is whitening.whiten:
            X, matrix = in_one_order({name: options[name] for name in ("X", "matrix")})
            left, right = numbers.table(X, "X").floats[rows], numbers.table(matrix, "matrix").floats.T
        else:
            first = numbers.as_array(options["first"], "first")
            left = abs(true) @ abs(first.astype(np.float64))
            right = whitening.whitening_map(first, np.eye(len(first)))
        terms = abs(left.astype(np.float64)) @ abs(right.astype(np.float64))
        # Terms of either sign make a sum of about the root of their number times one of them.
        share = SAFETY * precision.data_unit + 2 * precision.sum_unit * np.sqrt(len(right))
        largest = abs(_first_rows(self.true_values(question))).max()
        return Allowance(share * terms, or_typical(np.maximum(largest, abs(true))))
