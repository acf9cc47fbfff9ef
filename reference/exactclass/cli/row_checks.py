"""Refuse rows that would be misread without a word: a row of totals, or rows in another order than their partners."""

import re
from collections.abc import Sequence
from itertools import product

import numpy as np

from ..errors import InputError
from ..exact.number import Array
from . import cells
from .columns import is_identifier
from .readings import Reading
from .sheets import Sheet

_SUMMARY = re.compile(
    r"((grand|sub)[ -]?)?totals?|sums?|count|mean|average|avg|median|min(imum)?|max(imum)?"
    r"|variance|sd|std|std? ?dev|standard deviation"
)
# A total that a spreadsheet shows is rounded.
_ERROR_OF_A_TOTAL = 1e-4
# With fewer rows than this, the last may be the sum of the others by chance, as in 1, 2, 3. It takes fewer if that
# row also has a label of its own. Numbers of many digits do not add up by chance, however few the rows.
_LEAST_ROWS, _LEAST_ROWS_WITH_A_LABEL = 10, 5
_MOST_DIGITS_BY_CHANCE = 3


def refuse_totals(sheet: Sheet, features: Sequence[int], floats: Array) -> None:
    """Refuse a last row that is named as a summary, or whose features are the sums of those above it."""
    if not sheet.is_text or len(sheet) < 3:
        return
    last = next(sheet.rows([len(sheet) - 1]))
    words = [column for column in set(range(sheet.width)) - set(features) if not cells.is_number(last[column])]
    names = [last[column] for column in words if sheet.text(column).count(last[column]) == 1]
    is_named = any(_SUMMARY.fullmatch(cells.name_key(name).rstrip(":")) for name in names)
    has_many_rows = len(sheet) >= (_LEAST_ROWS_WITH_A_LABEL if names else _LEAST_ROWS)
    has_many_digits = any(float(f"{each:.{_MOST_DIGITS_BY_CHANCE}g}") != each for each in floats[-1].tolist())
    if is_named or ((has_many_rows or has_many_digits) and _ends_in_sums(floats)):
        raise InputError(
            f"{sheet.place(len(sheet) - 1)} is {', '.join(last)!r:.40}, which looks like a row of totals. "
            "Delete it, or if it is data, move it up"
        )


def _ends_in_sums(floats: Array) -> bool:
    """The last row must also stand out, since zeros are the sums of any data that are centred."""
    above, last = floats[:-1], floats[-1]
    with np.errstate(all="ignore"):
        are_sums = np.isclose(above.sum(axis=0), last, rtol=_ERROR_OF_A_TOTAL, atol=0).all()
        stands_out = (abs(last) * (1 - 2 * _ERROR_OF_A_TOTAL) > abs(above).max(axis=0)).any()
    return bool(are_sums and stands_out)


def require_same_order(reading: Reading, partner: Reading) -> None:
    """Refuse two files whose rows go together by position, if their row names pair them otherwise.

    We do not sort by the names, as plain numbers may be a fresh numbering of rows that are in the right order.
    """
    if not (own_names := _row_names(reading)):
        return
    # The rows of a file without row names count as numbered, from 0 or from 1.
    numberings = ([str(row + first) for row in range(len(partner.sheet))] for first in (0, 1))
    pairs = list(product(own_names, _row_names(partner) or numberings))
    if any(own == others and not cells.count_up(own) for own, others in pairs):
        return
    for own, others in pairs:
        is_renumbered = (cells.count_up(own) or cells.count_up(others)) and set(own) != set(others)
        place_of = {name: row for row, name in enumerate(others)}
        moved = next((row for row, name in enumerate(own) if place_of.get(name, row) != row), None)
        if moved is not None and not is_renumbered:
            raise InputError(
                f"{reading.sheet.place(moved)} has the row name {own[moved]!r:.40}, which stands for another place, "
                f"{partner.sheet.place(place_of[own[moved]])}. Put the rows in one order, or remove the row names"
            )


def require_columns_in_order(path: str, names: Sequence[str] | None, partner: Reading) -> None:
    """Do the same for a file that has a column for each row of its partner."""
    own = [cells.tidy(name) for name in names or ()]
    for others in _row_names(partner):
        if own != others and set(own) == set(others) and not cells.count_up(own):
            raise InputError(
                f"the columns of {path} have the row names of {partner.sheet.path} in another order. "
                "Put both in one order, or remove the names"
            )


def _row_names(reading: Reading) -> list[list[str]]:
    """Give the file's own row names, and each unused column that is the first or is named like an identifier."""
    sheet, used = reading.sheet, {column for columns in reading.used.values() for column in columns}
    named = [column for column, name in enumerate(sheet.header or ()) if is_identifier(name)]
    columns = [sheet.row_names, *(sheet.text(column) for column in sorted({0, *named} - used))]
    found = ([cells.tidy(str(cell)) for cell in column] for column in columns)
    return [names for names in found if names and len(set(names)) == len(names)]
