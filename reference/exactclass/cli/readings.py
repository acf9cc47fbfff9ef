"""The account of a file: what was read from it, and what was left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from .cells import listed
from .sheets import Sheet

_MOST_LISTED = 6
_Item = TypeVar("_Item")


@dataclass(frozen=True, eq=False)
class Reading:
    """How a file was understood.

    Attributes
    ----------
    used
        The columns that were read, under what they were read as.
    left_out
        The reason for each other column.
    """

    sheet: Sheet
    used: Mapping[str, Sequence[int]]
    left_out: Mapping[int, str]

    def _used(self) -> dict[str, list[str | int]]:
        return {role: list(map(self.sheet.name_or_number, columns)) for role, columns in self.used.items()}

    def _columns_left_out(self) -> dict[str, list[str | int]]:
        others = sorted(set(range(self.sheet.width)).difference(*self.used.values()))
        return _by_reason([(self.sheet.name_or_number(column), self.left_out[column]) for column in others])

    def _lines_left_out(self) -> dict[str, list[int]]:
        return _by_reason(sorted(self.sheet.lines_left_out.items()))

    def as_dict(self) -> dict[str, object]:
        """Give a column by its name, or by its number from 1 if it has none."""
        return {
            "path": self.sheet.path,
            "rows": len(self.sheet),
            "header_line": self.sheet.header_line,
            "columns": self._used(),
            "columns_left_out": self._columns_left_out(),
            "lines_left_out": self._lines_left_out(),
        }

    def lines(self) -> list[str]:
        sheet = self.sheet
        header = f", header on line {sheet.header_line}" if sheet.header_line else ", no header" * sheet.is_text
        used = [f"{role.replace('_', '-')} in {_counted('column', columns)}" for role, columns in self._used().items()]
        others = [
            f"{_counted(noun, items)} ({reason})"
            for noun, by_reason in (("column", self._columns_left_out()), ("line", self._lines_left_out()))
            for reason, items in by_reason.items()
        ]
        summary = f"Read {sheet.path}: {len(sheet)} row{'s' * (len(sheet) > 1)}{header}; {'; '.join(used)}"
        return [summary, f"  left out: {'; '.join(others)}"] if others else [summary]


def _by_reason(items: list[tuple[_Item, str]]) -> dict[str, list[_Item]]:
    grouped: dict[str, list[_Item]] = {}
    for item, reason in items:
        grouped.setdefault(reason, []).append(item)
    return grouped


def _counted(noun: str, items: Sequence[object]) -> str:
    count = f" {len(items)} in all" if len(items) > _MOST_LISTED else ""
    return f"{noun}{'s' * (len(items) > 1)} {listed(items, _MOST_LISTED)}{count}"
