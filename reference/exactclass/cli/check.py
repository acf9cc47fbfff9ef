"""The `check` command."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..conformance import storage
from ..conformance.cases import METHODS, is_matched
from ..conformance.expectations import Expectations
from ..conformance.peers import PEERS, Entry, peer
from ..conformance.plan import LIMITS, Plan
from ..conformance.questions import options_of, own_convention
from ..conformance.results import CheckReport
from ..conformance.runner import run_suite, subject_of
from ..conformance.suite import suite
from ..conformance.survey import survey_lines
from ..conformance.worker import Named
from ..errors import InputError
from ..files import write_whole
from ..text import for_json
from . import verdict_flags
from .junit import junit_xml
from .model_flags import OptionReader, add_options, typed_options
from .terminal import print_json, print_lines, with_flags

_EXAMPLES = """Run an implementation on our cases, and say whether it is right.

  exactclass check my_lda.py:MyLDA --method lda              a Python class or function
  exactclass check my_lda.py:MyLDA --method lda --rtol 1e-9  with the accuracy that you need
  exactclass check --method lda -- ./serve_lda               a program that reads and writes lines of JSON
  exactclass check sklearn                                   a library that is known"""
_CONVENTIONS = list(dict.fromkeys(name for method in METHODS for name in own_convention(method)))
_FIXABLE = {
    method: {name: option for name, option in options_of(method).items() if name not in ("k", *_CONVENTIONS)}
    for method in METHODS
}


def add_check_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = f"%(prog)s MODULE:FACTORY --method METHOD | --method METHOD -- COMMAND… | {{{','.join(PEERS)}}}"
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.description = _EXAMPLES
    parser.add_argument("subject", nargs="?", help="module:factory or file.py:factory, or one of the libraries")
    common = parser.add_argument_group("what most runs need")
    common.add_argument("--method", type=str.lower, choices=METHODS, metavar="METHOD", help=", ".join(METHODS))
    common.add_argument("--run", action="append", metavar="GLOB", help="run only these cases, such as 'core/*'")
    common.add_argument("--replay", action="append", metavar="FILE", help="run a saved failure or a vector")
    common.add_argument("--write-expected-failures", metavar="FILE", help="record today's failures and conventions")
    common.add_argument("--expected-failures", metavar="FILE", help="fail only on what is worse than in this file")
    verdict = parser.add_argument_group("the verdict (precision, digits and conventions are detected by default)")
    cases = parser.add_argument_group("cases")
    cases.add_argument("--skip", action="append", metavar="GLOB", default=[], help="count these as skipped")
    cases.add_argument("--list", action="store_true", help="list the cases and what each catches")
    cases.add_argument(
        "--timeout", type=float, default=Plan.timeout, metavar="SECONDS", help="for one case (default 30)"
    )
    cases.add_argument("--strict", action="store_true", help="count an answer to invalid input as a failure")
    cases.add_argument("--search", type=float, default=0, metavar="SECONDS", help="then draw fresh cases for so long")
    cases.add_argument("--seed", type=int, help="of that search (default: a new one, which the report names)")
    verdict_flags.add_standard(verdict, _CONVENTIONS)
    verdict_flags.add_min_recall(verdict)
    verdict.add_argument("--ignore", action="append", default=[], metavar="A,B", help="quantities to leave out")
    fixed = parser.add_argument_group("what the implementation always does")
    add_options(fixed, _FIXABLE)
    limits = f"the most {', '.join(LIMITS)} that it takes; larger cases are skipped"
    fixed.add_argument("--limit", action="append", default=[], type=_limit, metavar="NAME=N", help=limits)
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print JSON")
    output.add_argument("--junit", metavar="FILE", help="also write JUnit XML")
    output.add_argument(
        "--shrink",
        action=argparse.BooleanOptionalAction,
        help="show small examples (default: yes, but not for a whole library)",
    )
    output.add_argument(
        "--save", metavar="DIR", default="exactclass-failures", help="where small examples go (default %(default)s)"
    )


def run_check(arguments: argparse.Namespace) -> int:
    if arguments.list:
        cases = [case for method in ([arguments.method] if arguments.method else METHODS) for case in suite(method)]
        print_lines(f"{case.name}: {case.catches}" for case in cases if is_matched(case.name, arguments.run or ["*"]))
        return 0
    is_survey = arguments.subject in PEERS and not arguments.method and not arguments.replay
    shrink = not is_survey and not arguments.replay if arguments.shrink is None else arguments.shrink
    is_brief = is_survey and not shrink
    if arguments.write_expected_failures and (arguments.subject in PEERS or arguments.replay):
        raise InputError("--write-expected-failures records one run of one implementation, not a library or a replay")
    version, reports, saved = peer(arguments.subject)[0] if arguments.subject in PEERS else "", [], list[Path]()
    for report in _reports(arguments, _plan(arguments, shrink)):
        reports.append(report)
        if not arguments.json and not is_brief:
            lines = report.lines(examples=shrink or bool(arguments.replay))
            print_lines([version] * (bool(version) and len(reports) == 1) + list(map(with_flags, lines)))
        saved += report.save(arguments.save) if shrink else []
    if arguments.write_expected_failures:
        reports[0].write_expected_failures(arguments.write_expected_failures)
    if arguments.junit:
        write_whole(Path(arguments.junit), junit_xml(reports))
    ok = all(report.ok for report in reports)
    if arguments.json:
        documents = [report.as_dict() for report in reports]
        print_json(for_json({"ok": ok, "version": version or None, "reports": documents, "saved": [*map(str, saved)]}))
    elif is_brief:
        print_lines(survey_lines(arguments.subject, version, reports))
    elif saved:
        print_lines(["Saved, for --replay FILE:", *(f"  {path}" for path in saved)])
    return 0 if ok else 1


def _limit(text: str) -> tuple[str, int]:
    name, _, number = text.partition("=")
    if not number.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=N, such as k=1024")
    return name, int(number)


def _plan(arguments: argparse.Namespace, shrink: bool) -> Plan:
    same = ("precision", "skip", "timeout", "digits", "min_recall", "strict", "search", "seed", "atol", "rtol")
    return Plan(
        pin=typed_options(arguments, _CONVENTIONS),
        run=arguments.run or ["*"],
        expected_failures=Expectations.of(arguments.expected_failures or {}),
        shrink=shrink,
        limits=dict(arguments.limit),
        ignore=[name.strip().replace("-", "_") for names in arguments.ignore for name in names.split(",")],
        **{name: getattr(arguments, name) for name in same},
    )


def _reports(arguments: argparse.Namespace, plan: Plan) -> Iterator[CheckReport]:
    replays = [storage.load(Path(path)) for path in arguments.replay or ()]
    methods = {case.method for case, _ in replays} | ({arguments.method} if arguments.method else set())
    if len(methods) > 1:
        raise InputError(f"--method and the files to replay name several methods: {', '.join(sorted(methods))}")
    entries = _entries(arguments, next(iter(methods), None))
    methods = {entry.method for entry in entries}
    typed = typed_options(arguments, (name for options in _FIXABLE.values() for name in options))
    for name in {*plan.pin, *typed}.difference(*({*own_convention(each), *_FIXABLE[each]} for each in methods)):
        raise InputError(f"--{name} does not apply to {entries[0].method}")
    if not replays and not any(is_matched(case.name, plan.run) for method in methods for case in suite(method)):
        raise InputError(f"no case matches {' or '.join(plan.run)}: --list shows them")
    for entry in entries:
        options = _FIXABLE[entry.method]
        fixed = OptionReader().values({name: typed[name] for name in typed.keys() & options.keys()}, options)
        for cases, saved in [([case], saved) for case, saved in replays] or [(None, {})]:  # type: ignore[list-item]
            own = replace(
                plan,
                precision=plan.precision or saved.get("precision"),
                pin={**saved.get("pin", {}), **plan.pin},
                fixed={**entry.fixed, **saved.get("fixed", {}), **fixed},
                digits=plan.digits or saved.get("digits"),
                ignore=list(dict.fromkeys([*saved.get("ignore", ()), *plan.ignore])),
                strict=plan.strict or saved.get("strict", False),
                min_recall=saved.get("min_recall") if plan.min_recall is None else plan.min_recall,
                atol=saved.get("atol") if plan.atol is None else plan.atol,
                rtol=saved.get("rtol") if plan.rtol is None else plan.rtol,
            )
            yield run_suite(subject_of(entry.make), entry.method, own, entry.name, cases, entry.remedies)


def _entries(arguments: argparse.Namespace, method: str | None) -> list[Entry]:
    subject = arguments.subject
    if bool(subject) == bool(arguments.command):
        raise InputError(f"name one thing to check: module:factory, `-- COMMAND`, or one of {', '.join(PEERS)}")
    if subject in PEERS:
        _, entries = peer(subject)
        if method not in (None, *(own := dict.fromkeys(entry.method for entry in entries))):
            raise InputError(f"{subject} has no {method}, only {', '.join(own)}")
        return [entry for entry in entries if method in (None, entry.method)]
    if not method:
        raise InputError(f"say what it implements: --method {'|'.join(METHODS)}")
    if subject and ":" not in subject:
        raise InputError(f"{subject!r} is not module:factory or one of {', '.join(PEERS)}; a command goes after --")
    return [Entry(subject or " ".join(arguments.command), method, Named(subject) if subject else arguments.command)]
