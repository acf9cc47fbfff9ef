"""The `prove` command."""

import argparse
from difflib import get_close_matches

from ..errors import InputError
from ..progress import steps
from .terminal import print_json, print_lines


def add_prove_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="?", help="print this theorem's derivation")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run_prove(arguments: argparse.Namespace) -> int:
    # The proofs load SymPy, which the other commands should not wait for.
    from exactclass_proofs.derivations import derivation
    from exactclass_proofs.results import CATALOGUE, checked

    names = [arguments.name.lower().replace("_", "-")] if arguments.name else list(CATALOGUE)
    if names[0] not in CATALOGUE:
        close = [name for name in CATALOGUE if names[0] in name] or get_close_matches(names[0], CATALOGUE)
        hint = f"try {' or '.join(close[:4])}" if close else "`exactclass prove` lists them"
        raise InputError(f"there is no theorem {arguments.name!r}: {hint}")
    results = [checked(CATALOGUE[name]) for name in steps(names, "Theorems")]
    failed = sum(bool(result.failures) for result in results)

    if arguments.json:
        fields = ("name", "summary", "scope", "axioms", "witnesses", "failures")
        theorems = [{field: getattr(result, field) for field in fields} for result in results]
        print_json({"ok": not failed, "theorems": theorems})
    elif arguments.name:
        print_lines(derivation(results[0]))
    else:
        for result in results:
            lines = [f"{'FAILED' if result.failures else 'proved'}  {result.name}: {result.scope}"]
            details = result.failures or [f"axioms: {', '.join(result.axioms)}"] * bool(result.axioms)
            print_lines([*lines, *(f"          {detail}" for detail in details)])
        print(f"{len(results) - failed} of {len(results)} proved. `exactclass prove NAME` prints a derivation.")
    return 1 if failed else 0
