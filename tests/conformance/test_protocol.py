import json
import os
import shutil
import sys
import textwrap
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactclass as ec
from exactclass.conformance import protocol
from exactclass.conformance.cases import Reply
from exactclass.conformance.outcomes import Terms, judged
from exactclass.conformance.questions import own_convention
from exactclass.conformance.replies import Malformed
from exactclass.conformance.suite import suite
from tests.conftest import needs

PROGRAM = """
import json, os, sys, time
for line in sys.stdin:
    request = json.loads(line)
    rows = request["X"]
    columns = [[x - sum(column) / len(rows) for x in column] for column in zip(*rows)]
    values = [[sum(a * b for a, b in zip(u, v)) / len(rows) for v in columns] for u in columns]
    reply = {"id": request["id"], **({"skip": "no options"} if request["options"] else {"values": values})}
    if request["case"].endswith(CASE):
MISCHIEF
    print(json.dumps(reply), flush=True)
"""


def checked(mischief, case="/one-feature", **options):
    source = PROGRAM.replace("CASE", repr(case)).replace("MISCHIEF", textwrap.indent(mischief, " " * 8))
    return ec.check([sys.executable, "-S", "-c", source], "covariance", run="core/*", shrink=False, **options)


@pytest.mark.parametrize(
    ("mischief", "verdict", "words"),
    [
        ("sys.exit('index out of range')", "crashed", "status 1 and gave no reply\nstandard error: index out of range"),
        ("os.abort()", "crashed", "exited with status" if os.name == "nt" else "signal 6"),
        ("""print(json.dumps(reply)[:-1] + ', "more": [-nan]}', flush=True)""", "crashed", "it printed -nan"),
        ("sys.exit(0)", "crashed", "status 0"),
        ("print('stuck', file=sys.stderr); time.sleep(60)", "timed out", "standard error: stuck"),
        ("while True: sys.stdout.write('x' * 10**6)", "crashed", "past the limit"),
        ("while True: print('debug')", "crashed", "not JSON"),
        ("while True: sys.stderr.write('x' * 10**6)", "timed out", "xxx"),
        ("print('[' * 10**6)", "crashed", "nested too deeply"),
        ("reply['id'] = 'other'", "crashed", 'with "id"'),
        ("reply['values'] = [[1, 2]]", "crashed", "must have shape (1, 1)"),
        ("reply['values'] = {'a': 1}", "crashed", "real numbers"),
        ("reply['values'] = [[None]]", "wrong", "is nan"),
        ("reply['refuse'] = 'too few columns'", "refused", "too few columns"),
    ],
)
def test_trouble_is_reported_for_its_case_and_the_run_goes_on(mischief, verdict, words):
    patience = 10 if os.name == "nt" else 1.5  # the program must have time to start, which is slow on Windows
    report = checked(mischief, timeout=patience if verdict == "timed out" else 60)
    (failure,) = report.failures
    assert (failure.case.title, failure.verdict) == ("one-feature", verdict) and words in failure.detail
    assert report.counts["exact"] + report.counts["rounding"] > 10 and len(str(report)) < 3000


def test_a_program_may_exit_after_each_reply_or_print_few_digits():
    assert checked("print(json.dumps(reply)); break", case="").ok
    report = checked("reply['values'] = [[float(f'{x:.6g}') for x in row] for row in values]", case="")
    assert report.ok and "float64, printed to 6 digits" in str(report)


def test_a_program_that_never_answers_is_given_up_on():
    started = time.monotonic()
    report = ec.check([sys.executable, "-S", "-c", "import time; time.sleep(60)"], "lda", timeout=0.2)
    assert report.counts["timed out"] > 200 and time.monotonic() - started < 30
    with pytest.raises(ec.InputError, match="cannot run"):
        ec.check([os.devnull], "lda")


def test_the_javascript_example():
    needs(shutil.which("node"), "Node.js")
    assert ec.check(["node", Path(__file__).parents[2] / "docs/examples/nearest_mean.js"], "minimum-distance").ok


leaves = st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | st.text(max_size=3)
anything = st.recursive(leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner))
triples = st.lists(anything, min_size=3, max_size=3)
fields = st.sampled_from(["labels", "probabilities", "log_probabilities", "values", "scores", "means", "coordinates"])


@given(st.binary() | st.dictionaries(fields, anything | triples | st.lists(triples, min_size=3, max_size=3)))
def test_any_reply_is_read_or_called_malformed(content):
    line = content if isinstance(content, bytes) else json.dumps({"id": 1, **content}).encode()
    for method, title in ("lda", "as-many-queries-as-features"), ("covariance", "few-rows"):
        case = next(case for case in suite(method) if case.title == title)
        try:
            reply = Reply((protocol.parsed_reply(line, 1),))
        except Malformed:
            continue
        assert not judged(case, reply, Terms(own_convention(method))).passed


def test_cases_that_a_request_cannot_put_are_listed_as_skipped():
    report = checked("pass")
    assert report.ok and "beyond the protocol" in str(report)
    assert "core/fortran-order" in [each.case.name.partition("/")[2] for each in report.outcomes]
