"""A child process that is sent requests, and that never outlives us."""

import queue
import subprocess
import sys
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import IO, Any

from ..errors import InputError
from .cases import Case, Reply

GRACE_SECONDS = 1
_ERROR_BYTES_KEPT = 2**11
# The warden's input ends when we close it, and also when we are ended by any signal. It then ends the whole tree.
_WARDEN_ON_POSIX = """
import os, signal, sys
sys.stdin.read()
os.killpg(int(sys.argv[1]), signal.SIGKILL)
"""
# On Windows a job object holds the tree, even after its root has exited. The process is started suspended, so that it
# has no children before it is in the job. It is also ended by itself, in case the job did not take it.
_WARDEN_ON_WINDOWS = """
import ctypes, sys
kernel, TERMINATE, SET_QUOTA, SUSPEND_RESUME = ctypes.windll.kernel32, 0x1, 0x100, 0x800
process = kernel.OpenProcess(TERMINATE | SET_QUOTA | SUSPEND_RESUME, False, int(sys.argv[1]))
job = kernel.CreateJobObjectW(None, None)
kernel.AssignProcessToJobObject(job, process)
ctypes.windll.ntdll.NtResumeProcess(process)
try:
    print("resumed", flush=True)
    sys.stdin.read()
finally:
    kernel.TerminateJobObject(job, 1)
    kernel.TerminateProcess(process, 1)
"""
if sys.platform == "win32":
    _WARDEN, _OWN_GROUP, _SUSPENDED = _WARDEN_ON_WINDOWS, subprocess.CREATE_NEW_PROCESS_GROUP, 0x4  # CREATE_SUSPENDED
else:
    _WARDEN, _OWN_GROUP, _SUSPENDED = _WARDEN_ON_POSIX, 0, 0


def _started(command: Sequence[str], errors: int | None, flags: int = 0) -> Any:
    """Start a command in a group of its own, which a signal to ours does not reach."""
    pipe, flags = subprocess.PIPE, flags | _OWN_GROUP
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=errors, start_new_session=True, creationflags=flags
    )


def _in_background(work: Callable[[], Any]) -> threading.Thread:
    def guarded() -> None:
        with suppress(OSError, ValueError):  # the process has gone, which `exchange` reports
            work()

    thread = threading.Thread(target=guarded, daemon=True)
    thread.start()
    return thread


class Process:
    """Threads serve its pipes, so that it can block on none of them. Its standard error is ours, unless it is kept."""

    def __init__(self, command: Sequence[str], keeps_errors: bool) -> None:
        try:
            self._process = _started(command, subprocess.PIPE if keeps_errors else None, _SUSPENDED)
        except OSError as error:
            raise InputError(f"cannot run {command[0]}: {error.strerror}") from None
        warden = [sys.executable, "-I", "-S", "-c", _WARDEN, str(self._process.pid)]
        self._warden = _started(warden, subprocess.DEVNULL)
        if _SUSPENDED:  # the time until it is resumed must not count towards a timeout
            self._warden.stdout.readline()
        self.has_replied = False
        self._replies: queue.Queue[bytes] = queue.Queue()
        self._errors: deque[int] = deque(maxlen=_ERROR_BYTES_KEPT)
        self._error_reader = _in_background(self._keep_errors)

    def _keep_errors(self) -> None:
        if self._process.stderr:
            with self._process.stderr as errors:
                for chunk in iter(errors.read1, b""):
                    self._errors.extend(chunk[-_ERROR_BYTES_KEPT:])

    def exchange(self, request: bytes, read: Callable[[IO[bytes]], bytes], timeout: float) -> bytes:
        """Send a request and read its reply. Give no bytes if the output ends, or raise `queue.Empty`."""

        def send() -> None:
            self._process.stdin.write(request)
            self._process.stdin.flush()

        if self.has_replied:
            self._errors.clear()
        _in_background(send)
        _in_background(lambda: self._replies.put(read(self._process.stdout)))
        return self._replies.get(timeout=timeout)

    def stop(self, grace: float = 0) -> tuple[int, str]:
        """End the process and all that it started. Give its exit status and the end of its errors."""
        _in_background(self._process.stdin.close)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(grace)
        self._warden.communicate()
        status = self._process.wait()
        _in_background(self._process.stdout.close)
        self._error_reader.join(GRACE_SECONDS)
        return status, bytes(self._errors.copy()).decode(errors="replace").strip()


class Subject(ABC):
    """Answers cases from a process, which is started when it is first asked and again after each crash."""

    is_program = False
    _process: Process | None = None

    @abstractmethod
    def ask(self, case: Case, timeout: float, ignored: Collection[str] = ()) -> Reply:
        """Run one case, without asking for the ignored quantities. Whatever goes wrong is in the reply."""

    def stop(self, grace: float = GRACE_SECONDS) -> tuple[int, str]:
        """End the process. Give its exit status, and any errors that were kept as a line for the report."""
        process, self._process = self._process, None
        status, errors = process.stop(grace) if process else (0, "")
        return status, f"\nstandard error: {errors}" if errors else ""


def ending(status: int) -> str:
    return f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
