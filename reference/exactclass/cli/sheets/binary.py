"""The binary files of NumPy and of vector search, which are known by their names."""

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError, missing_extra
from ...exact.number import Array
from ..cells import listed
from .arrays import ArraySheet, ColumnSheet
from .base import Sheet

# Each row of these is its width, as a 32-bit integer, and then so many entries of this type.
_VECTOR_TYPES = {".fvecs": "<f4", ".ivecs": "<i4", ".bvecs": "u1"}
_WIDTH_TYPE = np.dtype("<i4")
_WITH_A_PART = re.compile(r"(?P<file>.*?\.(?:hdf5|h5|(?P<parquet>parquet)))(?::(?P<part>.*))?", re.I | re.S)
# What pandas calls the column for an index that has no name.
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


def read_binary(path: str) -> Sheet | None:
    """Open a file whose name shows one of these formats. Give None for any other name."""
    suffix = Path(path).suffix.lower()
    if match := _WITH_A_PART.fullmatch(path):
        return (_parquet if match["parquet"] else _hdf5)(path, match["file"], match["part"])
    if suffix in _VECTOR_TYPES:
        return ArraySheet(path, _vectors(path, np.dtype(_VECTOR_TYPES[suffix])))
    return ArraySheet(path, _npy(path)) if suffix == ".npy" else None


def _npy(path: str) -> Array:
    """Map the file, so that it is never unpickled and a false size costs no memory."""
    try:
        return np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path} was cut short, or is not a .npy file of plain numbers or text: {error}") from None


def _vectors(path: str, entry: np.dtype[Any]) -> Array:
    if Path(path).stat().st_size < _WIDTH_TYPE.itemsize:
        raise InputError(f"{path} is empty, or was cut short")
    content = np.asarray(np.memmap(path, np.uint8, mode="r"))
    width = int(content[: _WIDTH_TYPE.itemsize].view(_WIDTH_TYPE)[0])
    row_bytes = _WIDTH_TYPE.itemsize + width * entry.itemsize
    if width < 1 or row_bytes > len(content):
        raise InputError(f"{path} was cut short, or is of another format: its first row claims {width:,} entries")
    count, spare = divmod(len(content), row_bytes)
    rows = content[: count * row_bytes].reshape(count, row_bytes)
    widths = rows[:, : _WIDTH_TYPE.itemsize].view(_WIDTH_TYPE)[:, 0]
    if spare >= _WIDTH_TYPE.itemsize:
        widths = np.append(widths, content[count * row_bytes :][: _WIDTH_TYPE.itemsize].view(_WIDTH_TYPE))
    _require_one_width(path, widths)
    if spare:
        raise InputError(f"{path} was cut short: row {count + 1:,} has only {spare:,} of its {row_bytes:,} bytes")
    return rows[:, _WIDTH_TYPE.itemsize :].view(entry)


def _require_one_width(path: str, widths: Array) -> None:
    if len(others := np.flatnonzero(widths != widths[:1])):
        row = int(others[0])
        raise InputError(f"{path}, row {row + 1:,} has {widths[row]:,} entries, but row 1 has {widths[0]:,}")


def _unknown_part(file: str, part: str | None, noun: str, names: list[str]) -> InputError:
    problem = f"{file} has no {noun} {part!r}" if part else f"name a {noun} of {file}, as in {file}:NAME"
    return InputError(f"{problem}. It has {listed(names) or 'none'}")


def _hdf5(path: str, file: str, part: str | None) -> Sheet:
    with missing_extra("h5py"):
        import h5py

    with open(file, "rb") as stream:
        try:
            with h5py.File(stream, "r") as content:
                names: list[str] = []
                content.visititems(lambda name, each: names.append(name) if isinstance(each, h5py.Dataset) else None)
                if not part or part.lstrip("/") not in names:
                    raise _unknown_part(file, part, "data set", names)
                return ArraySheet(path, np.asarray(content[part][()]))
        except OSError as error:
            raise InputError(f"{file} is damaged, or is not an HDF5 file: {error}") from None


def _parquet(path: str, file: str, part: str | None) -> Sheet:
    """Read plain columns, or else one column of vectors."""
    with missing_extra("pyarrow"):
        import pyarrow
        from pyarrow import parquet

    with open(file, "rb") as stream:
        try:
            content = parquet.ParquetFile(stream)
            names = [name for name in content.schema_arrow.names if not _UNNAMED_INDEX.fullmatch(name)]
            if part is not None and part not in names:
                raise _unknown_part(file, part, "column", names)
            table, row_names = content.read(None if part is None else [part]), _pandas_index(content)
        except (pyarrow.ArrowException, OSError) as error:
            raise InputError(f"{file} is damaged, or is not a Parquet file: {error}") from None
    names = names if part is None else [part]
    for place, field in enumerate(table.schema):
        if isinstance(field.type, pyarrow.FixedShapeTensorType) and len(field.type.shape) == 1:
            table = table.set_column(place, field.name, table.column(place).cast(field.type.storage_type))
    lists = pyarrow.ListType | pyarrow.LargeListType | pyarrow.FixedSizeListType
    vectors = [field.name for field in table.schema if isinstance(field.type, lists)]
    if vectors and len(names) > 1:
        raise InputError(f"{file} has vectors beside other columns. Name the one to read, as in {file}:{vectors[0]}")
    sheet = ArraySheet(path, _stacked(path, table[vectors[0]])) if vectors else _plain_columns(path, table, names)
    sheet.row_names = row_names if len(row_names) == len(sheet) else ()
    return sheet


def _pandas_index(content: Any) -> Sequence[object]:
    """Give the row names that pandas saved. If they count in steps, it saves only their range, and no column."""
    match (content.schema_arrow.pandas_metadata or {}).get("index_columns"):
        case [{"kind": "range", "start": start, "stop": stop, "step": step}]:
            return range(start, stop, step)
        case [str(column)] if column in content.schema_arrow.names:
            return list(content.read([column])[column].to_numpy())
    return ()


def _plain_columns(path: str, table: Any, names: list[str]) -> Sheet:
    """As in a CSV file from pandas, the row names come first and have no name."""
    order = sorted(range(table.num_columns), key=lambda column: table.column_names[column] in names)
    header = [name if (name := table.column_names[column]) in names else "" for column in order]
    return ColumnSheet(path, header, [np.asarray(table.column(column)) for column in order])


def _stacked(path: str, column: Any) -> Array:
    from pyarrow import compute

    widths = np.asarray(compute.list_value_length(column).fill_null(0))
    _require_one_width(path, widths)
    return np.asarray(compute.list_flatten(column)).reshape(len(widths), widths.max(initial=0))


def encoded(array: Array, suffix: str) -> bytes:
    """Give the content of a .npy file, or for whole numbers of an .ivecs file."""
    if suffix == ".ivecs":
        return np.insert(array.astype(_WIDTH_TYPE), 0, array.shape[1], axis=1).tobytes()
    np.save(content := io.BytesIO(), array)
    return content.getvalue()
