"""Write files without harm to what is there."""

import os
import secrets
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TextIO

from .errors import InputError


def write_whole(path: Path, text: str | bytes) -> None:
    """Write a regular file so that it is either complete or as it was. Write into a pipe or a device."""
    write_together({path: text})


def write_together(texts: Mapping[Path, str | bytes]) -> None:
    """Do the same for files that belong together. None is replaced until the drafts of all are written."""
    with ExitStack() as stack:
        for path, text in texts.items():
            stack.enter_context(_writing(path, text.encode() if isinstance(text, str) else text))


@contextmanager
def _writing(path: Path, content: bytes) -> Iterator[None]:
    try:
        found = _status(path)
        if found and (stream := _stream_to(found)):
            # Replacing the file would lose all else that is printed to it.
            stream.flush()
            with open(stream.fileno(), "wb", closefd=False) as file:
                file.write(content)
            yield
        elif found and not stat.S_ISREG(found.st_mode):
            path.write_bytes(content)
            yield
        else:
            with _replacing(Path(os.path.realpath(path)), content, found):
                yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _status(path: Path) -> os.stat_result | None:
    """Describe what a path leads to, through any links."""
    try:
        return path.stat()
    except FileNotFoundError:
        return None


def _stream_to(file: os.stat_result) -> TextIO | None:
    """Give standard output or standard error, if it goes to this file."""
    if not file.st_ino:  # Windows numbers no pipe or device, so they would all look the same
        return None
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):  # it is closed, or is in memory
            if os.path.samestat(file, os.fstat(stream.fileno())):
                return stream
    return None


@contextmanager
def _replacing(path: Path, content: bytes, old: os.stat_result | None) -> Iterator[None]:
    """Write a draft at once, and put it in the file's place at the end of the block."""
    if old:
        # Renaming asks only the folder's permission, so ask the file's too.
        os.close(os.open(path, os.O_WRONLY))
    path.parent.mkdir(parents=True, exist_ok=True)
    # The draft is made beside the file. In a temporary folder, Windows would give it that folder's owner-only rights.
    draft, mode = path.with_name(f".{secrets.token_hex(8)}.draft"), stat.S_IMODE(old.st_mode) if old else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
        if old:
            draft.chmod(mode)  # the umask may have taken rights away
        yield
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
