"""What mistakes and relations share: each makes a new trial of a failure's answers, and holds if that passes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from numpy.linalg import LinAlgError

from ...errors import SingularCovarianceError
from ...judging.trial import Trial
from ...judging.verdicts import Verdict
from ..outcomes import Outcome

# What building a model raises where a mistake has no answer on some case.
UNDEFINED = (ValueError, KeyError, ArithmeticError, LinAlgError, SingularCovarianceError)
# Our model of a mistake rounds too. It matches if it is good to the digits of IMPRECISE, and this much nearer.
_FAR_NEARER = 1000


class Explanation(ABC):
    """Something that would account for the answers in one quantity."""

    name: str
    kind: str
    quantity: str

    @abstractmethod
    def holds(self, outcome: Outcome) -> bool | None:
        """Tell whether it gives a case's answers. None says that the case cannot tell."""

    def is_shown_by(self, outcome: Outcome) -> bool:
        """Tell whether a case in which it holds could well have refuted it."""
        return True

    @abstractmethod
    def text(self, outcomes: Sequence[Outcome]) -> str:
        """Put it in words, as it holds in some cases."""


def matches(new: Trial, old: Trial, name: str) -> bool | None:
    """Tell whether a new trial accounts for the answers in one quantity of an old one."""
    after, before = new.comparison(name), old.comparison(name)
    # Where all classes tie, any label would match.
    if after.worst == Verdict.INCONCLUSIVE or 2 * after.facts.get("full_ties", 0) > len(after.verdicts):
        return None
    is_near = before.worst.passes or _FAR_NEARER * after.largest_share < before.largest_share
    return after.worst.passes or (after.worst == Verdict.IMPRECISE and is_near)
