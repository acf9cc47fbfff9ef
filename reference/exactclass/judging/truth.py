"""The right answers. This is the only module of `judging` that knows how they are found.

It offers four things, all in plain NumPy arrays with one row for each query:

- the true values of a quantity, to a requested accuracy: `TrueValues.enclose`;
- the exact sign of a sum of true values, for an answer on the very edge of a tolerance: `TrueValues.signs`;
- exact decisions: `ModelTruth.admissible`, and the lists and ranks of `NeighbourTruth`;
- rough parameters in floats, from which allowances are estimated: `Gaussians`, `Covariance` and `Metric`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from inspect import signature
from typing import Any, NamedTuple, Protocol, Self, TypeAlias

import numpy as np

from ..enclosures.ball import Ball
from ..errors import InputError
from ..exact.entries import beside, stacked
from ..exact.number import Array
from ..exact.rational import Rational
from ..fast import covariances, gaussians, ladder
from ..fast.costs import log_odds, posteriors
from ..fast.gaussian_rules import GaussianRule, LinearRule
from ..fast.ladder import Cost, Job
from ..fast.neighbours.index import Index
from ..fast.neighbours.listing import nearest_list
from ..fast.neighbours.pairs import Distances
from ..fast.neighbours.ranking import ranks
from ..fast.neighbours.voting import NeighbourRule
from ..fast.rungs import FLOATS, Arithmetic
from ..fast.table import Pairs, Table
from ..formulas import bayes, discriminants
from ..formulas.distances import squared_euclidean, squared_mahalanobis
from ..formulas.estimation import shares
from ..formulas.protocol import Matrix
from ..formulas.whitening import mapped_covariance
from ..inputs import numbers, parameters
from ..inputs.covariance import given
from ..models.base import Model, defaults, fit_of, fit_to
from ..models.fit import first_marked
from ..models.functions import distances, pairwise
from ..models.lda import LDA
from ..models.training import Training
from ..spec.covariances import Estimator

# Rows of exact numbers. Other modules use only `len`, indexing by rows, `width`, and `floats`, the nearest floats.
Rows: TypeAlias = Table


def are_floats(rows: Rows) -> bool:
    """Tell whether `rows.floats` are the numbers themselves. The decimal 0.1 is no float."""
    return rows.source is None


class Enclosure(NamedTuple):
    """Each true value is within `radius` of `mid`."""

    mid: Array
    radius: Array


def around_nearest(floats: Array) -> Enclosure:
    """Enclose values by their nearest floats. One that underflows counts as 0, and one that overflows as infinite."""
    is_plain = np.isfinite(floats) & (floats != 0)
    half_steps = np.maximum(abs(floats) * 2.0**-53, np.finfo(float).smallest_subnormal)
    return Enclosure(floats, np.where(is_plain, half_steps, 0))


class TrueValues(Protocol):
    """An array of real numbers, which are worked out only for the rows that are asked for."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def enclose(self, rows: Array, atol: Array | float = 0, rtol: float = 0) -> Enclosure:
        """Enclose some rows. Each radius is at most atol + rtol·|mid|, or else `mid` is the nearest float.

        So by default every `mid` is the nearest float. An array `atol` has one entry for each of the rows.
        """

    def signs(self, rows: Array, columns: Array, weights: Array, constants: Array) -> Array:
        """Give for each i the exact sign of constants[i] + Σ_j weights[i, j]·values[rows[i], columns[i, j]].

        The weights and constants are `Fraction`s or integers, and columns count along the flattened row. A sum that
        underflows counts as 0.
        """


@dataclass(frozen=True, eq=False)
class Covariance:
    """A covariance Σ of points whose features were multiplied by 2^exponents.

    Attributes
    ----------
    deviations
        The sizes σ for which rounding moves entry (i, j) by about uσ_iσ_j.
    solve
        Multiplies each row of a matrix by the inverse, or pseudo-inverse.
    """

    exponents: Array
    deviations: Array
    is_singular: bool
    solve: Callable[[Array], Array]


@dataclass(frozen=True, eq=False)
class Gaussians:
    """The parameters of some classes, in the coordinates (x − origin)·2^exponents, where they are of moderate size.

    Attributes
    ----------
    covariances
        One for each class, one that all share, or none for Euclidean distance. Then all exponents are equal.
    groups
        Each class's training rows, in their own coordinates. None if the parameters were given.
    """

    origin: Array
    exponents: Array
    means: Array
    priors: Array
    covariances: list[Covariance]
    groups: list[Rows] | None


@dataclass(frozen=True, eq=False)
class Metric:
    """A distance. The rows are of moderate size in the coordinates (x − origin)·2^exponents."""

    name: str
    origin: Array
    exponents: Array
    covariance: Covariance | None


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """The rows that are near some queries, nearest first. Spare places at the end of a list have no copies.

    Attributes
    ----------
    rows
        Which queries these are.
    indices, copies
        Each row's position in the training data, and how many equal rows of its class it stands for.
    ranks
        Whole numbers that compare, within a list, as the exact distances do.
    distances
        The nearest floats.
    """

    rows: Array
    indices: Array
    copies: Array
    ranks: Array
    distances: Array


class ModelTruth(ABC):
    """The answers of a fitted model to some queries.

    Attributes
    ----------
    options, chosen
        The model's options as they were given, and the names of those that the user set.
    """

    def __init__(self, model: Model[Any], queries: Any) -> None:
        fit = self._fit = fit_of(model)
        self.model, self.queries = model, numbers.samples(fit.queries(queries))
        self.classes, self.feature_names, self.training_type = fit.classes, fit.names, fit.float_type
        self.options, own = fit.options, defaults(type(model))
        self.chosen = fit.chosen | {name for name, value in fit.options.items() if repr(value) != repr(own[name])}
        self._values: dict[str, TrueValues] = {}

    def refitted(self, options: Mapping[str, Any]) -> Self:
        """Give the answers of the same kind of model, on the same data, with some options changed."""
        return type(self)(self._fitted_alike(type(self.model)(**{**self.options, **options})), self.queries)

    def _fitted_alike(self, model: Model[Any]) -> Model[Any]:
        training = self._fit.source()
        if not isinstance(training, Training):
            raise InputError("a model that was built from parameters has no conventions to pin")
        return fit_to(model, training)

    @cached_property
    def admissible(self) -> Array:
        """Marks each query's right classes."""
        return np.asarray(self._fit.rule.admissible(self.queries).T)

    def values(self, name: str) -> TrueValues:
        """Give the true values of a quantity. Each subclass lists its names."""
        if name not in self._values:
            self._values[name] = self._values_of(name)
        return self._values[name]

    @abstractmethod
    def _values_of(self, name: str) -> TrueValues: ...

    @abstractmethod
    def training_sample(self, count: int) -> Rows | None:
        """Give about so many rows from all over the training data, if there are any."""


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
        self.covariance_count = len(self._gaussians.covariances)
        self.is_estimated = self._gaussians.estimates is not None
        self.is_singular = not all(each.independent.all() for each in self._gaussians.covariances)

    def with_scores_of_nearest_centroid(self) -> "GaussianTruth":
        """Score as scikit-learn's `NearestCentroid` does: twice as high as a diagonal LDA with equal priors."""
        diagonal = LDA(priors="equal", unbiased=True, singular="pseudo-inverse", diagonal=True)
        truth = GaussianTruth(self._fitted_alike(diagonal), self.queries)
        truth._rule, truth.score_factor = _Doubled(truth._gaussians), 2
        return truth

    @cached_property
    def leaders(self) -> Array:
        """Each query's first right class."""
        return first_marked(self.admissible.T)

    @cached_property
    def gaussians(self) -> Gaussians:
        return _rough_gaussians(self._gaussians)

    def rough_margins(self, rows: Array, exponent: int) -> Array:
        """Give to four digits 2^exponent times by how much each query's leader outscores each class."""
        return self._rule.leads(self.queries[rows], self.leaders[rows], roughly=True, exponent=exponent).T

    def training_sample(self, count: int) -> Rows | None:
        training = self._fit.source()
        return training.rows[:: len(training.rows) // count + 1] if isinstance(training, Training) else None

    def _values_of(self, name: str) -> TrueValues:
        own = self._gaussians
        if name == "means":
            return _rationals(own.means.T)
        if name == "priors":
            return _rationals(own.priors, (own.class_count,))
        if name == "covariances":
            shape = self.covariance_count, own.width, own.width
            return _rationals(stacked([each.matrix for each in own.covariances]), shape)
        if name.startswith(("coefficient", "intercept")):
            return self._linear_functions(name)
        return self._by_class(name)

    def _by_class(self, name: str) -> TrueValues:
        rule, queries = self._rule, self.queries

        def nearest(rows: Array) -> Array:
            if name == "score_differences":
                return -rule.leads(queries[rows], self.leaders[rows]).T
            return np.asarray(getattr(rule, name)(queries[rows]).T)

        def evaluate(arithmetic: Arithmetic, rows: Array) -> Matrix:
            if name == "scores":
                return rule.scores_in(arithmetic, queries[rows])
            scores = rule.relative_scores_in(arithmetic, queries[rows]).entries()
            if name == "score_differences":
                return scores - scores.picked(self.leaders[None, rows])
            return posteriors(scores) if name == "probabilities" else bayes.log_posterior(*log_odds(scores))

        return _Values((len(queries), len(self.classes)), nearest, partial(_picked, evaluate))

    def _linear_functions(self, name: str) -> TrueValues:
        count, width = self._gaussians.class_count, self._gaussians.width
        is_intercept, is_difference = name.startswith("intercept"), name.endswith("differences")

        def evaluate(arithmetic: Arithmetic, classes: Array) -> Matrix:
            stage = self._gaussians.at(arithmetic, "plain")
            means, covariance, priors = stage.means, stage.covariances[0], stage.priors.T
            if is_difference:
                weights, offsets = discriminants.boundary(
                    means[:, classes], means.column(0), covariance, priors[:, classes], priors.column(0)
                )
            else:
                weights, offsets = discriminants.lda_coefficients(means[:, classes], covariance, priors[:, classes])
            return offsets if is_intercept else weights

        def nearest(classes: Array) -> Array:
            job = Job((1 if is_intercept else width, len(classes)), lambda each, part: evaluate(each, classes[part]))
            # The first class's differences are 0, which no ball can show.
            return ladder.rounded(job, np.broadcast_to((classes > 0) | (not is_difference), job.shape)).T

        return _Values((count,) if is_intercept else (count, width), nearest, partial(_picked, evaluate))


class NeighbourTruth(ModelTruth):
    """The answers of a search, or of k-NN, whose values are "probabilities" and "log_probabilities"."""

    def __init__(self, model: Model[Any], queries: Any) -> None:
        super().__init__(model, queries)
        self._rule: NeighbourRule = self._fit.rule
        self._index: Index = self._rule.index
        self._index.require_directions(self.queries)
        self.k, self.weights, self.ties = self._rule.k, self._rule.weights, self._rule.ties
        self.row_count = self._index.row_count
        self.metric = _rough_metric(self._index.distances)

    @cached_property
    def _distinct_rows(self) -> Array:
        return self._index.distinct.of_each_position()

    @cached_property
    def training_classes(self) -> Array:
        """Each training row's place among the classes."""
        return np.asarray(self._index.distinct.classes[self._distinct_rows])

    def training_rows(self, indices: Array) -> Rows:
        return self._index.distinct.rows[self._distinct_rows[indices]]

    def training_sample(self, count: int) -> Rows:
        return self._index.distinct.rows[:count]  # the index keeps its rows shuffled

    @cached_property
    def _nearest(self) -> tuple[Array, Array]:
        return nearest_list(self._index, self.queries, self.k)

    @property
    def nearest(self) -> Array:
        """A right list of k training rows for each query, nearest first."""
        return self._nearest[1]

    def _pairs(self, rows: Array, indices: Array) -> Pairs:
        query = np.repeat(np.arange(len(rows)), indices.shape[1])
        return Pairs(self.queries[rows], self._index.distinct.rows, query, self._distinct_rows[indices.ravel()])

    def longer_lists(self, count: int) -> tuple[Array, Array]:
        """Give the distances and the indices of a right list of so many rows for each query."""
        return nearest_list(self._index, self.queries, count)

    def ranks(self, rows: Array, indices: Array, distances: Array) -> Array:
        """Give whole numbers that compare as the exact distances do, from each of some queries to the listed rows.

        `distances` holds their nearest floats, which settle most of the order.
        """
        return _ranks(self._index.distances, self._pairs(rows, indices), distances)

    def distances(self, rows: Array, indices: Array, squared: bool = False) -> TrueValues:
        """Give the distances from each of some queries to the training rows that are listed for it."""
        metric = self._index.distances

        def nearest(part: Array) -> Array:
            floats, is_missing = np.empty(indices[part].shape), np.ones(indices[part].shape, dtype=bool)
            if "_nearest" in vars(self) and not squared and indices.shape[1] % self.k == 0:
                # The search has measured the rows that stand where they do in its own lists.
                floats, listed = (np.tile(each[rows[part]], indices.shape[1] // self.k) for each in self._nearest)
                is_missing = indices[part] != listed
            pairs = self._pairs(rows[part], indices[part])[np.flatnonzero(is_missing)]
            floats[is_missing] = metric.nearest_floats(pairs, is_root=not squared)
            return floats

        def entries(arithmetic: Arithmetic, part: Array, columns: Array) -> Matrix:
            listed = np.take_along_axis(indices[part], columns, axis=1)
            queries = self.queries[rows[part]]
            return stacked(
                [_measured(metric, arithmetic, queries, self.training_rows(each), squared) for each in listed.T]
            )

        return _Values(indices.shape, nearest, entries)

    def neighbourhoods(self, rows: Array, count: int) -> Iterator[Neighbourhoods]:
        """Yield in batches the `count` nearest rows to each of some queries, and all that are as far as the last."""
        distinct = self._index.distinct
        for batch in self._index.neighbourhoods(self.queries[rows], count):
            is_member, pairs = batch.members.T, self._index.pairs_by_query(batch, batch.members)
            floats = np.full(is_member.shape, np.inf)
            floats[is_member] = self._index.distances.nearest_floats(pairs, is_root=True)
            places = _ranks(self._index.distances, pairs, floats, is_member)
            order = np.argsort(places, axis=1, kind="stable")[:, : is_member.sum(axis=1).max()]
            parts = (
                distinct.positions[distinct.starts[batch.candidates.T]],
                (batch.inside + batch.tied).T,
                places,
                floats,
            )
            yield Neighbourhoods(rows[batch.numbers], *(np.take_along_axis(each, order, axis=1) for each in parts))

    def _values_of(self, name: str) -> TrueValues:
        def nearest(rows: Array) -> Array:
            return np.asarray(getattr(self._rule, name)(self.queries[rows]).T)

        def of_one_query(arithmetic: Arithmetic, row: int) -> Matrix:
            (votes,) = self._rule.votes(self.queries[row : row + 1])
            own, places = shares(votes.average(arithmetic, slice(None))), np.full((len(self.classes), 1), -1)
            votes.store(np.arange(own.shape[0])[:, None], places)
            own = own.replaced(~votes.present, 1).log() if name == "log_probabilities" else own
            return own.picked(places).replaced(places < 0, 0)

        def evaluate(arithmetic: Arithmetic, rows: Array) -> Matrix:
            return beside([of_one_query(arithmetic, row) for row in rows.tolist()])

        return _Values((len(self.queries), len(self.classes)), nearest, partial(_picked, evaluate))


class GraphTruth(NeighbourTruth):
    """Each training row's neighbours among the other rows. The queries are the training rows."""

    def __init__(self, model: Model[Any]) -> None:
        training = fit_of(model).source()
        assert isinstance(training, Training)
        super().__init__(model, training.rows)
        parameters.require(self.k < self.row_count, f"k is {self.k}, but each row has only {self.row_count - 1} others")

    @cached_property
    def _nearest(self) -> tuple[Array, Array]:
        distances, indices = self.longer_lists(self.k + 1)
        is_kept = indices != np.arange(self.row_count)[:, None]
        is_kept[is_kept.all(axis=1), -1] = False
        return distances[is_kept].reshape(-1, self.k), indices[is_kept].reshape(-1, self.k)


def of_function(function: Callable[..., Any], arguments: Mapping[str, Any]) -> TrueValues:
    """Give the result of one of the public functions, whose result is rational, or a distance or a density."""
    floats = np.asarray(function(**arguments))

    def of_rationals(arithmetic: Arithmetic, rows: Array) -> Matrix:
        return arithmetic.number(function(**arguments, exact=True).reshape(len(floats), -1)[rows].T)

    def about_a_gaussian(arithmetic: Arithmetic, rows: Array) -> Matrix:
        points, own = distances.about_a_gaussian(**arguments)
        formula = {
            distances.euclidean: lambda x, mean, _: squared_euclidean(x, mean).sqrt(),
            distances.mahalanobis: lambda *each: squared_mahalanobis(*each).sqrt(),
            distances.density: bayes.density,
            distances.log_density: bayes.log_density,
        }[function]
        return distances._job(points, own, formula, "density" in function.__name__).evaluate(arithmetic, rows)

    def of_pairs(arithmetic: Arithmetic, rows: Array, columns: Array) -> Matrix:
        queries, others, metric = pairwise.between(
            arguments["queries"], arguments.get("rows"), arguments.get("metric", "euclidean")
        )
        squared = arguments.get("squared", False)
        return stacked([_measured(metric, arithmetic, queries[rows], others[each], squared) for each in columns.T])

    if function is pairwise.distances:
        return _Values(floats.shape, floats.__getitem__, of_pairs)
    evaluate = of_rationals if "exact" in signature(function).parameters else about_a_gaussian
    return _Values(floats.shape, floats.__getitem__, partial(_picked, evaluate))


def rows_by_class(X: Any, y: Any = None) -> list[Rows]:
    """Check some rows, and split them by their labels if they have any."""
    return [numbers.samples(X)] if y is None else Training.of(X, y).by_class()[1]


def one_gaussian(X: Any, mean: Any, covariance: Any = None, singular: str = "raise") -> tuple[Rows, Gaussians]:
    """Check the arguments of a distance to a mean, or of a density."""
    rows, own = distances.about_a_gaussian(X, mean, covariance, singular)
    return rows, _rough_gaussians(own)


def one_covariance(matrix: Any, singular: str = "raise") -> Covariance:
    """Check a covariance."""
    own = given(matrix, "covariance", None, Estimator(singular=singular))
    return _rough_covariance(own, own.exponents)


def two_sets_of_rows(queries: Any, rows: Any, metric: Any) -> tuple[Rows, Rows, Metric]:
    """Check the arguments of a matrix of distances."""
    queries, rows, own = pairwise.between(queries, rows, metric)
    return queries, rows, _rough_metric(own)


def relative_weights(weights: Any, count: int) -> Array:
    """Check the weights of so many rows, and scale them so that the largest is about 1."""
    row = parameters.weights(weights, count)
    return np.asarray(row.scaled(-row.exponents()[~row.zeros()].max()).nearest()[0])


def whitened_covariance(matrix: Array, covariance: Any) -> Array:
    """Give the nearest floats of WΣWᵀ."""
    return np.asarray(mapped_covariance(Rational.of(matrix), parameters.symmetric(covariance, "covariance")).nearest())


# Gives, in one arithmetic, a matrix whose column i holds the entries of row rows[i] at columns[i].
_Entries: TypeAlias = Callable[[Arithmetic, Array, Array], Matrix]


class _Values:
    """True values that are always given as their nearest floats, each of which is worked out once."""

    def __init__(self, shape: tuple[int, ...], nearest: Callable[[Array], Array], entries: _Entries) -> None:
        self.shape, self._nearest, self._entries = shape, nearest, entries
        self._floats, self._is_known = np.empty(shape), np.zeros(shape[0], dtype=bool)

    def enclose(self, rows: Array, atol: Array | float = 0, rtol: float = 0) -> Enclosure:
        if len(missing := rows[~self._is_known[rows]]):
            self._floats[missing] = self._nearest(missing).reshape(len(missing), *self.shape[1:])
            self._is_known[missing] = True
        return around_nearest(self._floats[rows])

    def signs(self, rows: Array, columns: Array, weights: Array, constants: Array) -> Array:
        def evaluate(arithmetic: Arithmetic, part: ladder.Rows) -> Matrix:
            terms = self._entries(arithmetic, rows[part], columns[part]) * arithmetic.number(weights[part].T)
            return terms.total() + arithmetic.number(constants[None, part])

        cost = Cost(int(np.prod(self.shape[1:])))
        return np.asarray(np.sign(ladder.rounded(Job((1, len(rows)), evaluate, cost))[0]))


def _picked(evaluate: Callable[[Arithmetic, Array], Matrix], arithmetic: Arithmetic, rows: Array, at: Array) -> Matrix:
    return evaluate(arithmetic, rows).entries().picked(at.T)


def _rationals(matrix: Rational, shape: tuple[int, ...] | None = None) -> TrueValues:
    shape = shape or matrix.shape
    flat = matrix.rearranged(lambda part: part.reshape(shape[0], -1))
    return _Values(
        shape, lambda rows: flat[rows].nearest(), partial(_picked, lambda each, rows: each.number(flat[rows].T))
    )


def _measured(metric: Distances, arithmetic: Arithmetic, queries: Table, rows: Table, squared: bool) -> Matrix:
    """Give the distance from each query to the row in the same place, or its square."""
    compared: Matrix = metric.compared(arithmetic, queries, rows)
    exponent = 0 if arithmetic.is_exact else -metric.unit_exponent
    if metric.rule.is_squared and not squared:
        compared, exponent = metric.rule.distance(compared), exponent // 2
    return compared.scaled(np.array(exponent)) if exponent else compared


def _ranks(metric: Distances, pairs: Pairs, floats: Array, is_pair: Array | None = None) -> Array:
    """Rank the entries of each row, given their nearest floats. Those that are not marked as pairs come last."""
    is_pair = np.ones(floats.shape, dtype=bool) if is_pair is None else is_pair
    order = np.argsort(floats, axis=1)
    is_same = np.diff(np.take_along_axis(floats, order, axis=1), axis=1, prepend=np.nan) == 0
    # Rounding keeps order, so only equal floats leave it open.
    is_open, keys = np.empty_like(is_pair), np.where(is_pair, 0, len(pairs))
    np.put_along_axis(is_open, order, is_same | np.roll(is_same, -1, axis=1), axis=1)
    is_open = (is_open | np.isinf(floats)) & is_pair
    keys[is_open] = ranks(metric, pairs[np.flatnonzero(is_open[is_pair])])

    order = np.lexsort((keys, floats), axis=1)
    keys, floats = (np.take_along_axis(each, order, axis=1) for each in (keys, floats))
    rises = (keys[:, 1:] != keys[:, :-1]) | (floats[:, 1:] != floats[:, :-1])
    places = np.zeros(floats.shape, dtype=np.intp)
    np.put_along_axis(places, order[:, 1:], rises.cumsum(axis=1), axis=1)
    return places


class _Doubled(LinearRule):
    """Twice the scores of LDA."""

    def scores_in(self, arithmetic: Arithmetic, queries: Table) -> Matrix:
        return self.relative_scores_in(arithmetic, queries)

    def relative_scores_in(self, arithmetic: Arithmetic, queries: Table) -> Matrix:
        scores = super().relative_scores_in(arithmetic, queries).entries()
        return scores + scores


def _rough_covariance(own: covariances.Covariance, exponents: Array) -> Covariance:
    prepared = own.at(FLOATS, exponents)

    def solve(rows: Array) -> Array:
        return np.asarray(prepared.solve(Ball.of(rows.T)).entries().mid.T)

    return Covariance(exponents[:, 0], own.deviations(exponents)[:, 0], not own.independent.all(), solve)


def _rough_gaussians(own: gaussians.Gaussians) -> Gaussians:
    stage = own.at(FLOATS)
    return Gaussians(
        origin=stage.frame.origin[:, 0],
        exponents=stage.frame.exponents[:, 0],
        means=Ball.of(stage.means).mid.T,
        priors=own.priors.nearest()[:, 0],
        covariances=[_rough_covariance(each, stage.frame.exponents) for each in own.covariances],
        groups=list(own.estimates.groups) if own.estimates else None,
    )


def _rough_metric(own: Distances) -> Metric:
    covariance = _rough_covariance(own.covariance, own.frame.exponents) if own.covariance else None
    return Metric(own.name, own.frame.origin[:, 0], own.frame.exponents[:, 0], covariance)
