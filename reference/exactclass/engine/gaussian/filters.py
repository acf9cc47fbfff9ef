"""The filters: scores in plain floats, with an error bound for each. They decide nearly every label.

Both rest on one lemma, `vectors.product_error`. An affine map Ax + b is the product of the matrix (A, b) with the
vector (x, 1), so that lemma bounds it, with one term more in each sum.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...exact.number import Array
from ..balls import FloatBall
from ..balls.floats import gamma, raised
from ..vectors import Extent, Vectors, length_from_squares, product_error


@dataclass(frozen=True, eq=False)
class Affine:
    """A stack of maps Ax + b, with the extent of each (A, b). A diagonal A is kept as a column."""

    matrix: Array
    shift: Array
    is_diagonal: bool
    extent: Extent

    @classmethod
    def of(cls, matrix: FloatBall, shift: FloatBall, is_diagonal: bool = False) -> Self:
        terms = matrix.shape[-2] * (matrix.shape[-1] + 1) + 1

        def length(of_matrix: Array, of_shift: Array) -> Array:
            squares = sum(np.einsum("gij,gij->g", part, part) for part in (of_matrix, of_shift))
            return length_from_squares(np.asarray(squares)[:, None], terms)

        extent = Extent.of(length(matrix.mid, shift.mid), length(matrix.radius, shift.radius))
        return cls(np.ascontiguousarray(matrix.mid), shift.mid, is_diagonal, extent)

    def __call__(self, points: Vectors) -> tuple[Array, Array]:
        """Give a stack with the images as columns, and for each image a bound on the length of its error."""
        width = points.mid.shape[1]
        if self.is_diagonal:
            images = self.matrix * np.ascontiguousarray(points.mid.T)
        else:
            images = (self.matrix.reshape(-1, width) @ points.mid.T).reshape(*self.matrix.shape[:2], -1)
        images += self.shift
        with_one = Extent.of(points.extent.length + 1, points.extent.radius)
        return images, product_error(self.extent, with_one, gamma(width + 1))


def linear_scores(functions: Affine, points: Vectors) -> FloatBall:
    """Enclose wᵀx + b for each class, whose map has the single row w."""
    images, errors = functions(points)
    return FloatBall.within(images[:, 0], errors)


def squared_lengths(maps: Affine, points: Vectors) -> FloatBall:
    """Enclose ‖Wx − Wμ‖² for each class, as a stack of rows. It is the dot product of an image with itself."""
    images, errors = maps(points)
    squares, terms = np.einsum("gij,gij->gj", images, images), images.shape[1]
    extent = Extent.of(length_from_squares(squares, terms), errors)
    return FloatBall.within(squares[:, None], raised(product_error(extent, extent, gamma(terms)))[:, None])
