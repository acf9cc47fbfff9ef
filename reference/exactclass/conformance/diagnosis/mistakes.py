"""The textbook mistakes. Each is another question, to which a failure's answers may be the right ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.linalg import cholesky, inv, slogdet

from ...exact.ieee import quietly
from ...exact.number import Array
from ...judging.answers import Answer
from ...judging.conventions import CONVENTIONS
from ...judging.quantities.whitenings import fitted_map
from ...judging.questions import FunctionQuestion, Question, model_question
from ...judging.summary import title
from ...judging.tolerances import Tolerance
from ...judging.trial import Trial
from ...models.functions import distances, estimation, whitening
from ...models.minimum_distance import MinimumDistance
from ...models.qda import QDA
from ..cases import Case
from ..outcomes import Outcome
from ..questions import option_names, options_of, own_convention, question_of
from .explanations import UNDEFINED, Explanation, matches

# A mistake is held against the first of these that fails. They say most, and every model of a mistake has them.
_WITNESSES = ("values", "probabilities", "scores", "distances", "log_probabilities", "indices", "labels")
# A sum of squares is off by at most so many roundings of its size, and seldom by less than a 3,000th of that.
_ROUNDINGS, _SPAN = 32, 3000


@dataclass(frozen=True, eq=False)
class _Fit:
    """The right parameters as floats, with a covariance for each class, and the rows of each class."""

    means: Array
    covariances: Array
    priors: Array
    groups: list[Array]

    @property
    def scatters(self) -> Array:
        return np.array([(each - each.mean(axis=0)).T @ (each - each.mean(axis=0)) for each in self.groups])

    @property
    def counts(self) -> Array:
        return np.array([len(each) for each in self.groups])[:, None, None]

    def having(self, covariances: Array) -> "_Fit":
        return replace(self, covariances=np.broadcast_to(covariances, self.covariances.shape))

    def weighted(self, logs: Array) -> "_Fit":
        """Add a number to each class's score, by way of its prior."""
        weights = self.priors * np.exp(logs - logs.max())
        return replace(self, priors=weights / weights.sum())

    def measured_by(self, covariances: Array) -> "_Fit":
        """Take the distances from other covariances, and keep the determinants."""
        changed = self.having(covariances)
        return changed.weighted((slogdet(changed.covariances)[1] - slogdet(self.covariances)[1]) / 2)


def _total(fit: _Fit) -> Array:
    return np.atleast_2d(np.cov(np.vstack(fit.groups).T, ddof=0))


def _correlations(fit: _Fit) -> Array:
    deviations = np.sqrt(np.diagonal(fit.covariances, axis1=1, axis2=2))
    return np.asarray(fit.covariances / deviations[:, None] / deviations[..., None])


def _with_epsilon(epsilon: float, fit: _Fit) -> _Fit:
    return fit.having(fit.covariances + epsilon * np.eye(fit.means.shape[1]))


_ANY = "lda qda minimum-distance covariance mahalanobis density whitening"
_INVERTING, _BAYES = "lda qda minimum-distance mahalanobis density whitening", "lda qda"
# The key, the methods, what the answers match, and the parameters that give such answers.
_OF_PARAMETERS: list[tuple[str, str, str, Callable[[_Fit], _Fit]]] = [
    (
        "no-prior",
        _BAYES,
        "the score without log π, which is to have equal priors",
        lambda fit: fit.weighted(-np.log(fit.priors)),
    ),
    (
        "raw-prior",
        _BAYES,
        "the score with π in place of log π",
        lambda fit: fit.weighted(fit.priors - np.log(fit.priors)),
    ),
    (
        "log10-prior",
        _BAYES,
        "the score with log₁₀ π",
        lambda fit: fit.weighted(np.log10(fit.priors) - np.log(fit.priors)),
    ),
    ("double-prior", _BAYES, "the score with 2 log π", lambda fit: fit.weighted(np.log(fit.priors))),
    (
        "no-half",
        _BAYES,
        "d² without the factor ½, which is to halve the covariance",
        lambda fit: fit.having(fit.covariances / 2),
    ),
    ("no-determinant", "qda", "the score without log det Σ", lambda fit: fit.weighted(slogdet(fit.covariances)[1] / 2)),
    (
        "whole-determinant",
        "qda",
        "the score with log det Σ not halved",
        lambda fit: fit.weighted(-slogdet(fit.covariances)[1] / 2),
    ),
    (
        "negated-determinant",
        "qda",
        "the score with the sign of log det Σ reversed",
        lambda fit: fit.weighted(slogdet(fit.covariances)[1]),
    ),
    (
        "pooled",
        "qda minimum-distance",
        "one pooled covariance",
        lambda fit: fit.having(fit.scatters.sum(0) / fit.counts.sum()),
    ),
    ("own", "lda", "each class's own covariance, which is QDA", lambda fit: fit.having(fit.scatters / fit.counts)),
    (
        "unweighted",
        "lda",
        "class covariances averaged without regard to class size",
        lambda fit: fit.having((fit.scatters / fit.counts).mean(0)),
    ),
    (
        "n-minus-one",
        "lda",
        "a pooled scatter divided by N − 1",
        lambda fit: fit.having(fit.scatters.sum(0) / (fit.counts.sum() - 1)),
    ),
    ("undivided", "lda", "a scatter that is never divided by N", lambda fit: fit.having(fit.scatters.sum(0))),
    (
        "total",
        _BAYES,
        "the covariance of all the rows, not that within the classes",
        lambda fit: fit.having(_total(fit)),
    ),
    (
        "median",
        f"{_BAYES} minimum-distance mean",
        "medians in place of means",
        lambda fit: replace(fit, means=np.array([np.median(each, axis=0) for each in fit.groups])),
    ),
    (
        "whole-mean",
        f"{_BAYES} minimum-distance mean",
        "means cut to whole numbers",
        lambda fit: replace(fit, means=np.trunc(fit.means)),
    ),
    (
        "no-mean",
        "mahalanobis density",
        "distances from 0, not from the mean",
        lambda fit: replace(fit, means=0 * fit.means),
    ),
    (
        "uncentred",
        "covariance whitening",
        "products about 0, not about the mean",
        lambda fit: fit.having(fit.covariances + fit.means.T @ fit.means),
    ),
    (
        "diagonal",
        _ANY,
        "a diagonal covariance, which ignores correlations",
        lambda fit: fit.having(fit.covariances * np.eye(fit.means.shape[1])),
    ),
    (
        "correlation",
        _ANY,
        "the correlation matrix in place of the covariance",
        lambda fit: fit.having(_correlations(fit)),
    ),
    (
        "identity",
        _INVERTING,
        "Euclidean distance, with no covariance at all",
        lambda fit: fit.having(np.eye(fit.means.shape[1])),
    ),
    (
        "not-inverted",
        _INVERTING,
        "the covariance used in place of its inverse",
        lambda fit: fit.measured_by(inv(fit.covariances)),
    ),
    (
        "no-root",
        _INVERTING,
        "Σ⁻¹ where its square root belongs",
        lambda fit: fit.measured_by(fit.covariances @ fit.covariances),
    ),
    (
        "transposed-factor",
        _INVERTING,
        "a Cholesky factor used transposed",
        lambda fit: fit.measured_by((factor := cholesky(fit.covariances)).mT @ factor),
    ),
    *(
        ("epsilon", _INVERTING, f"Σ + εI, with ε = {10.0**-n:g}", partial(_with_epsilon, 10.0**-n))
        for n in range(1, 13)
    ),
]


def _from_parameters(change: Callable[[_Fit], _Fit], case: Case, question: Any) -> Question:
    X = case.X.astype(float)
    if case.y is not None:
        known, groups = question.truth.model.parameters(), [X[case.y == each] for each in question.classes]
        shape = len(groups), X.shape[1], X.shape[1]
        own = np.broadcast_to(np.eye(X.shape[1]) if known.covariances is None else known.covariances, shape)
        fit = change(_Fit(known.means, own, known.priors, groups))
        parameters = fit.means, (fit.covariances + fit.covariances.mT) / 2
        if case.method == "minimum-distance":
            return model_question(MinimumDistance.from_parameters(*parameters, classes=question.classes), case.queries)
        model = QDA.from_parameters(*parameters, fit.priors, classes=question.classes, costs=question.options["costs"])
        return model_question(model, case.queries)
    own = estimation.covariance(X, question.choice("unbiased"))
    fit = change(_Fit(estimation.mean(X)[None], own[None], np.ones(1), [X]))
    mean, covariance = fit.means[0], (fit.covariances[0] + fit.covariances[0].T) / 2
    if case.method in ("mahalanobis", "density"):
        function = distances.log_density if case.method == "density" else distances.squared_mahalanobis
        arguments = {"X": case.queries, "mean": mean, "covariance": covariance}
        return FunctionQuestion(function, arguments, {"squared": question.choice("squared")})
    if case.method == "mean":
        return FunctionQuestion(estimation.mean, {"X": fit.means})
    return FunctionQuestion(
        whitening.whitening_matrix if case.method == "whitening" else estimation.regularised, {"covariance": covariance}
    )


def _of_another_case(change: Callable[[Case], Case], case: Case, question: Question) -> Question | None:
    """Ask the changed case under the conventions and the fixed options of a question."""
    fixed = {
        name: value
        for name, value in question.options.items()
        if name in option_names(case.method) - case.options.keys()
    }
    return question_of(
        change(case),
        fixed | {name: question.choice(name) for name in own_convention(case.method).keys() - case.options.keys()},
    )


def _with_option(name: str, value: Callable[[Any], Any], case: Case) -> Case:
    """Change an option. None leaves it out."""
    options = {**case.options, name: value(case.options.get(name))}
    return replace(case, options={key: each for key, each in options.items() if each is not None})


def _without_last_row(case: Case) -> Case:
    return replace(case, X=case.X[:-1], y=None if case.y is None else case.y[:-1])


def _other_cases(case: Case) -> Iterator[tuple[str, str, Callable[[Case], Case]]]:
    """Yield the mistakes that are to answer another case: every other value of every option, for one."""
    for name in case.options.keys() - {"k", *own_convention(case.method)}:
        yield f"ignored-{name}", f"those without the option {name}", partial(_with_option, name, lambda _: None)
    words = {name: list(each.words) for name, each in options_of(case.method).items()}
    words |= {name: list(CONVENTIONS[name].values) for name in own_convention(case.method)}
    for name in words.keys() - {"singular", "priors"}:
        for word in words[name]:
            meaning = f", that is {CONVENTIONS[name].values[word]}" if name in own_convention(case.method) else ""
            yield f"{name}-{word}", f"{name}={word!r}{meaning}", partial(_with_option, name, lambda _, word=word: word)  # type: ignore[misc]
    if case.method == "knn":
        yield "one-more", "k + 1 neighbours", partial(_with_option, "k", lambda k: k + 1)
        yield "one-fewer", "k − 1 neighbours", partial(_with_option, "k", lambda k: k - 1)
    if "costs" in case.options:
        yield (
            "costs-transposed",
            "the cost matrix read as [answer, truth]",
            partial(_with_option, "costs", lambda costs: costs and np.transpose(costs).tolist()),
        )
    if isinstance(case.options.get("metric"), list):
        inverted = partial(
            _with_option, "metric", lambda own: ((inv(own) + inv(own).T) / 2).tolist() if isinstance(own, list) else own
        )
        yield "not-inverted", "the covariance used in place of its inverse", inverted
    yield "last-row", "leaving out the last training row", _without_last_row
    yield "last-column", "leaving out the last feature", lambda case: case.mapped(lambda rows: rows[:, :-1])


class Mistake(Explanation):
    kind, is_cheap = "wrong formula", False

    def __init__(self, key: str, text: str, ask: Callable[[Case, Question], Question | None], quantity: str) -> None:
        self.key, self._text, self._ask, self.quantity = key, text, ask, quantity

    @quietly
    def holds(self, outcome: Outcome) -> bool | None:
        if not (trial := outcome.trial) or self.quantity not in trial.answers:
            return None
        try:
            if not (question := self._ask(outcome.case, trial.question)):
                return None
            values, X = trial.answers[self.quantity].values, outcome.case.X
            if outcome.case.method == "whitening" and len(values) != X.shape[1]:
                values = fitted_map(X, values)
            new = Trial(question, {}, trial.standard)
            answer = replace(trial.answers[self.quantity], values=values, written=None)
            replace(new, answers={self.quantity: answer}).quantities[self.quantity].read(values, question)
            listed = {"indices": trial.answers["indices"]} if "indices" in trial.answers else {}
            return matches(replace(new, answers=listed | {self.quantity: answer}), trial, self.quantity)
        except UNDEFINED:
            return None

    def text(self, outcomes: Sequence[Outcome]) -> str:
        return f"its {title(self.quantity)} match {self._text}"


class Cancellation(Explanation):
    """Squares taken about 0 are rounded at their own size. The order of sums decides the digits, so sizes are compared."""

    key, kind = "cancellation", "lost digits"

    def __init__(self, quantity: str, method: str) -> None:
        self.quantity, self._is_search = quantity, method in ("knn", "neighbours", "distances")

    @quietly
    def holds(self, outcome: Outcome) -> bool | None:
        case, name = outcome.case, self.quantity
        if not (trial := outcome.trial) or name not in trial.answers or name not in outcome.wrong_quantities:
            return None
        rows = np.vstack([case.X, case.X if case.queries is None else case.queries]).astype(float)
        squares, variances = (rows**2).max(axis=0), case.X.astype(float).var(axis=0)
        # The result is in the units of the squares, or else it is divided by the variances.
        is_plain = (
            self._is_search
            or case.method == "covariance"
            or (case.method == "minimum-distance" and not trial.convention.get("unbiased", None) is not None)
        )
        size, scale = (squares.sum(), variances.sum()) if is_plain else ((squares / variances).sum(), 1)
        if self._is_search:
            if "squared" not in trial.convention:
                return False
            # The root of a square that came out negative is NaN.
            theirs = np.nan_to_num(trial.answers[name].values, posinf=np.inf) ** (
                1 if trial.convention["squared"] else 2
            )
            answers = {**trial.answers, name: Answer(theirs.clip(min=0))}
            trial = replace(trial, question=trial.question.under({"squared": True}), answers=answers)
        if not (bound := _ROUNDINGS * trial.standard.precision.unit * size) < np.inf:
            return None

        def is_within(amount: float) -> bool:
            tolerance = Tolerance(Fraction(amount), Fraction(0 if is_plain else amount))
            return trial.with_tolerances({name: tolerance}).comparison(name).worst.passes

        if bound > scale and not is_within(bound):
            return None if not self._is_search else False
        # A bound as large as the values would fit any errors, and one far above the errors is no model of them.
        return is_within(bound) and (None if bound > scale or is_within(bound / _SPAN) else True)

    def text(self, outcomes: Sequence[Outcome]) -> str:
        example = (
            "‖x‖² − 2xᵀz + ‖z‖²" if self._is_search else "a one-pass covariance E[xxᵀ] − μμᵀ, or an expanded square"
        )
        return f"the errors in its {title(self.quantity)} are as large as the rounding of squares taken about 0, which cancel in {example}"


def mistakes(outcome: Outcome) -> Iterator[Explanation]:
    """Yield those that could explain a failure."""
    case = outcome.case
    for name in [name for name in _WITNESSES if name in outcome.wrong_quantities and name in outcome.answers][:1]:
        for key, methods, text, of_fit in _OF_PARAMETERS:
            if case.method in methods.split() and (case.y is not None or not case.options):
                yield Mistake(key, text, partial(_from_parameters, of_fit), name)
        for key, text, of_case in _other_cases(case):
            yield Mistake(key, text, partial(_of_another_case, of_case), name)
        if case.method != "mean" and (case.method not in ("knn", "neighbours") or name == "distances"):
            yield Cancellation(name, case.method)
