"""Python code as a subject. It runs in a process of its own, where it can hang, print or crash without harm."""

import inspect
import os
import pickle
import queue
import runpy
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import IO, Any

import cloudpickle

from ..errors import InputError
from .adapter import Adapter
from .cases import Case, Reply
from .processes import Process, Subject, ending

_MAIN = f"import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; from {__name__} import serve; serve()"
# Importing a large library takes a while, and is no part of any case.
_LEAST_SECONDS_TO_LOAD = 60
_LENGTH_BYTES = 8


@dataclass(frozen=True)
class Named:
    """`module:factory` or `file.py:factory`, which only the worker loads."""

    text: str

    def loaded(self) -> Any:
        module, _, name = self.text.rpartition(":")
        # As with `python -m`, or `python file.py`, the user's own modules can be imported.
        sys.path.insert(0, os.path.dirname(os.path.abspath(module)) if module.endswith(".py") else os.getcwd())
        if not module.endswith(".py"):
            return resolve_name(self.text)
        if name not in (names := runpy.run_path(module)):
            public = [key for key, value in names.items() if callable(value) and not key.startswith("_")]
            raise InputError(f"{module} has no {name!r}, only {', '.join(public)}")
        return names[name]


class Worker(Subject):
    def __init__(self, make: Callable[..., Any] | Named) -> None:
        self._name = make.text if isinstance(make, Named) else "the implementation"
        self._make = _pickled(make)

    def ask(self, case: Case, timeout: float, ignored: Collection[str] = ()) -> Reply:
        if not self._process:
            self._process = Process([sys.executable, "-c", _MAIN, *map(str, sys.path)], keeps_errors=False)
            if (loading := self._exchange(self._make, max(timeout, _LEAST_SECONDS_TO_LOAD))).trouble:
                raise InputError(f"cannot load {self._name}: {loading.detail}")
        assert case.inputs  # they are worked out here, outside the implementation's time
        return self._exchange(pickle.dumps((case, ignored)), timeout)

    def _exchange(self, request: bytes, timeout: float) -> Reply:
        assert self._process
        try:
            content = self._process.exchange(_framed(request), _read, timeout)
        except queue.Empty:
            self.stop(0)
            return Reply(trouble="timed out", detail=f"no answer in {timeout:g} s", has_ended=True)
        if not content:
            return Reply(trouble="crashed", detail=f"its process {ending(self.stop()[0])}", has_ended=True)
        reply: Reply = pickle.loads(content)
        return reply


def _pickled(make: Callable[..., Any] | Named) -> bytes:
    """Pickle code by its name, or whole if the worker could not import it, as it cannot a lambda."""
    module = inspect.getmodule(getattr(make, "func", make))
    is_copied = module is not None and not _can_be_imported(module)
    try:
        if is_copied:
            cloudpickle.register_pickle_by_value(module)
        return bytes(cloudpickle.dumps(make))
    except Exception as error:
        raise InputError(
            f"the implementation runs in a process of its own, and cannot be sent there ({error}): "
            "create such an object inside the function, or define the function in a module that can be imported"
        ) from None
    finally:
        if is_copied:
            cloudpickle.unregister_pickle_by_value(module)


def _can_be_imported(module: Any) -> bool:
    """Test runners load modules from outside the path. One that calls `check` as it loads would do so again."""
    is_found = any(finder.find_spec(module.__name__.partition(".")[0], None) for finder in sys.meta_path)
    return is_found and not getattr(module.__spec__, "_initializing", False)


def _framed(content: bytes) -> bytes:
    return len(content).to_bytes(_LENGTH_BYTES) + content


def _read(stream: IO[bytes]) -> bytes:
    length = int.from_bytes(stream.read(_LENGTH_BYTES))
    return content if len(content := stream.read(length)) == length else b""


def serve() -> None:
    """Be the worker: load the implementation, and answer cases until the input ends."""
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies, open(os.devnull) as nothing:
        # The implementation reads nothing, and whatever it prints goes to standard error.
        os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr

        def send(reply: Reply) -> None:
            replies.write(_framed(pickle.dumps(reply)))
            replies.flush()

        try:
            make = pickle.loads(_read(requests))
            make = make.loaded() if isinstance(make, Named) else make
            if not callable(make):
                raise InputError("it is no class or function")
        except BaseException as error:
            cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            send(Reply(trouble="crashed", detail=cause))
            return
        adapter = Adapter(make)
        send(Reply())
        while request := _read(requests):
            send(adapter.answer(*pickle.loads(request)))
