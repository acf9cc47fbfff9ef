"""What the truths of all models share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from ...errors import InputError
from ...exact.number import Array
from ...inputs import numbers
from ...models.base import Model, defaults, fit_of, fit_to
from ...models.training import Training
from .parameters import Rows
from .values import TrueValues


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
        return self._for_model(self._fitted_alike(type(self.model)(**{**self.options, **options})))

    def _for_model(self, model: Model[Any]) -> Self:
        return type(self)(model, self.queries)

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
