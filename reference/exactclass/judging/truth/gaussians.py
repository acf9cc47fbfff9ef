"""The right answers of minimum distance, LDA and QDA."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ...engine.balls import EXACT, Precision
from ...engine.gaussian import covariance as covariances
from ...engine.gaussian import linear
from ...engine.gaussian.decisions import GaussianRule, first_marked
from ...engine.gaussian.scores import Euclidean, Linear
from ...engine.refinement import Values, scaled
from ...exact.number import Array, Number, joined
from ...exact.rational import Rational
from ...exact.table import Table
from ...models.base import Model
from ...models.lda import LDA
from ...models.training import Training
from .functions import groups_of
from .models import ModelTruth
from .parameters import Gaussians, Rows, rough_gaussians
from .values import TrueValues, of_columns, of_rationals


class GaussianTruth(ModelTruth):
    """The answers of minimum distance, LDA or QDA.

    Its values are "probabilities", "log_probabilities" and "scores"; "score_differences", which is each score less
    that of the query's leader; "means", "priors" and "covariances". LDA also has "coefficients" and "intercepts", and
    "coefficient_differences" and "intercept_differences", which are each class's less the first class's.
    """

    # How many times the scores of its `gaussians` its own scores are.
    score_factor = 1

    def __init__(self, model: Model[Any], queries: Any) -> None:
        super().__init__(model, queries)
        self._rule: GaussianRule = self._fit.rule
        self._gaussians = self._rule.gaussians
        self.costs = None if self._rule.costs is None else self._rule.costs.fractions()
        self._is_euclidean = isinstance(self._rule.scorer, Euclidean)
        self.covariance_count = 0 if self._is_euclidean else 1 if self._gaussians.is_shared else len(self.classes)
        self.is_estimated = isinstance(self._fit.source(), Training)
        self.is_singular = any(each.is_singular for each in self._gaussians.covariances)

    def with_scores_of_nearest_centroid(self) -> "GaussianTruth":
        """Score as scikit-learn's `NearestCentroid` does: twice as high as a diagonal LDA with equal priors."""
        diagonal = LDA(priors="equal", unbiased=True, singular="pseudo-inverse", diagonal=True)
        truth = GaussianTruth(self._fitted_alike(diagonal), self.queries)
        truth._rule, truth.score_factor = GaussianRule(_Doubled(truth._gaussians)), 2
        return truth

    @cached_property
    def leaders(self) -> Array:
        """Each query's first right class."""
        return first_marked(self.admissible.T)

    @cached_property
    def gaussians(self) -> Gaussians:
        training = self._fit.source()
        groups = (
            groups_of(training.rows, np.bincount(training.class_indices)) if isinstance(training, Training) else None
        )
        return rough_gaussians(self._gaussians, self._is_euclidean, groups)

    def rough_margins(self, rows: Array, exponent: int) -> Array:
        """Give to four digits 2^exponent times by how much each query's leader outscores each class."""

        def describe(part: Array) -> Values:
            leads = self._rule.leads(self.queries[rows[part]], self.leaders[rows[part]])
            return replace(leads, evaluate=lambda chosen, bits: scaled(leads.at(chosen, bits), exponent))

        margins = of_columns((len(rows), len(self.classes)), describe, has_filter=True)
        return margins.enclose(np.arange(len(rows)), 0, 2.0**-14).mid

    def training_sample(self, count: int) -> Rows | None:
        training = self._fit.source()
        return training.rows[:: len(training.rows) // count + 1] if isinstance(training, Training) else None

    def _values_of(self, name: str) -> TrueValues:
        own = self._gaussians
        if name in ("means", "priors"):
            exact = own.means.T if name == "means" else own.priors
            return of_rationals(exact.nearest() if name == "means" else exact.nearest()[:, 0], lambda: exact)
        if name == "covariances":
            entries = [covariances.entries(each.source) for each in own.covariances]
            floats = np.vstack([each.rounded().T for each in entries]).reshape(-1, own.width, own.width)
            return of_rationals(
                floats, lambda: joined([Rational.of(each.at(slice(None), EXACT)).T for each in entries], 0)
            )
        if name.startswith(("coefficient", "intercept")):
            return self._linear_functions(
                name.startswith("intercept"), rival=0 if name.endswith("differences") else None
            )
        return of_columns((len(self.queries), len(self.classes)), partial(self._by_class, name), has_filter=True)

    def _by_class(self, name: str, rows: Array) -> Values:
        rule, queries = self._rule, self.queries[rows]
        if name == "score_differences":
            leads = rule.leads(queries, self.leaders[rows])
            return replace(leads, evaluate=lambda part, bits: -leads.at(part, bits))
        methods = {
            "scores": rule.scores,
            "probabilities": rule.probabilities,
            "log_probabilities": rule.log_probabilities,
        }
        return methods[name](queries)

    def _linear_functions(self, is_intercept: bool, rival: int | None) -> TrueValues:
        count, width = self._gaussians.class_count, self._gaussians.width
        part = slice(1) if is_intercept else slice(1, None)
        return of_columns(
            (count,) if is_intercept else (count, width),
            lambda classes: linear.coefficients(self._gaussians, classes, rival, part),
        )


class _Doubled(Linear):
    """Twice the scores of LDA."""

    def scores(self, queries: Table, bits: Precision, classes: Array) -> Number:
        scores = super().scores(queries, bits, classes)
        return scores + scores

    def relative_scores(self, queries: Table, bits: Precision, classes: Array) -> Number:
        scores = super().relative_scores(queries, bits, classes)
        return scores + scores
