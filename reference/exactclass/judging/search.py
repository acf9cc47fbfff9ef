"""Find the convention that explains a run."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from ..errors import InputError, SingularCovarianceError
from . import conventions
from .trial import Trial

# A convention under which the errors are a whole digit smaller is taken to be the one that was meant.
_FAR_LESS = 10


class Search:
    """One run of answers under each convention, starting from the question's own."""

    def __init__(self, first: Trial, pinned: Collection[str]) -> None:
        self.first, self._pinned = first, {*pinned, *conventions.closed(first.convention)}

    @cached_property
    def best(self) -> Trial:
        """The first trial that passes, or else the one that comes closest."""
        if self.first.passes:
            return self.first
        others = list(self._under(conventions.alternatives(self.first.convention, self._pinned)[1:]))
        return next((each for each in others if each.passes), None) or _closest(self.first, others)

    def undetermined(self) -> list[str]:
        """Name the choices for which another value passes too."""
        convention = self.best.convention

        def has_another(name: str) -> bool:
            others = conventions.alternatives(convention, convention.keys() - {name})[1:]
            return any(each.passes for each in self._under(others))

        return [name for name in convention if name not in self._pinned and has_another(name)]

    def ruled_out(self) -> Trial | None:
        """Give a trial that passes under a convention that the pins rule out."""
        own = self.first.convention
        allowed = conventions.alternatives(own, self._pinned)
        others = self._under(each for each in conventions.alternatives(own, ()) if each not in allowed)
        return next((each for each in others if each.passes), None)

    def _under(self, others: Iterable[Mapping[str, Any]]) -> Iterator[Trial]:
        """Yield the trial under each of some conventions that is defined on this input."""
        for convention in others:
            try:
                trial = replace(self.first, question=self.first.question.under(convention))
                _ = trial.comparisons
            except (InputError, SingularCovarianceError):  # as the unbiased divisor is for a class of one row
                continue
            yield trial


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
