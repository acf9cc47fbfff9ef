"""Check that what an implementation returned has the right form. Whether it is true comes later."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..errors import InputError
from ..judging.answers import Answer
from ..judging.quantities import catalogue
from ..judging.quantities.base import Undefined
from ..judging.questions import Question
from .cases import Case, Reply

# What every case asks for, of those that its method has. A small one asks for all.
_MAIN = ("labels", "probabilities", "log_probabilities", "indices", "distances", "values")


class Malformed(Exception):
    """A reply cannot be read as answers to its case."""


def required(method: str, is_classifier: bool) -> str:
    """Name the answer that a reply must have."""
    return "labels" if is_classifier else "indices" if method == "neighbours" else "values"


def wanted(case: Case, ignored: Collection[str]) -> list[str]:
    """Name the quantities to ask for."""
    names = catalogue.names() if case.is_small else _MAIN
    left_out = {*ignored, *["log_probabilities"] * (case.is_one_of_many or case.is_experiment)}
    return [name for name in names if name not in left_out]


@dataclass(frozen=True)
class Reading:
    """A reply's answers; what is wrong with each that is misshapen; and what is not judged, with the reason."""

    answers: dict[str, Answer] = field(default_factory=dict)
    misshapen: dict[str, str] = field(default_factory=dict)
    not_judged: list[str] = field(default_factory=list)


def read(reply: Reply, case: Case, question: Question, ignored: Collection[str]) -> Reading:
    """Join the batches, and read each quantity."""
    quantities, reading = catalogue.quantities_of(question), Reading()
    needed = required(case.method, case.y is not None)
    if needed not in ignored and any(part.get(needed) is None for part in reply.parts):
        raise Malformed(f'there are no "{needed}"')
    for name in wanted(case, ignored):
        if name in quantities and all(part.get(name) is not None for part in reply.parts):
            try:
                values = _joined(reply.parts, name, quantities[name].is_per_query)
                reading.answers[name] = quantities[name].read(values, question)
                reading.not_judged.extend(filter(None, [reading.answers[name].left_out]))
            except Undefined as error:
                reading.not_judged.append(f"{name} ({error})")
            except InputError as error:
                if name == needed:
                    raise Malformed(error) from None
                reading.misshapen[name] = str(error)
    return reading


def _joined(parts: Sequence[Mapping[str, Any]], name: str, is_per_query: bool) -> Any:
    if len(parts) == 1 or not is_per_query:
        return _numbers(parts[-1][name], name)
    try:
        arrays = [np.asarray(_numbers(part[name], name), dtype=object if name == "labels" else None) for part in parts]
        return np.concatenate([np.atleast_1d(array) for array in arrays])
    except ValueError as error:
        raise InputError(f"the batches of {name} do not fit together: {error}") from None


def _numbers(values: Any, name: str) -> Any:
    """Read the words by which JSON spells infinities and NaN, and its null."""
    if name == "labels" or not isinstance(values, list):
        return values
    try:
        return np.array(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be real numbers ({str(error)[:100]})") from None
