"""How to run: the arguments of `check`, checked."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..inputs.parameters import require
from ..judging.conventions import CONVENTIONS, is_value
from ..judging.precision import PRECISIONS
from ..judging.printing import MOST_DIGITS
from ..judging.quantities import catalogue
from ..spec.data import one_of
from .cases import Case, is_matched
from .expectations import Expectations
from .outcomes import SIDE_EFFECTS
from .questions import option_names, own_convention

LIMITS = ("rows", "features", "queries", "classes", "k")


@dataclass(frozen=True, eq=False)
class Plan:
    """The fields are the arguments of `check`."""

    precision: str | None = None
    pin: Mapping[str, Any] = field(default_factory=dict)
    run: Collection[str] = ("*",)
    skip: Collection[str] = ()
    expected_failures: Expectations = field(default_factory=Expectations)
    timeout: float = 30
    shrink: bool = True
    fixed: Mapping[str, Any] = field(default_factory=dict)
    limits: Mapping[str, int] = field(default_factory=dict)
    ignore: Collection[str] = ()
    digits: int | None = None
    min_recall: float | None = None
    strict: bool = False
    search: float = 0
    seed: int | None = None
    atol: Any = None
    rtol: Any = None

    def __post_init__(self) -> None:
        if self.precision is not None:
            one_of(self.precision, "precision", PRECISIONS)
        for name, value in self.pin.items():
            if not is_value(one_of(name, "a key of pin", CONVENTIONS), value):
                raise InputError(f"pin[{name!r}] must be one of {list(CONVENTIONS[name].values)}")
        for name, limit in self.limits.items():
            is_count = isinstance(limit, int | np.integer) and limit > 0
            require(is_count, f"the limit on {one_of(name, 'a key of limits', LIMITS)} must be a whole number above 0")
        for name in self.ignore:
            one_of(name, "ignore", [*catalogue.names(with_relations=True), SIDE_EFFECTS])
        require(0 < self.timeout < 1e6, "timeout must be above 0 and below a million seconds")
        require(0 <= self.search < 1e9, "search must be a number of seconds, 0 or more")
        require(
            self.digits in (None, *range(1, MOST_DIGITS + 1)), f"digits must be a whole number from 1 to {MOST_DIGITS}"
        )
        require(self.min_recall is None or 0 <= self.min_recall <= 1, "min_recall must be from 0 to 1")

    def declared(self, method: str) -> tuple[dict[str, Any], dict[str, Any]]:
        """Give the conventions that are pinned, and the other options that are fixed."""
        choices, known = own_convention(method), option_names(method) - {"k"}
        for name, value in self.fixed.items():
            require(
                name in {*choices, *known}, f"{method} has no option {name} to fix, only {sorted({*choices, *known})}"
            )
            if name in choices and not is_value(name, value):
                raise InputError(f"fixed[{name!r}] must be one of {list(CONVENTIONS[name].values)}")
        given = {**self.expected_failures.conventions, **self.pin, **self.fixed}
        pinned = {name: value for name, value in given.items() if name in choices}
        return pinned, {name: value for name, value in self.fixed.items() if name not in choices}

    def reason_to_skip(self, case: Case) -> str:
        """Say why the user's declarations leave a case out, if they do."""
        if is_matched(case.name, self.skip):
            return "left out on request"
        for name, limit in self.limits.items():
            if case.sizes[name] > limit:
                return f"past the declared limit of {limit} for {name}"
        for name in self.fixed.keys() & case.options.keys():
            if repr(case.options[name]) != repr(self.fixed[name]):
                return f"the option {name} is declared fixed"
        return ""

    def as_asked(self, case: Case) -> Case:
        """Leave out the options that the implementation always has."""
        if not self.fixed.keys() & case.options.keys():
            return case
        return replace(case, options={name: value for name, value in case.options.items() if name not in self.fixed})
