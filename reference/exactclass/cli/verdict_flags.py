"""The flags that say what answers are held to, and the printing of a verdict."""

import argparse
from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import Any

from ..errors import InputError
from ..judging.conventions import CONVENTIONS
from ..judging.precision import PRECISIONS
from ..judging.report import ROWS_SHOWN, Report
from .fitting import print_document, print_readings
from .model_flags import exact_number
from .readings import Reading
from .terminal import print_lines, with_flags


def add_standard(group: Any, conventions: Collection[str]) -> None:
    """Add the flags for the tolerances, the precision, the digits, and some conventions."""
    for name, kind in ("atol", "absolute"), ("rtol", "relative"):
        explanation = f"the {kind} error that you accept; or by quantity, as in probabilities=1e-6,scores=1e-9"
        group.add_argument(f"--{name}", action=_Tolerance, metavar="NUMBER", help=explanation)
    group.add_argument("--precision", choices=PRECISIONS, help="what the implementation computes in")
    group.add_argument("--digits", type=int, metavar="N", help="to how many digits it prints, if fewer than four")
    for name in conventions:
        values = CONVENTIONS[name].values
        if isinstance(CONVENTIONS[name].default, bool):
            group.add_argument(f"--{name}", action=argparse.BooleanOptionalAction, help=f"insist on {values[True]}")
        else:
            group.add_argument(f"--{name}", choices=values, help=f"insist on {CONVENTIONS[name].about}")


class _Tolerance(argparse.Action):
    """Takes one number for all quantities, or a number for each. If it is repeated, it may name more quantities."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None) -> None:
        amounts = getattr(namespace, self.dest)
        if amounts is not None and not (isinstance(amounts, dict) and "=" in values):
            parser.error(f"--{self.dest} is given twice: give one number, or name a quantity for each")
        try:
            amounts = self._added(amounts or {}, values) if "=" in values else exact_number(values, self.dest)
        except InputError as error:
            raise argparse.ArgumentError(self, str(error)) from None
        setattr(namespace, self.dest, amounts)

    def _added(self, amounts: dict[str, Fraction], text: str) -> dict[str, Fraction]:
        for typed, _, amount in (pair.partition("=") for pair in text.split(",")):
            if (name := typed.strip().replace("-", "_")) in amounts:
                raise InputError(f"it names {name!r:.40} twice")
            amounts[name] = exact_number(amount, self.dest)
        return amounts


def add_min_recall(group: Any) -> None:
    explanation = "let a search be approximate, if it finds this share of the neighbours"
    group.add_argument("--min-recall", type=float, metavar="SHARE", help=explanation)


def add_all(group: Any) -> None:
    group.add_argument("--all", action="store_true", help=f"list every failing answer, not the worst {ROWS_SHOWN}")


def standard_of(arguments: argparse.Namespace) -> dict[str, Any]:
    """Give the flags of `add_standard`, but for the conventions, as arguments of `judge`."""
    return {name: getattr(arguments, name) for name in ("atol", "rtol", "precision", "digits")}


def print_report(report: Report, arguments: argparse.Namespace, readings: Mapping[str, Reading]) -> int:
    """Print a verdict, and give the exit status."""
    if arguments.json:
        print_document(report.as_dict(first_row=1), readings)
    else:
        print_readings(readings)
        print_lines(map(with_flags, report.lines(first_row=1, limit=None if arguments.all else ROWS_SHOWN)))
    return 0 if report.ok else 1
