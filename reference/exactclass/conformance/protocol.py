"""An implementation in another process, spoken to in JSON lines. The manual describes the protocol."""

import json
import queue
import re
from collections.abc import Collection, Sequence
from typing import Any

from ..judging.quantities import catalogue
from ..text import for_json
from .cases import Case, Reply
from .processes import Process, Subject, ending
from .replies import Malformed, required

VERSION = 3
MOST_REPLY_BYTES = 2**25
# The version that brought each method, if it was not the first.
_SINCE = {"neighbours": 2, "distances": 2, "mean": 2, "density": 3}
# Requests were at most 5 MB long before version 3.
_MOST_NUMBERS_IN_VERSION_2 = 600_000
_WAITING = "is each reply flushed, and does the program read a line without waiting for more input?"


class _Trouble(Exception):
    """Holds the kind of trouble, and the detail."""


def parsed_reply(line: bytes, number: int) -> dict[str, Any]:
    """Read one line of output as the reply to the request with this id."""
    if len(line) > MOST_REPLY_BYTES:
        raise Malformed(f"a line of output is past the limit of {MOST_REPLY_BYTES // 2**20} MB")
    try:
        reply = json.loads(line)
    except json.JSONDecodeError as error:
        rest = error.doc[error.pos :].rstrip()
        if word := re.match(r"(?i)[-+]?(nan|inf)", rest):
            raise Malformed(
                f'it printed {word[0]}, which JSON lacks: write null for NaN, and "Inf" in quotes'
            ) from None
        raise Malformed(f"not JSON from here on: {rest[:80] or 'the end of the line'!r}") from None
    except (ValueError, RecursionError):
        raise Malformed(f"not JSON, or nested too deeply: {line[:80].decode(errors='replace').rstrip()!r}") from None
    if not isinstance(reply, dict) or reply.get("id") != number:
        raise Malformed(f'expected an object with "id": {number}, got {line[:80].decode(errors="replace").rstrip()!r}')
    return reply


def version_of(case: Case) -> int:
    """Give the first version of the protocol that has all that a case needs."""
    if case.X.size > _MOST_NUMBERS_IN_VERSION_2:
        return 3
    is_old = case.X.dtype.name in ("float64", "int64", "uint8") and case.tier != "invalid"
    is_old &= all(_is_of_version_1(case.method, *option) for option in case.options.items())
    return max(_SINCE.get(case.method, 1), 1 if is_old else 2)


def _is_of_version_1(method: str, name: str, value: Any) -> bool:
    if method == "covariance":
        return name == "unbiased"
    if name in ("metric", "shrinkage") and method != "minimum-distance":
        return not isinstance(value, str)
    return name not in ("diagonal", "epsilon", "singular")


def request_for(case: Case) -> dict[str, Any]:
    """Give the request for a case, but for its id."""
    request = {"protocol": version_of(case), "case": case.name, "method": case.method, "options": dict(case.options)}
    dtype = {"dtype": case.X.dtype.name} if version_of(case) > 1 else {}
    # Only a covariance, or invalid input, has numbers that JSON lacks.
    is_plain = {name: name != "covariance" and case.tier != "invalid" for name in case.inputs}
    return (
        request
        | dtype
        | {name: array.tolist() if is_plain[name] else for_json(array) for name, array in case.inputs.items()}
    )


class Program(Subject):
    is_program = True

    def __init__(self, command: Sequence[str]) -> None:
        self._command = list(command)
        self._requests, self._version = 0, 1

    def ask(self, case: Case, timeout: float, ignored: Collection[str] = ()) -> Reply:
        # A program that was written for an earlier version would ignore the newer options, and seem wrong.
        if (version := version_of(case)) > max(self._version, _SINCE.get(case.method, 1)):
            return Reply(trouble="skipped", detail=f'it is asked this once its replies say "protocol": {version}')
        request, batches = request_for(case), case.batches()
        try:
            parts = [
                self._exchange(request | ({"queries": for_json(each)} if len(batches) > 1 else {}), timeout)
                for each in batches
            ]
        except Malformed as error:
            example = f'{{"id": 1, "{required(case.method, case.y is not None)}": […]}}'
            return Reply(
                trouble="crashed",
                detail=f"malformed reply: {error}\na reply is one line, like {example}{self.stop(0)[1]}",
                has_ended=True,
            )
        except _Trouble as trouble:
            return Reply(trouble=trouble.args[0], detail=trouble.args[1], has_ended=not self._process)
        unused = parts[0].keys() - {"id", "protocol", "precision", "skip", "refuse", *catalogue.names()}
        return Reply(tuple(parts), unused=tuple(sorted(unused)), precision=str(parts[0].get("precision", "")))

    def _exchange(self, request: dict[str, Any], timeout: float) -> dict[str, Any]:
        self._requests += 1
        process = self._process = self._process or Process(self._command, keeps_errors=True)
        text = json.dumps({"id": self._requests, **request}) + "\n"
        try:
            line = process.exchange(text.encode(), lambda output: output.readline(MOST_REPLY_BYTES + 1), timeout)
        except queue.Empty:
            detail = f"no line of output in {timeout:g} s; {_WAITING}"
            raise _Trouble("timed out", detail + self.stop(0)[1]) from None
        if not line:
            status, errors = self.stop()
            if status == 0 and process.has_replied:  # a program may answer one request and exit
                return self._exchange(request, timeout)
            raise _Trouble("crashed", f"the program {ending(status)} and gave no reply{errors}")
        reply, process.has_replied = parsed_reply(line, self._requests), True
        if reply.get("protocol") in range(2, VERSION + 1):
            self._version = reply["protocol"]
        for key, trouble in ("skip", "skipped"), ("refuse", "refused"):
            if reply.get(key) is not None:
                raise _Trouble(trouble, str(reply[key])[:500])
        return reply
