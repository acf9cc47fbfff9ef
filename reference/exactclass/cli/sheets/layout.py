"""Sort the records of a text file into its header, its rows, and the rest, which is left out for a reason."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice, pairwise

from ...errors import InputError
from .. import cells
from .comments import is_comment
from .grid import SAMPLED_RECORDS, Grid
from .headers import Top
from .hints import Hints
from .records import filled, is_empty, is_marked, is_remark


def _indent(records: Iterable[str]) -> str:
    """Give the tabs that all records start with, but for comments. Those are no empty columns."""
    counts = (len(record) - len(record.lstrip("\t")) for record in records if not is_remark(record))
    return "\t" * min(counts, default=0)


class Layout:
    """Where the table is. `rows` holds records, and `left_out` reasons, by the number of their line."""

    def __init__(self, path: str, records: dict[int, str], hints: Hints) -> None:
        self._path, self._hints = path, hints
        self.rows = dict(records)
        self.left_out: dict[int, str] = {}
        self.header_line: int | None
        self.header: list[str] | None
        if records.get(1, "").startswith("sep="):
            self._leave_out(1, "a note to Excel")
        empty = [line for line, record in records.items() if is_empty(record)]
        for line in empty:
            self._leave_out(line, "empty")
        if not self.rows:
            raise InputError(f"{path} is empty")

        if indent := _indent(self.rows.values()):
            self.rows = {line: record.removeprefix(indent) for line, record in self.rows.items()}
        records = records | self.rows
        self.grid = self._grid()
        if self.grid.separator == "\t":
            self.rows = {line: self.grid.aligned(record) for line, record in self.rows.items()}
        marked = {
            line: is_comment(record, self.grid, hints.is_value)
            for line, record in self.rows.items()
            if is_marked(record)
        }
        for line in filter(marked.get, marked):
            self._leave_out(line, "comment")

        top = self._top({line: records[line] for line in marked if marked[line]})
        self.header_line, self.header = top.header()
        for line in top.titles(self.header_line):
            self._leave_out(line, "title")
        if self.header_line:
            self.rows.pop(self.header_line, None)
            self.left_out.pop(self.header_line, None)

        if doubtful := [line for line in marked if marked[line] is None and line in self.rows]:
            line = doubtful[0]
            raise InputError(
                f"{path}, line {line} starts with {self.grid.cells(records[line])[0]!r:.40}, and may be a comment "
                "or a row. Delete it if it is a comment, or else put that cell in quotes"
            )
        self._refuse_missing_rows({line: records[line] for line in empty})

    def _leave_out(self, line: int, reason: str) -> None:
        del self.rows[line]
        self.left_out[line] = reason

    def _grid(self) -> Grid:
        """Go by the records that cannot be comments, unless every row starts like one."""
        for is_doubtful in is_marked, is_remark, is_empty:
            sample = list(islice((record for record in self.rows.values() if not is_doubtful(record)), SAMPLED_RECORDS))
            if sample and (grid := Grid.of(sample, self._hints.is_value)).valued:
                return grid
        cause = "there are no rows of data" if len(sample) < 2 else "no column holds the numbers or labels expected"
        raise InputError(f"{self._path}, line {max(islice(self.rows, SAMPLED_RECORDS))}: {cause}")

    def _top(self, comments: dict[int, str]) -> Top:
        """Gather the records around the first that looks like data."""
        above: dict[int, list[str]] = {}
        is_below_header = False
        for line, record in self.rows.items():
            row = self.grid.cells(record)
            # The count can show that a row is one, though it holds only a label that is no class.
            if self._is_like_data(row) or (is_below_header and self._hints.rows == len(self.rows) - len(above)):
                break
            above[line] = row
            is_below_header = len(row) == self.grid.width == 1 and bool(self._hints.is_header(row))
        else:
            raise InputError(f"{self._path} has no rows of data with {self.grid.width} cells")
        sample = islice(self.rows.values(), len(above), len(above) + SAMPLED_RECORDS)
        first, *below = map(self.grid.cells, sample)
        comments = {number: comment for number, comment in comments.items() if number < line}
        rows_below = len(self.rows) - len(above) - 1
        return Top(self._path, self.grid, self._hints, comments, above, line, first, below, rows_below)

    def _is_like_data(self, row: list[str]) -> bool:
        if len(row) != self.grid.width:
            return False
        valued = [row[j] for j in self.grid.valued]
        return any(map(self._hints.is_value, valued)) or (
            filled(valued) > 0 and all(map(cells.stands_for_number, valued))
        )

    def _refuse_missing_rows(self, empty: dict[int, str]) -> None:
        """Refuse an empty record that may be a row of missing values, and has rows below it to shift."""
        if not self.rows:
            return
        start, end = self.header_line or 0, max(self.rows)
        for line, record in empty.items():
            if start < line < end and self._may_be_row(line, text := record.rstrip("\n")):
                raise InputError(
                    f"{self._path}, line {line} is {text!r:.40}, a row of missing values. Fill it in, or delete it"
                )

    def _may_be_row(self, line: int, record: str) -> bool:
        width, separator = self.grid.width, self.grid.separator
        if record.strip():
            return True
        if width > 1:
            return record == separator * (width - 1)
        # In one column a missing value is a blank line, unless the count of rows rules that out.
        is_inside = line > (self.header_line or next(iter(self.rows)))
        return is_inside and self._hints.rows is None and not self._is_double_spaced

    @cached_property
    def _is_double_spaced(self) -> bool:
        """Spot the blank line after each record that Python's `csv` module can leave on Windows."""
        lines = [self.header_line, *self.rows] if self.header_line else list(self.rows)
        return all(self.left_out.get(line + 1) == "empty" for line in lines) and all(
            later - line == 2 for line, later in pairwise(lines)
        )
