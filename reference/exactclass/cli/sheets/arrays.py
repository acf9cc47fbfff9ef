"""Tables that were read as arrays."""

from collections.abc import Iterator, Sequence

from ...errors import InputError
from ...exact.number import Array
from ...exact.table import Table
from ...inputs import numbers
from .base import Sheet


def _texts(values: Array) -> list[str]:
    return [
        each.decode(errors="backslashreplace") if isinstance(each, bytes) else str(each) for each in values.tolist()
    ]


class ArraySheet(Sheet):
    """One array, whose columns have no names."""

    def __init__(self, path: str, array: Array) -> None:
        if array.ndim not in (1, 2) or array.dtype.names:
            raise InputError(f"{path} must hold a plain array of 1 or 2 dimensions, not {array.dtype} {array.shape}")
        self._array = array if array.ndim == 2 else array[:, None]
        self.path, self.width = path, self._array.shape[1]

    def __len__(self) -> int:
        return len(self._array)

    def place(self, row: int) -> str:
        return f"{self.path}, row {row + 1}"

    def text(self, column: int) -> list[str]:
        return _texts(self._array[:, column])

    def rows(self, rows: Sequence[int]) -> Iterator[list[str]]:
        return (_texts(self._array[row]) for row in rows)

    def _columns(self, columns: Sequence[int]) -> Array:
        return self._array if list(columns) == list(range(self.width)) else self._array[:, columns]

    def table(self, columns: Sequence[int]) -> Table:
        return numbers.table(self._columns(columns), self.path)

    def floats(self, columns: Sequence[int]) -> Array:
        return self._columns(columns)


class ColumnSheet(Sheet):
    """Named columns, each of its own type."""

    def __init__(self, path: str, header: list[str], columns: list[Array]) -> None:
        self.path, self.header, self.width, self._columns = path, header, len(columns), columns

    def __len__(self) -> int:
        return len(self._columns[0]) if self._columns else 0

    def place(self, row: int) -> str:
        return f"{self.path}, row {row + 1}"

    def text(self, column: int) -> list[str]:
        return _texts(self._columns[column])

    def rows(self, rows: Sequence[int]) -> Iterator[list[str]]:
        return ([_texts(column[row : row + 1])[0] for column in self._columns] for row in rows)

    def table(self, columns: Sequence[int]) -> Table:
        for column in columns:
            try:
                numbers.table(self._columns[column][:, None], "it")
            except InputError as error:
                raise InputError(
                    f"{self.path}, column {self.column_name(column)} is not all numbers: {error}. "
                    "If it is not a feature, leave it out with --ignore"
                ) from None
        return numbers.table(self.floats(columns), self.path)

    def floats(self, columns: Sequence[int]) -> Array:
        return numbers.as_array([self._columns[column] for column in columns], self.path).T
