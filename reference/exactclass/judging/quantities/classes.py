"""Answers that have one column for each class."""

import re
from typing import Any, ClassVar, TypeVar

import numpy as np

from ...errors import InputError
from ...exact.number import Array
from ..answers import Answers, column_names, shaped
from ..derived import Second
from ..precision import Precision
from ..questions import ModelQuestion
from ..truth import ModelTruth, TrueValues
from .base import Values

_Asked = TypeVar("_Asked", bound=ModelQuestion[ModelTruth])
# What data frames put before a class's name: p_setosa, prob1, .pred_a, P(a), X1.
_PREFIX = re.compile(r"(log[ ._]?)?(probability|posterior|proba|prob|score|class|\.pred|p|x)[ ._(=]?", re.I)


class ClassColumns(Values[_Asked]):
    """One column for each class, by name in a data frame. With two classes, one column stands for the second."""

    class_axis: ClassVar[int | None] = 1

    def arranged(self, values: Any, question: _Asked) -> Array:
        count, classes = len(question.queries), question.classes.tolist()
        lone = [(count,), (count, 1)] if len(classes) == 2 else []
        array = shaped(values, self.name, [(count, len(classes)), *lone], ", one column for each class")
        array, headers = array.reshape(count, -1), column_names(values)
        order = [_class_named(header, classes) for header in headers]
        if array.shape[1] < len(classes):
            if order == [0] and not hasattr(headers[0], "__index__"):
                first, second = classes
                raise InputError(
                    f"{self.name} is named for the class {first!r}, but a lone column stands for {second!r}"
                )
            return array
        if set(order) == set(range(len(classes))):
            return array[:, np.argsort(order)]
        if headers not in ([], list(range(len(classes)))):
            raise InputError(
                f"{self.name} has the columns {headers[:20]}, which do not name the classes {classes[:20]}"
            )
        return array

    def in_their_form(self, question: _Asked, answers: Answers, precision: Precision) -> TrueValues:
        return in_given_columns(self.true_values(question), answers[self.name].values)

    def column_label(self, question: _Asked, theirs: Array, index: tuple[int, ...]) -> object:
        return question.classes.tolist()[index[0] - theirs.shape[1]]


def _class_named(header: Any, classes: list[Any]) -> int:
    spelled, bare = [str(label) for label in classes], _PREFIX.sub("", str(header), count=1).removesuffix(")")
    if header in classes:
        return classes.index(header)
    return next((spelled.index(text) for text in (str(header), bare) if text in spelled), -1)


def in_given_columns(true: TrueValues, theirs: Array) -> TrueValues:
    return true if theirs.shape[1] == true.shape[1] else Second(true, axis=1)


def given_columns(full: Array, theirs: Array) -> Array:
    """Keep the last column alone, if that is all that they gave."""
    return full[:, -theirs.shape[1] :]


def both_columns(shares: Array, class_count: int) -> Array:
    """Add the first class's share to a lone column."""
    return shares if shares.shape[1] == class_count else np.hstack([1 - shares, shares])
