"""Find columns by their names, and spot those that hold no data."""

import re
from collections.abc import Collection, Sequence

from ..errors import InputError
from . import cells
from .cells import listed
from .sheets import Sheet

_IDENTIFIER = re.compile(
    r"(?i:id|idx|index|key|uuid|no\.?|nr\.?|#|row[ ._]?(names?|number|no|id)?|.*[ ._-]id|id[ ._-].*)"
    r"|.*[a-z](Id|ID)"
)


def _columns_named(sheet: Sheet, name: str) -> list[int]:
    for key in cells.tidy, cells.name_key, cells.column_key:
        wanted = key(name)
        if found := [column for column, header in enumerate(sheet.header or ()) if key(header) == wanted]:
            return found
    return []


def find_column(sheet: Sheet, name: str) -> int | None:
    """Find a column by its name, in any letter case, and with or without a comment mark."""
    found = _columns_named(sheet, name)
    if len(found) > 1:
        raise InputError(f"{sheet.path} has {len(found)} columns named {name!r}")
    return found[0] if found else None


def _is_column_number(sheet: Sheet, name: str) -> bool:
    return re.fullmatch(r"\d{1,9}", name) is not None and 1 <= int(name) <= sheet.width


def named_column(sheet: Sheet, name: str) -> int:
    """Find a column by its name, or else by its number."""
    column = find_column(sheet, name)
    if column is None and _is_column_number(sheet, name):
        return int(name) - 1
    if column is None:
        columns = (
            f"its columns are {listed(sheet.header)}"
            if sheet.header
            else f"it has no header, so give a number from 1 to {sheet.width}"
        )
        raise InputError(f"{sheet.path} has no column {name!r}: {columns}")
    return column


def _names(option: str | None, sheets: Sequence[Sheet]) -> list[str]:
    """Cut an option's value at its commas, unless all of it is one name."""
    if not option:
        return []
    return [option] if any(_columns_named(sheet, option) for sheet in sheets) else option.split(",")


def named_columns(sheet: Sheet, option: str | None) -> list[int]:
    return list(dict.fromkeys(named_column(sheet, name) for name in _names(option, [sheet])))


def ignored_columns(sheet: Sheet, ignore: str | None, train: Sheet) -> dict[int, str]:
    """Give the columns that `--ignore` names. A name holds in every file, and a number only in the training file."""
    found = []
    for name in _names(ignore, [sheet, train]):
        is_number_in_train = name.isdigit() and (_is_column_number(train, name) or bool(_columns_named(train, name)))
        if not is_number_in_train:
            found += _columns_named(sheet, name)
        elif sheet is train:
            found.append(named_column(train, name))
    return dict.fromkeys(found, "named in --ignore")


def check_ignored(ignore: str | None, train: Sheet, *others: Sheet, quantities: Collection[str] = ()) -> list[str]:
    """Give the names that are `quantities` and no columns. Refuse any other that no file has, as it may be a slip."""
    found = []
    for name in _names(ignore, [train, *others]):
        if any(_columns_named(sheet, name) for sheet in (train, *others)):
            continue
        if (quantity := name.replace("-", "_")) in quantities:
            found.append(quantity)
        else:
            named_column(train, name)
    return found


def unnamed_columns(sheet: Sheet) -> dict[int, str]:
    """Find the row names that R and pandas write, and the empty columns that spreadsheets leave."""
    found: dict[int, str] = {}
    first_row = next(sheet.rows([0]))
    for column, name in enumerate(sheet.header or [""] * sheet.width):
        if re.fullmatch(r"(Unnamed: \d+(\.\d+)?)?", name):
            # With no header, an empty column in the middle may be a feature that is missing.
            may_be_spare = sheet.header is not None or not "".join(first_row[column:]).strip()
            if may_be_spare and not first_row[column].strip() and not "".join(sheet.text(column)).strip():
                found[column] = "empty"
            elif sheet.header is not None and column == len(found):
                found[column] = "row names"
    return found


def is_identifier(name: str) -> bool:
    """Tell whether a column's name says that it only identifies rows."""
    return _IDENTIFIER.fullmatch(cells.unmarked(name)) is not None
