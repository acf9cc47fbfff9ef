"""How far rounding moves the answers of sound float code, on this very input.

An allowance is an estimate in plain floats, and no proved bound. Roundings are taken to be independent, so that they
add up like a random walk. That gives a typical error, and the allowance is `SAFETY` times that.
"""

from dataclasses import dataclass

import numpy as np

from ...exact.number import Array

# The tests hold both sides: sound code passes, and 100 times the error of the worst of it does not.
SAFETY = 8
# A value's size is at most this many times its stake.
_MOST_STAKES = 4


@dataclass(frozen=True, eq=False)
class Allowance:
    """How far rounding can move each entry, and the scale against which its error is measured.

    One far class can inflate that scale. `stake` is then the size of what tells the near classes apart.
    """

    amount: Array
    scale: Array | float = 1.0
    stake: Array | float = np.inf

    @property
    def size(self) -> Array:
        """The size of which only a small share can pass as rounding, or be called imprecise."""
        return np.asarray(np.fmin(self.scale, _MOST_STAKES * self.stake))

    def __getitem__(self, rows: Array | int) -> "Allowance":
        amount, scale, stake = np.broadcast_arrays(self.amount, self.scale, self.stake)
        return Allowance(amount[rows], scale[rows], stake[rows])


def lengths(rows: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("...j,...j->...", rows, rows)))


def or_typical(sizes: Array) -> Array:
    """Put a typical size in place of each that is 0, as that of a constant feature is. No error is small beside 0."""
    others = sizes[sizes > 0]
    return np.where(sizes > 0, sizes, np.median(others) if others.size else 1)
