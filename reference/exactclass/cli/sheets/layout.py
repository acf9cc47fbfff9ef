"""Find the table in a text file: its separator, its header and its first row of data."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from ...errors import InputError
from .. import cells

_SAMPLED_LINES = 60
_DECIMAL_COMMA = re.compile(r"\s*[-+]?\d+(,\d+)?([eE][-+]?\d+)?\s*")


@dataclass(frozen=True)
class Hints:
    """What the caller knows of a file.

    Attributes
    ----------
    has_header
        What the user said, if anything.
    is_header
        Recognises a header that looks like data, as one made of numbers does.
    is_value
        Recognises a cell of data.
    """

    has_header: bool | None = None
    is_header: Callable[[list[str], int], bool] = lambda row, rows_below: False
    is_value: Callable[[str], bool] = cells.is_number


def split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """Cut lines into cells."""
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def separator_of(lines: Sequence[str]) -> str:
    """Choose the separator that cuts most lines alike. For one column, give one that cuts none."""
    # With the wrong separator, a quoted line break would seem to be outside its quotes.
    sample = [line.rstrip("\n").replace("\n", " ") for line in lines[:_SAMPLED_LINES]]
    has_one_name = len(sample) > 1 and "," not in sample[0] and not cells.is_number(sample[0])
    if has_one_name and all(map(_DECIMAL_COMMA.fullmatch, sample[1:])):
        return "\t"
    for separator in "\t;,|":
        if _usual_width(list(split(sample, separator))) > 1:
            return separator
    rows = list(split(sample, " "))
    numbers = sum(map(cells.is_number, rows[-1]))
    return " " if numbers > 1 or (numbers == 1 and len(rows[0]) == len(rows[-1]) > 1) else "\t"


def _usual_width(rows: list[list[str]]) -> int:
    return Counter(map(len, rows[len(rows) // 2 :])).most_common(1)[0][0]


def header_and_start(
    lines: Sequence[str], separator: str, hints: Hints, place: Callable[[int], str]
) -> tuple[list[str] | None, int, int]:
    """Give the header, the index of the first line of data, and the number of columns."""
    rows = list(split(lines[:_SAMPLED_LINES], separator))
    width = _usual_width(rows)
    full = [row for row in rows[len(rows) // 2 :] if len(row) == width]
    valued = [j for j in range(width) if 2 * sum(hints.is_value(row[j]) for row in full) >= len(full)]
    if not valued:
        cause = "there are no rows of data" if len(rows) == 1 else "no column holds the numbers or labels expected"
        raise InputError(f"{place(len(rows) - 1)}: {cause}")
    start = next(i for i, row in enumerate(rows) if len(row) == width and any(hints.is_value(row[j]) for j in valued))

    above = rows[start - 1] if start else []
    is_header_above = len(above) in (width, width - 1) and _filled(above) >= max(_filled(rows[-1]) - 1, 1)
    if hints.has_header is not False and not is_header_above:
        is_mixed = any(
            not hints.is_value(cell) and not cells.is_missing(cell) for j, cell in enumerate(rows[start]) if j in valued
        )
        is_unnamed_first = 0 in valued and width > 1 and not rows[start][0].strip()
        if hints.has_header or is_mixed or is_unnamed_first or hints.is_header(rows[start], len(lines) - start - 1):
            start, is_header_above = start + 1, True
    has_header = is_header_above and hints.has_header is not False

    for index, title in enumerate(rows[: start - has_header]):
        if cells.is_number(title[0]) or _filled(title) >= max(width, 3):
            raise InputError(
                f"{place(index + (index + 1 < start))}: this is no title, "
                f"and no header or row of a table with {width} columns"
            )
    if not has_header:
        return None, start, width
    header = [cells.tidy(name) for name in rows[start - 1]]
    # R leaves out the name of its column of row names.
    return [""] * (width - len(header)) + header, start, width


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
