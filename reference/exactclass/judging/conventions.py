"""The choices on which correct implementations differ."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any


@dataclass(frozen=True)
class Convention:
    """One choice: what it is about, and each of its values in words, ours first.

    One that is not `is_open` has to be declared. Its other values are tried only to say that they would be right.
    """

    about: str
    values: Mapping[Any, str]
    is_open: bool = True

    @property
    def default(self) -> Any:
        return next(iter(self.values))


CONVENTIONS = {
    "unbiased": Convention("the divisor", {False: "the maximum-likelihood divisor", True: "the unbiased divisor"}),
    "pooling": Convention("the pooling", {"counts": "pooling by counts", "priors": "pooling by priors"}),
    "ties": Convention("the rule for ties", {"exactly-k": "exactly k neighbours", "all": "all tied neighbours voting"}),
    "squared": Convention("the squaring", {False: "distances that are not squared", True: "squared distances"}),
    "form": Convention(
        "the form of distances",
        {
            "distance": "distances in place of similarities",
            "similarity": "similarities for distances",
            "one-minus": "1 − xᵀz for distances",
        },
    ),
    "scoring": Convention(
        "the scoring",
        {"distance": "the scores −½d²", "nearest-centroid": "NearestCentroid's scores, −d² on standardised features"},
    ),
    "weighting": Convention(
        "the weights' kind", {"counts": "weights as counts", "reliabilities": "weights as reliabilities"}
    ),
    "axes": Convention(
        "the order of axes",
        {"descending": "axes by descending variance", "ascending": "axes by ascending variance"},
        False,
    ),
    "singular": Convention(
        "the pseudo-inverse",
        {
            "pseudo-inverse": "the Moore–Penrose inverse",
            "standardised-pseudo-inverse": "the pseudo-inverse of standardised features",
        },
        is_open=False,
    ),
    "shrinkage": Convention(
        "the shrinkage", {"ledoit-wolf": "Ledoit–Wolf shrinkage", "auto": "scikit-learn's automatic shrinkage"}, False
    ),
}


def is_value(name: str, value: Any) -> bool:
    """Tell whether an option's value is one of a convention's."""
    return name in CONVENTIONS and isinstance(value, str | bool) and value in CONVENTIONS[name].values


def alternatives(convention: Mapping[str, Any], pinned: Collection[str]) -> list[dict[str, Any]]:
    """List the conventions that keep the pinned choices, the closest to the given one first."""
    values = [[value] if name in pinned else list(CONVENTIONS[name].values) for name, value in convention.items()]
    every = [dict(zip(convention, chosen, strict=True)) for chosen in product(*values)]
    return sorted(every, key=lambda other: sum(other[name] != value for name, value in convention.items()))


def closed(convention: Mapping[str, Any]) -> set[str]:
    return {name for name in convention if not CONVENTIONS[name].is_open}


def described(convention: Mapping[str, Any]) -> str:
    """Name a convention in words."""
    *others, last = [CONVENTIONS[name].values[value] for name, value in convention.items()] or [""]
    return f"{', '.join(others)} and {last}" if others else last
