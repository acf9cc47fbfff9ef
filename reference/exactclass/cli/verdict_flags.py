"""The flags that say what answers are held to, and the printing of a verdict."""

import argparse
from collections.abc import Collection, Mapping
from typing import Any

from ..judging.conventions import CONVENTIONS
from ..judging.precision import PRECISIONS
from ..judging.printing import Printing
from ..judging.report import ROWS_SHOWN, Report
from .fitting import print_document, print_readings
from .readings import Reading
from .terminal import print_lines, with_flags


def add_standard(group: Any, conventions: Collection[str]) -> None:
    """Add the flags for the precision, the digits, and some conventions."""
    group.add_argument("--precision", choices=PRECISIONS, help="what the implementation computes in")
    group.add_argument("--digits", type=int, metavar="N", help="to how many digits it prints, if fewer than four")
    for name in conventions:
        values = CONVENTIONS[name].values
        if isinstance(CONVENTIONS[name].default, bool):
            group.add_argument(f"--{name}", action=argparse.BooleanOptionalAction, help=f"insist on {values[True]}")
        else:
            group.add_argument(f"--{name}", choices=values, help=f"insist on {CONVENTIONS[name].about}")


def add_min_recall(group: Any) -> None:
    explanation = "let a search be approximate, if it finds this share of the neighbours"
    group.add_argument("--min-recall", type=float, metavar="SHARE", help=explanation)


def add_all(group: Any) -> None:
    group.add_argument("--all", action="store_true", help=f"list every wrong answer, not the first {ROWS_SHOWN}")


def digits_of(
    arguments: argparse.Namespace, shown: Mapping[str, tuple[int, int] | None]
) -> int | dict[str, Printing | None]:
    """Give the digits that are declared, or else those that the files show."""
    if arguments.digits is not None:
        return int(arguments.digits)
    return {name: Printing(*digits) if digits else None for name, digits in shown.items()}


def print_report(report: Report, arguments: argparse.Namespace, readings: Mapping[str, Reading]) -> int:
    """Print a verdict, and give the exit status."""
    if arguments.json:
        print_document(report.as_dict(first_row=1), readings)
    else:
        print_readings(readings)
        print_lines(map(with_flags, report.lines(first_row=1, limit=None if arguments.all else ROWS_SHOWN)))
    return 0 if report.ok else 1
