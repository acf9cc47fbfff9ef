"""The value that a metric compares, for given pairs of a query and a row, at any precision.

Each metric of `spec.metrics` has an entry in `MEASURES`. It says how a pair is measured, and which of `embeddings` and
`norms` the filters use.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ...exact.digits import bit_length
from ...exact.number import Array, Entries, Number, joined
from ...exact.rational import Rational
from ...exact.table import Table
from ...formulas import distances
from ...spec import metrics
from ...spec.metrics import METRICS, Metric
from ..balls import EXACT, Ball, Precision, enclose, number
from ..frames import Frame, medians, typical_exponent
from ..gaussian.covariance import Covariance
from ..gaussian.moments import Exact
from ..gaussian.whitener import Whitener, accuracy, working_bits
from ..memo import memoised
from ..refinement import FIRST, PRECISIONS, Rows, Scaled, Values, scaled
from .embeddings import Directions, Embedding, Whitened
from .norms import CHEBYSHEV, EUCLIDEAN, MANHATTAN, Norm
from .pairs import Block, Pairs


class Measure(ABC):
    """A metric, for some training rows.

    Attributes
    ----------
    exponent
        `compared` gives 2^exponent times the true values, which brings typical ones to a moderate size. It is even.
    to_order, to_round
        The precisions that are worth trying to put values in order, and to round them.
    """

    exponent = 0
    to_order: Sequence[Precision] = PRECISIONS
    to_round: Sequence[Precision] = PRECISIONS

    def __init__(self, metric: Metric, rows: Table) -> None:
        self.metric, self._top, self._unit = metric, rows.top, typical_exponent(rows.sample())

    @abstractmethod
    def embedding(self, rows: Table) -> Embedding:
        """Prepare the rows for the filters."""

    @abstractmethod
    def compared(self, pairs: Pairs, bits: Precision) -> Number:
        """Give the values that the metric compares, as a row."""

    def keys(self, pairs: Pairs, bits: Precision) -> Entries:
        """Give numbers that are in the same order as those, among the pairs of one query."""
        return self.compared(pairs, bits)

    def are_zero(self, pairs: Pairs) -> Array:
        """Mark the pairs at distance exactly 0, if the metric is never negative."""
        return pairs.are_equal()

    def values(self, pairs: Pairs, is_root: bool) -> Values:
        """Describe the distances, or unless `is_root` the values that are compared."""

        def evaluate(chosen: Rows, bits: Precision) -> Number | Scaled:
            compared = self.compared(pairs[chosen], bits)
            if not (is_root and self.metric.is_squared):
                return scaled(compared, -self.exponent)
            return scaled(distances.distance(compared), -self.exponent // 2)

        zeros = None if self.metric.can_be_negative else lambda chosen: pairs[chosen].are_equal()[None]
        return Values((1, len(pairs)), evaluate, entries_of_a_pair(pairs), self.to_round, zeros)

    def _digits(self, table: Table) -> Exact:
        return table.digits(self._top)


def entries_of_a_pair(pairs: Pairs) -> int:
    """Say how much room a pair takes. Fractions go a few at a time, as their common denominator may grow with them."""
    has_fractions = any(isinstance(each.source, np.ndarray) for each in (pairs.queries, pairs.rows))
    return 8 * pairs.rows.width if has_fractions else 1


class _Polynomial(Measure):
    """A metric that takes only sums, products, sizes and maxima. Digits give its exact value as soon as balls would."""

    to_order, to_round = (EXACT,), (FIRST, EXACT)

    def __init__(
        self, metric: Metric, rows: Table, formula: Callable[[Block[Exact]], Exact], norm: Norm | None, degree: int
    ) -> None:
        super().__init__(metric, rows)
        self._formula, self._norm, self._is_of_products = formula, norm, degree == 2
        self.exponent = 2 * (degree * self._unit // 2)

    def embedding(self, rows: Table) -> Embedding:
        return Embedding(rows, self._norm)

    def keys(self, pairs: Pairs, bits: Precision) -> Exact:
        return pairs.measured(self._digits, self._formula, self._is_of_products)

    def compared(self, pairs: Pairs, bits: Precision) -> Number:
        return number(self.keys(pairs, EXACT).scaled(self.exponent), bits)


class _Cosine(Measure):
    """Cosine distance, from three exact inner products."""

    to_order = (FIRST, EXACT)

    def embedding(self, rows: Table) -> Embedding:
        return Directions(rows)

    def _products(self, pairs: Pairs) -> list[Exact]:
        """Give xᵀx, xᵀz and zᵀz."""

        def formula(block: Block[Exact]) -> Exact:
            x_squared, z_squared = block.squares()
            return joined([x_squared, block.products(), z_squared], axis=0)

        products = pairs.measured(self._digits, formula).scaled(2 * self._unit)
        return [products[row : row + 1] for row in range(3)]

    def compared(self, pairs: Pairs, bits: Precision) -> Number:
        return distances.cosine_from_products(*(number(each, bits) for each in self._products(pairs)))

    def keys(self, pairs: Pairs, bits: Precision) -> Entries:
        """One query's distances are in the order of the fractions −xᵀz·|xᵀz|/zᵀz, which need no roots.

        Two of those that differ, and whose denominators are below 2^n, differ by over 2^-2n. So after multiplying by
        2^2n, their floors differ too.
        """
        if bits != EXACT:
            return self.compared(pairs, bits)
        products, squares = (Rational.of(each).numerators for each in self._products(pairs)[1:])
        return Rational((-products * abs(products) << 2 * bit_length(squares)) // squares)

    def are_zero(self, pairs: Pairs) -> Array:
        """Two vectors point the same way just when xᵀz is positive, and its square is xᵀx·zᵀz."""
        x_squared, product, z_squared = self._products(pairs)
        return np.asarray((product * abs(product) - x_squared * z_squared).zeros()[0])


class Mahalanobis(Measure):
    """Mahalanobis distance: on balls between whitened points, and exactly by a solve."""

    def __init__(self, covariance: Covariance, rows: Table) -> None:
        super().__init__(metrics.mahalanobis(covariance.exact(0)), rows)
        # The rows need not be in proportion to the covariance, so they get a further scale.
        sample, units = rows.sample(), covariance.exponents[0]
        origin = medians(sample)
        sizes = np.where(sample != origin, np.frexp(sample - origin)[1] + units.T, -np.inf).max(axis=1)
        further = -int(medians(sizes[sizes > -np.inf])) if (sizes > -np.inf).any() else 0
        self.covariance, self.frame, self.exponent = covariance, Frame(origin[:, None], units + further), 2 * further

    def embedding(self, rows: Table) -> Embedding:
        return Whitened(rows, self.covariance, self.frame)

    def compared(self, pairs: Pairs, bits: Precision) -> Number:
        if bits == EXACT:
            return pairs.measured(Table.exact, lambda block: block.each(self._exactly), False).scaled(self.exponent)
        whitener = self._whitener(bits)

        def whitened(table: Table) -> Ball:
            return whitener.images(enclose(self.frame.columns(table, whitener.bits), whitener.bits))[0]

        return enclose(whitener.squared_distances([pairs.measured(whitened, Block.squared_distances)]), bits)

    def _exactly(self, x: Rational, z: Rational) -> Rational:
        return Rational.of(self.metric.compared(x, z))

    @memoised
    def _whitener(self, bits: Precision) -> Whitener:
        whitener = self.covariance.whitener(accuracy(bits, len(self.frame.origin)))
        return whitener[0].at(working_bits(bits, [whitener]))


# For a polynomial metric: its formula, the norm that the filters take for it, and the power of the data that it is.
MEASURES: dict[str, Callable[[Metric, Table], Measure]] = {
    "euclidean": partial(_Polynomial, formula=Block.squared_distances, norm=EUCLIDEAN, degree=2),
    "manhattan": partial(_Polynomial, formula=lambda block: block.each(distances.manhattan), norm=MANHATTAN, degree=1),
    "chebyshev": partial(_Polynomial, formula=lambda block: block.each(distances.chebyshev), norm=CHEBYSHEV, degree=1),
    "inner-product": partial(_Polynomial, formula=lambda block: -block.products(), norm=None, degree=2),
    "cosine": _Cosine,
}


def measure_for(metric: str | Covariance, rows: Table) -> Measure:
    """Take the name of a metric, or a covariance for Mahalanobis distance."""
    return MEASURES[metric](METRICS[metric], rows) if isinstance(metric, str) else Mahalanobis(metric, rows)
