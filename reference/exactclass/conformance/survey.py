"""The reports on all of a library's implementations, on one screen: by cause, and not by case."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..judging.summary import WHAT_NOW
from . import wording
from .diagnosis import Cause
from .results import CheckReport
from .sizes import largest_error


def survey_lines(library: str, version: str, reports: Sequence[CheckReport]) -> list[str]:
    """Name those that pass, and then give each cause once, with the implementations that have it."""
    names = {report: report.name.removeprefix(f"{library}-") for report in reports}
    groups: dict[tuple[str, str], list[tuple[str, Cause]]] = defaultdict(list)
    for report in reports:
        for cause in report.causes:
            if cause.kind == "unexplained":
                cause = replace(
                    cause, explanation=f"it fails {cause.condition or 'in ' + wording.titles(cause.outcomes)}"
                )
            groups[cause.kind, cause.explanation].append((names[report], cause))

    lines = [f"{version}: {len(reports)} implementations, on cases that are chosen to be hard."]
    if right := [names[report] for report in reports if report.ok]:
        lines += wording.wrapped(f"Right in every case: {', '.join(right)}.", 0)
    for group in sorted(groups.values(), key=lambda group: group[0][1].rank):
        whose, worst = max(group, key=lambda each: largest_error(each[1].outcomes))
        finding = wording.finding(worst, whose if len({cause.size for _, cause in group}) > 1 else "")
        lines += wording.wrapped(f"- {', '.join(name for name, _ in group)}. {finding}", 0)
    lines += [report.headline() for report in reports if not report.ok and not report.causes]
    if groups:
        lines.append(f"`exactclass check {library} --method METHOD` gives small examples.")
    return lines if all(report.ok for report in reports) else [*lines, WHAT_NOW]
