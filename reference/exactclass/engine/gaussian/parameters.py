"""The means, covariances and priors of a model, and what follows from them at any precision."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...exact.ieee import quietly, times_power_of_two
from ...exact.number import Array, Number, joined
from ...exact.rational import Rational
from ...exact.table import Table, blocks
from ...formulas import discriminants, distances
from ...formulas.protocol import Covariance as Invertible
from ..balls import EXACT, FLOAT, Ball, FloatBall, Precision, enclose
from ..frames import Frame, medians, typical_exponent
from ..memo import memoised
from . import filters
from .covariance import Covariance
from .moments import Sample
from .whitener import Whitener, accuracy, working_bits

# A pass over the queries to scale or shift them is not worth it for a gain of this many bits or fewer.
_NEGLIGIBLE_BITS = 3
# So many whitened features, of several classes if they are narrow, are taken for so many queries at once.
_FEATURES_AT_ONCE, _QUERIES_AT_ONCE = 2**8, 2**8


class Gaussians:
    """A mean and a prior for each class, and covariances: one for all classes, or stacks with one for each.

    The means are exact columns, or those of samples. Balls work in a `frame` about the data, and exact numbers do not.
    """

    @quietly
    def __init__(
        self, means: Rational | Sequence[Sample], covariances: Sequence[Covariance], priors: Rational | None = None
    ) -> None:
        self._means, self.covariances = means, covariances
        self.width = covariances[0].exponents.shape[1]
        self.class_count = means.shape[1] if isinstance(means, Rational) else sum(len(each.counts) for each in means)
        self.priors = priors or equal_priors(self.class_count)
        self._members = [(each, index) for each in covariances for index in range(each.source.stack_size)]
        self.is_shared = len(self._members) < self.class_count
        self.frame = self._frame()

    def _frame(self) -> Frame:
        """Take the origin at a central row, and scale the features to about unit variance."""
        if isinstance(self._means, Rational):
            centres = rows = np.nan_to_num(self._means.nearest().T)
        else:
            centres, rows = np.vstack([each.centres for each in self._means]), self._means[0].rows.sample()
        exponents = medians(np.concatenate([each.exponents for each in self.covariances]))
        # A median, feature by feature, may be far from data that lie near a plane. So the row nearest to it is taken.
        origin = rows[abs(times_power_of_two(rows - medians(centres), exponents.T)).sum(axis=1).argmin()]
        # A covariance that is given, such as the identity, need not be in proportion to the data.
        if abs(further := typical_exponent(times_power_of_two(rows - origin, exponents.T))) > 4 * _NEGLIGIBLE_BITS:
            exponents = exponents + further
        # Across such a plane, 0 may be far even though it is near in every feature.
        is_thin = self.is_shared and self.covariances[0].whitener(FLOAT).lost_bits() > 2 * _NEGLIGIBLE_BITS
        is_far = is_thin or np.mean(times_power_of_two(origin, exponents.T) ** 2) > 4**_NEGLIGIBLE_BITS
        return Frame(origin[:, None] * is_far, exponents * (abs(exponents).max() > _NEGLIGIBLE_BITS))

    @cached_property
    def means(self) -> Rational:
        """The exact means, as columns."""
        means = self._means
        return means if isinstance(means, Rational) else joined([each.exact_means for each in means], axis=-1)

    def means_in(self, frame: Frame, bits: int) -> Ball:
        if bits > FLOAT or isinstance(self._means, Rational):
            return enclose(frame.of_exact(self.means), bits)
        return enclose(joined([each.means(frame, bits) for each in self._means], axis=-1), bits)

    def covariance_of(self, k: int) -> tuple[Covariance, int]:
        """Give the stack that holds a class's covariance, and its place there."""
        return self._members[0 if self.is_shared else k]

    def exact_covariance(self, k: int) -> Invertible[Number]:
        covariance, index = self.covariance_of(k)
        return covariance.exact(index)

    @memoised
    def working_bits(self, bits: Precision) -> int:
        return working_bits(bits, [each.whitener(FLOAT) for each in self.covariances])

    def whitener(self, covariance: Covariance, frame: Frame, bits: Precision) -> Whitener:
        """Give a whitener for vectors in a frame. Its balls have at least the given precision."""
        own = covariance.whitener(accuracy(bits, self.width))
        return own.at(max(own.bits, int(bits))).for_vectors_times(frame.exponents - covariance.exponents)

    @memoised
    def log_dets(self, bits: Precision) -> Ball:
        """Give a column with the log-determinant of each class's covariance."""
        return enclose(
            joined([each.log_det(accuracy(bits, self.width))[:, 0] for each in self.covariances], axis=0), bits
        )

    @memoised
    def log_priors(self, bits: Precision) -> Ball:
        return enclose(self.priors, bits).log()

    def coefficients(self, frame: Frame, bits: Precision) -> tuple[Ball, Ball]:
        """Give LDA's weights for points in a frame, as columns, and a row of offsets."""
        solver = self.covariances[0].solver(bits, frame.exponents)
        return discriminants.lda_coefficients(
            self.means_in(frame, solver.bits), solver, enclose(self.priors.T, solver.bits)
        )

    def squared_distances(self, queries: Table, bits: Precision, classes: Array) -> Number:
        """Give a row of squared Mahalanobis distances for each of some classes."""
        if bits == EXACT:
            x: Number = queries.exact()
            rows = [distances.squared_mahalanobis(x, self.means.column(k), self.exact_covariance(k)) for k in classes]
            return joined(rows, axis=0)
        measure = self._filtered if bits <= FLOAT and not self.is_shared else self._refined
        size = (
            _QUERIES_AT_ONCE
            * (4 if bits <= FLOAT else 1)
            * max(_FEATURES_AT_ONCE // (self.class_count * self.width), 1)
        )
        whole = joined([measure(queries[block], bits) for block in blocks(len(queries), size)], axis=-1)
        return enclose(whole if len(classes) == self.class_count else whole[classes], bits)

    @memoised
    def _lots(self, bits: Precision) -> list[tuple[Whitener, list[Ball]]]:
        """Give for a few classes at a time their whitener, and the images of their means.

        A squared distance is that between the image of a query and that of a mean.
        """
        working, lots, first = self.working_bits(bits), [], 0
        whiteners = [self.whitener(each, self.frame, bits) for each in self.covariances]
        means = self.means_in(self.frame, max(each.bits for each in whiteners)).T[:, :, None]
        for whitener in whiteners:
            count = self.class_count if self.is_shared else whitener.parts[0].shape[0]
            shared = whitener.at(working)
            for classes in blocks(count, _FEATURES_AT_ONCE // self.width):
                own = whitener if self.is_shared else whitener[classes]
                centres = [enclose(each, working) for each in own.images(means[first:][classes])]
                lots.append((shared if self.is_shared else shared[classes], centres))
            first += count
        return lots

    @cached_property
    def _filters(self) -> list[tuple[Whitener, list[filters.Affine]]]:
        return [(whitener, _affine_maps(whitener, centres)) for whitener, centres in self._lots(FLOAT)]

    def _filtered(self, queries: Table, _: Precision) -> Ball:
        points = self.frame.vectors(queries)
        rows = [
            each.squared_distances([filters.squared_lengths(f, points) for f in maps]) for each, maps in self._filters
        ]
        return joined(rows, axis=0)[:, 0]

    def _refined(self, queries: Table, bits: Precision) -> Ball:
        working, rows, images = self.working_bits(bits), [], list[Ball]()
        x = enclose(self.frame.columns(queries, working), working)
        for whitener, centres in self._lots(bits):
            images = images if images and self.is_shared else whitener.images(x)
            rows.append(whitener.squared_distances(list(map(distances.squared_euclidean, images, centres))))
        return joined(rows, axis=0)[:, 0]

    def at_means(self, queries: Table) -> Array:
        """Mark, with a row for each class, the queries that are exactly its mean."""
        nearest = self.means.T.nearest()
        marks = np.array([np.equal(queries.floats, mean, signature="dd->?").all(axis=1) for mean in nearest])
        if marks.any():
            classes, rows = np.nonzero(marks)
            marks[classes, rows] = (queries[rows].exact() - self.means[:, classes]).zeros().all(axis=0)
        return marks


def _affine_maps(whitener: Whitener, centres: list[Ball]) -> list[filters.Affine]:
    """Give the maps from x to its images less those of the means."""
    return [
        filters.Affine.of(FloatBall.of(part), -FloatBall.of(centre), is_diagonal=part is whitener.scales)
        for part, centre in zip(whitener.parts, centres, strict=True)
    ]


def equal_priors(count: int) -> Rational:
    return Rational(np.ones((count, 1), dtype=object), count)
