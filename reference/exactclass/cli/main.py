"""The `exactclass` command. Exit status: 0 right, 1 something is wrong, 2 bad input, bad usage or no result."""

import argparse
import io
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from .. import __version__
from ..errors import InputError, SingularCovarianceError
from .terminal import flush, print_notes, progress_bars, with_flags

# Each command's summary and module. A module is loaded only when its command is run.
_COMMANDS = {
    "check": ("run an implementation on our cases, and say whether it is right", "check"),
    "judge": ("say which of an implementation's answers on your data are right", "judge"),
    "judge-function": ("do the same for a mean, covariance, distances, densities or a whitening", "judge_function"),
    "predict": ("give the exact labels or neighbours of some queries", "predict"),
    "explain": ("show one decision step by step", "predict"),
    "vectors": ("write our cases and their answers as JSON files", "vectors"),
    "prove": ("check the proofs of the theorems, or print one", "prove"),
}


def _parsed(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="exactclass",
        description="The exact reference for k-NN, minimum distance, Mahalanobis distance, whitening, LDA and QDA.",
        epilog="Exit status: 0 right, 1 something is wrong, 2 bad input, bad usage or no result.",
    )
    parser.add_argument("--version", action="version", version=f"exactclass {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (summary, module_name) in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if words[:1] == [name]:
            module = import_module(f"{__package__}.{module_name}")
            getattr(module, f"add_{name}_arguments".replace("-", "_"))(command)
            end = words.index("--") if name == "check" and "--" in words else len(words)
            known = argparse.Namespace(
                handler=getattr(module, f"run_{name}".replace("-", "_")), command=words[end + 1 :]
            )
            return command.parse_intermixed_args(words[1:end], known)
    return parser.parse_args(words)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and give its exit status. Only a command that ran to its end gives 0 or 1."""
    arguments = None
    try:
        if sys.stdout is None:
            raise InputError("standard output is closed")
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        arguments = _parsed(list(sys.argv[1:] if argv is None else argv))
        with progress_bars():
            status: int = arguments.handler(arguments)
        flush()
        return status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader has gone, as `head` does
        return 141
    except BaseException as error:
        if isinstance(error, SystemExit) and arguments is None:  # argparse has printed the help or the usage
            raise
        # The status must get out even if the message cannot.
        with suppress(Exception):
            print_notes([f"exactclass: {_cause(error)}"])
        return 2
    finally:
        _drop_unwritable_output()


def _cause(error: BaseException) -> str:
    if isinstance(error, InputError | SingularCovarianceError):
        return with_flags(str(error))
    if isinstance(error, ModuleNotFoundError) and isinstance(error.__cause__, ModuleNotFoundError):  # an extra
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory, so there is no result"
    frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
    return f"stopped with no result, by {error!r:.300} at {frame.f_code.co_filename}, line {line}"


def _drop_unwritable_output() -> None:
    """Keep Python from trying again at exit, where it would complain and change the status."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            try:
                stream.flush()
            except OSError:
                stream.close()
