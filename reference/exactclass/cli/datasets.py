"""Training data from files: the features, and the labels from a column or from a file of their own."""

import argparse
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..errors import InputError
from ..exact.number import Array
from ..models.training import Training
from . import cells, sheets
from .columns import unnamed_columns
from .matrices import require_rows
from .model_flags import Joined
from .readings import Reading
from .row_checks import require_same_order
from .samples import Samples, read_samples
from .sheets import Hints, Sheet
from .sheets.records import is_remark

# What R, pandas and people call a lone column of labels.
_USUAL_LABEL_NAMES = {"x", "v1", "y", "label", "labels", "class", "target"}
# What must not make a class of its own: the mark of a row that is commented out, a comment after it, a full stop,
# the NULs that pad a cell, or a terminal's colour codes.
_STRAY = re.compile(rf"^[{cells.COMMENT_MARKS}]+ *| +[{cells.COMMENT_MARKS}].*|\.$|\x00|\x1b\[[\d;]*m")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading files")
    source = group.add_mutually_exclusive_group()
    source.add_argument("--label", metavar="COLUMN", help="the label column: a name, or a number from 1")
    source.add_argument("--labels", metavar="FILE", help="a file with one label for each row")
    group.add_argument("--features", action=Joined, metavar="A,B", help="use only these columns")
    group.add_argument(
        "--ignore", action=Joined, metavar="A,B", help="leave these columns out, in whichever file they are"
    )
    group.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether the files of rows have a header"
    )
    group.add_argument(
        "--queries-header", action=argparse.BooleanOptionalAction, help="the same, for the queries alone"
    )
    mark = group.add_mutually_exclusive_group()
    mark.add_argument("--decimal-comma", action="store_const", const=True, help="1,234 is a little over 1")
    mark.add_argument(
        "--decimal-point", dest="decimal_comma", action="store_const", const=False, help="1.234 is a little over 1"
    )
    group.add_argument("--verbatim-labels", action="store_true", help="let NA be a label, and a differ from A")


@dataclass(frozen=True, eq=False)
class Dataset:
    """The training data, and the account of each file that it came from."""

    samples: Samples
    training: Training
    label_name: str | None
    readings: dict[str, Reading]

    @cached_property
    def _spellings(self) -> dict[object, list[str]]:
        spellings: dict[object, list[str]] = {}
        for label in self.training.classes.tolist():
            for key in {cells.label_key(label), cells.label_key(cells.as_text(label))}:
                spellings.setdefault(key, []).append(label)
        return spellings

    def class_named(self, cell: str) -> str | None:
        """Give the class that a cell of another file means."""
        matches = self._spellings.get(cells.label_key(cell), [])
        return matches[0] if len(matches) == 1 else cells.tidy(cell) if cells.tidy(cell) in matches else None


def read_training(path: str, arguments: argparse.Namespace) -> Dataset:
    """Read the training rows, and their labels if the flags say where those are."""
    samples = read_samples(path, arguments.label, arguments)
    readings = {"train": samples.reading}
    names = samples.names or [f"number {column + 1}" for column in samples.features]
    if arguments.label is None and arguments.labels is None:
        return Dataset(samples, replace(Training.unlabelled(samples.rows), names=names), None, readings)
    if samples.label is None:
        readings["labels"] = _label_file(arguments.labels, len(samples.rows))
        require_same_order(readings["labels"], samples.reading)
    labelled = readings.get("labels", readings["train"])
    sheet, [column] = labelled.sheet, labelled.used["labels"]
    training = Training(samples.rows, *_classes(sheet, column, arguments.verbatim_labels), names)
    return Dataset(samples, training, sheet.header[column] if sheet.header else None, readings)


def _label_file(path: str, count: int) -> Reading:
    # Any text may be a label or a name, so the count decides whether there is a header.
    hints = Hints(
        is_header=lambda row: not is_remark(row[0]),
        is_value=lambda cell: bool(cell.strip()) and not is_remark(cell),
        rows=count,
    )
    sheet = sheets.read(path, hints)
    left_out = unnamed_columns(sheet)
    columns = [column for column in range(sheet.width) if column not in left_out]
    if len(columns) != 1:
        raise InputError(f"{sheet.path} must have one column of labels, but has {len(columns)}")
    require_rows(sheet, count, "labels", f"there are {count} training rows")
    if sheet.is_text:
        _refuse_miscount(sheet, columns[0])
    return Reading(sheet, {"labels": columns}, left_out)


def _refuse_miscount(sheet: Sheet, column: int) -> None:
    """Refuse a file whose count is right only because a label was read as the header, or the header as a label."""
    first, *others = map(cells.tidy, sheet.text(column))
    if sheet.header:
        name = sheet.header[column]
        # pandas names a lone column 0.
        if sheet.width == 1 and name != "0" and (name in (first, *others) or cells.is_number(name)):
            raise InputError(
                f"{sheet.path}, line {sheet.header_line} is {name!r:.40}, which looks like a label, and then there is "
                "one too many. If it is a header, give it another name"
            )
    elif others and first not in others:
        is_word_above_numbers = not cells.is_number(first) and all(map(cells.is_number, set(others)))
        if is_word_above_numbers or cells.name_key(first) in _USUAL_LABEL_NAMES:
            raise InputError(
                f"{sheet.place(0)} is {first!r:.40}, which looks like a header, and then there is one label too few. "
                "If it is a label, put a header above it"
            )


def _classes(sheet: Sheet, column: int, verbatim: bool) -> tuple[Array, Array]:
    """Sort the labels, as numbers if they all are, and give each row's place among them."""
    texts = sheet.text(column)
    spellings: dict[object, str] = {}
    labels = {text: cells.tidy(text) for text in dict.fromkeys(texts)}
    known = set(labels.values())
    for text, label in labels.items():
        twin = spellings.setdefault(label if verbatim else cells.label_key(label), label)
        bare = _STRAY.sub("", unicodedata.normalize("NFKC", label))
        if not verbatim and bare != label and bare and bare in known:
            twin = bare
        if not label or (not verbatim and (cells.is_missing(label) or twin != label)):
            cause = f"which may be the class {twin!r} again" if twin != label else "a missing label"
            remedy = ". Correct it, or pass --verbatim-labels to take it as it is" if label else ""
            raise InputError(
                f"{sheet.place(texts.index(text))}, column {sheet.column_name(column)} "
                f"is {label!r:.40}, {cause}{remedy}"
            )
    classes = sorted(spellings.values())
    if not any(isinstance(cells.label_key(label), str) for label in classes):
        classes.sort(key=cells.number)
    place_of = {label: place for place, label in enumerate(classes)}
    place_of |= {text: place_of[label] for text, label in labels.items()}
    return np.array(classes, dtype=object), np.array([place_of[text] for text in texts])
