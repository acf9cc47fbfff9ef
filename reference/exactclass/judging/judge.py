"""Judge someone's answers on their own data."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np

from ..errors import InputError
from ..inputs import numbers, parameters
from ..inputs.labels import indices_among
from ..models.base import Model
from ..models.functions.pairwise import distances
from ..models.functions.whitening import Contour, whiten, whitening_matrix
from ..spec.data import one_of
from .answers import Answer, Answers, float_type
from .conventions import CONVENTIONS, is_value
from .estimators import differing_options, harvested, left_over
from .precision import PRECISIONS, Precision, precision_of
from .printing import MOST_DIGITS, Printing, data_error
from .quantities import catalogue
from .quantities.base import Undefined
from .questions import FunctionQuestion, ModelQuestion, Question, model_question
from .report import Report
from .search import Search
from .tolerances import tolerances_of
from .trial import Trial
from .truth import ModelTruth
from .verdicts import Standard

_BY_POSITION = ("labels", "probabilities", "log_probabilities")


def judge(
    model: Model[Any] | Callable[..., Any],
    X: Any = None,
    labels: Any = None,
    probabilities: Any = None,
    log_probabilities: Any = None,
    precision: str | None = None,
    pin: bool | Collection[str] | Mapping[str, Any] = False,
    digits: int | None = None,
    *,
    atol: Any = None,
    rtol: Any = None,
    fitted: Any = None,
    ignore: str | Collection[str] = (),
    min_recall: float | None = None,
    **more: Any,
) -> Report:
    """Say which of an implementation's answers are right.

    Parameters
    ----------
    model
        An exactclass model, fitted to the data that the implementation was fitted to. Or one of our functions.
    X
        The queries, or the function's first argument. Its next three may follow, as in a call of it. Without
        queries, `indices` and `distances` are each training row's neighbours among the other rows.
    labels
        The implementation's label for each query. Any kind of answer may be left out.
    probabilities, log_probabilities
        Columns follow `model.classes_`, or a data frame's column names. With two classes, one column stands for the
        second class.
    precision : "float64", "float32", "float16" or "bfloat16"
        What the implementation computes in. By default, the coarsest float type among the answers. If they have none,
        as labels and text do not, it is that of the data, but no coarser than float32.
    pin : bool, names, or a dict
        Conventions for which only the model's own value will do, or the value given here. An option that you have set
        is always pinned. For the others any value passes, if it explains the whole run.
    digits : int, optional
        To how many decimals, or significant digits, the values were printed. `Decimal` values show that by themselves,
        but fewer than four have to be declared.
    atol, rtol : number, or a dict by quantity
        The accuracy that you need, as in NumPy: a value passes if it is off by at most atol + rtol·|truth|, and a
        decision if such values would give it. One that you leave out is 0. With neither, answers are held to what
        rounding does to sound code.
    fitted
        The implementation's fitted estimator. All its methods and attributes that hold a known quantity are judged.
    ignore : names
        Quantities of `fitted` to leave out.
    min_recall : number from 0 to 1
        Lets a search be approximate, if it finds at least this share of the neighbours. Its lists may then be in any
        order, and may hold more than k candidates.
    **more
        Other answers: `scores`, `indices`, `distances`, `means`, `priors`, `covariances`, `coefficients`, `intercepts`,
        `coordinates` and `spread_shares`. For a function, `values` and the function's other arguments.

    Examples
    --------
    >>> import exactclass as ec
    >>> model = ec.LDA().fit([[0], [2], [4], [6]], ["a", "a", "b", "b"])
    >>> ec.judge(model, [[1], [3], [4]], labels=["a", "b", "a"]).verdicts.tolist()
    ['exact', 'exact', 'wrong']
    >>> ec.judge(ec.covariance, [[1], [2], [6]], values=[[7]]).convention
    'the unbiased divisor'
    """
    given = {"labels": labels, "probabilities": probabilities, "log_probabilities": log_probabilities, **more}
    given = {name: values for name, values in given.items() if values is not None}
    question, pinned = _of_model(model, X, min_recall) if isinstance(model, Model) else _of_function(model, X, given)
    ignored = {
        one_of(name, "ignore", catalogue.names(True)) for name in ([ignore] if isinstance(ignore, str) else ignore)
    }
    reading = _Reading(question, ignored)
    reading.add_given(given, X)
    if fitted is not None:
        reading.add_fitted(fitted, X)
    answers = _printed(reading.checked_answers(), digits)

    if min_recall is not None:
        parameters.require("indices" in {*answers, *reading.misshapen}, "min_recall needs indices to judge")
        min_recall = float(parameters.proportion(min_recall, "min_recall"))
    tolerances = tolerances_of(atol, rtol, answers, reading.known)
    standard = Standard(_precision(precision, reading.float_types, question), tolerances, min_recall)
    chosen = _chosen(pin, question)
    search = Search(
        Trial(question.under(chosen), answers, standard, ignored, reading.misshapen), pinned | chosen.keys()
    )
    return Report(search, search.best, precision is not None, tuple(reading.not_judged), tuple(reading.differing))


def _of_model(model: Model[Any], X: Any, min_recall: float | None) -> tuple[Question, set[str]]:
    """Give the question, and the conventions that the user has set."""
    question = model_question(model, X, takes_candidates=min_recall is not None)
    return question, set(question.truth.chosen)


def _of_function(function: Any, X: Any, given: dict[str, Any]) -> tuple[Question, set[str]]:
    """Do the same for a function, whose arguments are taken out of what was given."""
    known = [whitening_matrix, *(own for each in catalogue.QUANTITIES for own in getattr(each, "functions", ()))]
    if not any(function is each for each in known):
        kind = getattr(function, "__name__", type(function).__name__)
        raise InputError(f"model must be an exactclass model, such as ec.LDA().fit(X, y), or function; not {kind}")
    if X is None:
        raise InputError(f"X is missing: pass the first argument of {function.__name__}")
    if "values" not in given and "axes" not in given:
        raise InputError(f"there is nothing to judge: pass your result of {function.__name__} as values=")
    source = None
    if function is whiten and not given.keys() & {"matrix", *_BY_POSITION}:
        function, source = whitening_matrix, numbers.samples(X)
    first, *others = signature(function).parameters
    # What follows X is the function's next arguments, though it arrives under the names of a model's answers.
    following = {name: given.pop(place) for place, name in zip(_BY_POSITION, others, strict=False) if place in given}
    named = {name: given.pop(name) for name in others if name in given and name != "exact"}
    for name in following.keys() & named.keys():
        raise InputError(f"{function.__name__}: {name} is given twice")
    arguments = {first: X, **following, **named}
    if function is distances and hasattr(given.get("values"), "iloc"):
        _require_same_order(given["values"].T, arguments.get("rows", X), "the columns of values", "rows")
    choices = {"unbiased": given.pop("unbiased")} if source is not None and "unbiased" in given else {}
    try:
        signature(function).bind(**arguments)
    except TypeError as error:
        raise InputError(f"{function.__name__}: {error}") from None
    # A function that has no option `squared` says by its name whether it squares.
    pinned = {*arguments, *choices} | ({"squared"} - {*others})
    return FunctionQuestion(function, arguments, choices, source), pinned


class _Reading:
    """Gathers the answers, and an account of all else that was handed in."""

    def __init__(self, question: Question, ignored: Collection[str]) -> None:
        self._question, self._ignored = question, ignored
        self.known = {name: each for name, each in catalogue.quantities_of(question).items() if not each.follows}
        self._answers: dict[str, Answer] = {}
        self.misshapen: dict[str, str] = {}
        self.float_types: list[str] = []
        self.not_judged: list[str] = ["agreement"] if "agreement" in ignored else []
        self.differing: list[str] = []

    def _add(self, name: str, values: Any, original: Any) -> None:
        """`original` has the answers in their own float type, which putting them in order may have widened."""
        answer = self._answers[name] = self.known[name].read(values, self._question)
        if not self.known[name].decisions:
            self.float_types.append(float_type(original.half_lengths if isinstance(original, Contour) else original))
        if answer.left_out:
            self.not_judged.append(answer.left_out)

    def add_given(self, given: dict[str, Any], X: Any) -> None:
        if isinstance(given.get("values"), Contour):
            given = {"axes": given["values"].axes, **given}
            self.not_judged.append("centre")
        for name, values in given.items():
            if name not in self.known:
                raise InputError(f"there are no {name} to judge here, only {', '.join(self.known)}")
            if name in self._ignored:
                self.not_judged.append(name)
                continue
            if self.known[name].is_per_query:
                _require_same_order(values, X, name, "queries")
            self._add(name, values, values)

    def add_fitted(self, fitted: Any, X: Any) -> None:
        """Add what a fitted estimator holds. An output of the wrong form is its mistake, and no bad input."""
        if not isinstance(self._question, ModelQuestion):
            raise InputError("fitted= is for a model, not a function")
        wanted = [each for name, each in self.known.items() if name not in {*self._ignored, *self._answers}]
        harvest = harvested(fitted, wanted, lambda: X, self._question.classes)
        for name, values in harvest.answers.items():
            try:
                self._add(name, values, harvest.originals[name])
            except Undefined as error:
                self.not_judged.append(f"{harvest.sources[name]} ({error})")
            except InputError as error:
                self.misshapen[name] = f"{harvest.sources[name]}: {error}"
        self.not_judged += left_over(fitted, harvest.sources.values())
        # Half of a method's result can be ignored, and then the method is not among those that are left over.
        used = set(harvest.sources.values())
        self.not_judged += [
            name for name, each in self.known.items() if name in self._ignored and used & {*each.methods}
        ]
        self.differing = differing_options(fitted, self._question)

    def checked_answers(self) -> Answers:
        if not self._answers and not self.misshapen:
            raise InputError(f"there is nothing to judge: pass {' or '.join(list(self.known)[:2])}, or fitted")
        shapes = [self._answers[name].values.shape for name in ("indices", "distances") if name in self._answers]
        if len(set(shapes)) > 1:
            raise InputError(f"distances must have the shape of the indices, {shapes[0]}, not {shapes[1]}")
        if "labels" in self._answers and isinstance(self._question, ModelQuestion):
            _require_some_class(self._question, self._answers["labels"])
        return self._answers


def _require_same_order(values: Any, data: Any, name: str, data_name: str) -> None:
    """Refuse pandas' row names that pair answers and data otherwise. But 0, 1, 2, … may be a fresh numbering."""
    own, others = (list(each.index) if hasattr(each, "iloc") else [] for each in (values, data))
    if own not in (others, list(range(len(own)))) and set(own) == set(others):
        raise InputError(f"{name} have the names of the {data_name} in another order. Put both in one order")


def _require_some_class(question: ModelQuestion[ModelTruth], labels: Answer) -> None:
    if (indices_among(question.classes, labels.values) < 0).all():
        classes, first = question.classes.tolist(), labels.values[:1].tolist()[0]
        raise InputError(f"no label is one of the classes {classes}: labels[0] is {first!r}")


def _precision(declared: str | None, answer_types: list[str], question: Question) -> Precision:
    if declared is None:
        precision = precision_of(answer_types, question.data_types())
    else:
        precision = PRECISIONS[one_of(declared, "precision", PRECISIONS)]
    error = max(map(data_error, question.data()), default=0)
    return replace(precision, data_error=error) if error > precision.unit else precision


def _chosen(pin: bool | Collection[str] | Mapping[str, Any], question: Question) -> dict[str, Any]:
    """Give the value of each pinned convention."""
    if isinstance(pin, bool | np.bool_):
        return catalogue.convention_of(question, catalogue.quantities_of(question).values()) if pin else {}
    names = [one_of(name, "pin", CONVENTIONS) for name in ([pin] if isinstance(pin, str) else pin)]
    chosen = dict(pin) if isinstance(pin, Mapping) else {}
    for name, value in chosen.items():
        parameters.require(is_value(name, value), f"pin[{name!r}] must be one of {list(CONVENTIONS[name].values)}")
    return {name: chosen[name] if chosen else question.choice(name) for name in names}


def _printed(answers: Answers, digits: int | None) -> Answers:
    if digits is None:
        return answers
    if not isinstance(digits, int | np.integer) or not 1 <= digits <= MOST_DIGITS:
        raise InputError(f"digits must be a whole number from 1 to {MOST_DIGITS}, not {digits!r}")
    printing = Printing.declared(int(digits))
    return {
        name: each if name in ("labels", "indices") else each.printed_with(printing) for name, each in answers.items()
    }
