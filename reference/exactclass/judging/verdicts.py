"""What answers are held to, and what comes of comparing one kind of answer with the truth."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from ..exact.number import Array
from .precision import FLOAT64, Precision
from .tolerances import Tolerance


class Verdict(IntEnum):
    """From best to worst. A row gets the worst verdict of its answers."""

    EXACT = 0  # an admissible decision, or the nearest float
    TOLERATED = 1  # within the tolerance that the user stated
    ROUNDING = 2  # within the allowance
    APPROXIMATE = 3  # a list that misses a neighbour or is out of order, where the user asked only for a recall
    INCONCLUSIVE = 4
    IMPRECISE = 5
    WRONG = 6

    @property
    def passes(self) -> bool:
        return self < Verdict.INCONCLUSIVE

    @property
    def fails(self) -> bool:
        return self > Verdict.INCONCLUSIVE


@dataclass(frozen=True)
class Standard:
    """What answers are held to.

    Attributes
    ----------
    tolerances
        By quantity. One that has none is held to its allowance: what rounding does to sound code.
    min_recall
        Lets a search be approximate.
    keeps_allowances
        Whether an answer within its allowance passes even if it misses a tolerance or the recall. The cases of `check`
        need that, since many are so hard that no float code could meet an ordinary requirement.
    """

    precision: Precision = FLOAT64
    tolerances: Mapping[str, Tolerance] = field(default_factory=dict)
    min_recall: float | None = None
    keeps_allowances: bool = False

    def tolerance(self, *names: str) -> Tolerance | None:
        """Give the tolerance of the first of some quantities that has one."""
        return next((self.tolerances[name] for name in names if name in self.tolerances), None)

    def allows_rounding(self, tolerance: Tolerance | None) -> bool:
        """Tell whether the allowance counts, for answers that have this tolerance."""
        return tolerance is None or self.keeps_allowances


@dataclass(frozen=True)
class Mistake:
    """One answer that is wrong or imprecise.

    Attributes
    ----------
    row : int
        The query, or else the row of the array, counted from 0.
    kind : str
        What is wrong, such as "label", "probability" or "neighbours".
    theirs, right
        Their label and the admissible labels; their value and the nearest float to the truth; or their list and ours.
    margin : float or None
        By how much their label loses, or their value is off. None if that has no size.
    label, allowance
        For a value: its class or column, and by how much rounding, or a stated tolerance, lets it be off.
    text : str
        All that in words.
    verdict : str
        "wrong" or "imprecise".
    """

    row: int
    kind: str
    theirs: Any
    right: Any
    margin: float | None
    label: Any = None
    allowance: float | None = None
    text: str = ""
    verdict: str = "wrong"


@dataclass(frozen=True, eq=False)
class Recall:
    """How many of its k neighbours each query's list holds. Any tied row counts, and a repeated row counts once.

    Attributes
    ----------
    length
        How many candidates each list holds.
    out_of_order
        The number of lists whose best k rows do not come nearest first.
    """

    found: Array
    k: int
    length: int
    out_of_order: int

    @property
    def overall(self) -> float:
        return int(self.found.sum()) / (len(self.found) * self.k)

    @property
    def worst_query(self) -> int:
        return int(self.found.argmin())

    @property
    def full_share(self) -> float:
        """The share of the queries whose lists hold all k."""
        return int((self.found == self.k).sum()) / len(self.found)


@dataclass(frozen=True, eq=False)
class Comparison:
    """The verdicts on one quantity, row by row.

    Attributes
    ----------
    verdicts
        A value that passes is not told from an exact one here, as that takes the nearest floats: see `fine_verdicts`.
    errors, unit
        Each row's largest error, or by how much its decision loses; NaN if that has no size. And words for such an
        error, with {} for the number.
    shares, measure
        The same as a share of the value's size, for the rows that do not pass. And words for that.
    describe
        Gives the mistakes in some rows that fail.
    resolution
        Gives a share above which no error in some rows would have passed.
    are_nearest
        Marks those of some rows whose values are all the nearest floats.
    doubt
        Why rows are inconclusive, if not because the input is beyond the precision.
    wider_allowance
        The largest allowance of a value that misses a tolerance which is tighter than that allowance, or else 0.
    are_bounds
        Whether `errors` are only upper bounds. That saves time in a long run that passes.
    facts
        Anything else that was measured, by name.
    """

    verdicts: Array
    errors: Array
    shares: Array
    measure: str
    describe: Callable[[Array], list[Mistake]]
    resolution: Callable[[Array], float]
    unit: str = "{}"
    resolution_measure: str = ""
    are_nearest: Callable[[Array], Array] | None = None
    doubt: str = ""
    wider_allowance: float = 0
    are_bounds: bool = False
    facts: Mapping[str, float] = field(default_factory=dict)
    recall: Recall | None = None

    @property
    def worst(self) -> Verdict:
        return Verdict(int(self.verdicts.max(initial=0)))

    @cached_property
    def fine_verdicts(self) -> Array:
        verdicts, rows = self.verdicts.copy(), np.flatnonzero(self.verdicts <= Verdict.ROUNDING)
        if self.are_nearest:
            verdicts[rows[self.are_nearest(rows)]] = Verdict.EXACT
        return verdicts

    @cached_property
    def failing_rows(self) -> Array:
        """The rows that are wrong or imprecise, the worst first."""
        rows = np.flatnonzero(self.verdicts >= Verdict.IMPRECISE)
        shares = np.nan_to_num(self.shares[rows], nan=np.inf, posinf=np.inf)
        return rows[np.lexsort((-shares, -self.verdicts[rows]))]

    @property
    def largest_error(self) -> float:
        return float(np.fmax.reduce(self.errors, initial=0))

    @property
    def largest_share(self) -> float:
        """The largest share among the rows that fail."""
        return float(np.fmax.reduce(self.shares[self.failing_rows], initial=0))


def misshapen(noun: str, problem: str) -> Comparison:
    """Give the verdict on an output that cannot be read as the quantity that its name stands for."""
    mistake, no_size = Mistake(0, noun, None, None, None, text=problem), np.full(1, np.nan)
    return Comparison(np.full(1, Verdict.WRONG), no_size, no_size, "{}", lambda _: [mistake], lambda _: 0)
