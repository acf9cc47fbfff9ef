"""Lower bounds on the values between many rows and many queries. `margins` has their lemmas."""

from abc import ABC, abstractmethod
from typing import ClassVar, Literal

import numpy as np

from ...exact.number import Array
from ...exact.table import Table, blocks
from ..balls.floats import SAFETY, gamma
from ..vectors import Extent, Format
from . import margins
from .embeddings import Embedding

_ENTRIES_AT_ONCE = 2**16


class Kernel(ABC):
    """Stores each point as a row of floats, and gives it its part e of the margins.

    Attributes
    ----------
    join
        Makes a pair's margin from its two parts.
    order
        The layout of stored points and of results in which `lower` is fastest.
    """

    join: ClassVar[np.ufunc] = np.add
    order: ClassVar[Literal["C", "F"]] = "C"
    extra_columns: ClassVar[int] = 1

    def __init__(self, embedding: Embedding, form: Format) -> None:
        self.embedding, self.form, self._width = embedding, form, embedding.rows.width
        # The margins are least for an ε near the points' own relative error. Near the origin that is large, so the
        # lower quartile is taken.
        sample = embedding.of_rows(embedding.rows[:: len(embedding.rows) // 32 + 1], form).extent
        self._share = float(np.fmin(np.sort(sample.radius / sample.length)[len(sample.length) // 4], 2.0**-8))

    def stored(self, table: Table, numbers: Array, are_queries: bool) -> tuple[Array, Array]:
        """Give the stored points of the rows with these numbers, and their parts of the margins.

        A point whose margins could overflow, or are unknown, is stored as 0 with e = ∞. Its lower bounds are −∞.
        """
        stored = np.empty((len(numbers), self._width + self.extra_columns), self.form.dtype, self.order)
        parts = np.empty(len(numbers))
        embedded = self.embedding.of_queries if are_queries else self.embedding.of_rows
        for block in blocks(len(numbers), max(_ENTRIES_AT_ONCE // self._width, 64)):
            points = embedded(table[numbers[block]], self.form)
            part, rows = self.part(points.extent), stored[block]
            is_unbounded = ~(self.join(part, part) < self.form.floor**-2)
            rows[:, : self._width] = points.mid
            rows[is_unbounded], part[is_unbounded] = 0, np.inf
            self._complete(rows, part, are_queries)
            parts[block] = part
        return stored, parts

    def part(self, points: Extent) -> Array:
        """Give each point's part of the margins, with room for the roundings in computing it."""
        return self._part(points) * SAFETY

    @abstractmethod
    def _part(self, points: Extent) -> Array: ...

    def _complete(self, stored: Array, parts: Array, are_queries: bool) -> None:
        """Fill in the columns after the coordinates."""
        stored[:, -1] = parts

    def lower(self, rows: Array, queries: Array, out: Array) -> Array:
        """Give the v of the lemmas, with one column for each query."""
        return np.asarray(np.matmul(rows, queries.T, out=out))

    def upper(self, lower: Array, query_parts: Array, row_parts: Array) -> Array:
        """Give upper bounds, in float64. That of an unbounded point, −∞ + ∞, is NaN at first."""
        return np.asarray(np.fmin(margins.upper_end(lower, self.join(query_parts, row_parts)), np.inf))


class Squares(Kernel):
    """Squared Euclidean distance, as ‖x‖² + ‖z‖² − 2xᵀz in one product."""

    extra_columns = 2

    def _part(self, points: Extent) -> Array:
        rounding, distortion = gamma(3 * self._width + 6, self.form.unit), self.embedding.distortion
        return np.asarray(margins.squared_margin(points.length, points.radius, rounding, self._share, distortion))

    def _complete(self, stored: Array, parts: Array, are_queries: bool) -> None:
        coordinates = stored[:, :-2]
        own, other = (-1, -2) if are_queries else (-2, -1)
        stored[:, own], stored[:, other] = np.vecdot(coordinates, coordinates) - parts, 1
        if are_queries:
            coordinates *= -2


class Products(Kernel):
    """The negated inner product. Each margin is in proportion to the lengths of its own two points."""

    join = np.multiply

    def _part(self, points: Extent) -> Array:
        rounding = gamma(self._width + 3, self.form.unit)
        return np.asarray(margins.product_margin(points.length, points.radius, rounding, max(rounding, self._share)))

    def _complete(self, stored: Array, parts: Array, are_queries: bool) -> None:
        super()._complete(stored, parts, are_queries)
        if are_queries:
            stored *= -1


class Differences(Kernel):
    """Manhattan or Chebyshev distance."""

    order = "F"

    def _part(self, points: Extent) -> Array:
        norm = self.embedding.norm
        assert norm
        # Three more roundings cover the conversion of e and its two subtractions.
        rounding = gamma(norm.roundings(self._width) + 3, self.form.unit)
        return np.asarray(margins.norm_margin(points.length, points.radius, rounding, norm.factor(self._width)))

    def lower(self, rows: Array, queries: Array, out: Array) -> Array:
        assert self.embedding.norm
        self.embedding.norm.table(queries.T[:-1], rows.T[:-1], out.T)
        out -= rows[:, -1:]
        out -= queries[:, -1]
        return out


def kernel_for(embedding: Embedding, form: Format) -> Kernel:
    kind = Products if embedding.norm is None else Squares if embedding.norm.is_squared else Differences
    return kind(embedding, form)
