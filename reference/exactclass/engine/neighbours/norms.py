"""The three norms that the filters measure with, in plain floats."""

from dataclasses import dataclass

import numpy as np

from ...exact.ieee import quietly
from ...exact.number import Array
from ...exact.table import blocks

# With this many entries in each, two arrays stay in the cache.
_TABLE_ENTRIES = 2**15
_TABLE_WIDTH = 2**13
# NumPy copies the operands of a broadcast whose rows are shorter than its buffer, which takes half as long again.
_BUFFER_SIZE = 2**8


@dataclass(frozen=True)
class Norm:
    """Joins the sizes of the coordinates, or if `is_squared` their squares, by a sum or a maximum."""

    join: np.ufunc
    is_squared: bool = False

    def factor(self, width: int) -> float:
        """Give a c such that this norm is at most c times the Euclidean one, up to a rounding."""
        return float(np.sqrt(width)) if self is MANHATTAN else 1.0

    def roundings(self, width: int) -> int:
        """Count the roundings that a coordinate can meet as the norm of a difference is taken, before any root."""
        return 1 if self is CHEBYSHEV else width + 2 * self.is_squared

    def of(self, vectors: Array) -> Array:
        """Measure vectors that lie along the first axis. They may be overwritten."""
        if self.is_squared:
            return np.asarray(np.einsum("i...,i...->...", vectors, vectors))
        return np.asarray(self.join.reduce(np.abs(vectors, out=vectors), axis=0))

    @quietly
    def table(self, left: Array, right: Array, out: Array) -> Array:
        """Measure each column of `left` against each of `right`, a feature at a time. It is not for squares."""
        np.setbufsize(_BUFFER_SIZE)  # until `quietly` ends
        for columns in blocks(right.shape[1], _TABLE_WIDTH):
            for rows in blocks(left.shape[1], _TABLE_ENTRIES // (columns.stop - columns.start)):
                total, gaps = np.zeros((2, *out[rows, columns].shape), dtype=out.dtype)
                for x, z in zip(left[:, rows, None], right[:, columns], strict=True):
                    self.join(total, np.abs(np.subtract(x, z, out=gaps), out=gaps), out=total)
                out[rows, columns] = total
        return out


EUCLIDEAN, MANHATTAN, CHEBYSHEV = Norm(np.add, is_squared=True), Norm(np.add), Norm(np.maximum)
