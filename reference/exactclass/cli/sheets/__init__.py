"""Tables in files."""

import io
import sys

from ...errors import InputError
from .base import Sheet, naming
from .binary import read_binary
from .formats import OPENING_BYTES, refuse_other_formats
from .hints import Hints
from .text import TextSheet

__all__ = ["STANDARD_INPUT", "Hints", "Sheet", "read"]

STANDARD_INPUT = "-"


def read(path: str, hints: Hints, decimal_comma: bool | None = None) -> Sheet:
    """Open a binary file, a text file in UTF-8, or text on standard input."""
    is_piped = path == STANDARD_INPUT
    name = "standard input" if is_piped else path
    if is_piped and sys.stdin is None:
        raise InputError(f"{name} is closed")
    with naming(name):
        if (sheet := read_binary(path)) is None:
            with io.BufferedReader(
                io.FileIO(sys.stdin.fileno() if is_piped else path, closefd=not is_piped), OPENING_BYTES
            ) as file:
                refuse_other_formats(name, file.peek())
                sheet = TextSheet(name, io.TextIOWrapper(file, encoding="utf-8-sig"), hints, decimal_comma)
    if not len(sheet) or not sheet.width:
        raise InputError(f"{name} has no rows of data")
    return sheet
