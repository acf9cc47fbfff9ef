"""How far sound float code can be off in means and covariances. The symbols are those of `gaussians`."""

from typing import Any

import numpy as np

from ...exact.number import Array
from ..precision import Precision
from ..truth import Rows
from . import SAFETY, Allowance, or_typical
from .sums import SumErrors, chunks_of, pooled_scatter_error, walk

_ROWS_SAMPLED = 32


class MomentErrors:
    """The allowances of the means and covariances of some groups of rows, in the rows' own units."""

    def __init__(self, groups: list[Rows], precision: Precision, weights: Array | None = None) -> None:
        sample = groups[0].floats[:: len(groups[0]) // _ROWS_SAMPLED + 1].astype(np.float64)
        # These bring each feature to about size 1, where its squares neither overflow nor underflow.
        exponents = -np.frexp(abs(sample).max(axis=0))[1]
        self._groups, self._exponents, self._precision = groups, exponents, precision
        self._sums = [SumErrors.of(group, exponents, precision) for group in groups]
        sizes, errors = np.array([each.sizes for each in self._sums]), np.array([each.of_mean for each in self._sums])
        self._of_weights = 0.0
        if weights is not None:
            # A row counts as far as it weighs. Else far rows of next to no weight would widen the allowance.
            rows = np.ldexp(groups[0].floats, exponents, dtype=np.float64)
            weighted_sizes = np.sqrt(np.average(rows**2, axis=0, weights=weights))[None]
            sizes, errors = weighted_sizes, errors * np.nan_to_num(weighted_sizes / sizes)
            self._of_weights = precision.unit + precision.sum_unit * walk(len(rows))
        self._sizes = np.ldexp(sizes, -exponents)
        self._mean_errors = np.ldexp(errors, -exponents) + self._of_weights * self._sizes

    def of_means(self) -> Allowance:
        return Allowance(SAFETY * self._mean_errors, or_typical(self._sizes))

    def of_covariance(self, true: Array, group: int | None = None, shrinkage: Any = 0) -> Allowance:
        """Take one group's covariance, or the pooled one.

        Entry (i, j) is off by about sσ_iσ_j + u(m_iσ_j + σ_i m_j)/2 + e_i e_j.
        """
        own = list(range(len(self._groups))) if group is None else [group]
        sizes, mean_errors = self._sizes[own].max(axis=0), SAFETY * self._mean_errors[own].max(axis=0)
        scatter_error = pooled_scatter_error([self._sums[k] for k in own]) + self._of_weights
        if isinstance(shrinkage, str):
            scatter_error += max(self._of_shrinkage(k, is_standardised=shrinkage == "auto") for k in own)
        deviations = np.sqrt(np.diagonal(true))
        half = np.outer(self._precision.data_unit * sizes + scatter_error * deviations, deviations) / 2
        scale = or_typical(np.where(deviations > 0, deviations, sizes))
        return Allowance(SAFETY * (half + half.T) + np.outer(mean_errors, mean_errors), np.outer(scale, scale))

    def _of_shrinkage(self, group: int, is_standardised: bool) -> float:
        """Estimate the relative error of an amount of shrinkage that is estimated from a group.

        An error e in the mean moves a scatter only by eeᵀ, but it moves F = Σ‖x_i‖⁴ by 4·Σ‖x_i‖²·x_iᵀe, for the
        centred rows x_i. The amount is proportional to F less N‖Σ‖², which is seldom under F/2.
        """
        chunks, exponents = chunks_of(self._groups[group]), self._exponents

        def scaled(chunk: Array) -> Array:
            return np.asarray(np.ldexp(chunk, exponents, dtype=np.float64))

        mean = sum(scaled(chunk).sum(axis=0) for chunk in chunks) / len(self._groups[group])
        if is_standardised:
            spreads = np.sqrt(sum(np.square(scaled(chunk) - mean).sum(axis=0) for chunk in chunks))
            units = np.divide(1, spreads, np.zeros(len(exponents)), where=spreads > 0)
        else:
            units = np.ldexp(1.0, exponents.min() - exponents)
        slopes, fourth_powers = np.zeros(len(exponents)), 0.0
        for chunk in chunks:
            rows = (scaled(chunk) - mean) * units
            squares = np.einsum("ij,ij->i", rows, rows)
            slopes += 4 * squares @ rows
            fourth_powers += squares @ squares
        moved = np.linalg.norm(slopes * units * self._sums[group].of_mean)
        return float(2 * moved / fourth_powers) if fourth_powers else 0


def of_given_covariance(true: Array, precision: Precision) -> Allowance:
    """Allow for a few operations on each entry, and a sum of the variances."""
    deviations = np.sqrt(np.diagonal(true))
    share = SAFETY * (precision.data_unit + precision.sum_unit * walk(len(true)))
    return Allowance(share * np.outer(deviations, deviations), np.outer(or_typical(deviations), or_typical(deviations)))
