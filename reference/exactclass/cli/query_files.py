"""Queries from a file, with their columns matched to the training file's."""

import argparse
from collections import Counter

from ..errors import InputError
from . import cells, sheets
from .columns import find_column, ignored_columns, unnamed_columns
from .row_checks import refuse_totals
from .samples import Samples, counters
from .sheets import Hints, Sheet


def read_queries(path: str, arguments: argparse.Namespace, train: Samples) -> Samples:
    """Read the queries' features, by name if both files have a header and else by position."""
    names = train.names
    has_header = arguments.header if arguments.queries_header is None else arguments.queries_header
    hints = Hints(has_header, "queries-header", lambda row: _is_header(row, train), expects_no_header=not names)
    sheet = sheets.read(path, hints, arguments.decimal_comma)

    left_out = unnamed_columns(sheet)
    own = [column for column in range(sheet.width) if column not in left_out]
    label = None
    if names and sheet.header == train.sheet.header:
        features = train.features
    elif (
        names and sheet.header and (_is_header(sheet.header, train) is not False or not _is_numbered(sheet, own, names))
    ):
        features = _by_name(sheet, names)
    else:
        left_out |= ignored_columns(sheet, arguments.ignore, train.sheet)
        features, label = _by_position(sheet, [column for column in own if column not in left_out], train)
    left_out = dict.fromkeys(range(sheet.width), "not a feature") | left_out
    queries = Samples(sheet, features, None, sheet.table(features), left_out)
    refuse_totals(sheet, features, queries.rows.floats)
    if label is not None:
        _check_labels(queries, label, train)
    return queries


def _is_header(row: list[str], train: Samples) -> bool | None:
    keys = list(map(cells.column_key, row))
    if not train.names or not set(map(cells.column_key, train.names)) <= set(keys):
        return False
    if not all(map(cells.is_number, row)):
        return True
    # Where the names are numbers, a query can hold them all by chance, but hardly in their order and no others.
    return keys == [key for key in map(cells.column_key, train.sheet.header or ()) if key in keys] or None


def _is_numbered(sheet: Sheet, columns: list[int], features: list[str]) -> bool:
    """Spot what columns with no names are called: 0, 1, … by pandas, and V1, V2, … by R."""
    names, places = list(map(sheet.name_or_number, columns)), range(len(columns))
    by_r = names == [f"V{place + 1}" for place in places] and set(features).isdisjoint(names)
    return by_r or names == list(map(str, places))


def _by_name(sheet: Sheet, names: list[str]) -> list[int]:
    found = [find_column(sheet, name) for name in names]
    uses = Counter(found)
    if missing := [name for name, column in zip(names, found, strict=True) if column is None or uses[column] > 1]:
        remedy = f". If line {sheet.header_line} is no header, pass --no-queries-header" * sheet.is_text
        present = cells.listed(sheet.header or ())
        raise InputError(f"{sheet.path} lacks the columns {cells.listed(missing)}; it has {present}{remedy}")
    return [column for column in found if column is not None]


def _by_position(sheet: Sheet, own: list[int], train: Samples) -> tuple[list[int], int | None]:
    """Give the features and the label. A file holds the training file's columns, all but the label, or the features."""
    whole = sorted(set(range(train.sheet.width)) - unnamed_columns(train.sheet).keys())
    for columns in whole, [column for column in whole if column != train.label], sorted(train.features):
        if len(columns) == len(own) and set(train.features) <= set(columns):
            place = dict(zip(columns, own, strict=True))
            return [place[column] for column in train.features], None if train.label is None else place.get(train.label)
    raise InputError(f"{sheet.path} has {len(own)} columns, but {train.sheet.path} has {len(train.features)} features")


def _check_labels(queries: Samples, label: int, train: Samples) -> None:
    """Make sure that the spare column is the label. If it is row numbers instead, the features are one place off."""
    assert train.label is not None
    sheet = queries.sheet
    texts = set(sheet.text(label))
    classes = set(map(cells.label_key, set(train.sheet.text(train.label))))
    strangers = [text for text in texts if cells.is_number(text) and cells.label_key(text) not in classes]
    is_placeholder = len(texts) == 1 < len(sheet)
    starts_with_counter = 0 in (queries.features[place] for place in counters(queries.rows.floats))
    if (2 * len(strangers) > len(texts) and not is_placeholder) or starts_with_counter:
        raise InputError(
            f"{sheet.path} has a column more than {train.sheet.path} has features, and it is not clear that column "
            f"{sheet.column_name(label)} is the label. Remove the spare column, or name the columns in both files"
        )
