"""From lists or arrays to exact matrices and plain labels."""

from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from ..errors import InputError
from ..exact.closed_forms import Real
from ..exact.number import Number
from ..exact.rational import Rational
from ..exact.reals import Reals
from .rules import Label


def columns(rows: Any, name: str, width: int | None = None) -> Rational:
    """Take each row as a column. A float counts at its binary value, so 0.2 is not midway between 0.1 and 0.3."""
    if hasattr(rows, "columns"):
        raise InputError(f"{name} is a data frame, which the specification does not take: give its rows as lists")
    try:
        entries = np.array(rows, dtype=object)
    except (TypeError, RuntimeError) as error:  # a tensor that needs gradients, for one
        raise InputError(f"{name} cannot be read as an array, so give its rows as lists: {error}") from None
    if entries.ndim != 2 or not entries.size or width not in (None, entries.shape[1]):
        raise InputError(f"{name} must be one or more rows of {width or 'equally many'} numbers")
    if any(hasattr(row, "iloc") for row in rows):
        raise InputError(f"{name} holds a series, which the specification does not take: give its rows as lists")
    try:
        return Rational.of(np.frompyfunc(_plain, 1, 1)(entries)).T
    except (AttributeError, OverflowError, ValueError) as error:
        raise InputError(f"{name} must hold finite numbers: {error}") from None


def points(rows: Any, name: str, width: int | None = None) -> list[Rational]:
    """Take each row as a point of its own."""
    matrix = columns(rows, name, width)
    return [matrix.column(index) for index in range(matrix.shape[1])]


def fraction(value: Any, name: str) -> Fraction:
    return columns([[value]], name).item()


def scalar(matrix: Number) -> Real:
    """Give the only entry of an exact matrix."""
    assert isinstance(matrix, Rational | Reals)
    return matrix.item()


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def labels_of(y: Iterable[Any], count: int) -> list[Label]:
    labels = [_plain(label) for label in y]
    if len(labels) != count or any(label != label for label in labels):
        raise InputError(f"y must hold a label for each of the {count} rows")
    return labels


def by_label(values: Any, classes: Sequence[Label], name: str) -> dict[Label, Any]:
    """Take one value for each class: by label, or from a list in the order of the classes."""
    if hasattr(values, "keys"):
        return {label: getattr(values, "loc", values)[label] for label in classes}
    if len(values) != len(classes):
        raise InputError(f"{name} must have an entry for each of the {len(classes)} classes")
    return dict(zip(classes, values, strict=True))


def one_of(value: object, name: str, choices: Collection[str]) -> str:
    """Take one of a few words."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r:.60}")
    return value
