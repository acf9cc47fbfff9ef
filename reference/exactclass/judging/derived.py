"""True values that follow from others, or from floats at hand, in the form of someone's answers."""

from dataclasses import dataclass

import numpy as np

from ..exact.number import Array
from .answers import as_fractions
from .truth import Enclosure, TrueValues, around_nearest


@dataclass(frozen=True, eq=False)
class Quotients:
    """True values that are at hand: each float of `tops`, over the one of `bottoms` in its place."""

    tops: Array
    bottoms: Array | float = 1.0

    @property
    def shape(self) -> tuple[int, ...]:
        return self.tops.shape

    def enclose(self, rows: Array, atol: Array | float = 0, rtol: float = 0) -> Enclosure:
        return around_nearest(self.tops[rows] / np.broadcast_to(self.bottoms, self.shape)[rows])

    def signs(self, rows: Array, columns: Array, weights: Array, constants: Array) -> Array:
        tops, bottoms = (
            as_fractions(np.broadcast_to(each, self.shape).reshape(self.shape[0], -1)[rows[:, None], columns])
            for each in (self.tops, self.bottoms)
        )
        return np.asarray(np.sign((weights * tops / bottoms).sum(axis=1) + constants).astype(int))


@dataclass(frozen=True, eq=False)
class Shifted:
    """The true values shift + sign·t, from other true values t."""

    values: TrueValues
    sign: int
    shift: int

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def enclose(self, rows: Array, atol: Array | float = 0, rtol: float = 0) -> Enclosure:
        mid, radius = self.values.enclose(rows, atol, rtol)
        shifted = self.shift + self.sign * mid
        return Enclosure(shifted, radius + around_nearest(shifted).radius if self.shift else radius)

    def signs(self, rows: Array, columns: Array, weights: Array, constants: Array) -> Array:
        return self.values.signs(rows, columns, self.sign * weights, constants + self.shift * weights.sum(axis=1))


@dataclass(frozen=True, eq=False)
class Second:
    """The true values for the second of two classes alone, along an axis. If `is_lead`, less those for the first."""

    values: TrueValues
    axis: int
    is_lead: bool = False

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(1 if axis == self.axis else length for axis, length in enumerate(self.values.shape))

    def enclose(self, rows: Array, atol: Array | float = 0, rtol: float = 0) -> Enclosure:
        if self.axis == 0:
            return self.values.enclose(rows + 1, atol, rtol)
        mid, radius = self.values.enclose(rows, atol, rtol)
        if self.is_lead:  # one of the two differences from the leader is 0, so this subtraction is exact
            return Enclosure(mid[:, 1:] - mid[:, :1], radius.sum(axis=1, keepdims=True))
        return Enclosure(mid[:, 1:], radius[:, 1:])

    def signs(self, rows: Array, columns: Array, weights: Array, constants: Array) -> Array:
        if self.axis == 0:
            return self.values.signs(rows + 1, columns, weights, constants)
        if self.is_lead:
            return self.values.signs(rows, np.hstack([columns + 1, columns]), np.hstack([weights, -weights]), constants)
        return self.values.signs(rows, columns + 1, weights, constants)
