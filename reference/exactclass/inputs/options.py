"""The options of the models, each declared once: for Python, the command line and the protocol alike."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cache
from typing import Annotated, Any, Literal, TypeAlias, get_type_hints

from ..engine.gaussian.covariance import Covariance
from ..engine.gaussian.whitenings import KINDS
from ..errors import InputError
from ..exact.number import Array
from ..exact.rational import Rational
from ..spec import covariances, gaussians, metrics, rules
from ..spec.covariances import Estimator
from ..spec.data import one_of
from . import parameters
from .covariance import definite
from .names import by_names


@dataclass(frozen=True, eq=False)
class Context:
    """What an option has to fit."""

    width: int
    rows: int = 0
    classes: Any = None
    names: list[Any] | None = None


@dataclass(frozen=True)
class Option:
    """One option.

    Attributes
    ----------
    form, words
        What it takes, beside the words.
    check
        Takes a value that is none of the words, with its name and its context, at its exact value.
    """

    help: str
    form: Literal["word", "flag", "count", "number", "list", "matrix", "covariance"] = "word"
    words: Collection[str] = ()
    check: Callable[[Any, str, Context], Any] | None = None

    def checked(self, value: Any, name: str, context: Context) -> Any:
        if self.form == "flag":
            return parameters.flag(value, name)
        if self.check is None or (self.words and isinstance(value, str)):
            if self.form == "covariance" and value not in self.words:
                names = ", ".join(map(repr, self.words))
                raise InputError(
                    f"{name} must be one of {names}, or a covariance matrix for Mahalanobis, not {value!r}"
                )
            return one_of(value, name, self.words)
        return self.check(value, name, context)


def _covariance(value: Any, name: str, context: Context) -> Covariance:
    return definite(parameters.symmetric(by_names(value, name, context.names, True), name, context.width), name)


def _proportion(value: Any, name: str, _: Context) -> Fraction:
    return parameters.proportion(value, name)


def _for_classes(check: Callable[[Any, Array], Any]) -> Callable[[Any, str, Context], Any]:
    return lambda value, _, context: None if value is None else check(value, context.classes)


K: TypeAlias = Annotated[
    int, Option("the number of neighbours", "count", check=lambda k, _, at: parameters.neighbour_count(k, at.rows))
]
Weights: TypeAlias = Annotated[str, Option("a neighbour's vote is 1, 1/d or 1/d²", words=metrics.WEIGHTS)]
Metric: TypeAlias = Annotated[
    Any, Option("the distance, or a covariance for Mahalanobis distance", "covariance", metrics.METRICS, _covariance)
]
Ties: TypeAlias = Annotated[str, Option("which rows tied at the k-th distance vote", words=rules.TIES)]
CentroidMetric: TypeAlias = Annotated[
    str, Option("Mahalanobis distance uses each class's own covariance", words=gaussians.CENTROID_METRICS)
]
Priors: TypeAlias = Annotated[
    Any, Option("one for each class, by label or in sorted order", "list", ("equal",), _for_classes(parameters.priors))
]
Costs: TypeAlias = Annotated[
    Any, Option("a row of costs for each true class, in sorted order", "matrix", check=_for_classes(parameters.costs))
]
Unbiased: TypeAlias = Annotated[bool, Option("divide a scatter by N less the number of means, not by N", "flag")]
Pooling: TypeAlias = Annotated[
    str, Option("add up the classes' scatters, or average their covariances", words=covariances.POOLINGS)
]
Shrinkage: TypeAlias = Annotated[
    Any, Option("the a in (1 − a)Σ + a·tr(Σ)/p·I", "number", covariances.ESTIMATED_SHRINKAGES, _proportion)
]
Ridge: TypeAlias = Annotated[Any, Option("the r in (1 − r)Σ + rI", "number", check=_proportion)]
Epsilon: TypeAlias = Annotated[
    Any, Option("the ε in Σ + εI", "number", check=lambda value, name, _: parameters.non_negative(value, name))
]
Diagonal: TypeAlias = Annotated[bool, Option("keep only the variances", "flag")]
Squared: TypeAlias = Annotated[bool, Option("distances are squared", "flag")]
Weighting: TypeAlias = Annotated[str, Option("what the weights of rows are", words=("counts", "reliabilities"))]
Kind: TypeAlias = Annotated[str, Option("which whitening", words=KINDS)]
Singular: TypeAlias = Annotated[str, Option("what to do if a covariance has no inverse", words=covariances.SINGULAR)]
ClassSingular: TypeAlias = Annotated[
    str, Option("what to do if a covariance has no inverse", words=("raise", "pseudo-inverse"))
]


@cache
def declared(owner: Any) -> dict[str, Option]:
    """Give the options of a model's class, or of a function, from their annotations."""
    hints = get_type_hints(owner, include_extras=True)
    return {name: hint.__metadata__[0] for name, hint in hints.items() if hasattr(hint, "__metadata__")}


def checked(owner: Any, given: Mapping[str, Any], context: Context) -> dict[str, Any]:
    """Check some options of a class or function, and take them at their exact values."""
    return {name: declared(owner)[name].checked(value, name, context) for name, value in given.items()}


def estimator(options: Mapping[str, Any]) -> Estimator:
    """Pick those of some checked options that are about the covariance."""
    return Estimator(**{each.name: options[each.name] for each in fields(Estimator) if each.name in options})


def priors(checked: Mapping[str, Any], default: Rational | None) -> Rational | None:
    """Give the priors, or None for equal ones, which a rule without priors has too."""
    given = checked.get("priors", "equal")
    return default if given is None else None if isinstance(given, str) else given
