"""Failures that are known, so that a run fails only on what is new, larger or changed."""

import json
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Self

from ..errors import InputError
from ..inputs.parameters import require
from ..judging.conventions import is_value
from ..judging.precision import PRECISIONS
from ..judging.summary import title
from ..text import printable
from .cases import is_matched
from .outcomes import FAILURES, SIDE_EFFECTS, Outcome, Terms

VERSION = 2
_KEYS = {"version", "precision", "answered", "conventions", "failures"}
# Rounding errors differ from one machine to the next, so the limit that is written is so many times what was seen.
_LEEWAY = 2


def _sizes(outcome: Outcome) -> dict[str, float]:
    """Give for each quantity that fails its largest error. For decisions, give how many fail and the worst margin."""
    sizes = dict.fromkeys([outcome.kind] if outcome.kind else [], 0.0)
    if not (trial := outcome.trial):
        return sizes
    for name in outcome.wrong_quantities:
        comparison, quantity = trial.comparison(name), trial.quantities[name]
        if quantity.decisions or quantity.follows:
            sizes |= {name: len(comparison.failing_rows), f"{name}_margin": comparison.largest_error}
        else:
            sizes[name] = comparison.largest_error
    # A wrong answer outranks a side effect in the verdict, but must not hide a new one.
    if outcome.reply.changed and SIDE_EFFECTS not in trial.ignored:
        sizes[SIDE_EFFECTS] = 0
    return sizes


def _one_for_each_option(outcomes: Iterable[Outcome]) -> list[str]:
    """Name the first case that was answered with each option, or with each word that an option takes."""
    first: dict[tuple[str, str], str] = {}
    for case in (each.case for each in outcomes if each.trial):
        for name, value in case.options.items():
            first.setdefault((name, value if isinstance(value, str) else ""), case.name)
    return list(dict.fromkeys(first.values()))


def _conventions_to_keep(outcomes: Sequence[Outcome], terms: Terms) -> dict[str, Any]:
    """Give the conventions that later runs must keep.

    Besides those that the run shows, these are the ones that its failures were measured against. One is left out if
    some case passes only under another of its values.
    """
    kept = dict(terms.options)
    for name, value in terms.convention.items():
        users = [
            each for each in outcomes if each.trial and name in each.trial.convention.keys() - each.case.options.keys()
        ]
        is_agreed = all(each.trial and each.trial.convention[name] == value for each in users)
        if is_agreed and any(each.failed for each in users):
            kept[name] = value
    return kept


@dataclass(frozen=True)
class Expected:
    """One known failure. Without a verdict it may be any failure, of any size."""

    reason: str
    verdict: str = ""
    most: Mapping[str, float] = field(default_factory=dict)

    def excess(self, outcome: Outcome) -> str:
        """Say how an outcome is worse than was expected, if it is."""
        if not self.verdict or not outcome.failed:
            return ""
        if outcome.verdict != self.verdict and not {outcome.verdict, self.verdict} <= {"imprecise", "wrong"}:
            return f"its verdict was {self.verdict}"
        for name, size in _sizes(outcome).items():
            if name not in self.most:
                return f"the failure in its {title(name)} is new"
            if size > self.most[name]:
                return f"the limit for its {title(name)} is {self.most[name]:g}, and this run gives {size:.3g}"
        return ""


@dataclass(frozen=True)
class Expectations:
    """The known failures by glob, the precision and conventions of the run that found them, and some cases that ran."""

    failures: Mapping[str, Expected] = field(default_factory=dict)
    precision: str | None = None
    conventions: Mapping[str, Any] = field(default_factory=dict)
    answered: frozenset[str] = frozenset()

    @classmethod
    def of(cls, given: Mapping[str, str] | str | PathLike[str]) -> Self:
        """Take a reason for each glob, or read a file."""
        document: Any = _document(given) if isinstance(given, str | PathLike) else {"failures": given}
        failures, conventions = document.get("failures", {}), document.get("conventions", {})
        require(isinstance(failures, Mapping), "expected failures must give a reason for each case or glob")
        are_known = isinstance(conventions, dict) and all(is_value(*each) for each in conventions.items())
        require(are_known, f"{given} has a convention that is not known")
        require(document.get("precision") in (None, *PRECISIONS), f"{given} has a precision that is not known")
        answered = document.get("answered", [])
        are_names = isinstance(answered, list) and all(isinstance(each, str) for each in answered)
        require(are_names, f"`answered` in {given} must be a list of the names of cases")
        known = {glob: _expected(each) for glob, each in failures.items()}
        return cls(known, document.get("precision"), conventions, frozenset(answered))

    def newly_skipped(self, outcomes: Sequence[Outcome]) -> list[Outcome]:
        return [each for each in outcomes if each.verdict == "skipped" and each.case.name in self.answered]

    def about(self, outcome: Outcome, subject: str) -> Expected | None:
        name = outcome.case.name
        matching = (
            each for glob, each in reversed([*self.failures.items()]) if is_matched(f"{subject}/{name}", [glob])
        )
        return self.failures.get(name) or next(matching, None)

    def excuses(self, outcomes: Sequence[Outcome], subject: str) -> dict[str, str]:
        """Give the reason for each case that is expected to fail, and is no worse than that."""
        pairs = ((each, self.about(each, subject)) for each in outcomes)
        return {each.case.name: known.reason for each, known in pairs if known and not known.excess(each)}


def _document(path: str | PathLike[str]) -> dict[str, Any]:
    try:
        document = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML: {error}") from None
    if document.get("version") not in (1, VERSION) or document.keys() - _KEYS:
        raise InputError(f'{path} must hold `version = 1` or {VERSION}, and a table [failures] of "glob" = "reason"')
    return document


def _expected(entry: Any) -> Expected:
    reason = entry.get("reason") if isinstance(entry, dict) else entry
    require(
        isinstance(reason, str) and bool(reason.strip()), "expected failures must give a reason for each case or glob"
    )
    if isinstance(entry, str):
        return Expected(entry)
    most = entry.get("most", {})
    has_limits = isinstance(most, dict) and all(type(each) in (int, float) and each >= 0 for each in most.values())
    is_whole = has_limits and entry.get("verdict") in FAILURES and entry.keys() <= {"reason", "verdict", "most"}
    require(is_whole, f"an expected failure needs a verdict among {', '.join(FAILURES)}, and `most` of numbers")
    return Expected(**entry)


def as_toml(reasons: Mapping[Outcome, str], outcomes: Sequence[Outcome], terms: Terms) -> str:
    """Write some failures, each with its reason and its limits. JSON's strings and booleans are TOML's too."""
    lines = [f"version = {VERSION}", f'precision = "{terms.standard.precision.name}"']
    lines += ["", "# A case for each option that the code takes. A run that skips one of them does not pass."]
    lines += [f"answered = {json.dumps(_one_for_each_option(outcomes), indent=2)}", "", "[conventions]"]
    lines += [f"{name} = {json.dumps(value)}" for name, value in _conventions_to_keep(outcomes, terms).items()]
    lines += ["", "# `most` limits each largest error, or how many decisions fail and their margin.", "[failures]"]
    for outcome, reason in reasons.items():
        most = ", ".join(f"{name} = {float(f'{_LEEWAY * size:.2g}'):g}" for name, size in _sizes(outcome).items())
        why = json.dumps(printable(reason), ensure_ascii=False)
        lines.append(
            f'"{outcome.case.name}" = {{ verdict = "{outcome.verdict}", most = {{ {most} }}, reason = {why} }}'
        )
    return "\n".join(lines) + "\n"
