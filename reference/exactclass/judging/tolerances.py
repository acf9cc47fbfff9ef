"""The accuracy that a user asks for."""

import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import InputError
from ..exact.number import Array
from ..inputs import parameters
from .truth import TrueValues

# A float result this near to a bound, relatively, is checked again in exact arithmetic. That is 32 roundings.
FLOAT_MARGIN = 2.0**-48
_LARGEST = Fraction(sys.float_info.max)


@dataclass(frozen=True)
class Tolerance:
    """An answer a is within it if |a − t| ≤ atol + rtol·|t|, for the true value t."""

    atol: Fraction = Fraction(0)
    rtol: Fraction = Fraction(0)

    @cached_property
    def floats(self) -> tuple[float, float]:
        return float(min(self.atol, _LARGEST)), float(min(self.rtol, _LARGEST))

    def at(self, values: Array) -> Array:
        """Give the tolerance of some true values, in floats."""
        atol, rtol = self.floats
        return np.asarray(atol + rtol * np.nan_to_num(abs(values), posinf=0))

    def could_cancel(self, values: TrueValues, rows: Array, columns: Array, weights: Array) -> Array:
        """Tell for each i whether Σ_j weights[i, j]·values[rows[i], columns[i, j]] could be 0 or less.

        Each value may move as far as the tolerance lets it. The weights are `Fraction`s or integers. This is how a
        decision is held to a tolerance: the sum is the margin by which it loses.
        """
        weights = np.broadcast_to(weights, columns.shape)
        mid, radius = (np.take_along_axis(each, columns, axis=1) for each in values.enclose(rows))
        floats, reach = weights.astype(float), self.at(mid)
        excess = (floats * mid - abs(floats) * reach).sum(axis=1)
        # A value or a product may have underflowed. If one overflowed, the doubt is not finite.
        errors = self.at(radius) - self.floats[0] + radius + FLOAT_MARGIN * (abs(mid) + reach) + sys.float_info.min
        doubt = (abs(floats) * errors + sys.float_info.min).sum(axis=1)
        could = np.asarray(excess <= 0)
        if len(edge := np.flatnonzero(~(abs(excess) > doubt * columns.shape[1]))):
            own: Array = weights[edge].astype(object)
            slopes = own - abs(own) * np.array(self.rtol) * _signs(values, rows[edge], columns[edge], mid[edge])
            could[edge] = values.signs(rows[edge], columns[edge], slopes, -self.atol * abs(own).sum(axis=1)) <= 0
        return could

    def as_dict(self) -> dict[str, float]:
        return dict(zip(("atol", "rtol"), self.floats, strict=True))

    def __str__(self) -> str:
        return " and ".join(f"{name}={amount:g}" for name, amount in self.as_dict().items() if amount) or "atol=0"


def _signs(values: TrueValues, rows: Array, columns: Array, nearest: Array) -> Array:
    """Give the signs of some values. Their nearest floats show them, unless those are 0."""
    signs, (lists, places) = np.sign(nearest).astype(int), np.nonzero(nearest == 0)
    ones = np.ones((len(lists), 1), dtype=object)
    signs[lists, places] = values.signs(rows[lists], columns[lists, places, None], ones, 0 * ones[:, 0])
    return signs


def tolerances_of(atol: Any, rtol: Any, judged: Collection[str], known: Collection[str]) -> dict[str, Tolerance]:
    """Check the arguments `atol` and `rtol`, and give the tolerance of each quantity that has one.

    A number is for all that are `judged`. A mapping may name any that is `known`.
    """
    atols, rtols = _by_quantity(atol, "atol", judged, known), _by_quantity(rtol, "rtol", judged, known)
    return {name: Tolerance(atols.get(name, Fraction(0)), rtols.get(name, Fraction(0))) for name in atols | rtols}


def _by_quantity(amounts: Any, option: str, judged: Collection[str], known: Collection[str]) -> dict[str, Fraction]:
    if amounts is None:
        return {}
    if not isinstance(amounts, Mapping):
        return dict.fromkeys(judged, _amount(amounts, option))
    for name in amounts:
        if name not in known:
            raise InputError(f"{option} is given for {name!r:.40}, but the quantities here are {', '.join(known)}")
    return {name: _amount(amount, f"{option} for the {name}") for name, amount in amounts.items()}


def _amount(value: Any, name: str) -> Fraction:
    parameters.require(not isinstance(value, bool | np.bool_), f"{name} must be a number, not {value}")
    return Fraction(parameters.non_negative(value, name))
