"""The sums and the products of the rows of some classes, from which means and scatters follow at any precision.

They are taken in two ways: in floats with an error bound, for the filter, and exactly, for every other precision.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias, TypeVar

import numpy as np

from ...exact.digits import Digits
from ...exact.ieee import quietly
from ...exact.number import Array, Entries, Number, joined
from ...exact.rational import Rational, common_denominator
from ...exact.table import Table, blocks
from ...formulas import estimation
from ...formulas.protocol import dot
from ...progress import steps
from ..balls import FLOAT, FloatBall, Precision, number
from ..balls.floats import SMALLEST, UNIT, gamma
from ..frames import Frame
from ..vectors import Extent, length_from_squares, product_error

Exact: TypeAlias = Digits | Rational
_Kind = TypeVar("_Kind", bound=Entries)
# Fewer rows in a block would make its products thin, and more would round a float sum more often.
_BLOCK_ROWS = 2**10


@dataclass(frozen=True, eq=False)
class _FloatMoments:
    """The moments of the rows, each less the centre of its class, and marks on features in which none differs."""

    sums: FloatBall
    products: FloatBall
    is_flat: Array


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows that are sorted by class, with the number in each class.

    Means are the columns of one matrix. Scatters and variances are a stack: of one matrix if the classes are pooled,
    and otherwise of one for each class.

    Attributes
    ----------
    is_dense
        Whether the products of different features are taken along with the squares.
    weights
        For a single class: a row with a weight for each of its rows. Such a sample is for exact precision only.
    """

    rows: Table
    counts: Array
    is_pooled: bool = True
    is_dense: bool = False
    weights: Rational | None = None

    @property
    def width(self) -> int:
        return self.rows.width

    @property
    def stack_size(self) -> int:
        return 1 if self.is_pooled else len(self.counts)

    @cached_property
    def _ends(self) -> Array:
        return np.append(0, self.counts.cumsum())

    @cached_property
    def class_of_row(self) -> Array:
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def of_classes(self, classes: slice, is_pooled: bool, is_dense: bool) -> Self:
        rows = self.rows[self._ends[classes.start] : self._ends[classes.stop]]
        return type(self)(rows, self.counts[classes], is_pooled, is_dense, self.weights)

    @cached_property
    def class_sizes(self) -> Rational:
        """The number of rows in each class, or their weight, as a row."""
        return Rational.of(self.counts) if self.weights is None else self.weights.total_across()

    def frequencies(self) -> Rational:
        """Give each class's share of the rows, as a column."""
        return estimation.shares(self.class_sizes.T).reduced()

    @cached_property
    def sizes(self) -> Rational:
        """The same for each scatter, as a stack."""
        return self.stacked(self.class_sizes).total_across()

    def stacked(self, columns: _Kind) -> _Kind:
        """Turn a column for each class into a stack, which has the columns that belong to each scatter."""
        return columns[None] if self.is_pooled else columns.T[:, :, None]

    def _blocks(self) -> Iterator[tuple[slice, slice, Array]]:
        """Cut large classes into blocks, and join small ones that are pooled.

        Yield a block's rows, its classes, and a matrix with a 1 for the class of each row.
        """
        first, ends = 0, self._ends.tolist()
        while first < len(self.counts):
            stop = first + 1
            while self.is_pooled and stop < len(self.counts) and ends[stop + 1] - ends[first] <= _BLOCK_ROWS:
                stop += 1
            for start in range(ends[first], ends[stop], _BLOCK_ROWS):
                rows = slice(start, min(start + _BLOCK_ROWS, ends[stop]))
                counts = self.counts[first:stop] if stop > first + 1 else rows.stop - start
                yield rows, slice(first, stop), np.eye(stop - first, dtype=np.int8).repeat(counts, axis=0)
            first = stop

    @cached_property
    def centres(self) -> Array:
        """A finite row for each class: the median of its first, middle and last, which one outlier does not move."""
        picked = self.rows.floats[[self._ends[:-1], self._ends[:-1] + self.counts // 2, self._ends[1:] - 1]]
        return np.asarray(np.nan_to_num(np.sort(picked.astype(np.float64), axis=0)[1]))

    @cached_property
    @quietly
    def _float_moments(self) -> _FloatMoments:
        """Take each row less the centre c of its class, so that a large offset costs no digits.

        Each moment is then a dot product of two features' vectors of differences, or of one with a vector of ones, so
        `product_error` bounds it.
        """
        sums, is_flat = np.zeros(self.centres.shape), np.ones((self.stack_size, self.width), dtype=bool)
        products = np.zeros((self.stack_size, self.width, self.width if self.is_dense else 1))
        longest = block_count = 0
        for rows, classes, members in self._blocks():
            centres = self.centres[classes if members.shape[1] == 1 else self.class_of_row[rows]]
            shifted, scatter = self.rows.floats[rows] - centres, 0 if self.is_pooled else classes.start
            sums[classes] += members.T.astype(np.float64) @ shifted
            products[scatter] += (
                shifted.T @ shifted if self.is_dense else np.einsum("ij,ij->j", shifted, shifted)[:, None]
            )
            # A square may be 0 through underflow.
            squares = products[scatter].diagonal() if self.is_dense else products[scatter, :, 0]
            is_flat[scatter] &= False if squares.all() else ~shifted.any(axis=0)
            longest, block_count = max(longest, len(shifted)), block_count + 1

        terms = longest + block_count  # a term meets the roundings within its block, and then one for each block
        squares = products.diagonal(axis1=1, axis2=2)[..., None] if self.is_dense else products
        counts = self.counts[None, None] if self.is_pooled else self.counts[:, None, None]
        largest = abs(self.centres).max(axis=0)[:, None] if self.is_pooled else abs(self.centres)[:, :, None]
        features = _of_differences(
            squares, terms, counts.sum(axis=-1, keepdims=True), largest, self.rows.source is None
        )
        ones = _of_ones(counts)
        others = Extent(features.length.mT, features.radius.mT) if self.is_dense else features
        sum_errors = product_error(features, ones, gamma(terms))
        return _FloatMoments(
            FloatBall.within(sums.T, sum_errors[0] if self.is_pooled else sum_errors[:, :, 0].T),
            FloatBall.within(products, product_error(features, others, gamma(terms))),
            is_flat[:, :, None],
        )

    @cached_property
    def _kept_exact_moments(self) -> list[tuple[Exact, Exact]]:
        return []

    @quietly
    def _exact_moments(self) -> tuple[Exact, Exact]:
        """Give the sums and the products. Those of separate classes are kept only if they take little memory."""
        if self._kept_exact_moments:
            return self._kept_exact_moments[0]
        if isinstance(self.rows.source, np.ndarray) and self.rows.source.dtype == object:
            common_denominator(entry.as_integer_ratio()[1] for entry in self.rows.source.flat)
        sums, products = dict[int, Exact](), dict[int, Exact]()
        weights = None if self.weights is None else Digits.of_integers(self.weights.numerators)
        for rows, classes, members in steps(list(self._blocks()), "Exact moments"):
            columns = self.rows[rows].digits(self.rows.top)
            weighted = columns if weights is None else columns * weights[:, rows]
            _add_to(sums, classes.start, weighted @ members)
            _add_to(products, 0 if self.is_pooled else classes.start, _products(weighted, columns, self.is_dense)[None])
        moments = joined(list(sums.values()), axis=-1), joined(list(products.values()), axis=0)
        if self.weights is not None:
            moments = (
                Rational.of(moments[0]) / self.weights.denominator,
                Rational.of(moments[1]) / self.weights.denominator,
            )
        if self.is_pooled or len(moments[1].parts()) * moments[1].parts()[0].size <= max(self.rows.floats.size, 2**18):
            self._kept_exact_moments.append(moments)
        return moments

    @cached_property
    def _exact_sums_and_squares(self) -> tuple[Rational, Rational]:
        sums, products = self._exact_moments()
        return Rational.of(sums), Rational.of(products.diagonal() if self.is_dense else products)

    @cached_property
    def exact_means(self) -> Rational:
        return self._exact_sums_and_squares[0] / self.class_sizes

    @cached_property
    def _exact_variances(self) -> Rational:
        sums, squares = self._exact_sums_and_squares
        return squares - self.stacked(self.exact_means * sums).total_across()

    @cached_property
    def constant(self) -> Array:
        """Marks the features that are constant within every class of a scatter, as a stack of columns."""
        is_flat = self._float_moments.is_flat
        # Numbers differ if their floats do, but a float that has overflowed differs from every centre.
        all_vary = not is_flat.any() and np.isfinite(self._float_moments.sums.mid).all()
        if self.weights is None and (self.rows.source is None or all_vary):
            return is_flat
        return self._exact_variances.zeros()

    @cached_property
    def _float_offsets(self) -> FloatBall:
        """The class means less the centres."""
        return self._float_moments.sums / self.counts

    def means(self, frame: Frame, bits: Precision) -> Number:
        if bits > FLOAT:
            return number(frame.of_exact(self.exact_means), bits)
        return frame.of_ball(FloatBall.of(self.centres.T)) + self._float_offsets.scaled(frame.exponents)

    def scatter(self, bits: Precision) -> Number:
        """Give the scatters about the class means."""
        if not self.is_dense:
            return replace(self, is_dense=True).scatter(bits)
        if bits > FLOAT:
            exact_sums, exact_products = self._exact_moments()
            sums, products = number(exact_sums, bits), number(exact_products, bits)
        else:
            sums, products = self._float_moments.sums, self._float_moments.products
        return estimation.scatter_from_moments(products, self.stacked(sums), self.stacked(sums / self.class_sizes))

    def squares(self, bits: Precision) -> Number:
        """Give the diagonals of the scatters, as columns."""
        if bits > FLOAT:
            return number(self._exact_variances, bits)
        products, shifts = self._float_moments.products, self._float_offsets * self._float_moments.sums
        return (products.diagonal() if self.is_dense else products) - self.stacked(shifts).total_across()

    def deviations(self, bits: Precision) -> Iterator[tuple[slice, Number]]:
        """Give the rows less their class means, as blocks of columns."""
        # Taking the centres off first keeps a large offset out of the radii.
        offsets = self._float_offsets if bits <= FLOAT else number(self.exact_means - self.centres.T, bits)
        for rows in blocks(len(self.rows), 2**15 // self.width):
            classes = self.class_of_row[rows]
            yield (
                rows,
                Frame.plain(self.width).columns(self.rows[rows], bits) - self.centres[classes].T - offsets[:, classes],
            )

    def all_deviations(self, bits: Precision) -> Number:
        return joined([block for _, block in self.deviations(bits)], axis=-1)


def _of_differences(squares: Array, terms: int, count: Array, centre: Array, are_exact: bool) -> Extent:
    """Give the extent of a vector a of n = `count` differences x_i − c_i, from the float sum of its squares.

    The subtraction moves an entry by at most u|a_i|. Where the x_i were themselves rounded to floats, that adds
    u|x_i| + η ≤ u|a_i|(1 + u) + u|c_i| + η. With every |c_i| at most the `centre` c, a is within γ₂‖a‖ + (uc + η)√n of
    the true vector, without the last term if the floats are exact.
    """
    length = length_from_squares(squares, terms)
    of_floats = 0.0 if are_exact else (UNIT * centre + 2 * SMALLEST) * np.sqrt(count)
    return Extent.of(length, gamma(2) * length + of_floats)


def _of_ones(count: Array) -> Extent:
    return Extent.of(np.sqrt(count), 0 * count)


def _products(weighted: Exact, columns: Exact, is_dense: bool) -> Exact:
    """Add up the products of all the features, or only their squares."""
    if is_dense:
        return columns.gram() if weighted is columns else weighted @ columns.T
    rows = columns.T
    return dot(rows, rows if weighted is columns else weighted.T).T


def _add_to(totals: dict[int, Exact], key: int, term: Exact) -> None:
    totals[key] = totals[key] + term if key in totals else term
