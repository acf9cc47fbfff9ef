"""The float types that an implementation may work in."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..exact.ieee import quietly
from ..exact.number import Array
from .truth import Rows, are_floats

# An error beyond this share of a value's size never passes as rounding, whatever the input: it is inconclusive.
_COARSEST = 1 / 20
# A type with so few bits that this many roundings exceed that share gets them instead.
_LEAST_ROUNDINGS = 64


@dataclass(frozen=True)
class Precision:
    """A type with so many significant bits, and normal numbers from about 2^-exponents to 2^exponents.

    Attributes
    ----------
    accumulator
        The type that its long sums run in: libraries add up 16-bit floats in float32.
    digits
        An answer that fails, but is good to so many digits, is imprecise and not wrong.
    data_error
        The typical relative error of the data, if they were cut short when they were written.
    """

    name: str
    bits: int
    exponents: int
    accumulator: type[np.float32 | np.float64]
    digits: int
    data_error: float = 0

    @property
    def unit(self) -> float:
        """The unit roundoff u."""
        return 2.0**-self.bits

    @property
    def data_unit(self) -> float:
        """By what share of itself a number of the data may differ from the one that the implementation worked with."""
        return max(self.unit, self.data_error)

    @property
    def sum_unit(self) -> float:
        return float(np.finfo(self.accumulator).epsneg)

    @property
    def smallest(self) -> float:
        """The least positive number, by which a result may be off when it underflows."""
        return 2.0 ** (3 - self.exponents - self.bits)

    @property
    def coarsest(self) -> float:
        """The largest error that can pass as rounding, as a share of the value's size."""
        return max(_COARSEST, _LEAST_ROUNDINGS * self.unit)

    @property
    def imprecise(self) -> float:
        """The largest error that is only imprecise, as a share of the value's size."""
        return 10.0**-self.digits

    @quietly
    def rounded(self, values: Array) -> Array:
        """Round to so many bits, whatever the exponent."""
        fractions, exponents = np.frexp(values.astype(np.float64))
        return np.asarray(np.ldexp(np.rint(np.ldexp(fractions, self.bits)), exponents - self.bits))

    def holds(self, rows: Rows) -> Array:
        """Mark the entries that the implementation has exactly."""
        floats = rows.floats
        if self.data_error:  # a column of whole numbers was not cut, though those beside it were
            is_whole = (np.rint(floats) == floats) & (abs(floats) <= np.float64(2**self.bits))
            return np.broadcast_to(is_whole.all(axis=0), floats.shape)
        if not are_floats(rows):
            return np.zeros(floats.shape, dtype=bool)
        if self.bits == 53 or (floats.dtype.kind == "f" and np.finfo(floats.dtype).epsneg >= self.unit):
            return np.ones(floats.shape, dtype=bool)
        return np.asarray(self.rounded(floats) == floats)


FLOAT64 = Precision("float64", 53, 1024, np.float64, digits=6)
FLOAT32 = Precision("float32", 24, 128, np.float32, digits=3)
PRECISIONS = {
    each.name: each
    for each in (
        FLOAT64,
        FLOAT32,
        Precision("float16", 11, 16, np.float32, digits=3),
        Precision("bfloat16", 8, 128, np.float32, digits=3),
    )
}


def coarsest_of(names: Iterable[str]) -> Precision:
    """Give the coarsest of some types. A name that is no float type's says nothing."""
    return min((PRECISIONS.get(name, FLOAT64) for name in names), key=lambda each: each.bits, default=FLOAT64)


def precision_of(answer_types: Iterable[str], data_types: Iterable[str]) -> Precision:
    """Go by the float types of the answers. Only if they have none do the data count, and then down to float32."""
    if float_types := list(filter(None, answer_types)):
        return coarsest_of(float_types)
    return FLOAT64 if coarsest_of(data_types) is FLOAT64 else FLOAT32
