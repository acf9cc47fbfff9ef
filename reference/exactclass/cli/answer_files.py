"""An implementation's answers from a file: labels, probabilities, log-probabilities, or several."""

import re
from decimal import Decimal
from typing import Any

import numpy as np

from ..errors import InputError
from ..judging.printing import Printing, sampled
from . import cells, sheets
from .datasets import Dataset, is_identifier, named_column, spare_columns
from .sheets import Hints, Sheet

_CLASS_COLUMN = re.compile(
    r"(?P<log>log[ ._]?)?(p|prob|proba|probability|posterior|\.pred)[ ._(](?P<label>.+?)\)?", re.I | re.S
)
_ANSWER_NAMES = {"prediction", "predictions", "predicted", "pred", "y_pred", "yhat", "answer"}


def read_answers(path: str, answer_column: str | None, dataset: Dataset, count: int) -> dict[str, Any]:
    """Give the answers as keyword arguments of `judge`."""
    classes = dataset.training.classes.tolist()

    def is_header(row: list[str], rows_below: int) -> bool:
        # pandas names a lone column 0, and columns of probabilities after their classes.
        return rows_below == count and (
            row == ["0"] or sum(_class_column(name, dataset) is not None for name in row) > 1
        )

    def is_value(cell: str) -> bool:
        return (
            cells.is_number(cell)
            or dataset.class_named(cell) is not None
            or cells.name_key(cell) in ("nan", "inf", "-inf")
        )

    sheet = sheets.read(path, Hints(None, is_header, is_value))
    if len(sheet) != count:
        raise InputError(f"{path} has {len(sheet)} rows of answers, but there are {count} queries")
    label, valued = (
        _by_name(sheet, answer_column, dataset) if sheet.header else _by_position(sheet, answer_column, classes)
    )

    answers: dict[str, Any] = {}
    for kind, columns in valued.items():
        if len(classes) == 2 and list(columns) == classes[1:]:
            answers[kind] = sheet.floats([columns[classes[1]]])[:, 0]
        elif missing := [name for name in classes if name not in columns]:
            raise InputError(f"{path} has no {kind.replace('_', '-')} for the classes {missing}")
        else:
            answers[kind] = sheet.floats([columns[name] for name in classes])
    if valued and sheet.is_text:
        printed = (
            row[j] for row in sheet.rows(sampled(range(count))) for each in valued.values() for j in each.values()
        )
        answers["digits"] = Printing.of(Decimal(cells.with_point(cell)) for cell in printed if cells.is_number(cell))
    if label is not None:
        texts = sheet.text(label)
        meant = {text: dataset.class_named(text) or cells.tidy(text) for text in dict.fromkeys(texts)}
        for text, name in meant.items():
            if name not in classes and cells.is_missing(name):
                raise InputError(f"{sheet.place(texts.index(text))}, column {sheet.column_name(label)}: no label")
        answers["labels"] = np.array([meant[text] for text in texts], dtype=object)
    return answers


def _class_column(name: str, dataset: Dataset) -> tuple[str, str] | None:
    """Read a header such as `setosa`, `p_setosa` or `log_p_setosa`."""
    if (label := dataset.class_named(name)) is not None:
        return "probabilities", label
    if match := _CLASS_COLUMN.fullmatch(name):
        for spelled in match["label"], name[match.start("label") :]:
            if (label := dataset.class_named(spelled)) is not None:
                return "log_probabilities" if match["log"] else "probabilities", label
    return None


def _by_name(sheet: Sheet, answer_column: str | None, dataset: Dataset) -> tuple[int | None, dict[str, dict[str, int]]]:
    assert sheet.header
    columns = sorted(set(range(sheet.width)) - spare_columns(sheet))
    label = named_column(sheet, answer_column) if answer_column else None
    if len(columns) == 1 and not _CLASS_COLUMN.fullmatch(sheet.header[columns[0]]):
        return columns[0], {}
    known = {"admissible", *map(cells.name_key, dataset.training.names or ())}
    valued: dict[str, dict[str, int]] = {}
    others = []
    for column in columns:
        name = sheet.header[column]
        if column != label and (meaning := _class_column(name, dataset)):
            if valued.setdefault(meaning[0], {}).setdefault(meaning[1], column) != column:
                raise InputError(f"{sheet.path} has two columns of {meaning[0]} for the class {meaning[1]!r}")
        elif cells.name_key(name) not in known and not is_identifier(name):
            others.append(column)
    # Beside a column that is plainly the answer, the others hold the true labels or remarks.
    answer_names = _ANSWER_NAMES - {dataset.label_name}
    others = [column for column in others if cells.name_key(sheet.header[column]) in answer_names] or others
    if label is None and len(others) > 1:
        raise InputError(
            f"{sheet.path}: the labels could be in column {' or '.join(map(sheet.column_name, others[:8]))}. "
            "Choose with --answer, and name any columns of probabilities p_CLASS"
        )
    return others[0] if label is None and others else label, valued


def _by_position(
    sheet: Sheet, answer_column: str | None, classes: list[str]
) -> tuple[int | None, dict[str, dict[str, int]]]:
    columns = sorted(set(range(sheet.width)) - spare_columns(sheet))
    label = (
        named_column(sheet, answer_column) if answer_column else 0 if len(columns) in (1, len(classes) + 1) else None
    )
    rest = [column for column in columns if column != label]
    if len(rest) not in (0, len(classes)):
        raise InputError(
            f"{sheet.path} has {sheet.width} columns and no header. Expected are a label, "
            f"{len(classes)} probabilities, or a label and then the probabilities"
        )
    return label, {"probabilities": dict(zip(classes, rest, strict=True))} if rest else {}
