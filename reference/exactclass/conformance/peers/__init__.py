"""Other libraries as subjects. An adapter only translates: it passes on what the library does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

from ...errors import InputError
from ..diagnosis import Remedy
from ..worker import Named


@dataclass(frozen=True)
class Entry:
    """One implementation: its factory or command, what it always does, and what its documents say of its failures."""

    name: str
    method: str
    make: Callable[..., Any] | Sequence[str] | Named
    remedies: Sequence[Remedy] = ()
    fixed: Mapping[str, Any] = field(default_factory=dict)


PEERS = {
    "sklearn": "scikit_learn",
    "scipy": "scientific_python",
    "numpy": "plain_numpy",
    "faiss": "faiss_indexes",
    "r": "r_packages",
}
_PACKAGES = {"sklearn": "scikit-learn", "faiss": "faiss-cpu"}
_LONG_SUMS = Remedy(
    "lost digits",
    "it keeps float32 data in float32, where a sum of millions of terms stalls; converting to float64 fixes it",
    condition="short float type",
    test=lambda outcome: outcome.case.title == "millions-of-terms",
)


def peer(name: str) -> tuple[str, list[Entry]]:
    """Give a library's version, and its implementations."""
    try:
        module = import_module(f"{__name__}.{PEERS[name]}")
    except ModuleNotFoundError:
        raise InputError(f"{name} is not installed: run `pip install {_PACKAGES.get(name, name)}`") from None
    named = (replace(each, name=f"{name}-{each.name}") for each in module.entries())
    return module.version(), [replace(each, remedies=[_LONG_SUMS, *each.remedies]) for each in named]
