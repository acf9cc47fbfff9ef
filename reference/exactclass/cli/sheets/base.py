"""What the commands ask of a table in a file."""

import csv
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import MappingProxyType

from ...errors import InputError
from ...exact.number import Array
from ...exact.table import Table


class Sheet(ABC):
    """Rows and columns, perhaps with a header.

    Attributes
    ----------
    lines_left_out
        The reason for each line, counted from 1, that is neither the header nor part of a row.
    row_names
        The name of each row, if the format keeps such names apart from the columns.
    """

    path: str
    header: list[str] | None = None
    header_line: int | None = None
    lines_left_out: Mapping[int, str] = MappingProxyType({})
    row_names: Sequence[object] = ()
    width: int
    is_text = False

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def place(self, row: int) -> str:
        """Name a row, for a message."""

    @abstractmethod
    def text(self, column: int) -> list[str]:
        """Give one column's cells."""

    @abstractmethod
    def rows(self, rows: Sequence[int]) -> Iterator[list[str]]:
        """Give the cells of some rows of data."""

    @abstractmethod
    def table(self, columns: Sequence[int]) -> Table:
        """Take some columns as exact numbers."""

    @abstractmethod
    def floats(self, columns: Sequence[int]) -> Array:
        """Take some columns as floats, among which NaN and infinities may be."""

    def answers(self, columns: Sequence[int]) -> Array:
        """Do the same, but give text as `Decimal`s, which show how many digits were printed."""
        return self.floats(columns)

    @property
    def header_place(self) -> str:
        return f"{self.path}, line {self.header_line}" if self.header_line else self.path

    def name_or_number(self, column: int) -> str | int:
        return self.header[column] if self.header and self.header[column] else column + 1

    def column_name(self, column: int) -> str:
        return f"{self.name_or_number(column)!r:.60}"


@contextmanager
def naming(path: str) -> Iterator[None]:
    """Turn a failure to read into a message that names the file."""
    try:
        yield
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as CSV UTF-8") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except csv.Error as error:
        raise InputError(f"{path} is not a CSV file: {error}") from None
