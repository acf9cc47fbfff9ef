"""Axes that are free in sign, and free to turn where their eigenvalues are equal."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from ...exact.number import Array

# Axes that rounding could turn into each other by more than this angle are not told apart.
_FREE_ANGLE = 1 / 100
# A narrower run is freed only if its axes could be turned wholly, with this much to spare.
_TO_SPARE = 4


@dataclass(frozen=True, eq=False)
class Eigenspaces:
    """Runs of axes that may turn among themselves, and the angle by which rounding can turn each out of its run.

    Runs are generous, and a chain of close eigenvalues can reach far, so a turn has to be one that rounding explains:
    see `suited_to`.
    """

    runs: list[Array]
    angles: Array
    _values: Array
    _errors: Array
    _ceilings: Array
    _has_null_space: bool

    @classmethod
    def of(cls, values: Array, errors: Array, ceilings: Array | float, has_null_space: bool = False) -> Self:
        """Take descending eigenvalues, the allowance of the matrix along each, and the most of that which can pass."""
        runs, angles = _split(values, errors, errors / _FREE_ANGLE, has_null_space)
        return cls(runs, angles, values, errors, np.broadcast_to(ceilings, values.shape), has_null_space)

    def suited_to(self, true: Array, theirs: Array, weights: Array | float = 1) -> Self:
        """Keep these runs if rounding explains their turn. Else free only the axes that it cannot tell apart at all.

        Turning axis i by t towards axis j takes a change of about t·(λ_i − λ_j) in the matrix.
        """
        limits = np.minimum(self._errors, self._ceilings)
        for run, own, turn in self._turns(true, theirs, weights):
            changes = abs(turn * np.subtract.outer(self._values[run], self._values[own]))
            if (changes > np.maximum.outer(limits[run], limits[own])).any():
                runs, angles = _split(self._values, self._errors, limits / _TO_SPARE, self._has_null_space)
                return replace(self, runs=runs, angles=angles)
        return self

    def turned(self, true: Array, theirs: Array, weights: Array | float = 1) -> Array:
        """Turn and flip the true columns to lie as near as they may to theirs, of which there may be fewer."""
        result = true[:, : theirs.shape[1]].copy()
        for run, own, turn in self._turns(true, theirs, weights):
            result[:, own] = true[:, run] @ turn
        return result

    def _turns(self, true: Array, theirs: Array, weights: Array | float) -> Iterator[tuple[Array, Array, Array]]:
        """Yield each run that needs a turn, the part of it that they gave, and the turn.

        This is the orthogonal Procrustes problem: the best turn is UVᵀ, from the SVD of the two sides' product.
        """
        finite = np.nan_to_num(theirs * weights, posinf=0, neginf=0)
        for run in self.runs:
            own = run[run < theirs.shape[1]]
            if not np.array_equal(true[:, own], theirs[:, own]):
                overlap = np.nan_to_num((true[:, run] * weights).T @ finite[:, own])
                left, _, right = np.linalg.svd(overlap, full_matrices=False)
                yield run, own, left @ right


def _split(values: Array, errors: Array, free_gaps: Array, has_null_space: bool) -> tuple[list[Array], Array]:
    """Give the runs whose steps are within `free_gaps`, and the angles. Two axes mix by their error over their gap."""
    gaps, larger_errors = -np.diff(values), np.maximum(errors[:-1], errors[1:])
    is_apart = gaps > np.maximum(free_gaps[:-1], free_gaps[1:])
    to_null_space = errors[-1] / values[-1] if has_null_space and len(values) else 0
    # The angle across the start of each axis, and across the end of the last.
    across = np.concatenate([[0], np.where(is_apart, larger_errors / gaps, 0), [to_null_space]])
    ends = [0, *(np.flatnonzero(is_apart) + 1), len(values)]
    angles = np.zeros(len(values))
    for start, end in pairwise(ends):
        angles[start:end] = across[start] + across[end]
    return [np.arange(start, end) for start, end in pairwise(ends)], angles
