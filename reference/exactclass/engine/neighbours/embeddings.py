"""Maps to float points on which every metric is a norm of their difference, or their inner product.

What is measured there is the value that the metric compares, times a positive constant. Under "inner-product" a
constant for each query is added too. Each point comes with a radius that holds its true image.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ...exact.ieee import times_power_of_two
from ...exact.number import Array
from ...exact.table import Table
from ..balls import FLOAT, FloatBall, enclose
from ..balls.floats import gamma
from ..frames import Frame, medians, typical_exponent
from ..gaussian.covariance import Covariance
from ..gaussian.filters import Affine
from ..vectors import DOUBLE, Extent, Format, Vectors, length_from_squares
from .norms import EUCLIDEAN, Norm

# Points within a factor 2^16 of size 1 are far from the floor of float32, 2^-50, so scaling them would be wasted.
_NEGLIGIBLE_EXPONENT = 16


def _centred(sample: Array) -> Frame:
    """Give a frame in which these rows are of moderate size. Any frame is sound, and the plain one is quickest.

    It is about their median only if that makes a typical row less than half as long.
    """
    origin = medians(sample)
    exponent = typical_exponent(sample - origin)
    lengths = [medians(np.linalg.norm(np.ldexp(rows, exponent), axis=1)) for rows in (sample - origin, sample)]
    exponents = np.full((len(origin), 1), exponent if abs(exponent) > _NEGLIGIBLE_EXPONENT else 0)
    return Frame(origin[:, None] * (2 * lengths[0] < lengths[1]), exponents)


class Embedding:
    """The rows themselves, shifted and scaled.

    Attributes
    ----------
    norm
        None for the inner product. Shifting the rows by o, and not the queries, adds xᵀo to all of a query's values.
    distortion
        By how much, relatively, the true values may differ from those between the true images.
    """

    distortion = 0.0

    def __init__(self, rows: Table, norm: Norm | None = EUCLIDEAN) -> None:
        self.rows, self.norm = rows, norm

    @cached_property
    def _frame(self) -> Frame:
        return _centred(self.rows.sample())

    def of_rows(self, rows: Table, form: Format) -> Vectors:
        return self._frame.vectors(rows, form)

    def of_queries(self, queries: Table, form: Format) -> Vectors:
        return self.of_rows(queries, form) if self.norm else self._frame.about_zero().vectors(queries, form)

    def has_whole_values(self, queries: Table) -> bool:
        """Tell whether every value is a whole number. It is if the points and the origin are whole."""
        return (
            not self._frame.exponents.any()
            and queries.is_whole
            and self.rows.is_whole
            and _is_whole(self._frame.origin)
        )


def _is_whole(floats: Array) -> bool:
    return bool((np.rint(floats) == floats).all())


class _Mapped(Embedding):
    """An embedding that first maps the rows, in float64, and then shifts and scales their images."""

    def _images(self, rows: Table) -> Vectors:
        raise NotImplementedError

    @cached_property
    def _frame(self) -> Frame:
        return _centred(Table(self._images(Table(self.rows.sample())).mid).sample())

    def of_rows(self, rows: Table, form: Format) -> Vectors:
        # The errors of the two steps add up.
        images = self._images(rows)
        moved = self._frame.vectors(Table(images.mid), form)
        radius = moved.extent.radius + times_power_of_two(images.extent.radius, int(self._frame.exponents[0, 0]))
        return replace(moved, extent=Extent.of(moved.extent.length, radius, form))

    def has_whole_values(self, queries: Table) -> bool:
        return False


class Whitened(_Mapped):
    """Mahalanobis distance, as the Euclidean one between whitened points.

    Lemma. If WΣWᵀ = I + E and y = Wv, then vᵀΣ⁻¹v = yᵀ(I + E)⁻¹y, which is within 2‖E‖ times ‖y‖² of ‖y‖²: see
    `Whitener`. The roots of the two are within that share of each other too, as |√(1 + δ) − 1| ≤ |δ|.
    """

    def __init__(self, rows: Table, covariance: Covariance, frame: Frame) -> None:
        """The frame scales the features as the covariance's own exponents do, and then all alike."""
        super().__init__(rows)
        whitener = covariance.whitener(FLOAT)
        assert whitener.scales is None and whitener.matrix is not None  # a given covariance is kept whole
        matrix = FloatBall.of(enclose(whitener.matrix, FLOAT))
        self._input_frame, self._map = frame, Affine.of(matrix, FloatBall.of(np.zeros((1, 1, 1))))
        self.distortion = 2.0 ** (1 - min(whitener.excess_bits, FLOAT))

    def _images(self, rows: Table) -> Vectors:
        images, errors = self._map(self._input_frame.vectors(rows))
        length = length_from_squares(np.einsum("ij,ij->j", images[0], images[0]), rows.width)
        return Vectors(images[0].T, Extent.of(length, errors[0]))


class Directions(_Mapped):
    """Cosine distance, which is half the squared distance between the two unit vectors."""

    def _images(self, rows: Table) -> Vectors:
        """Divide each point by its length.

        Lemma. If x* is within r of x, and n is ‖x‖ as computed and at least twice the floor, then x*/‖x*‖ is within
        γ + 2(1 + γ)r/n of the computed x/n, where γ = γ_(p+4).

        Proof. ‖a/‖a‖ − b/‖b‖‖ ≤ 2‖a − b‖/‖b‖ for any a and b but 0. An entry of x/n meets the p roundings of the
        sum of squares, and those of the root and the quotient. Underflow, in the squares and in the quotient, counts
        for less than two more. So the computed x/n is within γ of x/‖x‖, and 1/‖x‖ ≤ (1 + γ)/n.
        """
        points, rounding = self._input_frame.vectors(rows), gamma(rows.width + 4)
        lengths = np.sqrt(np.einsum("ij,ij->i", points.mid, points.mid))
        radius = rounding + 2 * (1 + rounding) * points.extent.radius / lengths
        extent = Extent.of(np.full(len(rows), 1 + rounding), np.where(lengths >= 2 * DOUBLE.floor, radius, np.inf))
        return Vectors(points.mid / lengths[:, None], extent)

    @cached_property
    def _input_frame(self) -> Frame:
        exponent = typical_exponent(self.rows.sample())
        return Frame.plain(self.rows.width).scaled(exponent if abs(exponent) > _NEGLIGIBLE_EXPONENT else 0)
