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
from ...judging.quantities import catalogue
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
    added: Array | float = 0  # to each class's score

    @property
    def scatters(self) -> Array:
        return np.array([(each - each.mean(axis=0)).T @ (each - each.mean(axis=0)) for each in self.groups])

    @property
    def counts(self) -> Array:
        return np.array([len(each) for each in self.groups])[:, None, None]

    def having(self, covariances: Array) -> "_Fit":
        return replace(self, covariances=np.broadcast_to(covariances, self.covariances.shape))

    def weighted(self, logs: Array) -> "_Fit":
        return replace(self, added=self.added + logs)

    def measured_by(self, covariances: Array) -> "_Fit":
        """Take the distances from other covariances, and keep the determinants."""
        changed = self.having(covariances)
        return changed.weighted((slogdet(changed.covariances)[1] - slogdet(self.covariances)[1]) / 2)


def _total(fit: _Fit) -> Array:
    return np.atleast_2d(np.cov(np.vstack(fit.groups).T, ddof=0))


def _correlations(fit: _Fit) -> Array:
    deviations = np.sqrt(np.diagonal(fit.covariances, axis1=1, axis2=2))
    return np.asarray(fit.covariances / deviations[:, None] / deviations[..., None])


def _uncentred(fit: _Fit) -> _Fit:
    per_scatter = np.trace(fit.covariances.sum(0)) / np.trace(fit.scatters.sum(0))
    return fit.having(sum(each.T @ each for each in fit.groups) * per_scatter)


def _with_epsilon(epsilon: float, fit: _Fit) -> _Fit:
    return fit.having(fit.covariances + epsilon * np.eye(fit.means.shape[1]))


def _transposed_factors(fit: _Fit) -> Array:
    return np.asarray((factors := cholesky(fit.covariances)).mT @ factors)


_Change = Callable[[_Fit], _Fit]
_OF_PRIORS: dict[str, _Change] = {
    "a score without log π, or equal priors": lambda fit: fit.weighted(-np.log(fit.priors)),
    "π in place of log π": lambda fit: fit.weighted(fit.priors - np.log(fit.priors)),
    "log₁₀ π in place of log π": lambda fit: fit.weighted(np.log10(fit.priors) - np.log(fit.priors)),
    "2 log π in place of log π": lambda fit: fit.weighted(np.log(fit.priors)),
    "d² without the factor ½, or half the covariance": lambda fit: fit.having(fit.covariances / 2),
    "the covariance of all the rows, not that within classes": lambda fit: fit.having(_total(fit)),
}
_OF_DETERMINANTS: dict[str, _Change] = {
    "a score without log det Σ": lambda fit: fit.weighted(slogdet(fit.covariances)[1] / 2),
    "log det Σ not halved": lambda fit: fit.weighted(-slogdet(fit.covariances)[1] / 2),
    "log det Σ with its sign reversed": lambda fit: fit.weighted(slogdet(fit.covariances)[1]),
    "one pooled covariance": lambda fit: fit.having(fit.scatters.sum(0) / fit.counts.sum()),
}
_OF_POOLING: dict[str, _Change] = {
    "each class's own covariance, which is QDA": lambda fit: fit.having(fit.scatters / fit.counts),
    "class covariances averaged without weights": lambda fit: fit.having((fit.scatters / fit.counts).mean(0)),
    "a pooled scatter divided by N − 1": lambda fit: fit.having(fit.scatters.sum(0) / (fit.counts.sum() - 1)),
    "a scatter that is never divided by N": lambda fit: fit.having(fit.scatters.sum(0)),
}
_OF_MEANS: dict[str, _Change] = {
    "medians for means": lambda fit: replace(fit, means=np.array([np.median(each, axis=0) for each in fit.groups])),
    "means cut to whole numbers": lambda fit: replace(fit, means=np.trunc(fit.means)),
    "a mean of 0": lambda fit: replace(fit, means=0 * fit.means),
}
_OF_COVARIANCES: dict[str, _Change] = {
    "a diagonal covariance": lambda fit: fit.having(fit.covariances * np.eye(fit.means.shape[1])),
    "the correlation matrix for the covariance": lambda fit: fit.having(_correlations(fit)),
    "products about 0, not about the mean": _uncentred,
}
_OF_INVERSES: dict[str, _Change] = {
    **_OF_COVARIANCES,
    "Euclidean distance, with no covariance": lambda fit: fit.having(np.eye(fit.means.shape[1])),
    "the covariance in place of its inverse": lambda fit: fit.measured_by(inv(fit.covariances)),
    "Σ⁻¹ applied twice, or where its root belongs": lambda fit: fit.measured_by(fit.covariances @ fit.covariances),
    "a Cholesky factor used transposed": lambda fit: fit.measured_by(_transposed_factors(fit)),
    **{f"Σ + εI, with ε = {10.0**-power:g}": partial(_with_epsilon, 10.0**-power) for power in range(1, 13)},
}
# For each method, the mistakes that are to use other parameters.
_OF_PARAMETERS = {
    "lda": _OF_PRIORS | _OF_POOLING | _OF_MEANS | _OF_INVERSES,
    "qda": _OF_PRIORS | _OF_DETERMINANTS | _OF_MEANS | _OF_INVERSES,
    "density": _OF_DETERMINANTS | _OF_MEANS | _OF_INVERSES,
    **dict.fromkeys(["minimum-distance", "mahalanobis"], _OF_MEANS | _OF_INVERSES),
    "whitening": _OF_INVERSES,
    "covariance": _OF_COVARIANCES,
    "mean": _OF_MEANS,
}


def _from_parameters(change: _Change, case: Case, question: Any) -> Question:
    X = case.X.astype(float)
    if case.y is not None:
        known, groups = question.truth.model.parameters(), [X[case.y == each] for each in question.classes]
        shape = len(groups), X.shape[1], X.shape[1]
        own = np.broadcast_to(np.eye(X.shape[1]) if known.covariances is None else known.covariances, shape)
        fit = change(_Fit(known.means, own, known.priors, groups))
        parameters = fit.means, (fit.covariances + fit.covariances.mT) / 2
        if case.method == "minimum-distance":
            return model_question(MinimumDistance.from_parameters(*parameters, classes=question.classes), case.queries)
        priors = fit.priors * np.exp(fit.added - np.max(fit.added))
        model = QDA.from_parameters(
            *parameters, priors / priors.sum(), classes=question.classes, costs=question.options["costs"]
        )
        return model_question(model, case.queries)
    own = estimation.covariance(X, question.choice("unbiased"))
    fit = change(_Fit(estimation.mean(X)[None], own[None], np.ones(1), [X]))
    mean, covariance = fit.means[0], (fit.covariances[0] + fit.covariances[0].T) / 2
    if case.method in ("mahalanobis", "density"):
        if case.method == "density":  # one more feature, which is always at its mean, adds a constant
            case, mean = case.mapped(lambda rows: np.pad(rows, ((0, 0), (0, 1)))), np.append(mean, 0)
            covariance = np.pad(covariance, (0, 1))
            covariance[-1, -1] = np.exp(-2 * np.sum(fit.added)) / (2 * np.pi)
        function = distances.log_density if case.method == "density" else distances.squared_mahalanobis
        arguments = {"X": case.queries, "mean": mean, "covariance": covariance}
        return FunctionQuestion(function, arguments, {"squared": question.choice("squared")})
    if case.method == "mean":
        return FunctionQuestion(estimation.mean, {"X": fit.means})
    if case.method == "whitening":  # without its kind, any whitening would match
        return FunctionQuestion(whitening.whitening_matrix, {**question.given, "covariance": covariance})
    return FunctionQuestion(estimation.regularised, {"covariance": covariance})


def _of_another_case(change: Callable[[Case], Case], case: Case, question: Question) -> Question | None:
    """Ask the changed case under the conventions and the fixed options of a question."""
    settings = {name: question.options[name] for name in option_names(case.method) & question.options.keys()}
    settings |= {name: question.choice(name) for name in own_convention(case.method)}
    return question_of(change(case), {name: value for name, value in settings.items() if name not in case.options})


def _with(changes: dict[str, Any], case: Case) -> Case:
    """Change some options. None leaves one out."""
    return replace(case, options={name: each for name, each in {**case.options, **changes}.items() if each is not None})


def _mapped(name: str, change: Callable[[Any], Any], case: Case) -> Case:
    return _with({name: np.asarray(change(case.options[name])).tolist()}, case)


def _moved(name: str, other: str, case: Case) -> Case:
    return _with({name: None, other: case.options[name]}, case)


def _without_last_row(case: Case) -> Case:
    return replace(case, X=case.X[:-1], y=None if case.y is None else case.y[:-1])


def _other_cases(case: Case) -> Iterator[tuple[str, Callable[[Case], Case]]]:
    """Yield the mistakes that are to answer another case: one with any other value of any option, for a start."""
    declared, choices = options_of(case.method), own_convention(case.method)
    amounts = [name for name, each in declared.items() if each.form == "number"]
    for name in case.options:
        if name not in ("k", "kind", *choices):
            yield f"those without the option {name}", partial(_with, {name: None})
        for other in amounts if name in amounts else ():
            yield f"the {name} taken as the option {other}", partial(_moved, name, other)
    for name in choices:
        for value, meaning in CONVENTIONS[name].values.items():
            yield f"{meaning} ({name}={value!r})", partial(_with, {name: value})
    for name in sorted(declared.keys() - {"priors", *choices}):
        for word in declared[name].words:
            yield f"{name}={word!r}", partial(_with, {name: word})
    if case.method == "knn":
        yield "k + 1 neighbours", partial(_mapped, "k", lambda k: k + 1)
        yield "the nearest neighbour alone", partial(_with, {"k": 1})
        yield "k − 1 neighbours", partial(_mapped, "k", lambda k: k - 1)
    yield "the cost matrix read as [answer, truth]", partial(_mapped, "costs", np.transpose)
    yield "the priors in reverse order", partial(_mapped, "priors", np.flip)
    yield "the covariance in place of its inverse", partial(_mapped, "metric", lambda own: (inv(own) + inv(own).T) / 2)
    yield "leaving out the last training row", _without_last_row
    yield "leaving out the last feature", lambda case: case.mapped(lambda rows: rows[:, :-1])


@dataclass(frozen=True, eq=False)
class Mistake(Explanation):
    name: str
    ask: Callable[[Case, Question], Question | None]
    quantity: str
    kind = "wrong formula"

    @quietly
    def holds(self, outcome: Outcome) -> bool | None:
        if not (trial := outcome.trial) or not (answer := trial.answers.get(self.quantity)):
            return None
        try:
            if not (question := self.ask(outcome.case, trial.question)):
                return None
            if outcome.case.method == "whitening" and len(answer.values) != outcome.case.X.shape[1]:
                answer = Answer(fitted_map(outcome.case.X, answer.values))
            catalogue.quantities_of(question)[self.quantity].read(answer.values, question)  # the shapes have to fit
            return matches(
                Trial(question, {**trial.answers, self.quantity: answer}, trial.standard), trial, self.quantity
            )
        except UNDEFINED:
            return None

    def text(self, outcomes: Sequence[Outcome]) -> str:
        return f"its {title(self.quantity)} match {self.name}"


@dataclass(frozen=True, eq=False)
class Cancellation(Explanation):
    """Squares about 0 are rounded at their own size. The order of sums decides the digits, so only sizes can match."""

    quantity: str
    is_search: bool
    name, kind = "cancellation", "lost digits"

    def _bound(self, outcome: Outcome, trial: Trial) -> tuple[float, float]:
        """Give the largest error that cancellation brings, and the size of the values themselves."""
        case = outcome.case
        rows = np.vstack([case.X, case.inputs.get("queries", case.X)]).astype(float)
        squares = _ROUNDINGS * trial.standard.precision.unit * (rows**2).max(axis=0)
        variances = case.X.astype(float).var(axis=0)
        # The result is in the units of the squares, or else it has been divided by the variances.
        if self.is_search or case.method == "covariance" or trial.question.options.get("metric") == "euclidean":
            return squares.sum(), variances.sum()
        return (squares / variances).sum(), 1

    def _is_within(self, trial: Trial, amount: float, scale: float) -> bool:
        if self.is_search:
            # The root of a square that came out negative is NaN.
            values = np.nan_to_num(trial.answers[self.quantity].values) ** (1 if trial.convention["squared"] else 2)
            answers = {**trial.answers, self.quantity: Answer(values.clip(min=0))}
            trial = replace(trial, question=trial.question.under({"squared": True}), answers=answers)
        tolerance = Tolerance(Fraction(amount), Fraction(amount if scale == 1 else 0))
        return trial.with_tolerances({self.quantity: tolerance}).comparison(self.quantity).worst.passes

    @quietly
    def holds(self, outcome: Outcome) -> bool | None:
        if not (trial := outcome.trial) or self.quantity not in trial.answers.keys() & outcome.wrong_quantities:
            return None
        bound, scale = self._bound(outcome, trial)
        if not bound < np.inf or (self.is_search and "squared" not in trial.convention):
            return None
        return self._is_within(trial, bound, scale) or (None if bound > scale and not self.is_search else False)

    @quietly
    def is_shown_by(self, outcome: Outcome) -> bool:
        """A bound as large as the values would fit any errors, and one far above the errors is no model of them."""
        if not (trial := outcome.trial) or not self.holds(outcome):
            return False
        bound, scale = self._bound(outcome, trial)
        return bound < scale and not self._is_within(trial, bound / _SPAN, scale)

    def text(self, outcomes: Sequence[Outcome]) -> str:
        example = "‖x‖² − 2xᵀz + ‖z‖²" if self.is_search else "E[xxᵀ] − μμᵀ or an expanded square"
        return f"its {title(self.quantity)} have the errors that come from subtracting large squares, as in {example}"


def mistakes(outcome: Outcome) -> Iterator[Explanation]:
    """Yield those that could explain a failure."""
    case, is_search = outcome.case, outcome.case.method in ("knn", "neighbours", "distances")
    for name in [name for name in _WITNESSES if name in outcome.wrong_quantities and name in outcome.answers][:1]:
        for text, of_fit in _OF_PARAMETERS.get(case.method, {}).items():
            if case.y is not None or not case.options:
                yield Mistake(text, partial(_from_parameters, of_fit), name)
        for text, of_case in _other_cases(case):
            yield Mistake(text, partial(_of_another_case, of_case), name)
        if name in ("distances", "values") if is_search else case.method != "mean":
            yield Cancellation(name, is_search)
