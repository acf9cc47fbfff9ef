"""The cases. They are the same on every machine: data comes from a frozen generator of integers and
plain float operations, and queries near a boundary are found by exact decisions.
"""

from collections.abc import Iterator
from functools import cache

from ...models.methods import CLASSIFIERS
from ..cases import TIERS, Case
from .classifier_cases import classifier_cases
from .crossings import crossings
from .data import PROBE
from .form_cases import form_cases
from .function_cases import function_cases
from .invalid_cases import invalid_cases
from .making import Maker
from .option_cases import option_cases
from .search_cases import search_cases
from .sweeps import sweeps


def _own_cases(make: Maker) -> Iterator[Case]:
    if make.method in CLASSIFIERS:
        yield from classifier_cases(make)
    elif not make.searches:
        yield from function_cases(make)
    if make.searches:
        yield from search_cases(make)


@cache
def suite(method: str) -> tuple[Case, ...]:
    """Give a method's cases, tier by tier."""
    make = Maker(method)
    cases = [*_own_cases(make), *option_cases(make)]
    cases += [*crossings(make, cases), *form_cases(make), *sweeps(make), *invalid_cases(make)]
    return tuple(sorted(cases, key=lambda case: TIERS.index(case.tier)))


def probe_of(method: str) -> Case:
    """Give the ordinary case that shows an implementation's precision, and the run's resolution."""
    return next(case for case in suite(method) if case.title == PROBE)
