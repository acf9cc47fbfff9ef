"""Decide what each column of an answers file is. It is judged, or left out for a sure reason, or refused."""

import re
import shlex
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from . import cells
from .class_columns import UNNAMED_QUANTITY, ClassColumn, class_column, in_class_order
from .columns import ignored_columns, is_identifier, named_column, unnamed_columns
from .datasets import Dataset
from .readings import Reading
from .samples import Samples
from .sheets import Sheet

_LABEL = r"(y|class|labels?)"
_PREDICTED = r"(pred|preds|predict|predicted|predictions?|hat|answers?)"
_TRUE = r"(true|truth|ground_?truth|actual|observed|obs|expected|reference|gold)"
# These are matched against a name in lower case, with `_` between its words.
_PREDICTION_NAME = re.compile(rf"_?({_LABEL}_?)?{_PREDICTED}(_?{_LABEL})?")
_TRUTH_NAME = re.compile(rf"({_LABEL}_?)?{_TRUE}(_?{_LABEL})?|y_?test|test_{_LABEL}")
_TRUTH_NAME_BESIDE_PREDICTION = re.compile(r"y|label|target")
_ANSWER_WORDS = {"class", "label", "category", "pred", "predicted", "prediction", "answer", "y"}
# A copy of a feature may be printed with as few as six significant digits, as by %g.
_ERROR_OF_A_COPY = 1e-5


def _words(name: str) -> str:
    return re.sub(r"[ .-]", "_", cells.column_key(name))


def _is_training_name(name: str, dataset: Dataset) -> bool:
    return dataset.label_name is not None and cells.column_key(dataset.label_name) == cells.column_key(name)


def names_labels(name: str, dataset: Dataset) -> bool:
    """Tell whether a name is that of predictions, or of the training labels."""
    return _PREDICTION_NAME.fullmatch(_words(name)) is not None or _is_training_name(name, dataset)


@dataclass(frozen=True, eq=False)
class AnswerColumns:
    """An answers file, and all that can tell what its columns are."""

    sheet: Sheet
    dataset: Dataset
    queries: Samples
    answer: str | None
    ignore: str | None

    def reading(self) -> Reading:
        sheet = self.sheet
        chosen = named_column(sheet, self.answer) if self.answer else None
        left_out = unnamed_columns(sheet) | ignored_columns(sheet, self.ignore, self.dataset.samples.sheet)
        for column, reason in left_out.items():
            if reason == "row names" and column != chosen and self._may_be_labels(column):
                raise InputError(
                    f"{sheet.path}: column {column + 1} has no name, and may hold row names or labels. "
                    f"Pass --answer {column + 1} to judge it, or remove it"
                )
        free = [column for column in range(sheet.width) if column != chosen and column not in left_out]
        if sheet.header:
            left_out |= self._row_names(free) | self._copied_features(free)
            used, others = self._by_name([column for column in free if column not in left_out], chosen, left_out)
            left_out |= others
        else:
            used = self._by_position(free, chosen)
        if not used:
            raise InputError(f"{sheet.path} has no column left to judge: choose the labels with --answer")
        return Reading(sheet, used, left_out)

    @property
    def _classes(self) -> list[str]:
        return list(self.dataset.training.classes.tolist())

    def _name(self, column: int) -> str:
        return self.sheet.header[column] if self.sheet.header else ""

    def _words(self, column: int) -> str:
        return _words(self._name(column))

    def _holds_only_classes(self, column: int) -> bool:
        return all(self.dataset.class_named(text) is not None for text in set(self.sheet.text(column)))

    def _may_be_labels(self, column: int) -> bool:
        """Tell whether a column that passes for row names could as well be labels."""
        texts = self.sheet.text(column)
        return len(texts) > 1 and self._holds_only_classes(column) and not cells.count_up(texts)

    def _row_names(self, columns: list[int]) -> dict[int, str]:
        """Find identifiers. `class_id` is none, nor is an `index` that repeats, as that of the likeliest class does."""
        label_name = cells.column_key(self.dataset.label_name or "class")
        return {
            column: "row names"
            for column in columns
            if is_identifier(self._name(column))
            and _ANSWER_WORDS.union([label_name]).isdisjoint(re.split(r"_|(?=id$)", self._words(column)))
            and len(set(self.sheet.text(column))) == len(self.sheet)
            and not self._may_be_labels(column)
            and self.sheet.width > 1
        }

    def _copied_features(self, columns: list[int]) -> dict[int, str]:
        """Find the queries' own features. The name alone does not tell: R calls probabilities X1 and X2 too."""
        names = self.dataset.samples.names or self.queries.names or ()
        place_of = {cells.column_key(name): place for place, name in enumerate(names)}
        first_row = next(self.sheet.rows([0]))
        places = {
            column: place_of[key]
            for column in columns
            if (key := cells.column_key(self._name(column))) in place_of and cells.is_number(first_row[column])
        }
        if not places:
            return {}
        theirs, ours = self.sheet.floats(list(places)), self.queries.rows.floats[:, list(places.values())]
        are_equal = np.isclose(theirs, ours, rtol=_ERROR_OF_A_COPY, atol=0)
        return {column: "a feature" for place, column in enumerate(places) if are_equal[:, place].all()}

    def _by_name(
        self, columns: list[int], chosen: int | None, left_out: dict[int, str]
    ) -> tuple[dict[str, list[int]], dict[int, str]]:
        quantities = self._quantities(columns, chosen)
        rest = [column for column in columns if not any(column in each for each in quantities.values())]
        label = self._prediction(rest) if chosen is None else chosen
        others = {}
        if label is None:
            is_alone = len(columns) == 1 and "a feature" not in left_out.values()
            label = self._only_candidate(rest, is_alone)
        else:
            others = {column: reason for column in rest if column != label and (reason := self._beside_labels(column))}
        if unknown := [column for column in rest if column != label and column not in others]:
            raise self._unknown(unknown, label)
        used = {quantity: in_class_order(self.sheet, each, self._classes) for quantity, each in quantities.items()}
        return used if label is None else {"labels": [label], **used}, others

    def _quantities(self, columns: list[int], chosen: int | None) -> dict[str, dict[int, ClassColumn]]:
        quantities: dict[str, dict[int, ClassColumn]] = {}
        for column in columns:
            meaning = class_column(self._name(column), self.dataset)
            # pandas calls a lone column of labels 0, and R calls it V1.
            if meaning and (meaning.names_quantity or len(columns) > 1 or chosen is not None):
                quantities.setdefault(meaning.quantity, {})[column] = meaning
        return quantities

    def _prediction(self, columns: list[int]) -> int | None:
        """Find the one column whose name says that it holds predictions."""
        found = [column for column in columns if _PREDICTION_NAME.fullmatch(self._words(column))]
        found = [column for column in found if not self._has_training_name(column)]
        # R's MASS writes its predictions as `class`, beside `posterior.CLASS`.
        if any(name.startswith("posterior.") for name in self.sheet.header or ()):
            found += [column for column in columns if self._name(column) == "class"]
        return found[0] if len(found) == 1 else None

    def _has_training_name(self, column: int) -> bool:
        return _is_training_name(self._name(column), self.dataset)

    def _beside_labels(self, column: int) -> str | None:
        """Give the reason to leave a column out, once the labels to judge are known."""
        words = self._words(column)
        if self._has_training_name(column) or any(
            name.fullmatch(words) for name in (_TRUTH_NAME, _TRUTH_NAME_BESIDE_PREDICTION)
        ):
            return "the true labels"
        if words == "admissible":
            return "the ties that `predict` lists"
        return "other labels than --answer chose" if self.answer and self._holds_only_classes(column) else None

    def _only_candidate(self, columns: list[int], is_alone: bool) -> int | None:
        """Take a column of any name for the labels, if no other could be them and nothing speaks against it."""
        if len(columns) != 1:
            return None
        [column] = columns
        if _TRUTH_NAME.fullmatch(self._words(column)) or (self._has_training_name(column) and not is_alone):
            name = shlex.quote(self._name(column))
            raise InputError(
                f"{self.sheet.path}: column {self.sheet.column_name(column)} may hold the true labels, and not the "
                f"predictions. Pass --answer {name} to judge it, or --ignore {name}"
            )
        return column if self._looks_like_labels(column) else None

    def _looks_like_labels(self, column: int) -> bool:
        texts = set(self.sheet.text(column))
        strangers = [text for text in texts if self.dataset.class_named(text) is None]
        return len(strangers) < len(texts) and not any(map(cells.is_fractional, strangers))

    def _unknown(self, columns: list[int], label: int | None) -> InputError:
        names = list(map(self.sheet.name_or_number, columns))
        choose = "Choose with --answer which holds the labels, name" if label is None else "Name"
        ignore = ",".join(map(self._name, columns))
        example = f" {shlex.quote(ignore)}" if label is not None and len(ignore) < 200 else ""
        return InputError(
            f"{self.sheet.header_place}: it is not clear what is in "
            f"column{'s' * (len(names) > 1)} {cells.listed(names, 8)}. {choose} any probabilities as in "
            f"p_{self._classes[-1]}, and leave out the rest with --ignore{example}"
        )

    def _by_position(self, columns: list[int], chosen: int | None) -> dict[str, list[int]]:
        sheet, count = self.sheet, len(self._classes)
        # Labels repeat, once there are more rows than classes, and so do probabilities that are whole.
        firsts = set(sheet.text(columns[0])) if len(columns) > 1 else set()
        if len(firsts) == len(sheet) > count and not any(map(cells.is_fractional, firsts)):
            raise InputError(f"{sheet.path}: column 1 may be row names. Remove it, or give the file a header")
        label = columns[0] if chosen is None and len(columns) in (1, count + 1) else chosen
        rest = [column for column in columns if column != label]
        if len(rest) not in (0, count):
            raise InputError(
                f"{sheet.path} has {sheet.width} columns and no header. Expected are a label, "
                f"{count} probabilities, or a label and then the probabilities"
            )
        return ({} if label is None else {"labels": [label]}) | ({UNNAMED_QUANTITY: rest} if rest else {})
