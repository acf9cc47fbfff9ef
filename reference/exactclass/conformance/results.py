"""What `check` returns."""

import json
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from ..judging.conventions import described
from . import storage
from .diagnosis import Cause
from .outcomes import VERDICTS, Outcome, Standard

_WIDTH = 110
MOST_EXAMPLES = 3
_MOST_CAUSES_SHOWN = 5
_MOST_NUMBERS_SHOWN = 48


@dataclass(frozen=True, eq=False, repr=False)
class CheckReport:
    """The verdicts on one implementation. Print it for a summary.

    Attributes
    ----------
    outcomes : list of Outcome
        One for each case, with `case.name`, `verdict` and `detail`.
    excuses : dict
        The reason for each case that is expected to fail.
    causes : list of Cause
        The failures, grouped, each with an `explanation` and a small `example`.
    """

    name: str
    outcomes: Sequence[Outcome]
    standard: Standard
    excuses: Mapping[str, str]
    causes: Sequence[Cause] = ()

    @property
    def ok(self) -> bool:
        """Whether nothing failed, and something was really checked."""
        return not self.failures and bool(self._passed)

    @property
    def failures(self) -> list[Outcome]:
        """The failures that count: not advisory, and not expected."""
        return [each for each in self._binding if each.failed and each.case.name not in self.excuses]

    @property
    def counts(self) -> dict[str, int]:
        """The number of cases with each verdict, the advisory ones included."""
        return {verdict: sum(each.verdict == verdict for each in self.outcomes) for verdict in VERDICTS}

    @property
    def options(self) -> dict[str, Any]:
        """The conventions that the run shows, such as {"unbiased": True}."""
        return self.standard.options

    @property
    def convention(self) -> str:
        """The conventions in words."""
        return described(self.options)

    @property
    def precision(self) -> str:
        """The precision that was allowed for."""
        return self.standard.precision

    @property
    def _binding(self) -> list[Outcome]:
        return [each for each in self.outcomes if not each.case.is_advisory]

    @property
    def _passed(self) -> list[Outcome]:
        passed = (each for each in self._binding if each.verdict in ("exact", "rounding"))
        return [each for each in passed if not each.reply.trouble]

    def status(self, outcome: Outcome) -> tuple[str, str]:
        """Say what a test runner should make of an outcome: "passed", "failed", "expected" or "skipped"."""
        message = f"{outcome.verdict}: {outcome.detail}".strip(": ")
        if outcome.verdict in ("exact", "rounding"):
            return "passed", message
        if not outcome.failed or outcome.case.is_advisory:
            return "skipped", f"advisory, {message}" if outcome.failed else message
        if outcome.case.name in self.excuses:
            return "expected", self.excuses[outcome.case.name]
        explanation = next((cause.explanation for cause in self.causes if outcome in cause.outcomes), "")
        return "failed", f"{message}\nLikely cause: {explanation}\nThis case catches {outcome.case.catches}."

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write the main causes' examples, each to a file that `exactclass check --replay` runs again."""
        return [
            storage.save_failure(cause.example, self.standard, Path(folder)) for cause in self.causes[:MOST_EXAMPLES]
        ]

    def lines(self, examples: bool = True) -> list[str]:
        """Summarise on about a screen."""
        binding = self._binding
        if self.failures:
            headline = f"WRONG: {self.name} fails {len(self.failures)} of {len(binding)} cases."
        elif self.ok:
            headline = f"RIGHT: {self.name} passes {len(self._passed)} of {len(binding)} cases, as {self.precision}."
        else:
            headline = f"NOT CHECKED: no core or numerical case of {self.name} gave a verdict."
        printing = self.standard.printing
        digits = f", printed to {printing.digits} digits" if printing and printing.digits < 15 else ""
        lines = [headline, f"  Judged as {self.precision}{digits}{', with ' * bool(self.options)}{self.convention}."]
        if self.precision == "float32":
            lines.append("  If it is meant to be float64, insist on that with the option precision.")
        lines.append(f"  Core and numerical: {_tally(binding)}.")
        if advisory := [each for each in self.outcomes if each.case.is_advisory]:
            lines.append(f"  Extreme, advisory only: {_tally(advisory)}.")
        lines += self._asides()
        for number, cause in enumerate(self.causes[:_MOST_CAUSES_SHOWN], start=1):
            lines += _wrapped(f"{number}. {cause.explanation[0].upper()}{cause.explanation[1:]}", 2)
            lines += _wrapped(f"in {_titles(cause.outcomes)}", 5)
            lines += _example(cause.example) if examples and number <= MOST_EXAMPLES else []
        if len(self.causes) > _MOST_CAUSES_SHOWN:
            lines += _wrapped(
                f"Also: {_titles([o for cause in self.causes[_MOST_CAUSES_SHOWN:] for o in cause.outcomes])}", 2
            )
        return lines

    def brief_lines(self) -> list[str]:
        """Give only the verdict, the skips and the causes."""
        counts = Counter(each.verdict for each in self._binding)
        asides = "".join(f" {counts[verdict]} {verdict}." for verdict in ("skipped", "inconclusive") if counts[verdict])
        causes = [f"- {cause.explanation} ({len(cause.outcomes)})" for cause in self.causes]
        return [self.lines(examples=False)[0] + asides, *(line for cause in causes for line in _wrapped(cause, 2))]

    def _asides(self) -> list[str]:
        excused = [each for each in self._binding if each.case.name in self.excuses]
        groups = {
            "Skipped": [each for each in self._binding if each.verdict == "skipped"],
            f"Beyond {self.precision}, so inconclusive": [
                each for each in self._binding if each.verdict == "inconclusive"
            ],
            "Failed, but advisory": [each for each in self.outcomes if each.failed and each.case.is_advisory],
            "Failed as expected": [each for each in excused if each.failed],
            "Expected to fail, but passed": [each for each in excused if each in self._passed],
        }
        lines = [line for title, group in groups.items() if group for line in _wrapped(f"{title}: {_titles(group)}", 2)]
        if not self._passed and groups["Skipped"]:
            lines += _wrapped(f"The first was skipped because {groups['Skipped'][0].detail}", 2)
        return lines

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def __bool__(self) -> bool:
        return self.ok

    def as_dict(self) -> dict[str, Any]:
        """Give everything in a form fit for JSON."""
        return {
            "name": self.name,
            "ok": self.ok,
            "precision": self.precision,
            "convention": self.convention,
            "options": dict(self.options),
            "counts": self.counts,
            "cases": [
                {"name": each.case.name, "verdict": each.verdict, "status": self.status(each)[0], "detail": each.detail}
                for each in self.outcomes
            ],
            "causes": [
                {
                    "explanation": cause.explanation,
                    "cases": [each.case.name for each in cause.outcomes],
                    "example": storage.case_document(cause.example.case) | {"detail": cause.example.detail},
                }
                for cause in self.causes
            ],
        }


def _tally(outcomes: Sequence[Outcome]) -> str:
    counts = Counter(each.verdict for each in outcomes)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict]) or "none"


def _titles(outcomes: Sequence[Outcome]) -> str:
    names = [f"{each.case.tier}/{each.case.title}" for each in outcomes]
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _wrapped(text: str, indent: int) -> list[str]:
    return textwrap.wrap(
        text, _WIDTH, initial_indent=" " * indent, subsequent_indent=" " * (indent + 3), break_on_hyphens=False
    )


def example_inputs(outcome: Outcome) -> list[str]:
    """Show a case's options and arrays, or only the shapes of large ones."""
    case = outcome.case
    arrays = {name: case.inputs[name] for name in ("X", "y", "queries") if name in case.inputs}
    shown = [f"{name} = {json.dumps(value)}" for name, value in case.options.items()]
    for name, array in arrays.items():
        numbers = json.dumps(array.tolist()).replace(".0,", ",").replace(".0]", "]")
        shown.append(
            f"{name} = {numbers}"
            if array.size <= _MOST_NUMBERS_SHOWN and len(numbers) < 250
            else f"{name}: shape {array.shape}"
        )
    return shown + ([f"dtype {case.X.dtype}"] if case.X.dtype != float else [])


def _example(outcome: Outcome) -> list[str]:
    detail = outcome.detail.splitlines()
    shown = [line[:400] for line in (*detail[:1], *detail[1:][-4:])]
    return [line for text in ("; ".join(example_inputs(outcome)), *shown) for line in _wrapped(text, 5)]
