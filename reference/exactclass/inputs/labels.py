"""Class labels: anything that can be sorted."""

from typing import Any

import numpy as np

from ..errors import InputError, warn_of_column
from ..exact.number import Array
from .numbers import converted

# More labels than this, all different and not all whole, are the target of a regression.
_MOST_LONE_FRACTIONS = 50


def label_array(labels: Any, name: str, count: int) -> Array:
    """Take one label for each of `count` rows, with no label changed to another type."""
    if np.ma.is_masked(labels):
        raise InputError(f"{name}[{np.argmax(np.ma.getmaskarray(labels))}] is masked")
    if hasattr(labels, "__array__"):
        array = converted(labels, name)
    elif isinstance(labels, list | tuple | range):
        array = np.fromiter(labels, dtype=object, count=len(labels))
    elif labels is None:
        raise InputError(f"this requires {name} to be passed, but the target {name} is None")
    else:
        raise InputError(f"{name} must be a list or array of labels, not {type(labels).__name__}")
    if array.shape == (count, 1):
        warn_of_column(name)
        array = array[:, 0]
    if array.shape != (count,):
        raise InputError(f"{name} must have shape ({count},), one label for each row, not {array.shape}")
    return array


def encoded(labels: Any, name: str, count: int) -> tuple[Array, Array]:
    """Give the sorted classes, and each label's index among them."""
    array = label_array(labels, name, count)
    if array.dtype.kind in "iu" and array.min() >= 0 and array.max() < 2**16:
        small = array.astype(np.intp, copy=False)
        present = np.bincount(small) > 0
        indices = small if present.all() else (np.cumsum(present) - 1)[small]
        return np.flatnonzero(present).astype(array.dtype), indices
    if array.dtype.kind in "fcmM" and not np.isfinite(array).all():
        row = np.argmin(np.isfinite(array))
        raise InputError(f"{name}[{row}] is {array[row]}, which is not a label")
    if array.dtype.kind in "biufUSmM":
        classes, indices = np.unique(array, return_inverse=True)
        if array.dtype.kind == "f" and len(classes) == count > _MOST_LONE_FRACTIONS and (classes % 1).any():
            raise InputError(f"{name} is continuous: no two of its {count} numbers are equal, so they are no classes")
        return classes, indices
    return _encoded_objects([plain_label(label) for label in array], name)


def plain_label(label: Any) -> Any:
    """Python's numbers compare exactly. NumPy's go through floats, which merges integers above 2^53."""
    if getattr(label, "shape", None) == () and not isinstance(label, np.generic):  # such as an entry of a tensor
        label = converted(label, "a label")[()]
    return label.item() if isinstance(label, np.bool_ | np.number) and not isinstance(label, np.timedelta64) else label


def _encoded_objects(labels: list[Any], name: str) -> tuple[Array, Array]:
    try:
        distinct = dict.fromkeys(labels)
        if any(map(_is_missing, distinct)):
            row = next(row for row, label in enumerate(labels) if _is_missing(label))
            raise InputError(f"{name}[{row}] is {labels[row]}, which is not a label")
        classes = sorted(distinct)
    except TypeError as error:
        raise InputError(f"{name} must hold labels that can be sorted and hashed: {error}") from None
    index_of = {label: index for index, label in enumerate(classes)}
    array = np.fromiter(classes, dtype=object, count=len(classes))
    if all(isinstance(label, str | int | float | np.generic) for label in classes):
        narrow = np.array(classes)
        array = narrow if narrow.tolist() == classes else array
    return array, np.array([index_of[label] for label in labels], dtype=np.intp)


def _is_missing(label: Any) -> bool:
    # NaN, NaT and pandas' NA are not equal to themselves.
    same = label == label
    return label is None or not (isinstance(same, bool | np.bool_) and same)


def indices_among(classes: Array, labels: Array) -> Array:
    """Give each label's index among the classes, or −1 if it is none of them."""
    if classes.dtype.kind == labels.dtype.kind != "O":
        indices = np.minimum(np.searchsorted(classes, labels), len(classes) - 1)
        return np.where(classes[indices] == labels, indices, -1)
    index_of = {label: index for index, label in enumerate(_hashable(classes))}
    try:
        return np.array([index_of.get(label, -1) for label in _hashable(labels)], dtype=np.intp)
    except TypeError as error:
        raise InputError(f"labels must be hashable: {error}") from None


def _hashable(labels: Array) -> list[Any]:
    # `tolist` would turn times in nanoseconds into plain integers.
    return list(labels) if labels.dtype.kind in "mM" else list(map(plain_label, labels.tolist()))
