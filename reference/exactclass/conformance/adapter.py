"""Put a case to a Python factory or function, and take its answers. This is what the worker runs."""

import inspect
import traceback
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np

from ..exact.number import Array
from ..judging.answers import float_type, plain_array
from ..judging.estimators import harvested, left_over
from ..judging.precision import coarsest_of
from ..judging.quantities import catalogue
from ..models.methods import CLASSIFIERS, MODELS
from .cases import Case, Reply
from .replies import wanted

_SEARCH_OPTIONS = ("k", "weights", "metric", "ties")
_COVARIANCE_NAMES = ("covariance", "cov", "sigma")
# Where a fitted object keeps the result of a method that is no model.
_ATTRIBUTES = {"mean": "location_", "covariance": "covariance_"}
_METHODS = {"mahalanobis": "mahalanobis", "density": "score_samples"}


class _Inputs:
    """Hands out copies of a case's arrays in its form, and sees whether they are changed."""

    def __init__(self, form: str) -> None:
        self._form, self._given = form, list[tuple[str, Array, Any]]()

    def __call__(self, name: str, array: Array) -> Any:
        copy = array.copy(order="F" if self._form == "fortran-order" else "C")
        if self._form == "strided":
            copy = np.zeros([2 * length for length in array.shape], array.dtype)[(slice(None, None, 2),) * array.ndim]
            copy[...] = array
        copy.setflags(write=self._form != "read-only")
        if self._form == "data-frame" and name in ("X", "y", "queries"):
            # Row labels that are not positions catch code that mixes the two up.
            pandas, index = import_module("pandas"), np.arange(len(array))[::-1]
            names = [f"feature {j}" for j in range(array.shape[-1])]
            copy = pandas.Series(copy, index) if name == "y" else pandas.DataFrame(copy, index, names)
        self._given.append((name, array, copy))
        return copy

    def changed(self) -> tuple[str, ...]:
        found = (
            name for name, array, copy in self._given if np.asarray(copy, array.dtype).tobytes() != array.tobytes()
        )
        return tuple(dict.fromkeys(found))


def _plain(values: Any, name: str) -> Any:
    """Copy an answer into a type that can be read without the implementation's modules."""
    if hasattr(values, "iloc"):  # its labels count
        return values.copy()
    try:
        array = np.array(plain_array(values, name))
    except (ValueError, TypeError, RuntimeError):
        return f"{values!r:.100}"
    is_plain = array.dtype != object or all(isinstance(each, Number | str | None) for each in array.flat)
    return array if is_plain else np.frompyfunc(repr, 1, 1)(array)


def _type_of(values: Any) -> str:
    with suppress(ValueError, TypeError, RuntimeError):
        return float_type(values)
    return ""


def _trouble(error: BaseException, case: Case) -> Reply:
    if isinstance(error, NotImplementedError):
        return Reply(trouble="skipped", detail=str(error) or "not implemented")
    # We promise only arrays, and NumPy's own linear algebra refuses float16. But no input causes a `NameError`.
    may_lack = case.form == "data-frame" or (case.X.dtype == np.float16 and isinstance(error, TypeError))
    if may_lack and not isinstance(error, NameError):
        data = "data frames" if case.form == "data-frame" else "float16 data"
        return Reply(trouble="skipped", detail=f"it raises {type(error).__name__} on {data}")
    frame = traceback.extract_tb(error.__traceback__)[-1]
    detail = f"{type(error).__name__}: {error} ({Path(frame.filename).name}, line {frame.lineno})"
    return Reply(trouble="refused" if isinstance(error, ValueError) else "crashed", detail=detail)


class Adapter:
    """A Python factory, or for the methods that are no classifiers a plain function."""

    def __init__(self, make: Callable[..., Any]) -> None:
        self._make = make
        self._parameters: list[inspect.Parameter] | None = None
        with suppress(ValueError, TypeError):  # some compiled functions have no signature
            self._parameters = list(inspect.signature(make).parameters.values())

    def answer(self, case: Case, ignored: Collection[str] = ()) -> Reply:
        if self._parameters is not None and not any(each.kind == each.VAR_KEYWORD for each in self._parameters):
            for name in sorted(case.options.keys() - {each.name for each in self._parameters}):
                hint = f"a wrapper such as `lambda {name}: …` can pass that on"
                return Reply(trouble="skipped", detail=f"it takes no option {name}; {hint}")
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                return self._answered(case, ignored)
        except BaseException as error:  # Rust's panics, for one, are no `Exception`
            return _trouble(error, case)

    def _answered(self, case: Case, ignored: Collection[str]) -> Reply:
        inputs, unused = _Inputs(case.form), list[str]()
        # A metric stays a list, so that comparing it with "euclidean" is plainly False.
        options = {
            name: (np.array(value).tolist() if name == "metric" else inputs(name, np.array(value)))
            if isinstance(value, list)
            else value
            for name, value in case.options.items()
        }
        if case.method in MODELS and not self._is_function(case):
            batches = self._of_model(case, options, inputs, wanted(case, ignored), unused)
        else:
            batches = self._of_function(case, options, inputs, unused)
        parts, types = [], list[str]()
        for answers in batches:
            parts.append({name: _plain(each, name) for name, each in answers.items() if each is not None})
            types += [_type_of(answers[name]) for name in answers.keys() & {"probabilities", "distances", "values"}]
        return Reply(tuple(parts), changed=inputs.changed(), unused=tuple(unused), answer_type=coarsest_of(types).name)

    def _is_function(self, case: Case) -> bool:
        """Tell whether it takes the data as arguments, and so is no factory."""
        parameters = self._parameters or []
        positional = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
        places = [each for each in parameters if each.kind in positional and each.name not in _SEARCH_OPTIONS]
        for_data = [each for each in places if each.default is each.empty or each.name in ("X", "queries")]
        if len(for_data) >= (2 if case.method in MODELS else 1):
            return True
        is_wrapper = inspect.isfunction(self._make) and any(each.kind == each.VAR_POSITIONAL for each in parameters)
        return is_wrapper and case.method not in CLASSIFIERS and self._needs_arguments(case)

    def _needs_arguments(self, case: Case) -> bool:
        """Call it as a factory. The signature of a wrapper with `*args` does not tell whether it is one."""
        try:
            self._make(**{name: case.options[name] for name in case.options.keys() & {"k"}})
        except TypeError:
            return True
        return False

    def _fit(self, estimator: Any, case: Case, inputs: _Inputs) -> None:
        data = [(name, case.inputs[name]) for name in ("X", "y") if name in case.inputs]
        if case.form == "after-another-fit":
            # Other rows, and one class more, unless an option has an entry for each class or row.
            X, y = case.X[::-1] * 3 + 5, [] if case.y is None else [case.y]
            if not any(isinstance(value, list) for value in case.options.values()):
                X, y = np.vstack([X, case.X - 7]), [np.append(each, np.full(len(each), each.max() + 1)) for each in y]
            estimator.fit(X, *y)
            harvested(estimator, catalogue.of_model(case.method) if case.method in MODELS else (), X[:5].copy, None)
        estimator.fit(*(inputs(name, array) for name, array in data))

    def _of_model(
        self, case: Case, options: dict[str, Any], inputs: _Inputs, names: list[str], unused: list[str]
    ) -> Iterator[dict[str, Any]]:
        model, classes = self._make(**options), None if case.y is None else np.unique(case.y)
        self._fit(model, case, inputs)
        # Under a pseudo-inverse there are no coordinates to ask for.
        undefined = ("coordinates", "spread_shares") if "singular" in case.options else ()
        quantities = [
            each for each in catalogue.of_model(case.method) if each.name in names and each.name not in undefined
        ]
        required = ["kneighbors" if classes is None else "predict"]
        for queries in case.batches():
            assert queries is not None
            for earlier in (queries[::-1][:7] + 1, queries) if case.form == "asked-again" else ():
                harvested(model, quantities, earlier.copy, classes)
            harvest = harvested(model, quantities, partial(inputs, "queries", queries), classes, required)
            yield harvest.answers
        unused += left_over(model, harvest.sources.values()) if case.is_small and not undefined else []

    def _of_function(
        self, case: Case, options: dict[str, Any], inputs: _Inputs, unused: list[str]
    ) -> Iterator[dict[str, Any]]:
        is_function = self._is_function(case)
        target: Any = partial(self._make, **options) if is_function else self._make(**options)
        if is_fitted := hasattr(target, "fit"):
            self._fit(target, case, inputs)
            source = (_ATTRIBUTES | _METHODS).get(case.method, "transform")
            unused += left_over(target, [source]) if case.is_small else []
        for queries in case.batches():
            given = case.inputs | ({} if queries is None else {"queries": queries})
            arguments = self._arguments(case.method, target, is_fitted)
            if is_fitted and case.method in _ATTRIBUTES:
                yield {"values": getattr(target, source)}
                continue
            call = getattr(target, source) if is_fitted else target
            for _ in range(1 + (case.form == "asked-again")):
                result = call(*(inputs(name, given[name]) for name in arguments))
            if case.method != "neighbours":
                yield {"values": result}
            else:
                yield (
                    dict(zip(("distances", "indices"), result, strict=True))
                    if isinstance(result, tuple)
                    else {"indices": result}
                )

    @staticmethod
    def _arguments(method: str, target: Any, is_fitted: bool) -> list[str]:
        """Name the inputs that a function takes, in order."""
        if method in ("mahalanobis", "density"):
            return ["queries"] if is_fitted else ["queries", "mean", "covariance"]
        if method == "whitening" and not is_fitted:
            first = next(iter(inspect.signature(target).parameters), "").lower()
            return ["covariance" if first in _COVARIANCE_NAMES else "X"]
        return {"neighbours": ["X", "queries"], "distances": ["queries", "X"]}.get(method, ["X"])
