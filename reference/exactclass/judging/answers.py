"""Someone's answers, as arrays that can be compared."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self, TypeAlias

import numpy as np

from ..errors import InputError
from ..exact.number import Array
from ..inputs import numbers
from .printing import Printing, printed_errors


@dataclass(frozen=True, eq=False)
class Answer:
    """The answers for one quantity.

    Attributes
    ----------
    values
        Labels, indices, or the nearest float64 of each number.
    written
        The numbers as they came, if they need not be floats, as a `Decimal` need not.
    printed
        How far printing may have moved each number, or None if it moved none.
    is_trusted, is_declared
        Whether they show enough digits to pass if those are right, and whether the user said how many they show.
    is_judged
        Marks the entries that count.
    left_out
        Names any part that came with these and is not judged.
    """

    values: Array
    written: Array | None = None
    printed: Array | None = None
    is_trusted: bool = True
    is_declared: bool = False
    is_judged: Array | bool = True
    left_out: str = ""

    @classmethod
    def of_numbers(cls, array: Array, name: str) -> Self:
        floats = as_floats(array, name)
        if array.dtype != object:
            return cls(floats, array if array.itemsize > floats.itemsize else None)
        printed, is_trusted = printed_errors(array, floats) or (None, True)
        return cls(floats, array, printed, is_trusted)

    def printed_with(self, printing: Printing | None) -> Self:
        if printing is None:
            return self
        printed = printing.error(self.values)
        return replace(self, printed=printed, is_trusted=printing.is_trusted, is_declared=printing.is_declared)

    def __getitem__(self, rows: Array) -> Self:
        written, printed = (None if each is None else each[rows] for each in (self.written, self.printed))
        return replace(self, values=self.values[rows], written=written, printed=printed)

    def exactly(self, rows: Array, columns: Array) -> Array:
        """Give some finite entries as `Fraction`s. Columns count along the flattened row."""
        source = self.values if self.written is None else self.written
        return as_fractions(source.reshape(len(source), -1)[rows, columns])


Answers: TypeAlias = Mapping[str, Answer]


def as_fractions(array: Array) -> Array:
    def exact(number: Any) -> Fraction:
        return Fraction(*(number.item() if isinstance(number, np.generic) else number).as_integer_ratio())

    return np.asarray(np.frompyfunc(exact, 1, 1)(array), dtype=object)


def plain_array(values: Any, name: str) -> Array:
    """Convert to an array. A column of lists, as Arrow and Polars have, gives a row for each list."""
    array = numbers.as_array(values, name)
    holds_rows = array.dtype == object and array.ndim == 1 and isinstance(next(iter(array), None), np.ndarray | list)
    return numbers.as_array(list(array), name) if holds_rows else array


def _property(values: Any, name: str) -> Any:
    """Read a property of an object's type, or give None. pandas also makes an attribute of each column's name."""
    return getattr(values, name) if hasattr(type(values), name) else None


def float_type(values: Any) -> str:
    """Name the coarsest float type that some numbers are held in, or give "" if they are no floats.

    Some types are widened on the way to NumPy. So their own `dtype` counts too, and that of a table's columns, or the
    one that all the rows of a list have.
    """
    is_uniform = isinstance(values, list | tuple) and len({str(_property(row, "dtype")) for row in values}) == 1
    parts = numbers.frame_columns(values) or (values[:1] if is_uniform and hasattr(values[0], "dtype") else ())
    types = [_property(values, "dtype"), plain_array(values, "the answers").dtype.name, *map(float_type, parts)]
    found = re.findall(r"(b?float(\d+))", " ".join(map(str, types)).lower())
    return min(((int(bits), name) for name, bits in found), default=(0, ""))[1]


def column_names(values: Any) -> list[Any]:
    """Give the names of the columns of a pandas, Polars or Arrow table, or the name of a series."""
    if numbers.frame_columns(values):
        return list(_property(values, "column_names") or values.columns)
    is_series = len(_property(values, "shape") or ()) == 1
    return [name] if is_series and (name := _property(values, "name")) not in (None, "") else []


def as_floats(array: Array, name: str) -> Array:
    try:
        is_castable = array.dtype == object or "float" in array.dtype.name
        return array.astype(np.float64, casting="unsafe" if is_castable else "same_kind", copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must hold real numbers: {str(error)[:100]}") from None


def shaped(values: Any, name: str, shapes: Sequence[tuple[int, ...]], hint: str = "") -> Array:
    """Take an array of one of some shapes."""
    array = plain_array(values, name)
    if array.size == 1 == np.prod(shapes[0]):  # NumPy gives the covariance of one feature as a plain number
        return array.reshape(shapes[0])
    if array.shape not in shapes:
        as_floats(array, name)  # if they are no numbers at all, that is the more useful to say
        expected = " or ".join(map(str, dict.fromkeys(shapes)))
        raise InputError(f"{name} must have shape {expected}{hint}, not {array.shape}")
    return array
