"""The columns of a text file, as its first records show them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

from .. import cells
from .records import cut, filled

SAMPLED_RECORDS = 60
_DECIMAL_COMMA = re.compile(r"\s*[-+]?\d+(,\d+)?([eE][-+]?\d+)?\s*")
_INNER_TABS = re.compile(r"(?<=[^\t])\t{2,}(?=[^\t\n])")
_Row = TypeVar("_Row")


@dataclass(frozen=True)
class Grid:
    """How records are cut, and into what.

    Attributes
    ----------
    valued
        The columns that hold mostly values.
    has_no_gaps
        No sampled row lacks a cell, so that a surplus tab cannot stand for one.
    """

    separator: str
    width: int
    valued: list[int]
    has_no_gaps: bool

    @classmethod
    def of(cls, sample: Sequence[str], is_value: Callable[[str], bool]) -> Self:
        separator = _separator(sample, is_value)
        rows = [cut(record, separator) for record in sample]
        data = [row for row in rows if any(map(is_value, row))]
        narrowest = min(map(len, data), default=0)
        has_no_gaps = {filled(row) for row in data} == {narrowest}
        if separator == "\t" and has_no_gaps:
            width, body = narrowest, [cut(_INNER_TABS.sub("\t", record), separator) for record in _body(sample)]
        else:
            width, body = _usual_width(rows), list(_body(rows))
        full = [row for row in body if len(row) >= width]
        valued = [j for j in range(width) if 2 * sum(is_value(row[j]) for row in full) >= max(len(full), 1)]
        return cls(separator, width, valued, has_no_gaps)

    def aligned(self, record: str) -> str:
        """Drop the tabs that only line up a record's cells."""
        if self.separator == "\t" and self.has_no_gaps and "\t\t" in record:
            single = _INNER_TABS.sub("\t", record)
            if len(self.cells(record)) > self.width == len(self.cells(single)):
                return single
        return record

    def cells(self, record: str) -> list[str]:
        """Cut a record, and drop any empty cells past the last column."""
        row = cut(record, self.separator)
        return row if filled(row[self.width :]) else row[: self.width]


def _body(rows: Sequence[_Row]) -> Sequence[_Row]:
    """Keep to the rows that no title or header is among."""
    return rows[len(rows) // 2 :]


def _usual_width(rows: list[list[str]]) -> int:
    return Counter(map(len, _body(rows))).most_common(1)[0][0]


def _separator(records: Sequence[str], is_value: Callable[[str], bool]) -> str:
    """Choose the separator that cuts most records alike. For one column, give one that cuts none."""
    # With the wrong separator, a quoted line break would seem to be outside its quotes.
    sample = [record.rstrip("\n").replace("\n", " ") for record in records]
    # A tab that only indents a line separates nothing.
    sample = sample if any("\t" in record.lstrip("\t") for record in sample) else [each.lstrip("\t") for each in sample]
    starts_with_one_cell = len(sample) > 1 and not re.search("[,;|]", sample[0])
    if starts_with_one_cell and all(map(_DECIMAL_COMMA.fullmatch, sample[1:])):
        return "\t"
    for separator in "\t;,|":
        if _usual_width([cut(record, separator) for record in sample]) > 1:
            return separator
    return " " if _are_spaced(sample, is_value) else "\t"


def _are_spaced(sample: list[str], is_value: Callable[[str], bool]) -> bool:
    """Tell cells with spaces between them from one cell with spaces in it."""
    rows = [cut(record, " ") for record in sample]
    numbers = sum(map(cells.is_number, rows[-1]))
    if numbers > 1:
        return True
    # R's header has no name for the row names.
    if len(rows[-1]) < 2 or len(rows[-1]) - len(rows[0]) not in (0, 1):
        return False
    names = [row[0] for row in _body(rows)]
    has_row_names = sample[-1].startswith('"') or (len(set(names)) == len(names) and all(map(str.isdigit, names)))
    return has_row_names or (numbers == 1 and not is_value(sample[-1]))
