"""Arrays of true values, which the engine works out only for the rows and to the accuracy that are asked for."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from ...engine.balls import EXACT, Precision
from ...engine.neighbours.measures import Measure
from ...engine.neighbours.pairs import Pairs
from ...engine.refinement import Rows as Columns
from ...engine.refinement import Values, settle
from ...exact.ieee import quietly
from ...exact.number import Array, Number
from ...exact.rational import Rational


class Enclosure(NamedTuple):
    """Each true value is within `radius` of `mid`."""

    mid: Array
    radius: Array


def around_nearest(floats: Array) -> Enclosure:
    """Enclose values by their nearest floats. One that underflows counts as 0, and one that overflows as infinite."""
    is_plain = np.isfinite(floats) & (floats != 0)
    half_steps = np.maximum(abs(floats) * 2.0**-53, np.finfo(float).smallest_subnormal)
    return Enclosure(floats, np.where(is_plain, half_steps, 0))


class TrueValues(Protocol):
    """An array of real numbers, which are worked out only for the rows that are asked for."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def enclose(self, rows: Array, atol: Array | float = 0, rtol: float = 0) -> Enclosure:
        """Enclose some rows. Each radius is at most atol + rtol·|mid|, or else `mid` is the nearest float.

        So by default every `mid` is the nearest float. An array `atol` has one entry for each of the rows.
        """

    def signs(self, rows: Array, columns: Array, weights: Array, constants: Array) -> Array:
        """Give for each i the exact sign of constants[i] + Σ_j weights[i, j]·values[rows[i], columns[i, j]].

        The weights and constants are `Fraction`s or integers, and columns count along the flattened row.
        """


class Lazy:
    """True values whose best enclosure so far is kept for each row.

    Parameters
    ----------
    nearest
        Gives the nearest floats of some rows.
    picked
        Describes a matrix whose column i holds the entries of row rows[i] at columns[i].
    roughly
        Gives midpoints and radii of some rows, if that is far quicker than rounding them.
    """

    def __init__(
        self,
        shape: tuple[int, ...],
        nearest: Callable[[Array], Array],
        picked: Callable[[Array, Array], Values],
        roughly: Callable[[Array], Enclosure] | None = None,
    ) -> None:
        self.shape, self._nearest, self._picked, self._roughly = shape, nearest, picked, roughly
        self._mid, self._radius = np.empty((2, shape[0], int(np.prod(shape[1:]))))
        self._is_enclosed, self._is_nearest = np.zeros((2, shape[0]), dtype=bool)

    @quietly
    def enclose(self, rows: Array, atol: Array | float = 0, rtol: float = 0) -> Enclosure:
        is_open = ~self._is_nearest[rows]
        if self._roughly and (rtol or np.any(atol)) and is_open.any():
            self._keep(rows[~self._is_enclosed[rows]], self._roughly)
            wanted = np.reshape(atol, (-1, 1)) + rtol * abs(self._mid[rows])
            is_open &= ~((self._radius[rows] <= wanted) & (wanted < np.inf)).all(axis=1)
        self._keep(rows[is_open], lambda missing: around_nearest(self._nearest(missing)))
        self._is_nearest[rows[is_open]] = True
        return Enclosure(*(each[rows].reshape(len(rows), *self.shape[1:]) for each in (self._mid, self._radius)))

    def _keep(self, rows: Array, find: Callable[[Array], Enclosure]) -> None:
        if len(rows):
            self._mid[rows], self._radius[rows] = (each.reshape(len(rows), -1) for each in find(rows))
            self._is_enclosed[rows] = True

    def signs(self, rows: Array, columns: Array, weights: Array, constants: Array) -> Array:
        signs = np.zeros(len(rows), dtype=int)
        if not len(rows):
            return signs
        picked = self._picked(rows, columns)

        def attempt(part: Columns, bits: Precision) -> Array:
            terms = picked.at(part, bits) * Rational.of(weights[part].T)
            lower, upper = (end[0] for end in (terms.total() + Rational.of(constants[None, part])).bounds())
            signs[part] = (lower > 0).astype(int) - (upper < 0)
            return np.asarray((signs[part] != 0) | (bits == EXACT))

        settle(np.ones(len(rows), dtype=bool), attempt, picked.precisions, picked.row_entries)
        return signs


def of_columns(shape: tuple[int, ...], describe: Callable[[Array], Values], has_filter: bool = False) -> TrueValues:
    """Take values that the engine describes with a column for each of some rows."""

    def picked(rows: Array, columns: Array) -> Values:
        whole = describe(rows)

        def evaluate(part: Columns, bits: Precision) -> Number:
            return whole.at(part, bits).picked(columns[part].T)

        return Values((columns.shape[1], len(rows)), evaluate, whole.row_entries, whole.precisions)

    def roughly(rows: Array) -> Enclosure:
        return Enclosure(*(each.T for each in describe(rows).roughly()))

    return Lazy(shape, lambda rows: describe(rows).rounded().T, picked, roughly if has_filter else None)


def of_rationals(floats: Array, exactly: Callable[[], Rational]) -> TrueValues:
    """Take rational values whose nearest floats are known. The exact ones are found only if they are needed."""
    flat = cache(lambda: exactly().rearranged(lambda part: part.reshape(len(floats), -1)))

    def picked(rows: Array, columns: Array) -> Values:
        return Values((columns.shape[1], len(rows)), lambda part, _: flat()[rows[part], columns[part].T], 1, [EXACT])

    return Lazy(floats.shape, floats.__getitem__, picked)


def of_pairs(measure: Measure, pairs: Pairs, count: int, is_root: bool) -> Values:
    """Describe the distances of a list of pairs, with so many of them, one after another, in each column."""
    flat, places = measure.values(pairs, is_root), np.arange(len(pairs)).reshape(-1, count)

    def evaluate(part: Columns, bits: Precision) -> Number:
        return flat.at(places[part].ravel(), bits).rearranged(lambda each: each.reshape(-1, count).T)

    return Values((count, len(places)), evaluate, count * flat.row_entries, flat.precisions)
