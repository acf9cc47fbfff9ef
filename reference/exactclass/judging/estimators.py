"""Take the answers out of someone's fitted estimator."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from inspect import getattr_static
from typing import Any

import numpy as np

from ..errors import InputError
from ..exact.number import Array
from ..inputs.labels import indices_among
from .answers import column_names, plain_array
from .quantities import catalogue
from .quantities.base import Quantity
from .questions import GaussianQuestion, ModelQuestion
from .truth import ModelTruth

# What is about an estimator's use, or repeats its input, and is no answer.
_PLUMBING = re.compile(
    r"(partial_)?fit(_predict|_transform)?|score|get_(params|metadata_routing|feature_names_out)"
    r"|classes_|feature_names_in_|(_|set_|n_|effective_metric).*"
)
_ABSENT = object()
# The options that an estimator is asked about, with the other names that libraries give them.
_OPTIONS = {
    "priors": ("priors",),
    "shrinkage": ("shrinkage",),
    "ridge": ("ridge", "reg_param"),
    "k": ("k", "n_neighbors"),
    "weights": ("weights",),
    "metric": ("effective_metric_", "metric"),
}
_METRICS = {"l2": "euclidean", "l1": "manhattan", "cityblock": "manhattan", "infinity": "chebyshev"}


@dataclass(frozen=True, eq=False)
class Harvest:
    """By quantity: the answers, the name of the method or attribute that each came from, and what that gave."""

    answers: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    originals: dict[str, Any] = field(default_factory=dict)


def harvested(
    estimator: Any,
    quantities: Iterable[Quantity[Any]],
    queries: Callable[[], Any],
    classes: Array | None,
    required: Collection[str] = (),
) -> Harvest:
    """Call each method, and read each attribute, that holds a quantity. Classes are put in sorted order.

    A method that raises `NotImplementedError` is passed over, unless it is required.
    """
    harvest, results, order = Harvest(), dict[str, Any](), _class_order(estimator, classes)
    for quantity in quantities:
        for source in (*quantity.methods, *quantity.attributes):
            if source not in results:
                results[source] = _result(estimator, source, queries if quantity.methods else None, required)
            values = results[source]
            if values is _ABSENT:
                continue
            if quantity.part is not None:
                # A method that gives no pair gives the indices alone.
                is_pair = isinstance(values, tuple) and len(values) == 2
                values = values[quantity.part] if is_pair else values if quantity.part == 1 else None
            if values is not None and (ordered := _in_order(values, quantity, order, classes)) is not None:
                harvest.answers[quantity.name], harvest.sources[quantity.name] = ordered, source
                harvest.originals[quantity.name] = values
            break
    return harvest


def _result(estimator: Any, source: str, queries: Callable[[], Any] | None, required: Collection[str]) -> Any:
    try:
        found = getattr(estimator, source, _ABSENT)
        if queries is None:
            return _ABSENT if callable(found) or found is None else found
        result = found(queries()) if callable(found) else _ABSENT
        return () if result is None else result  # a method that returns nothing is there, and its answer is empty
    except NotImplementedError:
        if source in required:
            raise
        return _ABSENT


def _class_order(estimator: Any, classes: Array | None) -> Array | None:
    """Follow an estimator's own `classes_`, if that lists the classes in another order."""
    own = plain_array(getattr(estimator, "classes_", ()), "classes_")
    if classes is None or own.shape != classes.shape:
        return None
    indices = indices_among(classes, own)
    return np.argsort(indices) if (indices >= 0).all() and (np.diff(indices) < 0).any() else None


def _in_order(values: Any, quantity: Quantity[Any], order: Array | None, classes: Array | None) -> Any:
    if order is None or classes is None or quantity.class_axis is None or _is_named(values, quantity, classes):
        return values
    try:
        return quantity.reordered(plain_array(values, quantity.name), order)
    except InputError:  # it is misshapen, and will be reported so
        return values


def _is_named(values: Any, quantity: Quantity[Any], classes: Array) -> bool:
    """Tell whether it is a data frame that is to be read by name. Plain numbering names only classes that are so."""
    row_names = list(values.index) if hasattr(values, "iloc") else []
    names = column_names(values) if quantity.class_axis else row_names
    return names != list(range(len(names))) or names == classes.tolist()


def left_over(estimator: Any, judged: Collection[str]) -> list[str]:
    """Name the public methods, and the fitted attributes, that were not judged."""
    known_methods = {name for each in catalogue.QUANTITIES for name in each.methods}

    def is_result(name: str) -> bool:
        if name in judged or _PLUMBING.fullmatch(name):
            return False
        # A property that raises `AttributeError` looks absent to `harvested`, so it has to be named here.
        if name.endswith("_") or name in known_methods:
            return True
        return callable(getattr(type(estimator), name, None)) or callable(getattr_static(estimator, name, None))

    return [name for name in dir(estimator) if is_result(name)]


def differing_options(estimator: Any, question: ModelQuestion[ModelTruth]) -> list[str]:
    """Say which options an estimator has set otherwise than the model. One that cannot be compared is passed over."""
    found = []
    for name, ours in question.options.items():
        source = next((each for each in _OPTIONS.get(name, ()) if hasattr(estimator, each)), None)
        theirs = getattr(estimator, source) if source else _ABSENT
        # As `metric`, "minkowski" may mean Euclidean. As scikit-learn's `effective_metric_`, it never does.
        is_vague = source == "metric" and isinstance(theirs, str) and theirs == "minkowski"
        if source and not is_vague and _differs(name, theirs, ours, question):
            shown = "metric" if name == "metric" else source
            if name == "priors" and ours is None and isinstance(question, GaussianQuestion):
                ours = question.truth.gaussians.priors
            verb = "are" if name in ("priors", "weights") else "is"
            found.append(f"its {shown} {verb} {_shown(theirs)}, but the model's {name} {verb} {_shown(ours)}")
    return found


def _differs(name: str, theirs: Any, ours: Any, question: ModelQuestion[ModelTruth]) -> bool:
    if name == "priors" and isinstance(question, GaussianQuestion):
        theirs, ours = _priors(theirs, question), question.truth.gaussians.priors
    elif name in ("shrinkage", "ridge") and theirs is None:
        theirs = 0
    if name in ("weights", "metric"):
        is_named = isinstance(theirs, str) and isinstance(ours, str)
        return callable(theirs) or (is_named and _METRICS.get(theirs, theirs) != ours)
    if isinstance(theirs, str) or isinstance(ours, str):
        return str(theirs) != str(ours)
    try:
        their_numbers, our_numbers = (plain_array(each, name).astype(float) for each in (theirs, ours))
    except (TypeError, ValueError):
        return False
    is_comparable = their_numbers.shape == our_numbers.shape and not np.isnan(their_numbers).any()
    return is_comparable and not np.allclose(their_numbers, our_numbers, rtol=1e-6, atol=0)


def _priors(given: Any, question: GaussianQuestion) -> Any:
    """Spell out the priors that an option stands for."""
    groups = question.truth.gaussians.groups
    if given is None and groups:
        return np.array(list(map(len, groups))) / sum(map(len, groups))
    if isinstance(given, str):
        return np.full(len(question.classes), 1 / len(question.classes)) if given in ("equal", "uniform") else None
    return given


def _shown(value: Any) -> str:
    if callable(value):
        return "a function"
    plain = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(plain, list | tuple):
        return f"[{', '.join(map(_shown, plain[:5]))}{', …' if len(plain) > 5 else ''}]"
    return f"{float(plain):.4g}" if isinstance(plain, float | Fraction) else f"{plain!r:.60}"
