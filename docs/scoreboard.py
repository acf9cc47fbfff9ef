"""Check other libraries, and keep the findings for the manual: `python docs/scoreboard.py [LIBRARY…]`."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from statistics import median_high

import numpy as np

from exactclass.conformance import sizes, storage
from exactclass.conformance.cases import BINDING_TIERS
from exactclass.conformance.peers import PEERS, peer
from exactclass.conformance.plan import Plan
from exactclass.conformance.runner import run_suite, subject_of
from exactclass.files import write_whole

FILE = Path(__file__).with_suffix(".json")
# An example with more numbers than this is kept only as the name of its case.
MOST_NUMBERS = 300


def size(outcome):
    return sum(array.size for array in outcome.case.inputs.values())


def example_of(cause, entry, report):
    """Shrink a cause's example under the library's own convention. One try is short, so go on while it helps."""
    plan, best, before = Plan(report.precision, report.options, fixed=entry.fixed), cause.example, None
    while not before or MOST_NUMBERS < size(best) < size(before):
        again = run_suite(subject_of(entry.make), entry.method, plan, entry.name, [best.case]).causes
        best, before = again[0].example if again else best, best
    if size(best) <= MOST_NUMBERS:
        return storage.failure_document(best, report.terms)
    document = storage.failure_document(cause.example, report.terms)
    return {key: document[key] for key in ("name", "failure")}


def median_size(cause):
    """Give in words the error of the median case, since the worst alone can mislead."""
    errors = [error for each in cause.outcomes if (error := sizes.largest_error([each]))[1]]
    return median_high(errors)[1] if errors else ""


def is_ordinary(case):
    """Tell whether it has float64 data of about size 1 near 0, with plenty of rows and no close copy of a column."""
    rows = np.vstack([case.X, case.inputs.get("queries", case.X)]).astype(float)
    if case.X.dtype != float or case.form or abs(rows).max() > 20 or len(case.X) < 4 * case.X.shape[1]:
        return False
    return bool(np.linalg.eigvalsh(np.atleast_2d(np.cov(case.X.T))).min() > 0.01)


def on_ordinary_data(cause):
    """Give how a finding shows on ordinary data, or None if it does not."""
    if not (ordinary := [each for each in cause.outcomes if is_ordinary(each.case)]):
        return None
    own = replace(cause, outcomes=ordinary)
    return {"count": len(ordinary), "verdict": own.verdict, "size": own.size, "case": ordinary[0].case.name}


def findings_of(entry):
    plan = Plan(fixed=entry.fixed, shrink=False)
    report = run_suite(subject_of(entry.make), entry.method, plan, entry.name, remedies=entry.remedies)
    statuses = [report.status(each)[0] for each in report.outcomes if each.case.tier in BINDING_TIERS]
    print(*report.lines(examples=False), sep="\n", flush=True)
    return {
        "name": entry.name,
        "verdict": report.verdict,
        "cases": {status: statuses.count(status) for status in ("passed", "failed", "skipped")},
        "precision": report.precision,
        "convention": report.convention,
        "causes": [
            {
                "kind": cause.kind,
                "explanation": cause.explanation,
                "verdict": cause.verdict,
                "ordinary": on_ordinary_data(cause),
                "size": cause.size,
                "median size": median_size(cause),
                "count": len(cause.outcomes),
                "example": example_of(cause, entry, report),
            }
            for cause in report.causes
        ],
    }


if __name__ == "__main__":
    for library in sys.argv[1:] or PEERS:
        version, entries = peer(library)
        found = {"version": version, "subjects": list(map(findings_of, entries))}
        board = (json.loads(FILE.read_text("utf-8")) if FILE.exists() else {}) | {library: found}
        # One cause on each line keeps the file small, and its changes readable.
        write_whole(FILE, json.dumps(board, ensure_ascii=False, allow_nan=False).replace('{"kind"', '\n{"kind"') + "\n")
