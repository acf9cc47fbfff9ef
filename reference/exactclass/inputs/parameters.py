"""Checks of single arguments: flags, counts, amounts, priors, costs and matrices."""

import numbers
from fractions import Fraction
from typing import Any

import numpy as np

from ..errors import InputError
from ..exact.number import Array
from ..exact.rational import Rational
from ..formulas.estimation import shares
from .names import by_names
from .numbers import exact

# What typing a prior to six decimals can cost.
_PRIOR_ROUNDING = Fraction(1, 2 * 10**6)


def require(condition: bool, message: str) -> None:
    if not condition:
        raise InputError(message)


def flag(value: Any, name: str) -> bool:
    """Take True or False."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r:.60}")
    return bool(value)


def neighbour_count(k: Any, rows: int) -> int:
    """Take k for so many training rows."""
    if isinstance(k, bool) or not isinstance(k, numbers.Integral) or k < 1:
        raise InputError("k must be a whole number of at least 1")
    if int(k) > rows:
        raise InputError(
            f"k is {k if int(k) < 10**18 else 'huge'}, but the training data have only {rows} sample{'s' * (rows != 1)}"
        )
    return int(k)


def proportion(value: Any, name: str) -> Fraction:
    """Take a number from 0 to 1."""
    amount = exact(value, name, ()).item()
    if not 0 <= amount <= 1:
        raise InputError(f"{name} must be from 0 to 1, not {value}")
    return amount


def non_negative(value: Any, name: str) -> Fraction:
    """Take a number that is 0 or more."""
    amount = exact(value, name, ()).item()
    require(amount >= 0, f"{name} must be 0 or more, not {value}")
    return amount


def weights(values: Any, rows: int, name: str = "weights") -> Rational:
    """Take one weight for each of so many rows, as a row."""
    row = exact(values, name, (rows,)).T
    for index in np.flatnonzero(row.numerators < 0)[:1]:
        raise InputError(f"{name}[{index}] is {row.column(index).nearest().item()}, but must be 0 or more")
    require(not row.zeros().all(), f"{name} must not all be 0")
    return row


def positive(value: Any, name: str) -> Rational:
    """Take a number above 0."""
    number = exact(value, name, ())
    if number.item() <= 0:
        raise InputError(f"{name} must be above 0, not {value}")
    return number


def by_class(values: Any, name: str, classes: Array) -> Any:
    """Put a dict, or a pandas series, in the order of the classes."""
    if not hasattr(values, "keys"):
        return values
    if set(values.keys()) != set(classes.tolist()):
        raise InputError(f"{name} is for {list(values.keys())}, but the classes are {classes.tolist()}")
    return [values[label] for label in classes.tolist()]


def priors(values: Any, classes: Array) -> Rational:
    """Take one prior for each class, as a column that sums to exactly 1."""
    column = exact(by_class(values, "priors", classes), "priors", (len(classes),))
    for index, prior in enumerate(column.fractions()[:, 0]):
        if prior <= 0:
            raise InputError(f"priors[{index}] is {column.nearest()[index, 0]}, but must be above 0")
    if abs(column.total().item() - 1) > len(classes) * _PRIOR_ROUNDING:
        raise InputError(f"priors must sum to 1, but sum to {column.total().nearest().item()}")
    return Rational.of(shares(column)).reduced()


def costs(values: Any, classes: Array) -> Rational:
    """Take the matrix whose entry [truth, answer] is the cost of that answer."""
    if hasattr(values, "keys"):
        rows = dict(values.astype(object).iterrows()) if hasattr(values, "iterrows") else values
        values = [by_class(row, "a row of costs", classes) for row in by_class(rows, "costs", classes)]
    return exact(values, "costs", (len(classes), len(classes)))


def symmetric(values: Any, name: str, size: int | None = None) -> Rational:
    """Take a square matrix that is exactly symmetric."""
    matrix = exact(by_names(values, name, None, is_square=True), name, (size, size))
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"{name} must be square, but has shape {matrix.shape}")
    for i, j in np.argwhere(matrix.numerators != matrix.numerators.T)[:1]:
        floats = matrix.nearest()
        raise InputError(
            f"{name} is not symmetric: [{i}, {j}] is {floats[i, j]} and [{j}, {i}] is {floats[j, i]}. "
            "If rounding caused that, pass (C + C.T) / 2"
        )
    return matrix
