"""The `exactclass` command. Exit status: 0 right, 1 something is wrong, 2 bad input or usage."""

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence

from .. import __version__
from ..errors import InputError, SingularCovarianceError
from . import classify, prove
from .cells import printable
from .terminal import progress_bars

_COMMANDS = {
    "predict": ("give the exact labels of some queries", classify.add_predict_arguments, classify.run_predict),
    "judge": ("say which of an implementation's answers are right", classify.add_judge_arguments, classify.run_judge),
    "prove": ("check the proofs of the theorems, or print one", prove.add_arguments, prove.run),
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="exactclass",
        description="The exact reference for k-NN, minimum distance, LDA and QDA.",
        epilog="Exit status: 0 right, 1 something is wrong, 2 bad input or usage.",
    )
    parser.add_argument("--version", action="version", version=f"exactclass {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (summary, add_arguments, run) in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        add_arguments(command)
        command.set_defaults(run=run)
    return parser


def _with_flags(message: str) -> str:
    """Respell the Python options in a message as they are typed here."""
    return re.sub(r"\b(shrinkage|ridge|singular|metric|unbiased)=(?:True|'([\w-]+)')?", _flag, message)


def _flag(match: re.Match[str]) -> str:
    return f"--{match[1]} {match[2] or ''}".strip()


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and give its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    arguments = _parser().parse_args(argv)
    try:
        with progress_bars():
            status: int = arguments.run(arguments)
        sys.stdout.flush()
    except (InputError, SingularCovarianceError) as error:
        print(f"exactclass: {printable(_with_flags(str(error)))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status
