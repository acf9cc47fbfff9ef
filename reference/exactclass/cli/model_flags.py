"""Options as flags. Each is declared once, in `inputs.options`."""

import argparse
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..inputs.options import Option
from . import cells
from .matrices import read_matrix
from .readings import Reading

_PLACEHOLDERS = {"count": "N", "number": "NUMBER", "list": "A=0.2,B=0.8", "matrix": "'0,1;4,0'", "covariance": "FILE"}


class Joined(argparse.Action):
    """A flag that takes a list with commas. If it is repeated, it adds to the list."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None) -> None:
        earlier = getattr(namespace, self.dest)
        setattr(namespace, self.dest, values if earlier is None else f"{earlier},{values}")


def add_options(group: Any, owners: Mapping[str, Mapping[str, Option]], without: Iterable[str] = ()) -> None:
    """Add one flag for each option of some methods. Each method checks the value for itself."""
    names = dict.fromkeys(name for options in owners.values() for name in options if name not in without)
    for name in names:
        users = {method: options[name] for method, options in owners.items() if name in options}
        first = next(iter(users.values()))
        explanation = f"{', '.join(users)}: {first.help}" if len(owners) > 1 else first.help
        if first.form == "flag":
            group.add_argument(f"--{name}", action=argparse.BooleanOptionalAction, help=explanation)
            continue
        forms = [word for option in users.values() for word in (*option.words, _PLACEHOLDERS.get(option.form)) if word]
        flags = [f"--{name}", *[f"-{name}"] * (len(name) == 1)]
        kind = int if first.form == "count" else str
        group.add_argument(*flags, type=kind, metavar="|".join(dict.fromkeys(forms)), help=explanation)


def typed_options(arguments: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Give those of some options that were typed, as they were typed."""
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


class OptionReader:
    """Turns typed options into values, and keeps the account of any file that they name."""

    def __init__(
        self,
        decimal_comma: bool | None = None,
        features: Sequence[str] | None = None,
        class_named: Callable[[str], str | None] = str,
    ) -> None:
        self._decimal_comma, self._features, self._class_named = decimal_comma, features, class_named
        self.readings: dict[str, Reading] = {}

    def values(self, typed: Mapping[str, Any], declared: Mapping[str, Option]) -> dict[str, Any]:
        return {name: self._value(name, text, declared[name]) for name, text in typed.items()}

    def _value(self, name: str, text: Any, option: Option) -> Any:
        if option.form in ("word", "flag", "count") or text in option.words:
            return text
        if option.form == "number":
            return exact_number(text, name)
        if option.form == "matrix":
            return [[exact_number(entry, name) for entry in row.split(",")] for row in text.split(";")]
        if option.form == "covariance":
            return self._covariance(name, text, option)
        if "=" not in text:
            return [exact_number(entry, name) for entry in text.split(",")]
        pairs = (pair.rpartition("=") for pair in text.split(","))
        return {self._class_named(label) or label: exact_number(entry, name) for label, _, entry in pairs}

    def _covariance(self, name: str, path: str, option: Option) -> Any:
        if path != "-" and not Path(path).exists():
            words = ", ".join(option.words)
            raise InputError(
                f"--{name} must be one of {words}, or for Mahalanobis distance a file that holds the covariance; "
                f"there is no file {path!r}"
            )
        matrix = read_matrix(path, "covariance", decimal_comma=self._decimal_comma)
        self.readings[name] = matrix.reading
        return matrix.in_order(matrix.exact(), self._features, self._features)


def exact_number(text: str, option: str) -> Fraction:
    """Take a decimal, or a fraction such as 1/3."""
    top, slash, bottom = text.partition("/")
    try:
        return Fraction(cells.number(top)) / Fraction(cells.number(bottom) if slash else 1)
    except (InputError, ZeroDivisionError) as error:
        cause = error if isinstance(error, InputError) else "divides by 0"
        raise InputError(f"a value of --{option} {cause}") from None
