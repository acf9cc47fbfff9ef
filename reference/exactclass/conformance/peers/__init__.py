"""Other libraries as subjects. An adapter only translates: it passes on what the library does."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, TypeAlias

from ...errors import InputError

# A name, the method, and a factory or a command.
Entry: TypeAlias = tuple[str, str, Callable[..., Any] | Sequence[str]]

PEERS = {
    "sklearn": "scikit_learn",
    "scipy": "scientific_python",
    "numpy": "plain_numpy",
    "faiss": "faiss_indexes",
    "r": "r_packages",
}
_PACKAGES = {"sklearn": "scikit-learn", "faiss": "faiss-cpu"}


def peer(name: str) -> tuple[str, list[Entry]]:
    """Give a library's version, and its implementations."""
    try:
        module = import_module(f"{__name__}.{PEERS[name]}")
    except ModuleNotFoundError:
        raise InputError(f"{name} is not installed: run `pip install {_PACKAGES.get(name, name)}`") from None
    return module.version(), module.entries()
