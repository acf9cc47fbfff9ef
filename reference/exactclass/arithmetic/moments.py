"""A data matrix that is known by its sums and products: all that means and scatters need of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any, Self

import numpy as np

from ..progress import steps
from .ball import Ball, above
from .entries import Array, stacked
from .floats import SMALLEST, UNIT, gamma
from .rational import Rational
from .table import Table

# 2^11 products of two 21-bit integers add up exactly in a float.
_CHUNK_ROWS = 2**11
_SLICE_BITS = 21
# So many such sums fit in an int64.
_SUMS_IN_INT64 = 2**10


@dataclass(frozen=True, eq=False)
class Moments:
    """Samples in groups, as X = D + (the centre of each sample's group).

    Attributes
    ----------
    centres, sums, counts
        One column for each group: its centre, the sum of its columns of D, and their number.
    products
        DDᵀ, if it was asked for.
    """

    centres: Any
    sums: Any
    counts: Any
    products: Any

    def total_across(self) -> Any:
        """Add up the samples of each group."""
        return self.sums + self.centres * self.counts

    def __sub__(self, centres: Any) -> Self:
        return replace(self, centres=self.centres - centres)

    @property
    def T(self) -> "_Transposed":
        return _Transposed(self)

    def __matmul__(self, other: "_Transposed") -> Any:
        """Multiply out XXᵀ = DDᵀ + Σ(scᵀ + csᵀ + Nccᵀ) over the groups."""
        if other.moments is not self:
            return NotImplemented
        half = (self.sums + self.centres * self.counts / 2) @ self.centres.T
        return self.products + (half + half.T)


@dataclass(frozen=True)
class _Transposed:
    moments: Moments


def _chunks(table: Table) -> Iterator[Table]:
    return (table[start : start + _CHUNK_ROWS] for start in range(0, len(table), _CHUNK_ROWS))


def typical_row(table: Table) -> Array:
    """Pick a point amid the rows, as a column. It is a median, so outliers do not move it."""
    sample = table.floats[:: len(table) // 32 + 1]
    return np.asarray(np.nan_to_num(np.sort(sample, axis=0)[len(sample) // 2].astype(np.float64))[:, None])


def float_moments(groups: Sequence[Table], with_products: bool) -> Moments:
    """Enclose the moments in balls, about a typical row of each group."""
    width, counts = groups[0].width, np.array([[len(group) for group in groups]], dtype=np.float64)
    centres = np.hstack([typical_row(group) for group in groups])
    sums, products = np.zeros(centres.shape), np.zeros((width, width) if with_products else width)
    ones, chunks = np.ones(_CHUNK_ROWS), 0
    for index, group in enumerate(groups):
        for chunk in _chunks(group):
            shifted = np.subtract(chunk.floats, centres[:, index], dtype=np.float64)
            sums[:, index] += ones[: len(chunk)] @ shifted
            products += shifted.T @ shifted if with_products else np.einsum("ij,ij->j", shifted, shifted)
            chunks += 1

    # Feature i of the computed D is a vector no longer than ℓ_i, and within ε_i of the true one: by
    # the subtraction's rounding, and that of the table's floats. Cauchy–Schwarz gives the rest.
    rounding = gamma(min(_CHUNK_ROWS, int(counts.max())) + chunks)
    squares = np.diagonal(products) if with_products else products
    length = above(np.sqrt(squares * (1 + rounding)))[:, None]
    error = gamma(2) * length
    if groups[0].source is not None:
        error += np.sqrt(counts.sum()) * (UNIT * abs(centres).max(axis=1, keepdims=True) + 2 * SMALLEST)
    error = above(error)
    reach = above(rounding * length + error)
    return Moments(
        Ball.of(centres),
        Ball(sums, above(reach * np.sqrt(counts))),
        Ball.of(counts),
        Ball(products, above(reach * length.T + (length + error) * error.T)) if with_products else None,
    )


def exact_moments(groups: Sequence[Table], with_products: bool) -> Moments:
    """Compute the moments exactly, about 0."""
    if groups[0].source is None:
        sums, products = _sliced_moments(groups, with_products)
    else:
        sums, products = _object_moments(groups, with_products)
    counts = Rational.of([len(group) for group in groups])
    return Moments(Rational.of(np.zeros(sums.shape, dtype=np.int64)), sums, counts, products)


def _object_moments(groups: Sequence[Table], with_products: bool) -> tuple[Rational, Rational | None]:
    sums, products = [], Rational.of(0)
    for group in steps(groups, "Exact moments"):
        parts = []
        for chunk in _chunks(group):
            columns = chunk.exact()
            parts.append(columns.T.total())
            if with_products:
                products += columns @ columns.T
        sums.append(reduce(add, parts))
    return stacked(sums).T, products if with_products else None


def _sliced_moments(groups: Sequence[Table], with_products: bool) -> tuple[Rational, Rational | None]:
    """Cut floats into slices of 21 bits, whose sums and products BLAS forms without rounding."""
    largest = np.max([abs(chunk.floats.astype(np.float64)).max(axis=0) for g in groups for chunk in _chunks(g)], 0)
    tops = np.frexp(largest)[1]
    sums, products = [], _LevelSum()
    for group in steps(groups, "Exact moments"):
        group_sum = _LevelSum()
        for chunk in _chunks(group):
            slices = list(_slices(chunk.floats, tops))
            for place, (level, part) in enumerate(slices):
                group_sum.add(level, np.ones((1, len(part))) @ part)
                if with_products:
                    products.add(2 * level, part.T @ part)
                    for earlier_level, earlier in slices[:place]:
                        crossed = earlier.T @ part
                        products.add(level + earlier_level, crossed)
                        products.add(level + earlier_level, crossed.T)
        sums.append(group_sum.value().scaled(tops[None]))
    return stacked(sums).T, products.value().scaled(tops[:, None] + tops) if with_products else None


def _slices(floats: Array, tops: Array) -> Iterator[tuple[int, Array]]:
    """Yield integers below 2^21 such that each column is Σ slice·2^(top − 21·level)."""
    rest, level = floats.astype(np.float64), 1
    while True:
        exponents = tops - np.int32(_SLICE_BITS * level)
        part = np.trunc(np.ldexp(rest, -exponents))
        if level == 1 or part.any():
            yield level, part
            rest -= np.ldexp(part, exponents)
        if not rest.any():
            return
        level += 1


class _LevelSum:
    """Σ integers·2^(−21·level), kept in int64 for as long as that cannot overflow."""

    def __init__(self) -> None:
        self._levels: dict[int, Any] = defaultdict(int)
        self._terms: dict[int, int] = defaultdict(int)
        self._settled = Rational.of(0)

    def add(self, level: int, integers: Array) -> None:
        if self._terms[level] == _SUMS_IN_INT64:
            self.value()
        self._levels[level] += integers.astype(np.int64)
        self._terms[level] += 1

    def value(self) -> Rational:
        for level in sorted(self._levels):
            self._settled += Rational(self._levels[level].astype(object), 1 << _SLICE_BITS * level)
        self._levels.clear()
        self._terms.clear()
        return self._settled
