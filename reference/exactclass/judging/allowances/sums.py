"""How much a long sum loses."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...exact.number import Array
from ..precision import Precision
from ..truth import Rows
from . import SAFETY

_ENTRIES_AT_ONCE = 2**16
# The sums of squares of all features lose about the same, so a few are tried.
_SQUARES_TRIED = 8


def walk(terms: int) -> float:
    """Give in units of u the typical relative error of a sum of so many like terms, whose roundings add at random.

    The i-th partial sum is i/n of the whole, and is rounded by about u/2 of itself: in all, ½√(n/3).
    """
    return float(np.sqrt(terms / 12))


def sum_of_others(values: Array) -> Array:
    """Add up the entries before and the entries after each in its row, so that nothing cancels."""
    padded = np.pad(values, ((0, 0), (1, 1)))
    return np.asarray(padded.cumsum(axis=1)[:, :-2] + padded[:, ::-1].cumsum(axis=1)[:, ::-1][:, 2:])


def chunks_of(rows: Rows) -> list[Array]:
    """Cut the floats of some rows into parts that fit the cache."""
    step = _ENTRIES_AT_ONCE // rows.width + 1
    return [rows.floats[start : start + step] for start in range(0, len(rows), step)]


class _Loop:
    """Adds up rows one after another in a precision's accumulator, as the plainest sound code does."""

    def __init__(self, width: int, precision: Precision) -> None:
        self.total, self._squares = np.zeros(width, dtype=precision.accumulator), np.zeros(width)
        self._unit = precision.sum_unit

    def add(self, rows: Array) -> None:
        partial = rows.astype(self.total.dtype, order="C")
        partial[0] += self.total
        np.cumsum(partial, axis=0, out=partial)
        self.total = partial[-1]
        self._squares += np.einsum("ij,ij->j", partial, partial)

    @property
    def typical_error(self) -> Array:
        """Each partial sum is rounded by about u/2 of itself."""
        return np.asarray(self._unit / 2 * np.sqrt(self._squares))


@dataclass(frozen=True, eq=False)
class SumErrors:
    """The typical errors of the mean and the scatter of some rows, after those are multiplied by 2^exponents.

    A loop is tried on the rows, since its roundings need not be random: where a few decimals recur, they share a sign.
    What it loses counts only up to the digits that even an imprecise answer has. A loop that loses more has an
    accumulator too short for so many rows, and is no sound code.

    Attributes
    ----------
    sizes
        Each feature's root mean square.
    of_mean
        The error of each feature's mean.
    of_scatter
        The error of entry (i, j) of the covariance, as a share of σ_iσ_j.
    """

    sizes: Array
    of_mean: Array
    of_scatter: float

    @classmethod
    def of(cls, rows: Rows, exponents: Array, precision: Precision) -> Self:
        count, width, chunks = len(rows), rows.width, chunks_of(rows)
        loop = _Loop(width, precision)
        for chunk in chunks:
            loop.add(np.ldexp(chunk, exponents, dtype=np.float64))
        looped_mean = loop.total.astype(np.float64) / count

        tried = slice(None, None, width // _SQUARES_TRIED + 1)
        squares = _Loop(len(exponents[tried]), precision)
        bias, variances, tried_squares = np.zeros(width), np.zeros(width), np.zeros(len(squares.total))
        for chunk in chunks:
            gaps = np.ldexp(chunk, exponents, dtype=np.float64) - looped_mean
            bias += gaps.sum(axis=0) / count
            variances += np.einsum("ij,ij->j", gaps, gaps) / count
            terms = np.ascontiguousarray(gaps[:, tried].T) ** 2
            squares.add(terms.T)
            tried_squares += terms.sum(axis=1)  # NumPy adds along a row pairwise, which loses next to nothing

        mean, deviations = looped_mean + bias, np.sqrt(np.maximum(variances - bias**2, 0))
        sizes, most_lost = np.hypot(mean, deviations), precision.imprecise / SAFETY
        of_sum = np.maximum(np.minimum(abs(bias), most_lost * sizes), loop.typical_error / count)
        of_mean = precision.data_unit * (abs(mean) + deviations / np.sqrt(count)) + of_sum
        of_squares = np.nan_to_num(abs(squares.total - tried_squares) / tried_squares).max()
        of_scatter = 2 * precision.unit + max(min(of_squares, most_lost), precision.sum_unit * walk(count))
        return cls(sizes, of_mean, float(of_scatter))


def pooled_scatter_error(groups: list[SumErrors]) -> float:
    """One sum over all the groups is as many times as long. Code may also add up a sum for each."""
    errors = np.array([each.of_scatter for each in groups])
    return float(np.hypot.reduce(errors) + errors.max()) / 2
