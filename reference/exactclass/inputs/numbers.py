"""Lists, arrays and data frames of numbers."""

import numbers
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ..errors import InputError, LimitError
from ..exact.ieee import quietly, require_ieee
from ..exact.number import Array
from ..exact.rational import Rational
from ..exact.rounding import nearest_quotient
from ..exact.table import Table

# Digits in a number, and the size of its decimal exponent. Any float, written out in full, fits.
MOST_DIGITS = 2000
_MOST_BITS = 7 * MOST_DIGITS


def table(values: Any, name: str, width: int | None = None) -> Table:
    """Take a matrix with one sample in each row. The result may share memory with the argument."""
    if not isinstance(values, Table):
        array = as_array(values, name)
        if array.ndim != 2:
            hint = ". Reshape your data: one row is [[a, b]], and one feature is [[a], [b]]" if array.ndim == 1 else ""
            raise InputError(f"{name} must have 2 dimensions, but has shape {array.shape}{hint}")
        values = _checked(array, name)
    if width is not None and values.width != width:
        raise InputError(f"{name} has {values.width} columns, but {width} are expected")
    if not values.width:
        raise InputError(f"{name} has no columns")
    return values  # type: ignore[no-any-return]


def samples(values: Any, name: str = "X") -> Table:
    """Take a table that must not be empty."""
    rows = table(values, name)
    if not len(rows):
        raise InputError(f"{name} has no rows")
    return rows


def exact(values: Any, name: str, shape: tuple[int | None, ...]) -> Rational:
    """Take a parameter of the given shape, where None is any length. A vector becomes a column."""
    array = as_array(values, name)
    if array.ndim != len(shape) or any(want not in (None, got) for want, got in zip(shape, array.shape, strict=True)):
        wanted = str(shape).replace("None", "any")
        raise InputError(f"{name} must {f'have shape {wanted}' if shape else 'be one number'}, not {array.shape}")
    if not array.size:
        raise InputError(f"{name} is empty")
    columns = _checked(array, name).exact()
    return columns if array.ndim == 1 else columns.T


def unit_of(values: Any) -> float:
    """Give the unit roundoff of the coarsest floats among some numbers, or 0 if they are exact types."""
    array = as_array(values, "values")
    kinds = {type(entry) for entry in array.ravel()} if array.dtype == object else {array.dtype.type}
    return max((float(np.finfo(kind).epsneg) for kind in kinds if issubclass(kind, float | np.floating)), default=0)


def frame_columns(values: Any) -> list[Any] | None:
    """Give the columns of a pandas, Polars or Arrow table."""
    if not hasattr(values, "columns") or not hasattr(values, "shape"):
        return None
    if hasattr(values, "iloc"):
        return [values.iloc[:, index] for index in range(values.shape[1])]
    return [values[name] for name in getattr(values, "column_names", values.columns)]


def as_array(values: Any, name: str) -> Array:
    """Convert to an array, without the rounding that NumPy's common dtype would bring."""
    if hasattr(values, "toarray"):
        raise InputError(f"{name} is sparse: pass {name}.toarray()")
    if np.ma.is_masked(values):
        raise InputError(f"{_place(name, np.argwhere(np.ma.getmaskarray(values))[0])} is masked")
    if isinstance(values, np.ndarray | memoryview):
        return converted(values, name)
    if columns := frame_columns(values):
        return as_array([as_array(column, name) for column in columns], name).T
    if isinstance(values, Sequence):
        for index, row in enumerate(values):
            if isinstance(row, np.ma.MaskedArray):
                as_array(row, f"{name}[{index}]")
            # Beside numbers, NumPy would turn times in nanoseconds into plain integers.
            if getattr(getattr(row, "dtype", None), "kind", "") in ("m", "M"):
                raise InputError(f"{name} holds values of dtype {row.dtype}: convert them to numbers first")
    array = converted(values, name)
    may_be_rounded = array.dtype.kind == "f" and (abs(array) >= np.float64(2**53)).any()
    if array.dtype.kind in "USc" or (may_be_rounded and not hasattr(values, "__array__")):
        return np.array(values, dtype=object)
    return array


@runtime_checkable
class _Listable(Protocol):
    def tolist(self) -> Any: ...


def converted(values: Any, name: str) -> Array:
    """Convert as NumPy does. An array that it cannot view, such as a tensor that needs gradients, goes by `tolist`."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} has rows of different lengths") from None
    except (TypeError, RuntimeError) as refusal:
        if isinstance(values, Sequence):
            return converted([converted(row, name) for row in values], name)
        with suppress(TypeError, RuntimeError):
            if isinstance(values, _Listable):
                return converted(values.tolist(), name)
        raise InputError(f"{name} cannot be converted to a dense array: {refusal}") from None
    # A float type that another library has added to NumPy, such as bfloat16, has no arithmetic that we could rely on.
    is_added = array.dtype.isbuiltin == 2 and np.can_cast(array.dtype, np.float32)
    return array.astype(np.float32) if is_added else array


def _place(name: str, index: Any) -> str:
    return f"{name}[{', '.join(map(str, index))}]" if len(index) else name


@quietly
def _checked(array: Array, name: str) -> Table:
    require_ieee()
    kind = array.dtype.kind
    if kind == "c":
        raise InputError(f"Complex data not supported: {name} must hold real numbers")
    if kind in "OUS":
        return _of_objects(array, name)
    if kind not in "biuf":
        raise InputError(f"{name} has dtype {array.dtype}: convert it to numbers first")
    matrix = np.atleast_2d(array)
    if kind == "f" and not _all_finite(matrix):
        index = np.argwhere(~np.isfinite(array))[0]
        shown = str(array[tuple(index)]).replace("nan", "NaN")
        raise InputError(f"{_place(name, index)} is {shown}, but must be a finite number")
    if kind == "b":
        return Table(matrix.astype(np.uint8))
    fits = (
        matrix.itemsize <= 8
        if kind == "f"
        else int(matrix.min(initial=0)) >= -(2**53) and int(matrix.max(initial=0)) <= 2**53
    )
    return Table(matrix) if fits else Table(matrix.astype(np.float64), matrix)


def _all_finite(matrix: Array) -> bool:
    # A sum of squares is finite only if every entry is, and BLAS forms it fastest.
    flat = matrix.ravel(order="K")
    return bool(np.isfinite(flat @ flat) or np.isfinite(flat).all())


def _of_objects(array: Array, name: str) -> Table:
    entries = []
    for position, value in enumerate(array.ravel().tolist()):
        try:
            entries.append(plain_number(value))
        except InputError as error:
            raise type(error)(f"{_place(name, np.unravel_index(position, array.shape))} {error}") from None
    floats = [nearest_quotient(*entry.as_integer_ratio()) for entry in entries]
    shape = np.atleast_2d(array).shape
    are_floats = all(entry == rounded for entry, rounded in zip(entries, floats, strict=True))
    source = None if are_floats else np.array(entries, dtype=object).reshape(shape)
    return Table(np.array(floats, dtype=np.float64).reshape(shape), source)


def plain_number(value: Any) -> int | float | Fraction:
    """Convert to one of Python's own exact types. An error's text follows the number's name."""
    if isinstance(value, Decimal) and value.is_finite():
        if len(value.as_tuple().digits) > MOST_DIGITS or (value and abs(value.adjusted()) > MOST_DIGITS):
            raise LimitError(f"is past the limit of {MOST_DIGITS} digits and exponents of ±{MOST_DIGITS}")
        return Fraction(value) if value else 0
    if isinstance(value, numbers.Rational) and not isinstance(value, np.timedelta64):
        top, bottom = int(value.numerator), int(value.denominator)
        if max(top.bit_length(), bottom.bit_length()) > _MOST_BITS:
            raise LimitError(f"is past the limit of {_MOST_BITS} bits in a numerator or denominator")
        return top if bottom == 1 else Fraction(top, bottom)
    if isinstance(value, float | np.floating) and np.isfinite(value):
        return float(value) if isinstance(value, float) else Fraction(*value.as_integer_ratio())
    if isinstance(value, np.bool_):
        return int(value)
    raise InputError(f"is {value!r:.60}, but must be a finite real number")
