"""The list of all bounds that were derived by hand, what each rests on, and so how far it is proved."""

import inspect
import pkgutil
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Any

from ..kernel.terms import ProofError
from ..rounding.lemmas import LEMMAS
from . import BOUNDS
from .bound import Bound

PROVED, RESTS_ON_TESTS, TESTED = "proved", "rests on tested code", "only tested"


def plain(function: Any) -> Any:
    """Give the function inside a class method or a cache."""
    inner = function.func if isinstance(function, cached_property) else getattr(function, "__func__", function)
    return inspect.unwrap(inner)


@dataclass(frozen=True, eq=False)
class Listed:
    """A bound, the modules, classes or functions that hold it, its proofs or else its tests, and the bounds it uses."""

    title: str
    code: tuple[Any, ...]
    proofs: tuple[Bound, ...]
    tests: tuple[str, ...]
    rests_on: tuple["Listed", ...]

    def __post_init__(self) -> None:
        about = {plain(function) for proof in self.proofs for function in proof.about}
        if not (about >= set(self.code) if self.proofs else self.tests):
            raise ProofError(f"'{self.title}' needs proofs about all of its code, or else tests")

    @cached_property
    def lemmas(self) -> list[str]:
        """The lemmas that its own proofs use. This runs them, and raises `ProofError` if one fails."""
        used = {name for proof in self.proofs for name in proof.argument().lemmas}
        return [name for name in LEMMAS if name in used]

    @property
    def status(self) -> str:
        """A bound counts as proved only if all that it rests on does. This does not run its proofs."""
        if not self.proofs:
            return TESTED
        return PROVED if all(each.status == PROVED for each in self.rests_on) else RESTS_ON_TESTS


def _resolved(code: str) -> Iterator[Any]:
    for module, _, members in (part.partition(": ") for part in code.split("; ")):
        for name in [f"{module}:{member}" for member in members.split()] or [module]:
            yield plain(pkgutil.resolve_name(f"exactclass.{name}"))


def inventory() -> dict[str, list[Listed]]:
    """Read the list, by its headings."""
    groups = tomllib.loads((files(__package__) / "inventory.toml").read_text("utf-8"))
    proofs, listed = {bound.name: bound for bound in BOUNDS}, dict[str, Listed]()
    for key, row in (each for rows in groups.values() for each in rows.items()):
        listed[key] = Listed(
            row["title"],
            tuple(_resolved(row["code"])),
            tuple(proofs[name] for name in row.get("proofs", "").split()),
            tuple(row.get("tests", "").split()),
            tuple(listed[name] for name in row.get("rests_on", "").split()),
        )
    return {heading: [listed[key] for key in rows] for heading, rows in groups.items()}
