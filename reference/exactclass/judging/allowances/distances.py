"""How far sound float code can be off in the distance between a query x and a row z.

Under a norm, moving the two by δ and δ′ moves their distance by at most ‖δ‖ + ‖δ′‖. A number that does not fit the
precision moves by u times its size; one that does may still be centred first, which moves it by u times its distance
from the centre. Then come a few roundings of the result, and those of a sum of p terms. These mostly add at random, but
equal terms, as in words scaled to length 1, can all be rounded the same way.

Cosines and inner products are sums whose terms add up to at most ‖x‖‖z‖ in size. Expanding a squared distance into
‖x‖² − 2xᵀz + ‖z‖² errs by u‖x‖²/d, and is covered only where that is no more.
"""

from functools import cached_property

import numpy as np

from ...exact.number import Array
from ..precision import Precision
from ..truth import Metric, Rows
from . import SAFETY, Allowance, lengths
from .gaussians import Inverse
from .sums import walk

# The order of the norm that measures how far a point has moved.
_NORMS = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf, "mahalanobis": 2}
_ENTRIES_AT_ONCE = 2**18
# Taking a root halves the gap between two whole numbers, and so needs this many more bits to keep them apart.
_BITS_FOR_A_ROOT = 3
# The spacing of the rows is the distance that all but this share of their pairs exceed.
_SHARE_OF_CLOSE_PAIRS = 1 / 10


def is_norm(metric: Metric) -> bool:
    return metric.name in _NORMS


def has_squares(metric: Metric) -> bool:
    return metric.name in ("euclidean", "mahalanobis")


def measure(metric: Metric, under_a_norm: str) -> str:
    """Give words for an error as a share of its scale."""
    return {"cosine": "{} in the cosine", "inner-product": "{} times ‖x‖‖z‖"}.get(metric.name, under_a_norm)


class DistanceErrors:
    """Allowances for the distances of one metric, none of them squared. `sample` has rows from all over the data."""

    def __init__(self, metric: Metric, precision: Precision, sample: Rows) -> None:
        self._metric, self._precision, self._sample = metric, precision, sample
        self._inverse = Inverse(metric.covariance) if metric.covariance else None
        width = len(metric.origin)
        of_sum = precision.sum_unit * (SAFETY * walk(width) + width / 8)
        if not has_squares(metric):  # a root halves the relative error of the sum
            of_sum *= 2
        self._share = of_sum + 2 / 3 * SAFETY * precision.unit * (1 + (self._inverse.condition if self._inverse else 0))
        if not is_norm(metric):
            self._share += 4 * precision.data_error

    def _scaled(self, rows: Rows) -> Array:
        return np.asarray(np.ldexp(rows.floats, self._metric.exponents, dtype=np.float64))

    def _norms(self, vectors: Array) -> Array:
        """Measure vectors that were scaled, in the data's own unit."""
        if self._inverse:
            return np.asarray(np.sqrt(abs(np.einsum("ij,ij->i", vectors, self._inverse(vectors)))))
        order = _NORMS.get(self._metric.name, 2)
        norms = lengths(vectors) if order == 2 else np.linalg.norm(vectors, order, axis=1)
        return np.asarray(np.ldexp(norms, -self._metric.exponents[0]))

    def of_points(self, rows: Rows) -> Array:
        """Give for each row ‖δ‖ under a norm, or else its own length."""
        step = _ENTRIES_AT_ONCE // rows.width + 1
        parts = (self._of_points(rows[start : start + step]) for start in range(0, len(rows), step))
        return np.concatenate([np.zeros(0), *parts])

    def _of_points(self, rows: Rows) -> Array:
        points, precision = self._scaled(rows), self._precision
        if self._inverse:  # code that whitens first rounds the points as they are
            return SAFETY * precision.data_unit * self._inverse.whitened_size(points)
        if not is_norm(self._metric):
            return self._norms(points)
        moved = precision.unit * abs(points - np.ldexp(self._metric.origin, self._metric.exponents))
        moved += np.where(precision.holds(rows), 0, precision.data_unit * abs(points))
        # The factor 4 turns a typical error of the data into the largest. Dividing by u keeps squares from underflow.
        return 4 * precision.unit * self._norms(moved / precision.unit)

    def allowance(self, distances: Array, of_queries: Array, of_rows: Array) -> Allowance:
        """Give the allowance of some distances, from `of_points` for their two ends."""
        if self._metric.name == "cosine":
            return Allowance(np.full(distances.shape, self._share + 4 * self._precision.unit))
        if self._metric.name == "inner-product":
            return Allowance(self._share * of_queries * of_rows, of_queries * of_rows)
        amount = self._share * abs(distances)
        if is_norm(self._metric):
            # Equal rows are rounded alike. But rows that were cut short need not have been equal before.
            amount += np.where((distances != 0) | (self._precision.data_error > 0), of_queries + of_rows, 0)
        return Allowance(amount, abs(distances))

    @cached_property
    def spacing(self) -> float:
        """A small distance between two different rows. Under the cosine it is an angle, and else in the data's unit."""
        points = self._scaled(self._sample)
        if self._metric.name == "cosine":
            points = points / lengths(points)[:, None]
        steps = np.vstack([points - np.roll(points, shift, axis=0) for shift in (1, 2, 3, 5)])
        sizes = lengths(steps) if self._metric.name == "cosine" else self._norms(steps)
        sizes = np.sort(sizes[sizes > 0])
        return float(sizes[int(_SHARE_OF_CLOSE_PAIRS * len(sizes))]) if len(sizes) else 1.0

    def contrast(self, distances: Array, of_queries: Array) -> Array:
        """Give by how much the distances from a query to two rows differ at most, if those are a spacing apart.

        Where rounding is not far below that, it would explain any list of neighbours.
        """
        if self._metric.name == "cosine":
            # Turning a row by θ, at an angle φ to the query, moves the cosine by up to about θ·sin φ + θ².
            return np.asarray(self.spacing * (self.spacing + np.sqrt(abs(distances * (2 - distances)))))
        if self._metric.name == "inner-product":
            return self.spacing * of_queries
        return np.full(distances.shape, self.spacing)

    def grids(self, rows: Rows) -> Array:
        """Give for each row the largest power of two of which its numbers are multiples, or 0 if they are rounded."""
        fractions, exponents = np.frexp(rows.floats.astype(np.float64))
        whole = np.ldexp(fractions, 53).astype(np.int64)
        lowest_bits = np.where(whole != 0, np.ldexp((whole & -whole).astype(np.float64), exponents - 53), np.inf)
        return np.where(self._precision.holds(rows).all(axis=1), lowest_bits.min(axis=1), 0)

    def are_unrounded(self, distances: Array, scales: Array | float, grids: Array) -> Array:
        """Mark the distances that float code gets exactly, or as the root of an exact square, so that no tie is split.

        Between points on a grid, each term and partial sum is a whole number of grid steps, or of their squares. If
        the sizes of the terms add up to under 2^bits of those, all of them fit.
        """
        bits, name = self._precision.bits, self._metric.name
        if name == "euclidean":
            return np.asarray((distances / grids) ** 2 < 2.0 ** (bits - _BITS_FOR_A_ROOT))
        if name == "inner-product":
            return np.asarray(scales / grids / grids < 2.0**bits)
        return np.asarray((distances / grids < 2.0**bits) & (name in ("manhattan", "chebyshev")))
