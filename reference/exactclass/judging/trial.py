"""One set of answers, judged under one convention."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..exact.number import Array
from .answers import Answers
from .quantities import catalogue
from .quantities.base import Quantity
from .questions import Question
from .tolerances import Tolerance
from .verdicts import Comparison, Recall, Standard, Verdict, misshapen


@dataclass(frozen=True, eq=False)
class Trial:
    """Each comparison is made when it is first needed.

    Attributes
    ----------
    ignored
        The relations among the answers that are left out.
    misshapen
        For each quantity that was answered in a form that cannot be read, what is wrong with it.
    """

    question: Question
    answers: Answers
    standard: Standard
    ignored: Collection[str] = ()
    misshapen: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def quantities(self) -> dict[str, Quantity[Any]]:
        judged = {each.name for each in catalogue.judged_among(self.question, self.answers)} | self.misshapen.keys()
        known = catalogue.quantities_of(self.question)
        return {name: each for name, each in known.items() if name in judged and name not in self.ignored}

    @cached_property
    def convention(self) -> dict[str, Any]:
        return catalogue.convention_of(self.question, self.quantities.values())

    @cached_property
    def _made(self) -> dict[str, Comparison]:
        return {name: misshapen(self.quantities[name].noun, problem) for name, problem in self.misshapen.items()}

    def comparison(self, name: str) -> Comparison:
        if name not in self._made:
            self._made[name] = self.quantities[name].compare(self.question, self.answers, self.standard)
        return self._made[name]

    @property
    def comparisons(self) -> Mapping[str, Comparison]:
        return {name: self.comparison(name) for name in self.quantities}

    @property
    def passes(self) -> bool:
        return all(self.comparison(name).worst.passes for name in self.quantities)

    @property
    def worst(self) -> Verdict:
        return max((each.worst for each in self.comparisons.values()), default=Verdict.EXACT)

    @property
    def inconclusive(self) -> list[str]:
        """The quantities that have an inconclusive answer."""
        return [name for name, each in self.comparisons.items() if (each.verdicts == Verdict.INCONCLUSIVE).any()]

    @property
    def failure_count(self) -> int:
        return sum(len(each.failing_rows) for each in self.comparisons.values())

    @property
    def recall(self) -> Recall | None:
        return self.comparison("indices").recall if "indices" in self.quantities else None

    def is_per_query(self, name: str) -> bool:
        return self.quantities[name].is_per_query and name not in self.misshapen

    @cached_property
    def rows(self) -> Array:
        """The worst verdict for each query; or, where no answer is for a query, for each row of each array."""
        verdicts = {name: each.fine_verdicts for name, each in self.comparisons.items()}
        by_query = [each for name, each in verdicts.items() if self.is_per_query(name)]
        return np.asarray(np.max(by_query, axis=0) if by_query else np.concatenate(list(verdicts.values())))

    def resolution(self, name: str, most_rows: int | None = None) -> float:
        """Give a share of a quantity's size above which no error would have passed, in all rows or in the first."""
        comparison = self.comparison(name)
        return comparison.resolution(np.arange(len(comparison.verdicts))[:most_rows])

    def with_tolerances(self, tolerances: Mapping[str, Tolerance]) -> Self:
        return replace(self, standard=replace(self.standard, tolerances={**self.standard.tolerances, **tolerances}))
