"""What a filter lets through."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...exact.number import Array
from ..groups import Groups, stable_order


@dataclass(frozen=True, eq=False)
class Candidates:
    """A list of pairs of a query and a row.

    It includes each row that is no further from the query than its k-th nearest. The value that the metric compares,
    as the embedding scales and shifts it, lies from `lower` to `upper`. Neither is NaN.
    """

    query: Array
    row: Array
    lower: Array
    upper: Array

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns = zip(*((part.query, part.row, part.lower, part.upper) for part in parts), strict=True)
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.query)

    def __getitem__(self, positions: Array) -> Self:
        return type(self)(*(each.take(positions) for each in (self.query, self.row, self.lower, self.upper)))

    def where(self, is_kept: Array) -> Self:
        return self if is_kept.all() else self[np.flatnonzero(is_kept)]

    def numbered(self, numbers: Array) -> Self:
        """Call query i by the i-th of these numbers."""
        return replace(self, query=numbers.take(self.query))

    def by_query(self) -> Self:
        """Bring the pairs of each query together."""
        return self[stable_order(self.query)]

    def cut_offs(self, k: int, query_count: int) -> Array:
        """Give each query's k-th least upper bound, or ∞ if it has fewer. Its k-th nearest row is no further.

        The pairs of each query must be together.
        """
        queries = Groups(self.query, query_count)
        return np.where(queries.sizes >= k, queries.kth_smallest(self.upper, k) if len(self) else 0, np.inf)

    def within(self, cut_offs: Array) -> Self:
        return self.where(self.lower <= cut_offs.take(self.query))
