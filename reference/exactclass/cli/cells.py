"""What the text in one cell means."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from ..errors import InputError, LimitError
from ..inputs.numbers import MOST_DIGITS, plain_number
from ..text import printable

_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[-+−]?\d{1,3}([,.'\s]\d{3})+([,.]\d+)?")
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "<na>"}
_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity)")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
# What starts a comment in the files of NumPy and R, and in those of MATLAB.
COMMENT_MARKS = "#%"
_MOST_LISTED = 20


def listed(names: Sequence[object], most: int = _MOST_LISTED) -> str:
    return ", ".join(f"{name!r:.60}" for name in names[:most]) + (", …" if len(names) > most else "")


def tidy(cell: str) -> str:
    """Drop the differences that nobody can see: outer spaces, and how accents are composed."""
    return unicodedata.normalize("NFC", cell.strip())


def name_key(name: str) -> str:
    return tidy(name).casefold()


def unmarked(name: str) -> str:
    """Drop the comment mark that a header's first name may carry, unless that is all the name."""
    return name.lstrip(COMMENT_MARKS + " ") or name


def column_key(name: str) -> str:
    """Reduce a column's name to what matching looks at."""
    return name_key(unmarked(name))


def is_missing(cell: str) -> bool:
    return name_key(cell) in _MISSING


def is_not_finite(cell: str) -> bool:
    return _NOT_FINITE.fullmatch(name_key(with_point(cell))) is not None


def stands_for_number(cell: str) -> bool:
    """Tell whether a cell holds what programs write where they have no finite number."""
    return is_missing(cell) or is_not_finite(cell) or _SPREADSHEET_ERROR.fullmatch(cell.strip()) is not None


def with_point(cell: str) -> str:
    """Respell a number with a decimal point and an ASCII minus."""
    return cell.strip().replace("−", "-").replace(",", ".")


def is_number(cell: str) -> bool:
    """Tell whether a cell spells a number, with a decimal point or comma."""
    return _PLAIN.fullmatch(with_point(cell)) is not None


def is_fractional(cell: str) -> bool:
    """Tell whether a cell spells a number that is not whole."""
    return is_number(cell) and not float(with_point(cell)).is_integer()


def count_up(column: Sequence[str]) -> bool:
    """Tell whether cells read 0, 1, 2, … or 1, 2, 3, …"""
    return any(all(cell.strip() == str(n) for n, cell in enumerate(column, first)) for first in (0, 1))


def is_grouped(cell: str) -> bool:
    """Tell whether a cell spells a number with marks between its thousands."""
    return _GROUPED.fullmatch(cell.strip()) is not None


def number(cell: str) -> int | float | Fraction:
    """Take the decimal that a cell spells. An error's text follows the cell's name."""
    if not is_number(cell):
        cause = "which has thousands separators: remove them" if is_grouped(cell) else "which is not a number"
        raise InputError(f"is {cell!r:.40}, " + ("a missing value" if is_missing(cell) else cause))
    try:
        return plain_number(Decimal(with_point(cell)))
    except InvalidOperation:
        raise LimitError(f"is past the limit of exponents of ±{MOST_DIGITS}") from None


def label_key(cell: str) -> str | int | float | Fraction:
    """Reduce a label to what other spellings of it share: 1 and 1.0, or TRUE and True."""
    try:
        return number(cell)
    except InputError:
        return name_key(cell)


def as_text(label: str) -> str:
    """Make a label safe for terminals, where control codes act, and for spreadsheets, where formulas do."""
    shown = printable(label)
    is_formula = len(shown) > 1 and shown[0] in "=+-@" and not is_number(shown)
    return "'" + shown if is_formula else shown
