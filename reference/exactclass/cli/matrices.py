"""A plain matrix of numbers from a file, with or without a header and row names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ..errors import InputError
from ..exact.number import Array
from . import cells, sheets
from .columns import unnamed_columns
from .readings import Reading
from .sheets import Hints, Sheet


@dataclass(frozen=True, eq=False)
class Matrix:
    """The columns of a sheet that hold numbers."""

    sheet: Sheet
    columns: list[int]
    reading: Reading

    @property
    def names(self) -> list[str] | None:
        return [self.sheet.header[column] for column in self.columns] if self.sheet.header else None

    def answers(self) -> Array:
        """Give answers, among which NaN and infinities may be."""
        return self.sheet.answers(self.columns)

    def indices(self) -> Array:
        """Give answers that are whole numbers, so that their digits do not matter."""
        return self.sheet.floats(self.columns)

    def exact(self) -> Array:
        """Give data."""
        return self.sheet.table(self.columns).values()

    def in_order(self, values: Array, rows: Sequence[str] | None, columns: Sequence[str] | None) -> Array:
        """Reorder the values, where the file names just these rows or columns. A square's rows follow its columns."""
        has_row_names = 0 not in self.columns and len(values) == len(self.sheet)
        across, down = _order(self.names, columns), _order(self.sheet.text(0) if has_row_names else None, rows)
        if down is None and rows == columns and values.shape[0] == values.shape[1]:
            down = across
        return values[down or slice(None)][:, across or slice(None)]

    def as_vector(self, values: Array, names: Sequence[str] | None) -> Array:
        """Take one row, or one column."""
        if 1 not in values.shape:
            raise InputError(f"{self.sheet.path} must have one row or one column, but has shape {values.shape}")
        return self.in_order(values, names, names).ravel()

    def split(self, role: str, is_of_role: Callable[[str], bool]) -> tuple[Reading, list[tuple[str, "Matrix"]]]:
        """Set apart the columns whose names show another role. Give the new account, and each role's part."""
        (own,) = self.reading.used
        others = [column for column, name in zip(self.columns, self.names or (), strict=False) if is_of_role(name)]
        parts = {own: [column for column in self.columns if column not in others], role: others}
        reading = replace(self.reading, used={name: columns for name, columns in parts.items() if columns})
        return reading, [(name, Matrix(self.sheet, list(columns), reading)) for name, columns in reading.used.items()]


def _order(names: Sequence[str] | None, wanted: Sequence[str] | None) -> list[int] | None:
    """Give the place of each wanted name, if the names are just those."""
    keys, wanted_keys = ([cells.column_key(name) for name in each or ()] for each in (names, wanted))
    is_match = sorted(keys) == sorted(set(wanted_keys)) and len(keys) == len(wanted_keys) > 0
    return [keys.index(key) for key in wanted_keys] if is_match else None


def read_matrix(path: str, role: str, rows: int | None = None, decimal_comma: bool | None = None) -> Matrix:
    """Read a file of `role`, such as "distances". If `rows` is known, it settles whether 0, 1, 2 is a header."""
    sheet = sheets.read(path, Hints(rows=rows), decimal_comma)
    if rows is not None:
        require_rows(sheet, rows, role, f"{rows} are expected")
    left_out = unnamed_columns(sheet)
    if sheet.is_text and sheet.width > 1 and 0 not in left_out and _starts_with_words(sheet):
        left_out[0] = "row names"
    columns = [column for column in range(sheet.width) if column not in left_out]
    if not columns:
        raise InputError(f"{sheet.path} has no column of {role}")
    return Matrix(sheet, columns, Reading(sheet, {role: columns}, left_out))


def _starts_with_words(sheet: Sheet) -> bool:
    """Spot a first column of words. One of numbers is data whatever its name, as `index` may well be."""
    return not any(cells.is_number(row[0]) or cells.stands_for_number(row[0]) for row in sheet.rows(range(len(sheet))))


def require_rows(sheet: Sheet, count: int, role: str, expectation: str) -> None:
    if len(sheet) != count:
        header = f". Line {sheet.header_line} was read as its header" if sheet.header_line else ""
        raise InputError(f"{sheet.path} has {len(sheet)} rows of {role}, but {expectation}{header}")
