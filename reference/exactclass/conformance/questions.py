"""A case as a question that can be judged."""

from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

from ..errors import InputError, SingularCovarianceError
from ..inputs.options import Option, declared
from ..judging.conventions import CONVENTIONS
from ..judging.quantities import catalogue
from ..judging.questions import FunctionQuestion, Question, model_question
from ..models.functions import distances, estimation, pairwise, whitening
from ..models.methods import MODELS
from .cases import Case

_FUNCTIONS: dict[str, Any] = {
    "distances": pairwise.distances,
    "mean": estimation.mean,
    "covariance": estimation.covariance,
    "mahalanobis": distances.squared_mahalanobis,
    "density": distances.log_density,
    "whitening": whitening.whitening_matrix,
}
# The choices that a run has to keep to, by method.
_CHOICES = {
    "knn": "ties squared form",
    "neighbours": "squared form",
    "distances": "squared form",
    "minimum-distance": "unbiased scoring",
    "lda": "unbiased pooling",
    "qda": "unbiased",
    "mean": "",
    "covariance": "unbiased weighting",
    "mahalanobis": "squared unbiased",
    "density": "",
    "whitening": "unbiased axes",
}
_questions: WeakKeyDictionary[Case, dict[str, Question | None]] = WeakKeyDictionary()


def own_convention(method: str) -> dict[str, Any]:
    """Give the choices that are open in a method, with our own value of each."""
    own = {name: CONVENTIONS[name].default for name in _CHOICES[method].split()}
    return own | {"squared": True} if method == "mahalanobis" else own


def options_of(method: str) -> dict[str, Option]:
    return declared(MODELS.get(method) or _FUNCTIONS[method])


def option_names(method: str) -> set[str]:
    """Name the options that a case of a method may have."""
    extras = {
        "mean": {"weights"},
        "covariance": {"weights"},
        "whitening": {"unbiased"},
        "mahalanobis": {"squared", "unbiased"},
    }
    return {*options_of(method), *extras.get(method, ())}


def question_of(case: Case, settings: Mapping[str, Any]) -> Question | None:
    """Give the question under some conventions and fixed options, or None where the mathematics has no answer."""
    known, given = _questions.setdefault(case, {}), {**own_convention(case.method), **settings, **case.options}
    names = option_names(case.method)
    options = {name: value for name, value in given.items() if name in names}
    key = repr(sorted(options.items()))
    if key not in known:
        try:
            known[key] = _asked(case, options)
        except (SingularCovarianceError, InputError):
            known[key] = None
    question = known[key]
    if given.get("scoring") == "nearest-centroid" and case.y is not None and len(set(case.y.tolist())) == len(case.y):
        return None  # with one row in each class, there is no spread to standardise by
    return question and question.under({name: value for name, value in given.items() if name not in names})


def _asked(case: Case, options: dict[str, Any]) -> Question:
    """Raise if it is undefined."""
    if case.method in MODELS:
        model: Any = MODELS[case.method](**options)
        return model_question(model.fit(case.X, case.y), case.queries)
    function = _FUNCTIONS[case.method]
    if case.method in ("mahalanobis", "whitening"):
        choices: dict[str, Any] = {name: options.pop(name) for name in ("squared", "unbiased") if name in options}
        queries_if_any = {} if case.queries is None else {"X": case.queries}
        question = FunctionQuestion(function, queries_if_any | options, choices, estimated_from=case.X)
    elif case.method == "density":
        given = case.inputs
        question = FunctionQuestion(
            function, {"X": case.queries, "mean": given["mean"], "covariance": given["covariance"]}
        )
    else:
        data = {"X": case.X} if case.queries is None else {"queries": case.queries, "rows": case.X}
        question = FunctionQuestion(function, data | options)
    values: Any = catalogue.quantities_of(question)["values"]
    if case.method == "whitening":
        values.expected(question)
    else:
        values.true_values(question)
    return question


def require_defined(probe: Case, settings: Mapping[str, Any]) -> None:
    """Refuse fixed options that are bad, as they would leave every case without an answer."""
    options = {**settings, **probe.options}
    _asked(probe, {name: value for name, value in options.items() if name in option_names(probe.method)})
