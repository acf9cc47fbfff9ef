"""Tables in files."""

import io
import sys

from ...errors import InputError
from .arrays import ArraySheet
from .base import Sheet, naming
from .formats import OPENING_BYTES, refuse_other_formats
from .hints import Hints
from .text import TextSheet

__all__ = ["STANDARD_INPUT", "Hints", "Sheet", "read"]

STANDARD_INPUT = "-"


def read(path: str, hints: Hints, decimal_comma: bool | None = None) -> Sheet:
    """Open a .npy file, a text file in UTF-8, or text on standard input."""
    is_piped = path == STANDARD_INPUT
    name = "standard input" if is_piped else path
    if is_piped and sys.stdin is None:
        raise InputError(f"{name} is closed")
    sheet: Sheet
    with naming(name):
        if path.lower().endswith(".npy"):
            sheet = ArraySheet(path)
        else:
            with io.BufferedReader(
                io.FileIO(sys.stdin.fileno() if is_piped else path, closefd=not is_piped), OPENING_BYTES
            ) as file:
                refuse_other_formats(name, file.peek())
                sheet = TextSheet(name, io.TextIOWrapper(file, encoding="utf-8-sig"), hints, decimal_comma)
    if not len(sheet):
        raise InputError(f"{name} has no rows of data")
    return sheet
