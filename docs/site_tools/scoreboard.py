"""The scoreboard's page, as Markdown, from what `make scoreboard` found."""

import contextlib
import io
import json
import re
import warnings
from collections import defaultdict
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from markdown.extensions.toc import slugify

from . import snippets
from .findings import HEADINGS, INPUTS

BOARD = json.loads((Path(__file__).parents[1] / "scoreboard.json").read_text("utf-8"))
MARKS = ORDINARY, GROWS, HARD, SMALL_AND_ORDINARY, SMALL = (
    "Shows on ordinary data",
    "Shows on ordinary data as a tiny error, and grows on hard data",
    "Shows only on hard data",
    "Shows on ordinary data, but the error is always tiny",
    "Shows only on hard data, and the error is tiny",
)


def _text(words: str) -> str:
    """Keep a report's words from being read as HTML or as Markdown."""
    return re.sub(r"([*_\[\]$`])", lambda sign: f"&#{ord(sign[1])};", escape(words, quote=False))


def _size(record: dict[str, Any]) -> str:
    """Give the size of an error. "Agreement" is the reports' word for labels that follow from the probabilities."""
    return _text(record["size"].replace("agreement off by", "another class more probable by"))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


@dataclass(frozen=True)
class Finding:
    """One cause, with its record in each implementation that has it."""

    heading: str
    causes: list[tuple[str, dict[str, Any]]]

    @property
    def ordinary(self) -> list[dict[str, Any]]:
        """How it shows on ordinary data, in each implementation where it does."""
        return [cause["ordinary"] for _, cause in self.causes if cause["ordinary"]]

    @property
    def mark(self) -> str:
        if any(each["verdict"] == "WRONG" for each in self.ordinary):
            return ORDINARY
        if all(cause["verdict"] == "IMPRECISE" for _, cause in self.causes):
            return SMALL if not self.ordinary else SMALL_AND_ORDINARY
        return GROWS if self.ordinary else HARD

    @property
    def is_trade_off(self) -> bool:
        return all(cause["kind"] == "trade-off" for _, cause in self.causes)

    @property
    def rank(self) -> tuple[int, bool, int]:
        """What matters most to a user comes first."""
        return MARKS.index(self.mark), self.is_trade_off, -sum(each["count"] for each in self.ordinary)

    @property
    def link(self) -> str:
        return f"[{self.heading}](#{slugify(self.heading, '-')})"

    @property
    def shown(self) -> tuple[str, dict[str, Any]]:
        """The implementation that the snippet calls, and its example. A short one is preferred."""
        examples = [(name, cause["example"]) for name, cause in self.causes]
        if self.heading in INPUTS:
            return next(pair for pair in examples if pair[0] == INPUTS[self.heading].implementation)
        return min(examples, key=lambda pair: ("X" not in pair[1], len(str(pair[1]))))

    @property
    def language(self) -> str:
        return snippets.CALLS[self.shown[0]].language

    @property
    def code(self) -> str:
        name, example = self.shown
        call = snippets.CALLS[name]
        if own := INPUTS.get(self.heading):
            return snippets.snippet(call, example | {"options": {"k": own.k} if own.k else {}}, own.code)
        return snippets.snippet(call, example, snippets.inputs(call, example))

    def output(self) -> list[str]:
        """Run a Python snippet, and give its verdict with its worst answer, or else its error."""
        if self.language != "python":
            return self.shown[1]["failure"]["detail"].splitlines()[:1]
        names: dict[str, Any] = {}
        try:
            with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
                exec(self.code, names)
        except ValueError as refusal:
            return [f"{type(refusal).__name__}: {refusal}"]
        first, *others = names["report"].lines(limit=1)
        return [first, *[line.strip() for line in others if re.search("should be|could be|favour", line)][:1]]


def _heading(name: str, cause: dict[str, Any]) -> str:
    for pattern, heading in HEADINGS.items():
        if re.search(pattern, f"{name}: {cause['explanation']}"):
            return heading
    raise LookupError(f"findings.py has no heading for {name}: {cause['explanation']}")


def findings(library: str) -> list[Finding]:
    by_heading = defaultdict(list)
    for subject in BOARD[library]["subjects"]:
        for cause in subject["causes"]:
            by_heading[_heading(subject["name"], cause)].append((subject["name"], cause))
    return sorted((Finding(*each) for each in by_heading.items()), key=lambda each: each.rank)


def _bullet(finding: Finding) -> str:
    size = _size(finding.ordinary[0])
    return f"- {finding.link}{' (a trade-off)' * finding.is_trade_off}{f': {size}' * bool(size)}."


def _summary(library: str) -> str:
    subjects, found = BOARD[library]["subjects"], findings(library)
    right = sum(each["verdict"] == "RIGHT" for each in subjects)
    bullets = [_bullet(each) for each in found if each.mark == ORDINARY]
    others = len(found) - len(bullets)
    lines = [
        f"**[{BOARD[library]['version']}](#{library}).**",
        f"Of its {len(subjects)} implementations, {right} {'passes' if right == 1 else 'pass'} every case.",
        f"We have {_counted(len(found), 'finding')}.",
        "These show on ordinary data:" if bullets else "On ordinary data, no answer is wrong.",
    ]
    rest = f"The other {others} either need hard data or are tiny errors." if bullets and others > 1 else ""
    return "\n\n".join([" ".join(lines), "\n".join(bullets), rest])


def summary() -> str:
    """Give a few lines on each library."""
    return "\n\n".join(map(_summary, BOARD))


def _tally(name: str, cause: dict[str, Any]) -> str:
    line = f"- `{snippets.CALLS[name].title}` fails {_counted(cause['count'], 'case')}"
    line += f", with {_size(cause)}." if cause["size"] else "."
    if ordinary := cause["ordinary"]:
        line += f" On ordinary data it fails {ordinary['count']}"
        line += f", with {_size(ordinary)}." if ordinary["size"] else "."
    return line


def _finding(finding: Finding) -> str:
    marks = [finding.mark, *["It is a trade-off"] * finding.is_trade_off]
    explanation = next(cause["explanation"] for name, cause in finding.causes if name == finding.shown[0])
    parts = [
        f"### {finding.heading} {{ #{slugify(finding.heading, '-')} .finding }}",
        f"**{'. '.join(marks)}.** The diagnosis of `check` is: {_text(explanation)}.",
        "\n".join(_tally(*each) for each in finding.causes),
        f"```{finding.language}\n{finding.code}\n```",
        "> " + "<br>".join(map(_text, finding.output())),
    ]
    return "\n\n".join(parts)


def _library(library: str) -> str:
    rows = ["| Implementation | Failed | Passed |", "|---|---|---|"]
    for subject in BOARD[library]["subjects"]:
        cases = subject["cases"]
        rows.append(f"| {subject['name'].removeprefix(f'{library}-')} | {cases['failed']} | {cases['passed']} |")
    parts = [f"## {BOARD[library]['version']} {{ #{library} }}", "\n".join(rows), *map(_finding, findings(library))]
    return "\n\n".join(parts)


def details() -> str:
    """Give each library's counts of cases, and then its findings."""
    return "\n\n".join(map(_library, BOARD))
