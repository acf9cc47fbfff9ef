"""An implementation in another process, spoken to in JSON lines. The manual describes the protocol."""

import json
import os
import queue
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from ..errors import InputError
from ..judging.report import for_json
from .cases import Case, Reply
from .replies import Malformed, joined
from .subjects import Subject

VERSION = 1
MOST_REPLY_BYTES = 2**25
_ERROR_BYTES_KEPT = 2**11
_GRACE_SECONDS = 1


class _Trouble(Exception):
    """Holds the kind of trouble, and the detail."""


def parsed_reply(line: bytes, number: int) -> dict[str, Any]:
    """Read one line of output as the reply to the request with this id."""
    if len(line) > MOST_REPLY_BYTES:
        raise Malformed(f"a line of output is past the limit of {MOST_REPLY_BYTES // 2**20} MB")
    try:
        reply = json.loads(line)
    except (ValueError, RecursionError):
        raise Malformed(f"not JSON, or nested too deeply: {line[:80].decode(errors='replace').rstrip()!r}") from None
    if not isinstance(reply, dict) or reply.get("id") != number:
        raise Malformed(f'expected an object with "id": {number}, got {line[:80].decode(errors="replace").rstrip()!r}')
    return reply


def _example(case: Case) -> str:
    return '{"id": 1, "values": […]}' if case.y is None else '{"id": 1, "labels": [0, 2]}'


class _Process:
    """A running program. Threads serve its pipes, so that it can block on none of them."""

    def __init__(self, command: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        try:
            self._process: Any = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
        except OSError as error:
            raise InputError(f"cannot run {command[0]}: {error.strerror}") from None
        self.has_replied = False
        self._lines: queue.Queue[bytes] = queue.Queue()
        self._errors: deque[int] = deque(maxlen=_ERROR_BYTES_KEPT)
        self._error_reader = self._in_background(self._keep_errors)

    @staticmethod
    def _in_background(work: Callable[[], Any]) -> threading.Thread:
        def guarded() -> None:
            with suppress(OSError, ValueError):  # the program has gone, which `exchange` reports
                work()

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def _keep_errors(self) -> None:
        with self._process.stderr as errors:
            for chunk in iter(errors.read1, b""):
                self._errors.extend(chunk[-_ERROR_BYTES_KEPT:])

    def _send(self, request: bytes) -> None:
        self._process.stdin.write(request)
        self._process.stdin.flush()

    def exchange(self, request: bytes, timeout: float) -> bytes:
        """Send a line and wait for one. Give no bytes if the output ends, or raise `queue.Empty`."""
        if self.has_replied:
            self._errors.clear()
        self._in_background(partial(self._send, request))
        self._reader = self._in_background(lambda: self._lines.put(self._process.stdout.readline(MOST_REPLY_BYTES + 1)))
        return self._lines.get(timeout=timeout)

    def stop(self, grace: float = 0) -> tuple[int, str]:
        """End the program and all that it started. Give its exit status and the end of its errors."""
        self._in_background(self._process.stdin.close)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(grace)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL) if hasattr(os, "killpg") else self._process.kill()
        status = self._process.wait()
        self._in_background(self._process.stdout.close)
        self._error_reader.join(_GRACE_SECONDS)
        return status, bytes(self._errors.copy()).decode(errors="replace").strip()


class Program(Subject):
    """A command that is started once, and again after each crash."""

    prints_numbers = True

    def __init__(self, command: Sequence[str]) -> None:
        self._command = list(command)
        self._process: _Process | None = None
        self._requests = 0

    def ask(self, case: Case, timeout: float) -> Reply:
        inputs = {
            name: for_json(array.tolist()) if name == "covariance" else array.tolist()
            for name, array in case.inputs.items()
        }
        request = {
            "protocol": VERSION,
            "case": case.name,
            "method": case.method,
            "options": dict(case.options),
            **inputs,
        }
        try:
            batches = ({} if queries is None else {"queries": queries.tolist()} for queries in case.batches())
            return joined(case, [self._exchange(request | batch, timeout) for batch in batches])
        except Malformed as error:
            return Reply(
                trouble="crashed",
                detail=f"malformed reply: {error}\na reply is one line, like {_example(case)}{self._stopped()[1]}",
            )
        except _Trouble as trouble:
            return Reply(trouble=trouble.args[0], detail=trouble.args[1])

    def _exchange(self, request: dict[str, Any], timeout: float) -> dict[str, Any]:
        self._requests += 1
        process = self._process = self._process or _Process(self._command)
        try:
            line = process.exchange(json.dumps({"id": self._requests, **request}).encode() + b"\n", timeout)
        except queue.Empty:
            detail = f"no line of output in {timeout:g} s; is each reply flushed?"
            raise _Trouble("timed out", detail + self._stopped()[1]) from None
        if not line:
            status, errors = self._stopped(_GRACE_SECONDS)
            if status == 0 and process.has_replied:  # a program may answer one request and exit
                return self._exchange(request, timeout)
            ending = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
            raise _Trouble("crashed", f"the program {ending} and gave no reply{errors}")
        reply, process.has_replied = parsed_reply(line, self._requests), True
        for key, trouble in ("skip", "skipped"), ("refuse", "refused"):
            if reply.get(key) is not None:
                raise _Trouble(trouble, str(reply[key])[:500])
        return reply

    def _stopped(self, grace: float = 0) -> tuple[int, str]:
        process, self._process = self._process, None
        status, errors = process.stop(grace) if process else (0, "")
        return status, f"\nstandard error: {errors}" if errors else ""

    def close(self) -> None:
        self._stopped(_GRACE_SECONDS)
