"""What every quantity states, and what those that are arrays of numbers share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from ...errors import InputError
from ...exact.ieee import quietly
from ...exact.number import Array
from ..allowances import Allowance
from ..answers import Answer, Answers, shaped
from ..precision import Precision
from ..questions import Question
from ..truth import TrueValues
from ..values import Target, Wording, compare_values, nearest_floats, with_last_rounding
from ..verdicts import Comparison, Standard

Asked = TypeVar("Asked", bound=Question)


class Undefined(InputError):
    """A quantity has no value on this input, so whatever was answered for it cannot be judged."""


class Quantity(ABC, Generic[Asked]):
    """One thing that can be judged.

    Attributes
    ----------
    name
        Its keyword in `judge`, and its key in the protocol and the vectors.
    noun
        What one answer is called.
    decisions
        What its answers are called, if they are decisions and not values.
    methods, attributes
        Where a fitted estimator keeps it: in the result of a method of the queries, or in an attribute.
    part
        Which part of the method's result it is, if that is a pair.
    class_axis
        The axis along which it follows the classes, if any.
    follows
        Other quantities among which it is a relation, if it is no answer of its own.
    """

    name: ClassVar[str]
    noun: ClassVar[str]
    decisions: ClassVar[str] = ""
    methods: ClassVar[Sequence[str]] = ()
    attributes: ClassVar[Sequence[str]] = ()
    part: ClassVar[int | None] = None
    class_axis: ClassVar[int | None] = None
    follows: ClassVar[Sequence[str]] = ()

    @abstractmethod
    def applies(self, question: Question) -> bool: ...

    @property
    def is_per_query(self) -> bool:
        return not self.attributes

    def conventions(self, question: Asked) -> list[str]:
        """Name the conventions that it depends on."""
        return []

    def reordered(self, values: Array, order: Array) -> Array | None:
        """Put answers that follow another order of the classes into the sorted one. Give None if that loses them."""
        axis = self.class_axis or 0
        if values.ndim > axis and values.shape[axis] == len(order):
            return values.take(order, axis)
        return self.of_other_class(values) if len(order) == 2 and values.dtype.kind in "fiO" else values

    def of_other_class(self, values: Array) -> Array | None:
        """Turn a lone column or row for one of two classes into that for the other."""
        return values

    @abstractmethod
    def read(self, values: Any, question: Asked) -> Answer:
        """Check the form of someone's answers, or raise `InputError`. NaN is a wrong answer, not bad input."""

    @abstractmethod
    def compare(self, question: Asked, answers: Answers, standard: Standard) -> Comparison: ...

    def expected(self, question: Asked) -> dict[str, Any]:
        """Give the right answers, for the vectors."""
        return {}

    def allowed(self, question: Asked, precision: Precision) -> dict[str, Any]:
        """Give what else passes as rounding, for the vectors."""
        return {}

    def coarseness(self, question: Asked, precision: Precision) -> Array:
        """Give each row's allowance, as a share of the largest error that can pass. Above 1, it says little."""
        return np.zeros(1)


class Values(Quantity[Asked]):
    """An array of numbers, judged entry by entry. `least_size` and `strictness` are those of its `Target`."""

    least_size: ClassVar[float] = 0
    strictness: ClassVar[float] = 1

    @abstractmethod
    def true_values(self, question: Asked) -> TrueValues:
        """Give the truth in our own form."""

    @abstractmethod
    def allowance(self, question: Asked, answers: Answers, precision: Precision, rows: Array, true: Array) -> Allowance:
        """Give the allowance of some rows of the answers, whose rough true values are `true`."""

    def in_their_form(self, question: Asked, answers: Answers, precision: Precision) -> TrueValues:
        """Give the truth in the form of their answers: with their sign or rotation, where those are free."""
        return self.true_values(question)

    def impossible(self, question: Asked, theirs: Array) -> Array | bool:
        """Mark the entries that no rounding can produce, beside NaN."""
        return False

    def measure(self, question: Asked) -> str:
        """Give words for an error as a share of the allowance's scale."""
        return "{} times the true value"

    def column_label(self, question: Asked, theirs: Array, index: tuple[int, ...]) -> object:
        """Name an entry within its row."""
        return index[0] if len(index) == 1 else index or None

    def arranged(self, values: Any, question: Asked) -> Array:
        """Check the shape of someone's numbers, and put them in our order."""
        return shaped(values, self.name, [self.true_values(question).shape])

    def read(self, values: Any, question: Asked) -> Answer:
        return Answer.of_numbers(self.arranged(values, question), self.name)

    @quietly
    def compare(self, question: Asked, answers: Answers, standard: Standard) -> Comparison:
        return self.against(self.in_their_form(question, answers, standard.precision), question, answers, standard)

    def against(
        self, true: TrueValues, question: Asked, answers: Answers, standard: Standard, offset: Array | None = None
    ) -> Comparison:
        """Compare the answers with one form of the truth."""
        answer = answers[self.name]

        def allowance(rows: Array, rough: Array) -> Allowance:
            return self.allowance(question, answers, standard.precision, rows, rough)

        impossible = self.impossible(question, answer.values)
        target = Target(true, allowance, offset, impossible, self.least_size, self.strictness)
        return compare_values(answer, target, standard, standard.tolerance(self.name), self.wording(question, answer))

    def wording(self, question: Asked, answer: Answer) -> Wording:
        def entry(row: int, index: tuple[int, ...]) -> tuple[str, object]:
            label = self.column_label(question, answer.values, index)
            if not self.is_per_query:
                return f"{self.noun}[{', '.join(map(str, (row, *index)))}]", label
            if label is None:
                return self.noun, None
            return f"{self.noun} of {label!r}" if self.class_axis else f"{self.noun} {label}", label

        return Wording(self.noun, self.measure(question), entry)

    @quietly
    def _own_allowance(self, question: Asked, precision: Precision) -> tuple[Array, Array]:
        """Give the allowance of our own answers, and the largest error in them that can pass."""
        true = nearest_floats(self.true_values(question))
        allowance = self.allowance(question, {self.name: Answer(true)}, precision, np.arange(len(true)), true)
        ceiling = np.broadcast_to(allowance.size, true.shape) * self.strictness * precision.coarsest
        return with_last_rounding(allowance.amount, true, precision.unit), ceiling

    def expected(self, question: Asked) -> dict[str, Any]:
        return {self.name: nearest_floats(self.true_values(question))}

    def allowed(self, question: Asked, precision: Precision) -> dict[str, Any]:
        return {
            "allowances" if self.name == "values" else self.name: np.fmin(*self._own_allowance(question, precision))
        }

    @quietly
    def coarseness(self, question: Asked, precision: Precision) -> Array:
        allowance, ceiling = self._own_allowance(question, precision)
        return np.asarray(np.nan_to_num(allowance / ceiling, posinf=np.inf).reshape(len(allowance), -1).max(axis=1))


class UpToAnOffset(Values[Asked]):
    """Values for each class, to all of which the same may be added. With two classes, one value is the difference.

    They are compared as differences from one class's value. They are also right if they are our own values, or are
    within a stated tolerance of those as they stand.
    """

    @abstractmethod
    def differences(self, question: Asked, theirs: Array) -> tuple[TrueValues, Array | None]:
        """Give the true differences in the shape of their answers, and their own value that those are taken from."""

    def of_other_class(self, values: Array) -> Array:
        return -values

    @quietly
    def compare(self, question: Asked, answers: Answers, standard: Standard) -> Comparison:
        theirs, own = answers[self.name].values, self.true_values(question)
        is_whole = theirs.shape == own.shape
        starts_as_ours = is_whole and np.array_equal(theirs[:1], own.enclose(np.arange(1)).mid)
        if starts_as_ours and np.array_equal(theirs, nearest_floats(own)):
            return self.against(own, question, answers, standard)
        differences, offset = self.differences(question, theirs)
        offset = None if offset is None else np.nan_to_num(offset, posinf=0, neginf=0)
        answer = answers[self.name]
        if offset is not None and answer.printed is not None:  # the value that is subtracted was printed too
            answer = replace(answer, printed=answer.printed + self.differences(question, answer.printed)[1])
        relative = self.against(differences, question, {**answers, self.name: answer}, standard, offset)
        if relative.worst.passes or not is_whole or not standard.tolerance(self.name):
            return relative
        as_they_stand = self.against(own, question, answers, standard)
        return min(relative, as_they_stand, key=lambda each: (each.worst, len(each.failing_rows)))
