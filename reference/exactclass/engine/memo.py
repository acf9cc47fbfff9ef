"""Keep a method's results on its object."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import TypeVar, TypeVarTuple

_Owner = TypeVar("_Owner")
_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")


def memoised(method: Callable[[_Owner, *_Arguments], _Result]) -> Callable[[_Owner, *_Arguments], _Result]:
    """Do what `functools.cache` does, but let the results go when the object does, as a model's may be large."""

    @wraps(method)
    def kept(owner: _Owner, /, *arguments: *_Arguments) -> _Result:
        results: dict[Hashable, _Result] = vars(owner).setdefault(f"_results_of_{method.__name__}", {})
        if arguments not in results:
            results[arguments] = method(owner, *arguments)
        return results[arguments]

    return kept
