"""The `vectors` command."""

import argparse
from pathlib import Path

from ..conformance.cases import METHODS, is_matched
from ..conformance.suite import suite
from ..conformance.vectors import USUAL_PRECISIONS, small_set, write_vectors
from ..errors import InputError
from ..judging.precision import PRECISIONS
from .terminal import print_lines


def add_vectors_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="where to write METHOD/TIER/TITLE.json and schema.json")
    parser.add_argument("--all", action="store_true", help="every case, whole, and not only the small set")
    parser.add_argument("--method", action="append", type=str.lower, choices=METHODS, help="only this method")
    parser.add_argument("--run", action="append", metavar="GLOB", help="only these cases, such as 'core/*'")
    parser.add_argument("--skip", action="append", metavar="GLOB", default=[], help="not these cases")
    explanation = f"give allowances for this precision (default: {' and '.join(USUAL_PRECISIONS)})"
    parser.add_argument("--precision", action="append", choices=PRECISIONS, help=explanation)


def run_vectors(arguments: argparse.Namespace) -> int:
    precisions = arguments.precision or USUAL_PRECISIONS
    cases = [
        case
        for method in dict.fromkeys(arguments.method or METHODS)
        for case in suite(method)
        if is_matched(case.name, arguments.run or ["*"]) and not is_matched(case.name, arguments.skip)
        if not case.form and case.precision in ("", *precisions)
    ]
    chosen = cases if arguments.all else small_set(cases)
    if not chosen:
        raise InputError("no case matches" + (", but for large ones, which need --all" if cases else ""))
    write_vectors(chosen, Path(arguments.folder), precisions, is_whole=arguments.all)
    others = f" --all writes {len(cases) - len(chosen)} more." * (len(chosen) < len(cases))
    print_lines([f"Wrote {len(chosen)} vectors and schema.json to {arguments.folder}.{others}"])
    return 0
