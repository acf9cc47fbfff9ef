"""Standard output for results, and standard error for notes and progress."""

import csv
import io
import json
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..errors import InputError
from ..progress import watched_by
from ..text import printable

# Work that ends sooner than this shows no bar, and does not wait for Rich to load.
_QUIET_SECONDS = 0.5
_OPTIONS_IN_MESSAGES = (
    "shrinkage|ridge|epsilon|singular|metric|unbiased|pooling|ties|squared|form|scoring|weighting|axes|digits|precision"
    "|min_recall|atol|rtol"
)


def _print(text: str, end: str = "\n") -> None:
    try:
        # Unbuffered, Python overlooks a write that was cut short. The line end is a second write, which then fails.
        print(text, end=end, flush=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write to standard output: {error.strerror}") from None


def flush() -> None:
    _print("", end="")


def print_lines(lines: Iterable[str]) -> None:
    """Print text that may hold a user's labels or a program's output."""
    _print("\n".join(map(printable, lines)))


def print_json(document: Any) -> None:
    _print(json.dumps(document, allow_nan=False))


def print_csv(rows: Iterable[Iterable[object]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    _print(text.getvalue().removesuffix("\n"))


def print_notes(lines: Iterable[str]) -> None:
    """Print what is no part of the result."""
    if sys.stderr:
        print("\n".join(map(printable, lines)), file=sys.stderr, flush=True)


def with_flags(message: str) -> str:
    """Respell the Python options in a message as they are typed here."""

    def flag(match: re.Match[str]) -> str:
        name = match[1].replace("_", "-")
        return f"--no-{name}" if match[2] == "False" else f"--{name} {match[3] or match[4] or ''}".strip()

    def by_quantity(match: re.Match[str]) -> str:
        return match[0].translate(str.maketrans(":", "=", "{}' "))

    message = re.sub(r"(?<=\batol=)\{.*?\}", by_quantity, message)
    return re.sub(rf"\b({_OPTIONS_IN_MESSAGES})=(?:(True|False)|'([\w-]+)'|(\d+|\w+=))?", flag, message)


class _Bars:
    """Shows a bar for each loop that has run for a while."""

    def __init__(self) -> None:
        self._progress: Any = None

    def __call__(self, items: Sequence[Any], description: str) -> Iterator[Any]:
        started, task = time.monotonic(), None
        try:
            for done, item in enumerate(items):
                if task is None and time.monotonic() - started > _QUIET_SECONDS:
                    task = self._shown().add_task(description, total=len(items))
                if task is not None:
                    self._progress.update(task, completed=done)
                yield item
        finally:
            if task is not None:
                self._progress.remove_task(task)
                if not self._progress.tasks:
                    self.close()

    def _shown(self) -> Any:
        from rich.console import Console
        from rich.progress import Progress

        if self._progress is None:
            self._progress = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
        self._progress.start()
        return self._progress

    def close(self) -> None:
        if self._progress is not None:
            self._progress.stop()


@contextmanager
def progress_bars() -> Iterator[None]:
    """Show long work, if standard error is a terminal."""
    bars = _Bars()
    try:
        with watched_by(bars if sys.stderr and sys.stderr.isatty() else None):
            yield
    finally:
        bars.close()
