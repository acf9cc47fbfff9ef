"""Rows of features from a file, which may also have a column of labels."""

import argparse
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..exact.number import Array
from ..exact.table import Table
from . import cells, sheets
from .columns import ignored_columns, is_identifier, named_column, named_columns, unnamed_columns
from .readings import Reading
from .row_checks import refuse_totals
from .sheets import Hints, Sheet

# Fewer rows than this may count 1, 2, 3 by chance.
_LEAST_ROWS_OF_A_COUNTER = 10


@dataclass(frozen=True, eq=False)
class Samples:
    """A file's features: their columns, in order, and their numbers."""

    sheet: Sheet
    features: list[int]
    label: int | None
    rows: Table
    left_out: dict[int, str]

    @property
    def names(self) -> list[str] | None:
        header = self.sheet.header
        return [header[column] for column in self.features] if header else None

    @property
    def reading(self) -> Reading:
        labels = {} if self.label is None else {"labels": [self.label]}
        return Reading(self.sheet, {"features": self.features, **labels}, self.left_out)


def read_samples(path: str, label_name: str | None, arguments: argparse.Namespace) -> Samples:
    """Take every column as a feature but the label, if there is one, and those that hold no data or are left out."""
    typed = [label_name or "", *(arguments.features or "").split(",")]
    names = {cells.column_key(name) for name in typed if name and not cells.is_number(name)}
    hints = Hints(arguments.header, "header", lambda row: not names.isdisjoint(map(cells.column_key, row)))
    sheet = sheets.read(path, hints, arguments.decimal_comma)

    label = None if label_name is None else named_column(sheet, label_name)
    chosen = named_columns(sheet, arguments.features)
    if label in chosen:
        raise InputError("--features must not include the label column")
    unchosen = dict.fromkeys(set(range(sheet.width)) - set(chosen), "not in --features")
    left_out = (unchosen if chosen else unnamed_columns(sheet)) | ignored_columns(sheet, arguments.ignore, sheet)
    features = [column for column in chosen or range(sheet.width) if column != label and column not in left_out]
    if not features:
        raise InputError(f"{sheet.path} has no column left to use as a feature")

    first_row = next(sheet.rows([0]))
    for column in features:
        if sheet.header and not chosen and is_identifier(sheet.header[column]):
            raise _identifier_error(sheet, column, "is named like an identifier")
        first = first_row[column]
        if sheet.is_text and not (cells.is_number(first) or cells.stands_for_number(first) or cells.is_grouped(first)):
            raise InputError(
                f"{sheet.place(0)}, column {sheet.column_name(column)} is {first!r:.40}, "
                "which is not a number. If that column is not a feature, leave it out with --ignore"
            )
    rows = sheet.table(features)
    refuse_totals(sheet, features, rows.floats)
    if not chosen and len(features) > 1:
        for place in counters(rows.floats):
            raise _identifier_error(sheet, features[place], "only counts the rows")
    return Samples(sheet, features, label, rows, left_out)


def counters(floats: Array) -> list[int]:
    """Find the columns of row numbers. These rise in whole steps: by 1, but for gaps where rows were taken out."""
    if len(floats) < _LEAST_ROWS_OF_A_COUNTER:
        return []
    top = floats[:_LEAST_ROWS_OF_A_COUNTER]
    found = []
    for column in np.flatnonzero((top[1:] > top[:-1]).all(axis=0)).tolist():
        with np.errstate(all="ignore"):
            rises = np.diff(floats[:, column].astype(np.float64))
        if ((rises >= 1) & (rises == np.rint(rises))).all() and np.median(rises) == 1:
            found.append(column)
    return found


def _identifier_error(sheet: Sheet, column: int, reason: str) -> InputError:
    return InputError(
        f"{sheet.path}: column {sheet.column_name(column)} {reason}. "
        "Leave it out with --ignore, or list it in --features if it is a feature"
    )
