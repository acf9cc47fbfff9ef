"""Tables in text files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from math import isfinite
from typing import Any, Self

import numpy as np

from ...errors import InputError
from ...exact.number import Array
from ...exact.rational import Rational
from ...exact.rounding import nearest_quotient
from ...exact.table import Table
from ...inputs import numbers
from ...progress import steps
from .. import cells
from .base import Sheet, naming
from .hints import Hints
from .layout import Layout
from .records import cut, records_of

_THOUSANDS = re.compile(r"\s*[-+−]?[1-9]\d{0,2}[,.]\d{3}\s*")
_USUAL = dict.fromkeys(b"0123456789+-.e ")
_LONG_EXPONENT = re.compile(r"e[-+]?\d{3}")
_HUGE_EXPONENT = re.compile(r"[eE][-+]?\d{4}")
_CELLS_AT_ONCE = 2**17
_TINY = re.compile(r"-(?<=[eE]-)\d{4}")


@dataclass(frozen=True, eq=False)
class Spelled:
    """Numbers that stay text until their exact values are needed."""

    sheet: "TextSheet"
    columns: Sequence[int]
    rows: Array

    def __getitem__(self, rows: Any) -> Self:
        return replace(self, rows=self.rows[rows])

    def exact(self) -> Rational:
        rows, repeats = np.unique(self.rows, return_inverse=True)
        return self.sheet.exact(rows.tolist(), self.columns)[repeats]


class TextSheet(Sheet):
    """A CSV file, or one with semicolons, tabs, bars or spaces."""

    is_text = True

    def __init__(self, path: str, lines: Iterable[str], hints: Hints, decimal_comma: bool | None) -> None:
        layout = Layout(path, records_of(lines, path), hints)
        self.path, self.width, self.lines_left_out = path, layout.grid.width, layout.left_out
        self.header, self.header_line = layout.header, layout.header_line
        self._separator, self._decimal_comma = layout.grid.separator, decimal_comma
        self._lines, self._line_numbers = list(layout.rows.values()), list(layout.rows)
        self._texts: dict[int, list[str]] = {}
        if self.width == 1 and self.header and len(self) > 1 and not decimal_comma:
            self._refuse_numbered_vector()

    def _refuse_numbered_vector(self) -> None:
        """Refuse to guess whether 1,5 then 2,7 are two decimals, or R's row names and two whole numbers."""
        if all(line.startswith(f"{row},") for row, line in enumerate(self._lines, start=1)):
            raise InputError(
                f"{self.place(0)} is {self._lines[0].strip()!r:.40}, which may have a row name or a decimal comma. "
                "Write the file without row names, or pass --decimal-comma"
            )

    def __len__(self) -> int:
        return len(self._lines)

    def place(self, row: int) -> str:
        return f"{self.path}, line {self._line_numbers[row]}"

    def rows(self, rows: Sequence[int]) -> Iterator[list[str]]:
        with naming(self.path):
            for row in rows:
                record = cut(self._lines[row], self._separator)
                if len(record) != self.width and (len(record) < self.width or "".join(record[self.width :]).strip()):
                    raise InputError(
                        f"{self.place(row)} has {len(record)} cells, but the table has {self.width} columns"
                    )
                yield record

    def text(self, column: int) -> list[str]:
        if column not in self._texts:
            self._texts[column] = [record[column] for record in self.rows(range(len(self)))]
        return self._texts[column]

    def _converted(self, rows: Sequence[int], columns: Sequence[int], convert: Any) -> Array:
        values = []
        for row, record in zip(rows, self.rows(rows), strict=True):
            for column in columns:
                try:
                    values.append(convert(record[column]))
                except InputError as error:
                    raise type(error)(f"{self.place(row)}, column {self.column_name(column)} {error}") from None
        return np.array(values, dtype=object).reshape(len(rows), len(columns))

    def exact(self, rows: Sequence[int], columns: Sequence[int]) -> Rational:
        """Take cells, which are known to be numbers, as the decimals they spell."""
        written = [record[column] for record in self.rows(rows) for column in columns]
        # Data with many ties has few distinct numbers, so each spelling is read once.
        distinct = dict.fromkeys(written)
        spelled = [cell.strip() for cell in distinct]
        text = " ".join(spelled)
        if max(map(len, spelled), default=0) > 40 or text.translate(_USUAL) or _LONG_EXPONENT.search(text):
            return Rational.of(self._converted(rows, columns, cells.number))
        parts = [(f"{Decimal(cell):f}" if "e" in cell else cell).partition(".") for cell in spelled]
        places = max((len(part[2]) for part in parts), default=0)
        read = [int(whole + decimals.ljust(places, "0")) for whole, _, decimals in parts]
        numerators = list(map(dict(zip(distinct, read, strict=True)).get, written))
        return Rational(np.array(numerators, dtype=object).reshape(len(rows), len(columns)), 10**places)

    def _quickly(self, columns: Sequence[int]) -> Array | None:
        """Parse the usual file at NumPy's speed. It rounds each number to the nearest float."""
        fields = [(str(column), float if column in columns else object) for column in range(self.width)]
        floats, texts = (
            np.empty((len(self), len(columns))),
            {name: list[str]() for name, kind in fields if kind is object},
        )
        step = _CELLS_AT_ONCE // self.width + 1
        for start in steps(range(0, len(self), step), "Reading"):
            lines, separator = self._lines[start : start + step], None if self._separator == " " else self._separator
            try:
                records = np.loadtxt(lines, dtype=fields, delimiter=separator, quotechar='"', comments=None, ndmin=1)
            except ValueError:
                return None
            if len(records) != len(lines):
                return None
            floats[start : start + step] = np.array([records[str(column)] for column in columns]).T
            for name, cells_so_far in texts.items():
                cells_so_far += records[name].tolist()
        # NumPy and the csv module differ on a quote that follows a space.
        self._texts |= {int(name): text for name, text in texts.items() if '"' not in "".join(set(text))}
        return floats

    def table(self, columns: Sequence[int]) -> Table:
        floats = self._quickly(columns)
        if floats is None or not np.isfinite(floats).all():
            self._check_commas(columns)
            floats = self._converted(range(len(self)), columns, _nearest).astype(np.float64)
        self._check_points(columns)
        # NumPy reads numbers that are past the limits. Refuse them now, and not only if their exact value is needed.
        tiny = [row for row in np.flatnonzero((floats == 0).any(axis=1)).tolist() if _TINY.search(self._lines[row])]
        long = [row for row, line in enumerate(self._lines) if len(line) > numbers.MOST_DIGITS and _has_long_run(line)]
        self.exact(tiny + long, columns)
        if self._are_exact(floats, columns):
            return Table(floats)
        return Table(floats, Spelled(self, columns, np.arange(len(self))))

    def _are_exact(self, floats: Array, columns: Sequence[int]) -> bool:
        """Spot whole numbers. With at most 15 digits, nothing else rounds to one, save by underflow."""
        unusual = re.compile(r"\d{8}|[eE][-−]\d{3}")
        if not all(((part == np.rint(part)) & (abs(part) < 2**53)).all() for part in (floats[:100], floats)):
            return False
        rows = [row for row, line in enumerate(self._lines) if unusual.search(line)]
        return not (self.exact(rows, columns) - floats[rows]).numerators.any()

    def floats(self, columns: Sequence[int]) -> Array:
        floats = self._quickly(columns)
        self._check_points(columns)
        if floats is None:
            self._check_commas(columns)
            return self._converted(range(len(self)), columns, _any_float).astype(np.float64)
        # NumPy reads a number that is past the limits as infinite.
        self._converted(np.flatnonzero(np.isinf(floats).any(axis=1)).tolist(), columns, _any_float)
        return floats

    def answers(self, columns: Sequence[int]) -> Array:
        floats = self.floats(columns)
        spelled = (cells.with_point(record[column]) for record in self.rows(range(len(self))) for column in columns)
        return np.fromiter(map(_as_printed, spelled, floats.flat), object, floats.size).reshape(floats.shape)

    def _check_points(self, columns: Sequence[int]) -> None:
        """Refuse to guess whether 1.200 is a thousand and more, if every point may be so and something speaks for it.

        Semicolons do, as they go with decimal commas. So does 950 beside 1.200, as no format of decimals gives both.
        """
        if self._decimal_comma is False:
            return
        first, has_final_zero = "", set[int]()
        for row in (row for row, line in enumerate(self._lines) if "." in line):
            record = next(self.rows([row]))
            for column in (each for each in columns if "." in record[each]):
                if not _THOUSANDS.fullmatch(record[column]):
                    return
                first = first or f"{self.place(row)}, column {self.column_name(column)} is {record[column]!r:.40}"
                has_final_zero |= {column} if record[column].rstrip().endswith("0") else set()
        is_mixed = any("." not in cell for column in has_final_zero for cell in self.text(column))
        if first and (self._separator == ";" or self._decimal_comma or is_mixed):
            raise InputError(f"{first}: pass --decimal-point, or remove the thousands separators")

    def _check_commas(self, columns: Sequence[int]) -> None:
        """Refuse two decimal marks in one file, and refuse to guess whether 1,234 is a thousand and more."""
        seen: dict[str, str] = {}
        are_all_like_thousands = True
        for row, record in enumerate(self.rows(range(len(self)))):
            for column in columns:
                cell = record[column]
                mark = "," if "," in cell else "." if "." in cell else ""
                if mark and cells.is_number(cell):
                    if mark not in seen:
                        seen[mark] = f"{self.place(row)}, column {self.column_name(column)} is {cell!r:.40}"
                    are_all_like_thousands &= mark == "." or _THOUSANDS.fullmatch(cell) is not None
        if len(seen) > 1:
            raise InputError(f"{seen[',']}, but {seen['.']}: use one decimal mark, and no thousands separators")
        is_in_doubt = are_all_like_thousands and self._separator != ";" and not self._decimal_comma
        if "," in seen and (is_in_doubt or self._decimal_comma is False):
            raise InputError(f"{seen[',']}: pass --decimal-comma, or remove the thousands separators")


def _as_printed(cell: str, nearest: float) -> Decimal:
    """Keep a number's digits. One whose exponent is past the limits counts as its nearest float."""
    is_past_limits = not isfinite(nearest) or (nearest == 0 and _HUGE_EXPONENT.search(cell))
    return Decimal.from_float(nearest) if is_past_limits else Decimal(cell)


def _has_long_run(line: str) -> bool:
    """Spot any number with too many digits: one side of its point covers one of these windows."""
    window = numbers.MOST_DIGITS // 4
    return any(line[start : start + window].isdigit() for start in range(0, len(line), window))


def _nearest(cell: str) -> float:
    return nearest_quotient(*cells.number(cell).as_integer_ratio())


def _any_float(cell: str) -> float:
    if cells.is_not_finite(cell):
        return float(cells.with_point(cell))
    if cells.is_number(cell) and isfinite(nearest := float(cells.with_point(cell))):
        return nearest
    return _nearest(cell)
