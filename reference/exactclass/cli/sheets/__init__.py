"""Tables in files."""

from ...errors import InputError
from .arrays import ArraySheet
from .base import Sheet, naming
from .layout import Hints
from .text import TextSheet

__all__ = ["Hints", "Sheet", "read"]


def read(path: str, hints: Hints, decimal_comma: bool = False) -> Sheet:
    """Open a .npy file, or a text file in UTF-8."""
    with naming(path):
        sheet = ArraySheet(path) if path.lower().endswith(".npy") else TextSheet(path, hints, decimal_comma)
    if not len(sheet):
        raise InputError(f"{path} has no rows of data")
    return sheet
