"""Tables in .npy files."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...errors import InputError
from ...exact.number import Array
from ...exact.table import Table
from ...inputs import numbers
from .base import Sheet


class ArraySheet(Sheet):
    """A .npy file. It is mapped, so it is never unpickled and a false size costs no memory."""

    def __init__(self, path: str) -> None:
        try:
            array = np.asarray(np.lib.format.open_memmap(path, mode="r"))
        except (ValueError, OverflowError) as error:
            raise InputError(f"{path} is not a .npy file of plain numbers or text: {error}") from None
        if array.ndim not in (1, 2) or array.dtype.names:
            raise InputError(f"{path} must hold a plain array of 1 or 2 dimensions, not {array.dtype} {array.shape}")
        self._array = array if array.ndim == 2 else array[:, None]
        self.path, self.width = path, self._array.shape[1]

    def __len__(self) -> int:
        return len(self._array)

    def place(self, row: int) -> str:
        return f"{self.path}, row {row + 1}"

    def text(self, column: int) -> list[str]:
        values = self._array[:, column].tolist()
        return [value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value) for value in values]

    def rows(self, rows: Sequence[int]) -> Iterator[list[str]]:
        return ([str(value) for value in self._array[row].tolist()] for row in rows)

    def _columns(self, columns: Sequence[int]) -> Array:
        return self._array if list(columns) == list(range(self.width)) else self._array[:, columns]

    def table(self, columns: Sequence[int]) -> Table:
        return numbers.table(self._columns(columns), self.path)

    def floats(self, columns: Sequence[int]) -> Array:
        return self._columns(columns)
