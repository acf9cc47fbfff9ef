"""What printing did to answers and to data."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

import numpy as np

from ..exact.ieee import quietly
from ..exact.number import Array
from .truth import Rows, are_floats

MOST_DIGITS = 400
# So many significant digits show all that a float has.
_ALL_DIGITS = 17
# The shortest spelling of a computed float hardly ever has so few.
_MOST_CUT_DIGITS = 14
# With fewer, 0 and 1 in place of probabilities would pass as rounded. The user has to declare such printing.
_LEAST_UNDECLARED_DIGITS = 4
# So many floats do not all need fewer than 17 digits by chance.
_LEAST_CUT_FLOATS = 20
_DATA_TRIED = 1000
# Dropping trailing zeros shortens about one cell in ten. If more than a quarter of the cells plus 8 are short, they
# were printed to another length. The 8 keeps a small table from reaching that by chance.
_SHARE_SHORT, _MORE_SHORT = 1 / 4, 8


@dataclass(frozen=True)
class Printing:
    """One format for many numbers: the most decimals, and the most significant digits, that any of them shows."""

    decimals: int
    significant: int
    is_declared: bool = False

    @classmethod
    def declared(cls, digits: int) -> Self:
        return cls(digits, digits, is_declared=True)

    @classmethod
    def of_digits(cls, shown: Iterable[tuple[int, int]]) -> Self | None:
        """Take each number's decimals and significant digits. Give None if printing lost nothing.

        A format such as %.10f shows all the digits of a large number, and yet cuts a small one short.
        """
        shown = set(shown)
        if not shown:
            return None
        decimals, significant = max(each[0] for each in shown), max(each[1] for each in shown)
        is_cut = decimals >= _LEAST_UNDECLARED_DIGITS and any(
            own == decimals and digits <= _MOST_CUT_DIGITS for own, digits in shown
        )
        return cls(min(decimals, MOST_DIGITS), significant) if significant < _ALL_DIGITS or is_cut else None

    @classmethod
    def of_floats(cls, arrays: Iterable[Array]) -> Self | None:
        """Do the same for floats, each as the shortest decimal that reads back as it."""
        sizes, shown = np.unique(np.concatenate([np.zeros(0), *(abs(array).ravel() for array in arrays)])), set()
        for size in sizes[np.isfinite(sizes)]:
            decimals, significant = _shortest_digits(float(size))
            shown.add((decimals, significant))
            if significant >= _ALL_DIGITS:  # no larger number shows more decimals
                break
        return cls.of_digits(shown)

    @property
    def digits(self) -> int:
        return min(self.decimals, self.significant) or self.significant

    @property
    def is_trusted(self) -> bool:
        """Whether answers that agree to these digits pass."""
        return self.is_declared or bool(_are_enough(self.decimals, self.significant))

    def error(self, values: Array) -> Array:
        """Give half a unit of the last printed place."""
        return _half_a_unit(values, self.decimals, self.significant)


@quietly
def _half_a_unit(values: Array, decimals: Array | int, significant: Array | int) -> Array:
    last_place = np.maximum(np.floor(np.log10(abs(values))) + 1 - significant, -decimals)
    return np.asarray(np.nan_to_num(0.5 * 10.0**last_place, posinf=0))


def _are_enough(decimals: Array | int, significant: Array | int) -> Array:
    least = _LEAST_UNDECLARED_DIGITS
    return np.asarray((np.minimum(decimals, significant) >= least) | (significant > least))


def _shortest_digits(number: float) -> tuple[int, int]:
    """Count the decimals and the significant digits of the shortest spelling of a float."""
    mantissa, _, exponent = np.format_float_scientific(abs(number), trim="-").partition("e")
    significant = len(mantissa.replace(".", ""))
    return max(significant - 1 - int(exponent), 0), significant


def _shown_digits(cell: object) -> tuple[int, int, int]:
    """Count a cell's decimals and its significant digits, and give its last digit."""
    if not isinstance(cell, Decimal) or not cell.is_finite():
        return 0, 0, 0
    _, digits, exponent = cell.as_tuple()
    return min(max(-int(exponent), 0), MOST_DIGITS), len(digits), digits[-1]


def printed_errors(cells: Array, values: Array) -> tuple[Array, bool] | None:
    """Give how far printing may have moved each `Decimal` among some cells, and whether they show enough digits.

    A cell may be short because it was printed to another length, or because its trailing zeros were dropped. If some
    cell keeps a trailing zero, or many cells are short, each has its own length. Otherwise a cell is taken to be as
    long as the longest with the same column, sign and power of ten. If those are all as short as 0.5, its column
    decides, and after that the whole table.
    """
    width = cells.shape[-1] if cells.ndim > 1 else 1
    decimals, significant, last_digits = np.array(list(map(_shown_digits, cells.flat))).T.reshape(3, -1, width)
    is_printed, table = significant > 0, values.reshape(-1, width)
    if not is_printed.any():
        return None
    pairs = np.unique(significant[is_printed] * (MOST_DIGITS + 1) + decimals[is_printed])
    whole = Printing.of_digits((pair % (MOST_DIGITS + 1), pair // (MOST_DIGITS + 1)) for pair in pairs.tolist())
    errors = whole.error(table) if whole else np.zeros(table.shape)

    columns = np.broadcast_to(np.arange(width), table.shape)
    powers = quietly(lambda: np.nan_to_num(np.floor(np.log10(abs(table))), posinf=999, neginf=-999))().astype(np.intp)
    alike = (2 * powers + (table < 0)) * width + columns
    # Where floats are spelled in full, one short cell is more likely a round number than another format.
    is_in_full = significant.max() >= _ALL_DIGITS - 1
    for keys in columns, alike:
        _, groups, counts = np.unique(keys, return_inverse=True, return_counts=True)
        own_decimals, own_significant = (_largest_in_group(each, groups) for each in (decimals, significant))
        tells = _are_enough(own_decimals, own_significant) & (counts[groups] >= (2 if is_in_full else 1))
        errors = np.where(tells, _half_a_unit(table, own_decimals, own_significant), errors)

    is_long = (decimals >= _LEAST_UNDECLARED_DIGITS) | _are_enough(decimals, significant)
    # A cell such as 0.120 shows that zeros are kept. Programs that drop them still write 12.0 and 1.0e-5.
    if ((last_digits == 0) & (significant > 2) & (decimals > 1)).any():
        errors = np.where(is_long, _half_a_unit(table, decimals, significant), errors)
    elif not is_in_full and _are_many_short(significant[is_long], alike[is_long]):
        # A cell such as 1 may then stand for 1.0000, the shortest that counts without being declared.
        of_shortest = np.maximum(errors, _half_a_unit(table, MOST_DIGITS, _LEAST_UNDECLARED_DIGITS + 1))
        errors = np.where(is_long, _half_a_unit(table, decimals, significant), of_shortest)
    return np.where(is_printed, errors, 0).reshape(values.shape), whole is None or whole.is_trusted


def _are_many_short(lengths: Array, keys: Array) -> bool:
    """Tell whether more cells are shorter than the longest with their key than dropped zeros explain."""
    distinct, groups = np.unique(keys, return_inverse=True)
    short = np.count_nonzero(lengths < _largest_in_group(lengths, groups))
    return bool(short > _SHARE_SHORT * (len(keys) - len(distinct)) + _MORE_SHORT)


def _largest_in_group(values: Array, groups: Array) -> Array:
    largest = np.zeros(groups.max(initial=0) + 1, dtype=values.dtype)
    np.maximum.at(largest, groups, values)
    return np.asarray(largest[groups])


@quietly
def data_error(rows: Rows) -> float:
    """Give the typical relative error of data that show 15 or 16 digits, as R and spreadsheets write floats, or else 0.

    Writing d digits moves a number by up to half of 10^(1 − d) times itself.
    """
    sample = np.unique(abs(rows.floats[:: rows.floats.size // _DATA_TRIED + 1].astype(np.float64)))
    sample, lengths = sample[np.isfinite(sample)], []
    for number in sample.tolist():
        lengths.append(_shortest_digits(number)[1])
        if lengths[-1] >= _ALL_DIGITS:
            return 0
    # Whole numbers that floats hold exactly, such as times in microseconds, are long without having been cut.
    if not (np.greater(lengths, _MOST_CUT_DIGITS) & ((sample % 1 != 0) | (sample > 2.0**53))).any():
        return 0
    longest = max(lengths)
    if are_floats(rows):
        # A float shows that it was cut only if most floats of its size need more digits, and if it is no float32.
        own = sample[np.equal(lengths, longest)]
        tells = (np.spacing(own) < _half_a_unit(own, MOST_DIGITS, longest)) & (own != own.astype(np.float32))
        if tells.sum() < _LEAST_CUT_FLOATS:
            return 0
    return 10.0 ** (1 - longest) / 4
