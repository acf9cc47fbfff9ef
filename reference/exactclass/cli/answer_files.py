"""An implementation's answers from a file: labels, a number for each class, or several of these."""

import argparse
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..exact.number import Array
from . import cells, sheets
from .answer_columns import AnswerColumns, names_labels
from .class_columns import class_column
from .datasets import Dataset
from .matrices import require_rows
from .readings import Reading
from .samples import Samples
from .sheets import Hints, Sheet


@dataclass(frozen=True, eq=False)
class AnswerFile:
    """What there is to judge.

    Attributes
    ----------
    answers
        The labels and each quantity, under the names of `judge`'s arguments.
    """

    answers: dict[str, Array]
    reading: Reading


def read_answers(arguments: argparse.Namespace, dataset: Dataset, queries: Samples) -> AnswerFile:
    def is_header(row: list[str]) -> bool:
        if len(row) == 1:
            return names_labels(row[0], dataset)
        # Columns of probabilities may be named after their classes, which look like labels.
        return len(set(row)) == len(row) and sum(class_column(name, dataset) is not None for name in row) > 1

    def is_value(cell: str) -> bool:
        return cells.is_number(cell) or cells.is_not_finite(cell) or dataset.class_named(cell) is not None

    count = len(queries.rows)
    sheet = sheets.read(
        arguments.answers, Hints(is_header=is_header, is_value=is_value, rows=count), arguments.decimal_comma
    )
    require_rows(sheet, count, "answers", f"there are {count} queries")
    reading = AnswerColumns(sheet, dataset, queries, arguments.answer, arguments.ignore).reading()

    quantities = {quantity: columns for quantity, columns in reading.used.items() if quantity != "labels"}
    answers = {}
    for quantity, columns in quantities.items():
        values = sheet.answers(columns)
        answers[quantity] = values if len(columns) == len(dataset.training.classes) else values[:, 0]
    for column in reading.used.get("labels", ()):
        answers["labels"] = _labels(sheet, column, dataset)
    return AnswerFile(answers, reading)


def _labels(sheet: Sheet, column: int, dataset: Dataset) -> Array:
    """Respell labels as the classes that they mean. One that means none is a wrong answer."""
    texts = sheet.text(column)
    meant = {text: dataset.class_named(text) for text in dict.fromkeys(texts)}
    for text, label in meant.items():
        if label is None and cells.is_missing(text):
            raise InputError(f"{sheet.place(texts.index(text))}, column {sheet.column_name(column)}: no label")
    spelled = {text: label or cells.tidy(text) for text, label in meant.items()}
    return np.array([spelled[text] for text in texts], dtype=object)
