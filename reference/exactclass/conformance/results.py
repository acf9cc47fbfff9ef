"""What `check` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from ..files import write_whole
from ..judging import summary
from ..judging.conventions import CONVENTIONS, described
from ..judging.precision import coarsest_of
from ..judging.quantities import catalogue
from ..judging.verdicts import Verdict
from ..text import for_console, printable
from . import expectations, sizes, storage, wording
from .cases import BINDING_TIERS
from .diagnosis import Cause
from .diagnosis.conditions import size_facts
from .outcomes import VERDICTS, Outcome, Terms
from .plan import Plan
from .replies import required

MOST_EXAMPLES, _MOST_FINDINGS = 3, 6
# At most this share of a tier's cases may be inconclusive in their main answer, and three times as many in any.
_MOST_INCONCLUSIVE = 1 / 10


def _recalls(outcomes: Sequence[Outcome]) -> list[float]:
    trials = (each.trial for each in outcomes if each.trial and "indices" in each.answers)
    return [trial.comparison("indices").facts["recall"] for trial in trials]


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
    terms: Terms
    _plan: Plan
    excuses: Mapping[str, str]
    _probe: Outcome
    causes: Sequence[Cause] = ()

    @property
    def ok(self) -> bool:
        """Whether nothing failed, in a run that could have failed."""
        return self.verdict == "RIGHT"

    @property
    def verdict(self) -> str:
        """One of "RIGHT", "IMPRECISE", "WRONG", "INCONCLUSIVE", and "NOT CHECKED" if no case passed."""
        if self.failures:
            return "IMPRECISE" if all(each.verdict == "imprecise" for each in self.failures) else "WRONG"
        return "NOT CHECKED" if not self._passed else "INCONCLUSIVE" if self.doubt else "RIGHT"

    @cached_property
    def passing_tolerance(self) -> dict[str, float]:
        """If the verdict is IMPRECISE: an `rtol`, an `atol` or both with which no case would fail."""
        return sizes.passing_tolerance(self.failures) if self.verdict == "IMPRECISE" else {}

    @cached_property
    def failures(self) -> list[Outcome]:
        """The failures that count: not advisory, and not expected."""
        return [each for each in self._binding if each.failed and each.case.name not in self.excuses]

    @cached_property
    def doubt(self) -> str:
        """Why a run without failures says too little, if it does."""
        asked = [each for each in self._binding if not self._plan.reason_to_skip(each.case)]
        if lost := self._plan.expected_failures.newly_skipped(asked):
            return f"it now skips {wording.titles(lost)}, which ran when the expected failures were written"
        for tier in BINDING_TIERS:
            cases = [each for each in asked if each.case.tier == tier]
            answered = [each for each in cases if each.verdict != "skipped"]
            open_ = [each for each in answered if each.verdict == "inconclusive"]
            mainly = [each for each in open_ if each.kind == required(each.case.method, each.case.y is not None)]
            if len(mainly) > _MOST_INCONCLUSIVE * len(answered) or len(open_) > 3 * _MOST_INCONCLUSIVE * len(answered):
                return f"in {len(open_)} {tier} cases {(mainly or open_)[0].detail}"
            # Lacking an option is no gap. Skipping most cases that need none, or all of them, is.
            plain = [each for each in cases if each.case.X.dtype == float and each.case.options.keys() <= {"k"}]
            skipped = [each for each in plain if each.verdict == "skipped" and not each.detail.startswith("beyond")]
            if 2 * len(skipped) > len(plain):
                return f"it skips most {tier} cases ({skipped[0].detail}); declare its limits or skip them by name"
            if plain and not answered:
                return f"every {tier} case is {plain[0].detail}"
        return ""

    @property
    def counts(self) -> dict[str, int]:
        """The number of cases with each verdict, the advisory ones included."""
        return {verdict: sum(each.verdict == verdict for each in self.outcomes) for verdict in VERDICTS}

    @property
    def options(self) -> dict[str, Any]:
        """The conventions that the run shows, such as {"unbiased": True}."""
        return self.terms.options

    @property
    def undetermined(self) -> list[str]:
        """The names of the conventions that bear on its answers, and that those cannot tell."""
        judged = [(each.trial.convention, each.case.options) for each in self.outcomes if each.trial]
        bearing = {
            name for convention, given in judged for name in convention.keys() - given.keys() - self.options.keys()
        }
        return [name for name in self.terms.convention if name in bearing and CONVENTIONS[name].is_open]

    @property
    def convention(self) -> str:
        """The conventions in words."""
        return described(self.options)

    @property
    def precision(self) -> str:
        """The precision that was allowed for."""
        return self.terms.standard.precision.name

    @cached_property
    def resolution(self) -> dict[str, float]:
        """For each quantity, a size above which no error would have passed on ordinary data, or in a case that ran."""
        trial = self._yardstick.trial
        return {name: trial.resolution(name) for name in trial.answers} if trial else {}

    @property
    def _yardstick(self) -> Outcome:
        """The probe. If the run passes without it, it vouches for nothing, and a case that did pass stands in."""
        passed = [each for each in self._passed if each.trial]
        if not self.ok or not passed or any(each.case.name == self._probe.case.name for each in passed):
            return self._probe
        return passed[0]

    @property
    def recall(self) -> float | None:
        """The least exact recall of any case, if it lists neighbours."""
        return min(_recalls(self._binding), default=None)

    @property
    def not_judged(self) -> list[str]:
        """What it holds, in any case, and has no verdict; and what `ignore` names."""
        outcomes = [self._probe, *self._binding]
        # The reason names shapes, which vary from case to case, so only the first is kept for each quantity.
        unread = {text.partition(" ")[0]: text for each in reversed(outcomes) for text in each.unread}
        unused = dict.fromkeys(name for each in outcomes for name in each.reply.unused)
        # A program may send a quantity that its method lacks, or that no case of this run asks for.
        parts = [part for each in outcomes if each.trial for part in each.reply.parts]
        sent = {name for part in parts for name in part if part[name] is not None}
        known = {*unread, *self.terms.ignored, *(name for each in self._binding for name in each.quantities)}
        passed_over = [name for name in catalogue.names() if name in sent - known]
        return [*unread.values(), *passed_over, *unused, *self.terms.ignored]

    @property
    def _binding(self) -> list[Outcome]:
        return [each for each in self.outcomes if not self._is_advisory(each)]

    def _is_advisory(self, outcome: Outcome) -> bool:
        return outcome.case.tier not in (*BINDING_TIERS, *["invalid"] * self._plan.strict)

    @property
    def _passed(self) -> list[Outcome]:
        return [each for each in self._binding if each.passed and not each.reply.trouble]

    def status(self, outcome: Outcome) -> tuple[str, str]:
        """Say what a test runner should make of an outcome: "passed", "failed", "expected" or "skipped"."""
        message = f"{outcome.verdict}: {outcome.detail}".strip(": ")
        if outcome.passed:
            return "passed", message
        if not outcome.failed or self._is_advisory(outcome):
            return "skipped", f"advisory, {message}" if outcome.failed else message
        if outcome.case.name in self.excuses:
            return "expected", self.excuses[outcome.case.name]
        explanation = next((cause.explanation for cause in self.causes if outcome in cause.outcomes), "")
        return "failed", "\n".join(filter(None, [message, self._excess(outcome), explanation, summary.WHAT_NOW]))

    def _excess(self, outcome: Outcome) -> str:
        known = self._plan.expected_failures.about(outcome, self.name)
        return f"worse than expected: {known.excess(outcome)}" if known and known.excess(outcome) else ""

    def write_expected_failures(self, path: str | PathLike[str]) -> None:
        """Write every failure with its size, and the conventions. A run with that file fails only on what is worse."""
        reasons = {each: cause.explanation.partition(". ")[0] for cause in self.causes for each in cause.outcomes}
        failing = {each: self.excuses.get(each.case.name) or reasons[each] for each in self._binding if each.failed}
        write_whole(Path(path), expectations.as_toml(failing, self._binding, self.terms))

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write the main causes' examples, each to a file that `exactclass check --replay` runs again."""
        return [storage.save_failure(cause.example, self.terms, Path(folder)) for cause in self.causes[:MOST_EXAMPLES]]

    @cached_property
    def size(self) -> str:
        """How many decisions differ and the largest error, in words."""
        judged = [each for each in self._binding if each.case.name not in self.excuses]
        words = sizes.words(self.failures, judged, self._yardstick, self._where) if self.ok or self.failures else ""
        return f"apart from the expected failures, {words}" if words and len(judged) < len(self._binding) else words

    @property
    def _where(self) -> str:
        return "on ordinary data" if self._yardstick is self._probe else f"in {wording.titles([self._yardstick])}"

    def _opening(self) -> list[str]:
        """Give the verdict with the size of the errors, and then the count of cases."""
        count = sum(each.verdict not in ("skipped", "answered undefined") for each in self._binding)
        findings = f"{len(self.causes)} finding{'s' * (len(self.causes) != 1)}"
        counted = {
            "RIGHT": f"{self.name} passes {sum(each.passed for each in self._binding)} of {count} cases",
            "INCONCLUSIVE": f"{self.name} fails no case, but {self.doubt}",
            "NOT CHECKED": f"{self.name} passes no core or numerical case",
        }.get(self.verdict, f"{self.name} fails {len(self.failures)} of {count} cases, in {findings}")
        return [f"{self.verdict}: {self.size}.", f"{counted}."] if self.size else [f"{self.verdict}: {counted}."]

    def headline(self) -> str:
        return " ".join(self._opening())

    def facts_about(self, cause: Cause) -> list[str]:
        """Say at what sizes a finding shows, and how it is worse than was expected."""
        excesses = (f"In {each.case.title} it is {text}." for each in cause.outcomes if (text := self._excess(each)))
        return [*size_facts([*cause.outcomes, cause.example], self._binding), *islice(excesses, 1)]

    def lines(self, examples: bool = True) -> list[str]:
        """Summarise on about a screen."""
        first, *others = self._opening()
        if tolerance := " and ".join(f"{name}={amount:g}" for name, amount in self.passing_tolerance.items()):
            others.append(f"It would pass with {tolerance}.")
        lines = [first, *wording.wrapped(" ".join(others), 2)]
        for number, cause in enumerate(self.causes[:_MOST_FINDINGS], start=1):
            lines += wording.cause_lines(cause, number, self.facts_about(cause), examples and number <= MOST_EXAMPLES)
        if len(self.causes) > _MOST_FINDINGS:
            lines.append(f"  The JSON has {len(self.causes) - _MOST_FINDINGS} more.")
        facts = self._facts() if self.ok else [*self._facts(), summary.WHAT_NOW]
        return lines + [line for text in facts for line in wording.wrapped(text, 2)]

    def _facts(self) -> list[str]:
        digits = min((each.digits or each.significant for each in self.terms.printing.values() if each), default=17)
        printed, convention = f", printed to {digits} digits" * (digits < 15), f", with {self.convention}"
        facts = [f"Judged as {self.precision}{printed}{convention * bool(self.options)}."]
        if (own := coarsest_of([self._probe.reply.answer_type])).bits < self.terms.standard.precision.bits:
            facts[0] += f" But its answers are {own.name}."
        if used := {name: self.terms.convention[name] for name in self.undetermined}:
            facts[0] += f" The answers do not reveal {summary.listed([CONVENTIONS[name].about for name in used])}"
            facts[0] += f", so their errors are measured against {described(used)}." if self.failures else "."
        if self.terms.standard.tolerances:
            held = summary.listed(list(dict.fromkeys(map(str, self.terms.standard.tolerances.values()))))
            facts.append(
                f"Allowed error: {held}. {self.kept_allowances} cases are too hard for that, so rounding is allowed."
            )
        elif self.ok and (trial := self._yardstick.trial):
            facts.append(summary.resolution_line(trial, self._where))
        # A case that passes or is inconclusive may miss neighbours through rounding alone, so it does not count here.
        inexact = [*self.failures, *(each for each in self._binding if each.verdict == "approximate")]
        if (recall := min(_recalls(inexact), default=1)) < 1:
            facts.append(f"Its least recall in a case that fails or is approximate is {recall:.4g}.")
        if drawn := [each.case.title.split("-")[1] for each in self.outcomes if each.case.title.startswith("drawn-")]:
            facts.append(f"The search drew {len(drawn)} cases, from seed {drawn[0]}.")
        excused = [each for each in self._binding if each.case.name in self.excuses]
        advice = [each for each in self.outcomes if self._is_advisory(each)]
        advice = [each for each in advice if each.failed or each.verdict == "answered undefined"]
        extreme, invalid = ([each for each in advice if each.case.tier == tier] for tier in ("extreme", "invalid"))
        groups = {
            "Skipped": wording.skip_words([each for each in self._binding if each.verdict == "skipped"]),
            "Not judged": ", ".join(self.not_judged),
            "Inconclusive": wording.titles([each for each in self._binding if each.verdict == "inconclusive"]),
            "Not counted, as the answer is undefined": wording.titles(
                [each for each in self._binding if each.verdict == "answered undefined"]
            ),
            "Not counted, but it fails on extreme input": wording.titles(extreme),
            "Not counted, but on invalid input": "; ".join(map(wording.conduct, invalid)),
            "Not counted, but a value is just outside its possible range in": wording.titles(
                [*filter(sizes.is_out_of_range, self.outcomes)]
            ),
            "Failed as expected": wording.titles([each for each in excused if each.failed]),
            "Expected to fail, but passed": wording.titles([each for each in excused if each.passed]),
        }
        return facts + [f"{title}: {text}" for title, text in groups.items() if text]

    @property
    def kept_allowances(self) -> int:
        """How many cases miss a stated tolerance, and pass since rounding explains their errors."""
        stated, trials = self.terms.standard.tolerances.keys(), (each.trial for each in self._passed if each.trial)
        worst = ({each.comparison(name).worst for name in stated & each.answers.keys()} for each in trials)
        return sum(Verdict.ROUNDING in each for each in worst)

    def __repr__(self) -> str:
        return for_console("\n".join(map(printable, self.lines())))

    def __bool__(self) -> bool:
        return self.ok

    def as_dict(self) -> dict[str, Any]:
        """Give everything in a form fit for JSON."""
        facts = ("name", "ok", "verdict", "precision", "convention", "options", "undetermined", "resolution", "recall")
        more = ("size", "passing_tolerance", "kept_allowances", "not_judged", "counts")
        return {name: getattr(self, name) for name in (*facts, *more)} | {
            "cases": [
                {"name": each.case.name, "verdict": each.verdict, "status": self.status(each)[0], "detail": each.detail}
                for each in self.outcomes
            ],
            "causes": [
                {
                    "kind": cause.kind,
                    "explanation": cause.explanation,
                    "verdict": cause.verdict,
                    "size": cause.size,
                    "facts": self.facts_about(cause),
                    "cases": [each.case.name for each in cause.outcomes],
                    "example": storage.case_document(cause.example.case) | {"detail": cause.example.detail},
                }
                for cause in self.causes
            ],
        }
