"""Find the convention that explains a run."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import InputError, SingularCovarianceError
from . import conventions
from .questions import ModelQuestion
from .trial import Trial

# A long run is tried under another convention on so many queries first.
_QUERIES_TRIED = 64
_FAR_LESS = 100


class Search:
    """One run of answers under each convention, starting from the question's own."""

    def __init__(self, first: Trial, pinned: Collection[str]) -> None:
        self.first, self._pinned = first, {*pinned, *conventions.closed(first.convention)}

    @cached_property
    def best(self) -> Trial:
        """The first trial that passes, or else the one that comes closest."""
        if self.first.passes:
            return self.first
        others = list(self._promising(conventions.alternatives(self.first.convention, self._pinned)[1:]))
        return next((each for each in others if each.passes), None) or _closest(self.first, others)

    def undetermined(self) -> list[str]:
        """Name the choices for which another value passes too."""
        convention = self.best.convention

        def has_another(name: str) -> bool:
            others = conventions.alternatives(convention, convention.keys() - {name})[1:]
            return any(each.passes for each in self._promising(others))

        return [name for name in convention if name not in self._pinned and has_another(name)]

    def ruled_out(self) -> Trial | None:
        """Give a trial that passes under a convention that the pins rule out."""
        own = self.first.convention
        allowed = conventions.alternatives(own, self._pinned)
        others = self._promising(each for each in conventions.alternatives(own, ()) if each not in allowed)
        return next((each for each in others if each.passes), None)

    @cached_property
    def _sample(self) -> Trial:
        question = self.first.question
        count = len(question.queries) if isinstance(question, ModelQuestion) and not question.is_graph else 0
        if count < 8 * _QUERIES_TRIED or self.first.standard.min_recall is not None:
            return self.first
        return self.first.for_queries(np.linspace(0, count - 1, _QUERIES_TRIED).astype(np.intp))

    def _promising(self, others: Iterable[Mapping[str, Any]]) -> Iterator[Trial]:
        """Yield the trials under some conventions, but for those that a few queries show to be no use."""
        for convention in others:
            try:
                few = replace(self._sample, question=self._sample.question.under(convention))
                is_useless = few.worst.fails and _closest(self._sample, [few]) is not few
            except (InputError, SingularCovarianceError):  # as the unbiased divisor is for a class of one row
                continue
            if self._sample is self.first:
                yield few
            elif not is_useless:
                assert isinstance(few.question, ModelQuestion) and isinstance(self.first.question, ModelQuestion)
                yield replace(self.first, question=few.question.with_queries(self.first.question.queries))


def _closest(first: Trial, others: list[Trial]) -> Trial:
    """Keep to the first, unless another has a better verdict, or leaves far fewer answers wrong, or far less wrong."""
    best = min(each.worst for each in (first, *others))
    first, *others = (each for each in (first, *others) if each.worst == best)
    errors = _largest_errors([first, *others])
    least = min(errors, key=errors.__getitem__)
    closest = least if _FAR_LESS * errors[least] < errors[first] else first
    fewest = min([first, *others], key=lambda each: each.failure_count)
    return fewest if 2 * fewest.failure_count < closest.failure_count else closest


def _largest_errors(trials: list[Trial]) -> dict[Trial, float]:
    """Leave out an error that is the same under every convention. It would hide how the others differ."""
    errors = {trial: {(name, each.largest_share) for name, each in trial.comparisons.items()} for trial in trials}
    shared = set.intersection(*errors.values())
    return {trial: max((error for _, error in own - shared), default=0) for trial, own in errors.items()}
