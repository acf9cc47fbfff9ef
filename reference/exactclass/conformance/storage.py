"""Cases as JSON files: the vectors, and saved failures. Both follow `schema.json`."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, LimitError
from ..exact.number import Array
from ..files import write_whole
from ..inputs import numbers
from ..inputs.parameters import require
from ..judging.answers import as_floats, shaped
from ..judging.conventions import is_value
from ..judging.precision import PRECISIONS
from ..models.methods import CLASSIFIERS
from ..spec.data import one_of
from ..text import for_json
from .cases import FORMS, METHODS, TIERS, WITH_QUERIES, Case
from .outcomes import Outcome, Terms
from .questions import option_names, own_convention

FORMAT, VERSION = "exactclass-case", 2
MOST_FILE_BYTES = 2**27
# R's jsonlite reads this spelling as a number, and so do Python and C.
INFINITY = "Inf"
_DTYPES = ("float64", "float32", "float16", "int64", "int32", "int16", "int8", "uint8")


def case_document(case: Case) -> dict[str, Any]:
    """Give a case's inputs, in the form of a request of the protocol."""
    document = {"format": FORMAT, "version": VERSION, "name": case.name, "method": case.method, "catches": case.catches}
    document |= {"options": dict(case.options), "dtype": str(case.X.dtype), "batch": case.batch} | (
        {"form": case.form} if case.form else {}
    )
    return document | {name: for_json(array, INFINITY) for name, array in case.inputs.items()}


def failure_document(outcome: Outcome, terms: Terms) -> dict[str, Any]:
    """Give a failing case with the terms that it failed on."""
    failure = {"convention": terms.options, "precision": terms.standard.precision.name, "detail": outcome.detail}
    printings = [each for each in terms.printing.values() if each and each.is_declared]
    declared: dict[str, Any] = {
        "fixed": for_json(dict(terms.fixed)) or None,
        "digits": printings[0].digits if printings else None,
        "ignore": list(terms.ignored) or None,
        "min_recall": terms.standard.min_recall,
        "atol": {name: each.floats[0] for name, each in terms.standard.tolerances.items()} or None,
        "rtol": {name: each.floats[1] for name, each in terms.standard.tolerances.items()} or None,
    }
    failure |= {name: value for name, value in declared.items() if value is not None}
    return case_document(outcome.case) | {"failure": failure}


def save_failure(outcome: Outcome, terms: Terms, folder: Path) -> Path:
    """Write that to a file, whose name comes from the content."""
    text = json.dumps(failure_document(outcome, terms), allow_nan=False, default=float) + "\n"
    path = folder / f"{outcome.case.method}-{outcome.case.title}-{hashlib.sha256(text.encode()).hexdigest()[:8]}.json"
    write_whole(path, text)
    return path


def load(path: Path) -> tuple[Case, dict[str, Any]]:
    """Read a vector or a saved failure, and the arguments of `check` that were saved with it."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_FILE_BYTES + 1)
        if len(content) > MOST_FILE_BYTES:
            raise LimitError(f"it is past the limit of {MOST_FILE_BYTES // 2**20} MB")
        return parsed(json.loads(content))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a case that can be replayed: {error}") from None


def parsed(document: Any) -> tuple[Case, dict[str, Any]]:
    """Check a document, and build its case."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'it has no "format": "{FORMAT}"')
    if document.get("version") not in (1, VERSION):
        raise InputError(f"its version is {document.get('version')!r:.20}, and this release reads up to {VERSION}")
    name = re.fullmatch(
        rf"({'|'.join(METHODS)})/({'|'.join(TIERS)})/([\w-]{{1,80}})", str(document.get("name")), re.ASCII
    )
    if not name:
        raise InputError('its "name" is not METHOD/TIER/TITLE')
    method, tier, title = name.groups()
    dtype = one_of(document.get("dtype"), "dtype", _DTYPES)
    is_valid = tier != "invalid"
    X = _array(document, "X", dtype, None, is_valid)
    queries = _array(document, "queries", dtype, X.shape[1], is_valid) if method in WITH_QUERIES else None
    y = _labels(document.get("y"), len(X)) if method in CLASSIFIERS else None
    batch, given = document.get("batch"), document.get("options")
    if batch is not None and (type(batch) is not int or batch < 1):
        raise InputError("batch must be null or a whole number above 0")
    allowed, form = option_names(method), one_of(document.get("form", ""), "form", ("", *FORMS))
    if (
        not isinstance(given, dict)
        or not given.keys() <= set(allowed)
        or ("k" in allowed and type(given.get("k")) is not int)
    ):
        raise InputError(f"options must be an object with keys among {sorted(allowed)}")
    case = Case(method, tier, title, str(document.get("catches", "")), X, y, queries, given, batch, form)
    if "failure" not in document:
        return case, {}
    # Only a strict run fails on invalid input.
    return case, _arguments(document["failure"], method) | {"strict": not is_valid}


def _array(document: dict[str, Any], name: str, dtype: str, width: int | None, is_valid: bool) -> Array:
    if not is_valid:
        array = numbers.as_array(document.get(name), name)
        return as_floats(shaped(array, name, [array.shape[:2] or (1, 1)]), name)
    table = numbers.samples(numbers.table(document.get(name), name, width), name)
    with np.errstate(all="ignore"):
        array = table.floats.astype(dtype)
    if table.source is not None or (array != table.floats).any():
        raise InputError(f"{name} holds numbers that are not of dtype {dtype}")
    return array


def _labels(labels: Any, count: int) -> Any:
    kinds = {type(label) for label in labels} if isinstance(labels, list) and len(labels) == count else None
    if kinds not in ({int}, {str}) or np.array(labels).tolist() != labels:
        raise InputError(f"y must be {count} whole numbers, or {count} strings")
    return np.array(labels)


def _arguments(failure: Any, method: str) -> dict[str, Any]:
    convention, known = failure.get("convention") if isinstance(failure, dict) else None, own_convention(method)
    if not isinstance(convention, dict) or not convention.keys() <= known.keys():
        raise InputError(f"its failure needs a convention with keys among {list(known)}")
    require(all(is_value(*choice) for choice in convention.items()), "its failure has an unknown convention")
    require(isinstance(failure.get("fixed", {}), dict), "its failure's fixed options must be an object")
    ignored = failure.get("ignore", [])
    require(isinstance(ignored, list) and all(type(name) is str for name in ignored), "its failure must ignore names")
    require(type(failure.get("digits", 1)) is int, "its failure's digits must be a whole number")
    require(type(failure.get("min_recall", 1)) in (int, float), "its failure's min_recall must be a number")
    return {name: failure[name] for name in ("digits", "ignore", "min_recall", "atol", "rtol") if name in failure} | {
        "pin": convention,
        "precision": one_of(failure.get("precision"), "precision", PRECISIONS),
        "fixed": failure.get("fixed", {}),
    }
