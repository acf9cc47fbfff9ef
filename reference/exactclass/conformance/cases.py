"""One input for an implementation, and what came back."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from ..exact.number import Array
from ..judging.precision import Precision
from ..models.functions import estimation
from ..models.methods import MODELS

FUNCTIONS = ("distances", "mean", "covariance", "mahalanobis", "density", "whitening")
METHODS = (*MODELS, *FUNCTIONS)
WITH_QUERIES = (*MODELS, "distances", "mahalanobis", "density")
# These are given the mean and the covariance of X.
OF_ESTIMATES = ("mahalanobis", "density", "whitening")
BINDING_TIERS = ("core", "numerical")
TIERS = (*BINDING_TIERS, "extreme", "invalid")
# How a Python implementation is handed the arrays, or what it did before. A program is never asked these.
FORMS = ("fortran-order", "strided", "read-only", "data-frame", "after-another-fit", "asked-again")
# In a case with no more numbers than this, everything that a fitted model holds is judged.
_MOST_NUMBERS_IN_A_SMALL_CASE = 2000


def is_matched(name: str, globs: Collection[str]) -> bool:
    """Match a case's name, or any tail of it: `core/*` and `timestamps` both work."""
    return any(fnmatchcase(name, glob) or fnmatchcase(name, f"*/{glob}") for glob in globs)


@dataclass(frozen=True, eq=False)
class Case:
    """Training rows `X`; their labels `y`, for a classifier; `queries`, where the method has them.

    Attributes
    ----------
    catches
        The mistakes that the case is there to catch.
    options
        Binding options, as plain lists, numbers and strings.
    batch
        If set, the queries are asked this many at a time.
    form
        One of `FORMS`, or none.
    precision
        If set, the case is only for implementations of this precision.
    close_calls
        How many boundaries are to get queries on both sides, and in how many rounds they are narrowed down.
    rounded_to
        If set, all that the implementation is given is first rounded to this precision.
    is_one_of_many
        Whether it is asked only for the main quantities, to save time.
    is_experiment
        Whether only the implementation's main answers are wanted, and no verdict.
    """

    method: str
    tier: str
    title: str
    catches: str
    X: Array
    y: Array | None = None
    queries: Array | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    batch: int | None = None
    form: str = ""
    precision: str = ""
    close_calls: tuple[int, int] | None = None
    rounded_to: Precision | None = None
    is_one_of_many: bool = False
    is_experiment: bool = False

    @property
    def name(self) -> str:
        return f"{self.method}/{self.tier}/{self.title}"

    @property
    def sweep(self) -> tuple[str, int] | None:
        """What the case is one size of, and that size, from a title such as sweep-width-17."""
        what, _, size = self.title.removeprefix("sweep-").rpartition("-")
        return (what, int(size)) if self.title.startswith("sweep-") and size.isdigit() else None

    @property
    def is_small(self) -> bool:
        is_few = self.X.size <= _MOST_NUMBERS_IN_A_SMALL_CASE and self.sizes["classes"] <= 12
        return is_few and not self.is_one_of_many and not self.is_experiment

    @cached_property
    def sizes(self) -> dict[str, int]:
        """The sizes that an implementation may declare a limit on."""
        return {
            "rows": len(self.X),
            "features": self.X.shape[1],
            "queries": 0 if self.queries is None else self.batch or len(self.queries),
            "classes": 0 if self.y is None else len(set(self.y.tolist())),
            "k": self.options.get("k", 0),
        }

    @cached_property
    def inputs(self) -> dict[str, Array]:
        """All that an implementation is given, but for the options."""
        inputs = {"X": self.X, "y": self.y, "queries": self.queries}
        if self.method in OF_ESTIMATES:
            mean = estimation.mean(self.X)
            # The mean of integer data stays an integer where it is one, as a row of the data would be.
            inputs["mean"] = mean.astype(self.X.dtype) if self.X.dtype.kind in "iu" and not (mean % 1).any() else mean
            inputs["covariance"] = estimation.covariance(self.X)
        given = {name: array for name, array in inputs.items() if array is not None}
        if self.rounded_to:
            given |= {name: self.rounded_to.rounded(array) for name, array in given.items() if name != "y"}
        return given

    def mapped(self, change: Callable[[Array], Array]) -> "Case":
        """Make one change to the rows and to the queries."""
        return replace(self, X=change(self.X), queries=None if self.queries is None else change(self.queries))

    def batches(self) -> list[Array | None]:
        """Cut the queries as they are to be asked."""
        queries = self.inputs.get("queries")
        if queries is None or self.batch is None:
            return [queries]
        return [queries[start : start + self.batch] for start in range(0, len(queries), self.batch)]


@dataclass(frozen=True, eq=False)
class Reply:
    """An implementation's answers, or else its trouble.

    Attributes
    ----------
    parts
        For each batch, the answers by quantity, as they came.
    trouble
        "skipped", "refused", "crashed" or "timed out".
    has_ended
        Whether the trouble was the end of its process.
    changed
        The inputs that it changed.
    unused
        What else it holds, by name.
    precision
        What a program says that it works in.
    answer_type
        The coarsest float type among the main answers of Python code.
    works_in
        The type of the data, if an experiment has shown that it keeps to that.
    """

    parts: tuple[Mapping[str, Any], ...] = ()
    trouble: str | None = None
    detail: str = ""
    has_ended: bool = False
    changed: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()
    precision: str = ""
    answer_type: str = ""
    works_in: str = ""
