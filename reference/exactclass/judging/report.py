"""What `judge` returns."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..exact.number import Array
from ..text import for_console, for_json
from . import conventions, hints, summary
from .search import Search
from .trial import Trial
from .verdicts import Mistake, Recall, Verdict

ROWS_SHOWN = 5


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The verdicts on a run of answers. Print it for a summary.

    Attributes
    ----------
    not_judged : tuple of str
        What was handed in, and has no verdict.
    differing_options : tuple of str
        The options that a `fitted` estimator has set otherwise than the model, in words.
    """

    _search: Search
    _trial: Trial
    _is_precision_declared: bool = False
    not_judged: tuple[str, ...] = ()
    differing_options: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        """Whether the verdict is RIGHT. An imprecise or inconclusive answer does not pass."""
        return self._trial.passes

    @property
    def verdict(self) -> str:
        """The verdict on the run: "RIGHT", "IMPRECISE", "WRONG" or "INCONCLUSIVE"."""
        return "RIGHT" if self.ok else self._trial.worst.name

    @property
    def verdicts(self) -> Array:
        """For each query: "exact", "tolerated", "rounding", "approximate", "inconclusive", "imprecise" or "wrong"."""
        return np.array([verdict.name.lower() for verdict in Verdict])[self._trial.rows]

    @property
    def counts(self) -> dict[str, int]:
        """The number of queries with each verdict."""
        return summary.counts(self._trial.rows)

    @property
    def errors(self) -> dict[str, float]:
        """For each quantity, its largest absolute error. For decisions, the largest margin by which one loses.

        Where over 1,000 rows pass, this may be only an upper bound, and the text then says "no more than".
        """
        return {name: self._trial.comparison(name).largest_error for name in self._answered}

    @property
    def _answered(self) -> list[str]:
        return [name for name in self._trial.quantities if name in self._trial.answers]

    @property
    def precision(self) -> str:
        """The precision that was allowed for."""
        return self._trial.standard.precision.name

    @property
    def options(self) -> dict[str, Any]:
        """The convention under which the answers were judged, such as {"unbiased": True}."""
        return self._trial.convention

    @cached_property
    def undetermined(self) -> list[str]:
        """The names of those options whose other values would have passed too."""
        return self._search.undetermined() if self.ok else []

    @property
    def convention(self) -> str:
        """The convention in words, as far as the answers tell it."""
        told = {name: value for name, value in self.options.items() if name not in self.undetermined}
        return conventions.described(told)

    @cached_property
    def resolution(self) -> dict[str, float]:
        """For each quantity, an error above which none would have passed, as a share of the value's size."""
        return {name: self._trial.resolution(name) for name in self._answered}

    @property
    def recall(self) -> float | None:
        """The exact share of right neighbours, if indices were judged. Any tied row counts, and a repeated row once."""
        return self._trial.recall.overall if self._trial.recall else None

    @property
    def recalls(self) -> Array | None:
        """Each query's own recall. So `recalls.argmin()` is the worst query."""
        return self._trial.recall.found / self._trial.recall.k if self._trial.recall else None

    @cached_property
    def passing_atol(self) -> Mapping[str, float]:
        """If the verdict is IMPRECISE: by quantity, an `atol` with which the run would pass."""
        # An inconclusive answer may be far off, and a tolerance that covers it would hide any fault.
        is_only_imprecise = self._trial.worst == Verdict.IMPRECISE and not self._trial.inconclusive
        return hints.passing_tolerances(self._trial) if is_only_imprecise else {}

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What else would explain the answers that do not pass."""
        if self.ok or self.differing_options:
            return ()
        return tuple(hints.hints(self._search, self._is_precision_declared))

    @cached_property
    def mistakes(self) -> list[Mistake]:
        """Every answer that is wrong or imprecise, by row. Those that are not for a query come first."""
        trial = self._trial
        found = [
            (trial.is_per_query(name), each) for name in trial.quantities for each in summary.mistakes(trial, name)
        ]
        return [mistake for _, mistake in sorted(found, key=lambda pair: (pair[0], pair[1].row))]

    def lines(self, first_row: int = 0, limit: int | None = ROWS_SHOWN) -> list[str]:
        """Summarise, numbering the rows from `first_row` and listing at most the `limit` worst answers."""
        trial, details = self._trial, list[str]()
        if trial.worst == Verdict.IMPRECISE:
            details.append(summary.imprecision_line(trial, self.passing_atol))
        if trial.worst != Verdict.WRONG and trial.inconclusive:
            details.append(summary.doubt_line(trial))
        if trial.recall and (trial.recall.overall < 1 or trial.standard.min_recall is not None):
            details.append(summary.recall_line(trial.recall, first_row))
        details += [*self.notes, summary.standard_line(trial)]
        if self.ok and not trial.standard.tolerances and trial.standard.min_recall is None:
            details.append(summary.resolution_line(trial))
        if self.ok and self.differing_options:
            details.append(f"It passes although {'; '.join(self.differing_options)}.")
        details += summary.quantity_lines(trial)
        if self.not_judged:
            details.append(f"Not judged: {', '.join(self.not_judged)}.")
        details += summary.mistake_lines(trial, first_row, limit)
        if not self.ok:
            details.append(summary.WHAT_NOW)
        return [summary.headline(trial, self.differing_options), *(f"  {line}" for line in details)]

    def __repr__(self) -> str:
        return for_console("\n".join(self.lines()))

    def __bool__(self) -> bool:
        return self.ok

    def as_dict(self, first_row: int = 0) -> dict[str, Any]:
        """Give everything in a form fit for JSON, where a value that is not finite is a string."""
        trial = self._trial
        document = {
            "ok": self.ok,
            "verdict": self.verdict,
            "counts": self.counts,
            "quantities": {name: summary.counts(each.fine_verdicts) for name, each in trial.comparisons.items()},
            "errors": self.errors,
            "tolerances": {name: each.as_dict() for name, each in trial.standard.tolerances.items()},
            "passing_atol": dict(self.passing_atol),
            "differing_options": self.differing_options,
            "convention": self.convention,
            "options": self.options,
            "undetermined": self.undetermined,
            "precision": self.precision,
            "resolution": self.resolution,
            "recall": self.recall,
            **(_of_recall(trial.recall, first_row) if trial.recall else {}),
            "notes": self.notes,
            "not_judged": self.not_judged,
            "verdicts": self.verdicts,
            "mistakes": [{**asdict(each), "row": each.row + first_row} for each in self.mistakes],
        }
        return dict(for_json(document))


def _of_recall(recall: Recall, first_row: int) -> dict[str, Any]:
    return {
        "worst_query": {"row": recall.worst_query + first_row, "recall": recall.found.min() / recall.k},
        "full_recall": recall.full_share,
        "lists_out_of_order": recall.out_of_order,
    }
