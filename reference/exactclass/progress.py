"""Lets a caller watch long loops. Nothing is shown unless someone is watching."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar

Watcher: TypeAlias = Callable[[Sequence[Any], str], Iterable[Any]]

_Item = TypeVar("_Item")
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def steps(items: Sequence[_Item], description: str) -> Iterable[_Item]:
    """Go through the items, under the eyes of the watcher if there is one."""
    watcher = _watcher.get()
    return items if watcher is None else watcher(items, description)


@contextmanager
def watched_by(watcher: Watcher | None) -> Iterator[None]:
    """Pass every long loop inside the block through `watcher(items, description)`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
