"""Name the formats of data that are not read here."""

import re
from pathlib import PurePath

from ...errors import InputError

# Room for the long comments that ARFF files open with.
OPENING_BYTES = 2**16

_CONVERT = "save the table as CSV or .npy"
_UNPACK = "unpack it"
# How each format opens, its name, and the remedy.
_FORMATS = (
    (rb"\x1f\x8b", "a gzip file", _UNPACK),
    (rb"BZh\d1AY&SY", "a bzip2 file", _UNPACK),
    (rb"\xfd7zXZ", "an xz file", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "a Zstandard file", _UNPACK),
    (rb"PK\x03\x04", "a zip file", _UNPACK),
    (rb"(?s).{257}ustar[ \0]", "a tar file", _UNPACK),
    (rb"\xd0\xcf\x11\xe0", "an Excel workbook (xls)", _CONVERT),
    (rb"PAR1\x15", "a Parquet file", "give it as a file whose name ends in .parquet"),
    (rb"ARROW1\0", "an Arrow or Feather file", _CONVERT),
    (rb"RD[ABX]\d\n|X\n\0", "an RData or RDS file", _CONVERT),
    (rb"MATLAB \d\.\d MAT-file", "a MAT file", _CONVERT),
    (rb"\x89HDF", "an HDF5 file", "give it as a file whose name ends in .hdf5"),
    (rb"SQLite format 3\0", "an SQLite database", _CONVERT),
    (rb"\x80[\x02-\x05]", "a pickle", _CONVERT),
    (rb"\x93NUMPY", "a .npy file", "give it as a file whose name ends in .npy"),
    (rb"(?i)(\s*+%[^\n]*\n)*+\s*@relation\s", "an ARFF file", _CONVERT),
    (rb"%%MatrixMarket", "a Matrix Market file", _CONVERT),
    (rb"[-+]?[\d.]+( +\d+:[-+\d.eE]+)+ *\r?\n", "a LIBSVM file", _CONVERT),
    (rb'\s*(\{\s*"|\[\s*[\[{])', "a JSON file", _CONVERT),
    (rb"(?i)\s*<(\?xml|!doctype|html|table)", "an XML or HTML file", _CONVERT),
)
# These are zip files or compressed files inside, so only the name tells.
_PACKED = {
    ".xlsx": "an Excel workbook (xlsx)",
    ".xlsm": "an Excel workbook (xlsm)",
    ".ods": "an OpenDocument spreadsheet",
    ".npz": "an npz archive of arrays",
    ".rdata": "an RData file",
    ".rda": "an RData file",
    ".rds": "an RDS file",
}


def refuse_other_formats(path: str, opening: bytes) -> None:
    """Go by a file's first bytes, since text is often saved under a name such as table.xls."""
    suffix = PurePath(path).suffix.lower()
    for pattern, name, remedy in _FORMATS:
        if re.match(pattern, opening):
            if remedy == _UNPACK and suffix in _PACKED:
                name, remedy = _PACKED[suffix], _CONVERT
            raise InputError(f"{path} is {name}: {remedy}")
