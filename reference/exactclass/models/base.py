"""What every model has: options, a fit, a pickle, and what scikit-learn's tools ask of an estimator."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from ..errors import InputError, not_fitted
from ..exact.number import Array
from ..inputs import options
from .fit import Fit, Rule
from .training import Training

PICKLE_VERSION = 1
_Model = TypeVar("_Model", bound="Model[Any]")


@dataclass(eq=False, repr=False)
class Model(ABC, Generic[Rule]):
    """A model whose answers are those of real-number arithmetic. The fields of a subclass are its options."""

    _estimator_type: ClassVar[str | None] = None  # scikit-learn before 1.6 reads this, and not the tags
    _container = "default"  # what `set_output` chose

    def __new__(cls, *values: Any, **named: Any) -> Self:
        """Note which options the user gives. `judge` holds an implementation to those, even at their defaults."""
        model = super().__new__(cls)
        model._chosen = frozenset([*list(defaults(cls))[: len(values)], *named])
        return model

    def __setattr__(self, name: str, value: Any) -> None:
        # The first value of each option comes from `__init__`, which also sets those that the user left out.
        if name in vars(self) and name in defaults(type(self)):
            self._chosen: frozenset[str] = self._chosen | {name}
        super().__setattr__(name, value)

    def __sklearn_clone__(self) -> Self:
        """Give an unfitted copy. scikit-learn's own way passes every option, as if the user had chosen them all."""
        twin = type(self)(**deepcopy(self.get_params()))
        twin._chosen, twin._container = self._chosen, self._container
        return twin

    @abstractmethod
    def _learned(self, training: Training, checked: dict[str, Any]) -> tuple[Rule, Callable[[], Training]]:
        """Make the rule from checked options. Also give a way to get the training data back."""

    @property
    def _fit(self) -> Fit[Rule]:
        if not self.__sklearn_is_fitted__():
            raise not_fitted(f"this {type(self).__name__} is not fitted: call fit first")
        return self._learning

    def _adopt(self, fit: Fit[Rule]) -> Self:
        self._learning = replace(fit, chosen=self._chosen)
        return self

    @property
    def n_features_in_(self) -> int:
        """The number of features."""
        return self._fit.width

    @property
    def feature_names_in_(self) -> Array:
        """The features' names, if the model was fitted to a data frame whose columns are named by strings."""
        if not self._fit.names or not all(isinstance(name, str) for name in self._fit.names):
            raise AttributeError("feature_names_in_ exists only after fitting to a data frame with named columns")
        return np.array(self._fit.names, dtype=object)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Give the options."""
        return {name: getattr(self, name) for name in defaults(type(self))}

    def set_params(self, **options: Any) -> Self:
        """Change options. They take effect at the next `fit`."""
        for name, value in options.items():
            if name not in self.get_params():
                raise InputError(f"{type(self).__name__} has no option {name!r}, only {list(self.get_params())}")
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        shown = {name: repr(value) for name, value in self.get_params().items()}
        changed = (
            f"{name}={shown[name]}" for name, value in defaults(type(self)).items() if shown[name] != repr(value)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __getstate__(self) -> dict[str, Any]:
        """Keep a version, the options and the data, in types that are public. Loading fits the model again."""
        state: dict[str, Any] = {"version": PICKLE_VERSION, "options": self.get_params()}
        state |= {"chosen": sorted(self._chosen), "container": self._container}
        if self.__sklearn_is_fitted__():
            source = self._fit.source()
            state |= {"fitted_options": dict(self._fit.options), "names": self._fit.names}
            state["fitted_chosen"] = sorted(self._fit.chosen)
            if isinstance(source, Training):
                state["data"] = {"X": source.rows.values(), "classes": source.classes, "y": source.class_indices}
            else:
                state["parameters"] = source
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("version") != PICKLE_VERSION:
            raise InputError(f"this pickle has version {state.get('version')}, and this release reads {PICKLE_VERSION}")
        vars(self).update(defaults(type(self)) | state.get("fitted_options", {}))
        self._chosen = frozenset(state.get("fitted_chosen", ()))  # pickles before 0.3.0 do not say
        if data := state.get("data"):
            fit_to(self, Training(Training.unlabelled(data["X"]).rows, data["classes"], data["y"], state["names"]))
        elif "parameters" in state:
            self._adopt_parameters(state["parameters"], state["names"])
        vars(self).update(state["options"])
        self._chosen, self._container = frozenset(state.get("chosen", ())), state.get("container", "default")

    def _adopt_parameters(self, parameters: dict[str, Any], names: list[Any] | None) -> Self:
        raise InputError(f"{type(self).__name__} cannot be built from parameters")

    def __sklearn_is_fitted__(self) -> bool:
        return "_learning" in vars(self)

    # Only scikit-learn calls the next two, so it is installed.

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags, TransformerTags

        is_classifier = self._estimator_type == "classifier"
        return Tags(
            self._estimator_type,
            TargetTags(required=is_classifier),
            transformer_tags=TransformerTags() if hasattr(self, "transform") else None,
            classifier_tags=ClassifierTags() if is_classifier else None,
        )

    def get_metadata_routing(self) -> Any:
        """Tell scikit-learn that the model asks for no metadata, though `score` can take weights."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=None)
        return request


def public(model_class: type[_Model]) -> type[_Model]:
    """Have pickles name a class as users import it, so that they outlast any change of layout."""
    model_class.__module__ = "exactclass"
    return model_class


def defaults(model_class: type[Model[Any]]) -> dict[str, Any]:
    """Give a model's options and their defaults."""
    return {option.name: option.default for option in fields(model_class)}


def fit_of(model: Model[Rule]) -> Fit[Rule]:
    return model._fit


def fit_to(model: _Model, training: Training) -> _Model:
    """Fit a model to data that are already checked."""
    given, rows = deepcopy(model.get_params()), training.rows
    checked = options.checked(
        type(model), given, options.Context(rows.width, len(rows), training.classes, training.names)
    )
    rule, source = model._learned(training, checked)
    name, float_type = type(model).__name__, rows.floats.dtype.name
    return model._adopt(Fit(name, rule, given, training.classes, rows.width, training.names, source, float_type))
