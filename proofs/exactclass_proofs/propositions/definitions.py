"""What a right answer is, as truths about symbols. Nothing here sorts, or takes a maximum."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

from exactclass.exact.number import Array

from ..solver.scalars import Truth, all_of, iff, implies, scalar


def are_least(values: Iterable[Any]) -> list[Truth]:
    """Say of each value that no other is below it."""
    values = list(map(scalar, values))
    return [all_of(value <= other for other in values) for value in values]


def are_highest(values: Iterable[Any]) -> list[Truth]:
    return are_least(-value for value in values)


def right_lists(distances: Array, n: int) -> dict[Sequence[int], Truth]:
    """Say of each n rows that no row which is left out is nearer than one of them."""
    rows = range(len(distances))
    return {
        chosen: all_of(distances[i] <= distances[j] for i in chosen for j in rows if j not in chosen)
        for chosen in combinations(rows, n)
    }


def agree(marks: Iterable[Any], truths: Iterable[Any]) -> Truth:
    return all_of(iff(*pair) for pair in zip(marks, truths, strict=True))


def each_implies(premises: Iterable[Any], conclusions: Iterable[Any]) -> Truth:
    return all_of(implies(*pair) for pair in zip(premises, conclusions, strict=True))
