"""What an implementation was asked: a fitted model and some queries, or a function and its arguments."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property, wraps
from inspect import signature
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from ..errors import InputError
from ..exact.ieee import quietly
from ..inputs import numbers
from ..models.base import Model
from ..models.classifier import Classifier
from ..models.lda import LDA
from ..models.minimum_distance import MinimumDistance
from ..models.neighbours import NeighbourModel
from .conventions import CONVENTIONS, is_value
from .truth import GaussianTruth, GraphTruth, ModelTruth, NeighbourTruth, Rows

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Question = TypeVar("_Question", bound="Question")
_Truth = TypeVar("_Truth", bound=ModelTruth, covariant=True)
_SAMPLED_ROWS = 128


class Question(ABC):
    """`choices` holds the settings that are no options of the model or function, such as the convention `squared`."""

    def __init__(self, options: Mapping[str, Any], choices: Mapping[str, Any]) -> None:
        self.options, self.choices = options, choices
        self.memory: dict[Hashable, Any] = {}

    def choice(self, name: str) -> Any:
        """Give the value of a convention."""
        return self.options.get(name, self.choices.get(name, CONVENTIONS[name].default))

    def among_options(self, *names: str) -> list[str]:
        """Give those of some conventions that are options here, and that have a conventional value."""
        return [name for name in names if is_value(name, self.options.get(name))]

    def under(self, convention: Mapping[str, Any]) -> Self:
        """Ask the same under another convention. That may be undefined, and raise."""
        changes = {name: value for name, value in convention.items() if value != self.choice(name)}
        if not changes:
            return self
        key = ("under", *sorted(changes.items()))
        if key not in self.memory:
            options = {name: value for name, value in changes.items() if name in self.options}
            self.memory[key] = self._changed(options, {**self.choices, **changes})
        other: Self = self.memory[key]
        return other

    @abstractmethod
    def _changed(self, options: dict[str, Any], choices: dict[str, Any]) -> Self: ...

    @abstractmethod
    def data(self) -> list[Rows]:
        """Give the tables of numbers that the implementation worked on, or samples of them."""

    def data_types(self) -> list[str]:
        return [rows.floats.dtype.name for rows in self.data()]


def remembered(
    function: Callable[Concatenate[_Question, _Arguments], _Result],
) -> Callable[Concatenate[_Question, _Arguments], _Result]:
    """Work something out about a question only once, and with NumPy's warnings off."""

    @wraps(function)
    def recalled(question: _Question, /, *arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        key = (function, *arguments, *named.items())
        if key not in question.memory:
            question.memory[key] = quietly(function)(question, *arguments, **named)
        result: _Result = question.memory[key]
        return result

    return recalled


class ModelQuestion(Question, Generic[_Truth]):
    """The queries of a fitted model."""

    def __init__(self, truth: _Truth, choices: Mapping[str, Any] | None = None) -> None:
        super().__init__(truth.options, choices or {})
        self.truth, self.queries, self.classes = truth, truth.queries, truth.classes
        self.is_graph = isinstance(truth, GraphTruth)
        self.is_classifier = isinstance(truth.model, Classifier) and not self.is_graph

    def _changed(self, options: dict[str, Any], choices: dict[str, Any]) -> Self:
        return type(self)(self.truth.refitted(options) if options else self.truth, choices)

    def data(self) -> list[Rows]:
        training = self.truth.training_sample(_SAMPLED_ROWS)
        return [self.queries] if training is None else [self.queries, training]

    def data_types(self) -> list[str]:
        return [self.queries.floats.dtype.name, self.truth.training_type]

    @abstractmethod
    def decision_conventions(self) -> list[str]:
        """Name the conventions that the model's decisions depend on."""


class GaussianQuestion(ModelQuestion[GaussianTruth]):
    """The queries of minimum distance, LDA or QDA."""

    @property
    def is_lda(self) -> bool:
        return isinstance(self.truth.model, LDA)

    @property
    def scores_are_distances(self) -> bool:
        """Whether only the ratios of the scores mean anything. Else their differences are log-odds."""
        return isinstance(self.truth.model, MinimumDistance)

    def decision_conventions(self) -> list[str]:
        if not self.truth.is_estimated or not self.truth.covariance_count:
            return []
        names = self.among_options("unbiased", "pooling", "shrinkage")
        return names + self.among_options("singular") if self.is_lda else names

    def scoring_conventions(self) -> list[str]:
        """Name those that the scores and probabilities depend on."""
        is_by_centroids = self.truth.is_estimated and not self.truth.covariance_count
        return ["scoring"] if is_by_centroids else self.decision_conventions()

    @cached_property
    def scoring(self) -> "GaussianQuestion":
        """The question behind the scores and probabilities.

        It is this one, except that scikit-learn's `NearestCentroid` decides by Euclidean distance and scores by −d² on
        features that are standardised within the classes.
        """
        if self.choice("scoring") == "distance" or "scoring" not in self.scoring_conventions():
            return self
        return GaussianQuestion(self.truth.with_scores_of_nearest_centroid())


class NeighbourQuestion(ModelQuestion[NeighbourTruth]):
    """The queries of k-NN, or of a search. In a graph they are the training rows, and none is its own neighbour."""

    @property
    def takes_candidates(self) -> bool:
        """Whether a list may hold more than k rows, of which the best k count."""
        return bool(self.choices.get("candidates"))

    def decision_conventions(self) -> list[str]:
        return self.among_options("ties")


def model_question(model: Model[Any], queries: Any, takes_candidates: bool = False) -> ModelQuestion[ModelTruth]:
    if isinstance(model, NeighbourModel):
        truth = GraphTruth(model) if queries is None else NeighbourTruth(model, queries)
        return NeighbourQuestion(truth, {"candidates": takes_candidates})
    if queries is None:
        raise InputError("X is missing: pass the queries that were answered")
    return GaussianQuestion(GaussianTruth(model, queries))


class FunctionQuestion(Question):
    """A public function, with its arguments by name.

    `estimated_from` holds the rows that the mean and covariance among the arguments came from, if the implementation
    may estimate those afresh.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        arguments: Mapping[str, Any],
        choices: Mapping[str, Any] | None = None,
        estimated_from: Any = None,
    ) -> None:
        parameters = signature(function).parameters.values()
        defaults = {each.name: each.default for each in parameters if each.default is not each.empty}
        is_squared = function.__name__.startswith("squared")
        super().__init__({**defaults, **arguments}, {"squared": is_squared, **(choices or {})})
        self.function, self.given, self.estimated_from = function, arguments, estimated_from

    def _changed(self, options: dict[str, Any], choices: dict[str, Any]) -> Self:
        return type(self)(self.function, {**self.given, **options}, choices, self.estimated_from)

    def data(self) -> list[Rows]:
        tables = []
        for name in self.given.keys() & {
            "X",
            "x",
            "queries",
            "rows",
            "mean",
            "covariance",
            "matrix",
            "first",
            "second",
        }:
            values = self.given[name]
            try:
                is_flat = not isinstance(values, Rows) and numbers.as_array(values, name).ndim == 1
                tables.append(numbers.table(numbers.as_array(values, name)[None] if is_flat else values, name))
            except InputError:
                continue  # it is one number, a frame with spare columns, or bad input that the function will refuse
        return tables
