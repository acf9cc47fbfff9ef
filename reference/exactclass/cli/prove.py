"""The `prove` command."""

import argparse
from collections import Counter
from difflib import get_close_matches
from pathlib import Path

from exactclass_proofs.coq import coq_project
from exactclass_proofs.entry import Entry
from exactclass_proofs.kernel.terms import ProofError
from exactclass_proofs.results import CATALOGUE, Result, checked
from exactclass_proofs.writing.page import Theorem

from ..errors import InputError
from ..files import write_whole
from ..progress import steps
from .terminal import print_json, print_lines


def add_prove_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="?", help="print this theorem's derivation")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print JSON")
    output.add_argument("--export", metavar="DIR", type=Path, help="write the proofs to a new folder, for Coq to check")


def run_prove(arguments: argparse.Namespace) -> int:
    entries = [_entry(arguments.name)] if arguments.name else list(CATALOGUE.values())
    if arguments.export:
        return _export(entries, arguments.export)
    results = [checked(entry) for entry in steps(entries, "Theorems")]
    counts = Counter(result.status for result in results)
    if arguments.name and counts["skipped"]:
        raise InputError(f"{entries[0].name} cannot be checked: {results[0].skipped}")

    if arguments.json:
        fields = ("status", "scope", "skipped", "uses", "axioms", "witnesses", "failures")
        theorems = [
            {"name": result.entry.name, "summary": result.entry.summary} | {key: getattr(result, key) for key in fields}
            for result in results
        ]
        print_json({"ok": not counts["failed"], "theorems": theorems})
    elif arguments.name:
        print_lines(results[0].derivation())
    else:
        for result in results:
            print_lines(_listed(result))
        skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
        print(f"{counts['proved']} of {len(results)} proved{skipped}. `exactclass prove NAME` prints a derivation.")
    return 1 if counts["failed"] else 0


def _listed(result: Result) -> list[str]:
    status = "FAILED" if result.failures else result.status
    details = result.failures or [f"axioms: {', '.join(result.axioms)}"] * bool(result.axioms)
    heading = f"{status:7} {result.entry.name}: {result.skipped or result.scope}"
    return [heading, *(f"          {detail}" for detail in details)]


def _entry(typed: str) -> Entry:
    name = typed.lower().replace("_", "-")
    if name not in CATALOGUE:
        close = [each for each in CATALOGUE if name in each] or get_close_matches(name, CATALOGUE)
        hint = f"try {' or '.join(close[:4])}" if close else "`exactclass prove` lists them"
        raise InputError(f"there is no theorem {typed!r}: {hint}")
    return CATALOGUE[name]


def _export(entries: list[Entry], folder: Path) -> int:
    theorems = [entry for entry in entries if isinstance(entry, Theorem)]
    if not theorems:
        raise InputError(f"{entries[0].name} is not proved by the kernel, so it has no steps for Coq to check")
    # One of the files is a Makefile, which must not replace someone's own.
    if any(folder.glob("*")):
        raise InputError(f"{folder} is not empty: export to a new folder")
    try:
        files = coq_project(steps(theorems, "Theorems"))
    except ProofError as error:
        print_lines([f"FAILED  {error}. Nothing was written."])
        return 1
    for name, text in files.items():
        write_whole(folder / name, text)
    wrote = f"Wrote {len(theorems)} of the theorems, the engine's rules and the lemmas of its bounds to {folder}."
    print_lines([f"{wrote} Run `make` there to check them."])
    return 0
