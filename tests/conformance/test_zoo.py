import numpy as np
import pytest

import exactclass as ec
from exactclass.conformance.runner import Plan, run_suite
from exactclass.conformance.subjects import InProcess
from tests.conformance import zoo


@pytest.fixture
def without_diagnosis(monkeypatch):
    monkeypatch.setattr("exactclass.conformance.runner.causes", lambda *_: [])


@pytest.mark.parametrize("wrap", [lambda make: make, zoo.labels_only], ids=["whole", "labels-only"])
@pytest.mark.parametrize("name", zoo.SOUND)
def test_sound_classifiers_pass(name, wrap):
    make = zoo.SOUND[name]
    report = ec.check(wrap(make), make.method, shrink=False)
    assert report.ok, report
    assert report.precision == np.dtype(make.dtype).name
    assert report.options.get("unbiased", False) == ("unbiased" in name)
    assert report.precision == "float32" or not any(
        o.verdict == "inconclusive" and not o.case.is_advisory for o in report.outcomes
    )


@pytest.mark.usefixtures("without_diagnosis")
@pytest.mark.parametrize("name", zoo.FAULTY)
def test_faults_are_caught_from_labels_alone(name):
    make = zoo.FAULTY[name]
    assert ec.check(zoo.labels_only(make), make.method).failures


@pytest.mark.usefixtures("without_diagnosis")
@pytest.mark.parametrize("name", [*zoo.FAULTY_IN_VALUES_ONLY, *list(zoo.FAULTY)[::4]])
def test_faults_are_caught_with_probabilities(name):
    make = (zoo.FAULTY | zoo.FAULTY_IN_VALUES_ONLY)[name]
    assert ec.check(make, make.method).failures


@pytest.mark.parametrize("name", zoo.SOUND_FUNCTIONS | zoo.FAULTY_FUNCTIONS)
def test_functions(name):
    method, function = (zoo.SOUND_FUNCTIONS | zoo.FAULTY_FUNCTIONS)[name]
    report = ec.check(function, method, shrink=False)
    assert (report.ok, bool(report.failures)) == (name in zoo.SOUND_FUNCTIONS, name in zoo.FAULTY_FUNCTIONS), report


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("no-log-prior", "the score without log π"),
        ("no-half", "without the factor ½"),
        ("total-covariance", "about the overall mean"),
        ("costs-transposed", "[answer, truth]"),
        ("one-pass", "one-pass covariance"),
        ("no-determinant", "without log det"),
        ("k-plus-one", "k + 1 neighbours"),
        ("expanded-square", "‖x‖² − 2x·z + ‖z‖²"),
        ("bytes-wrap", "integer arithmetic"),
    ],
)
def test_a_fault_is_named_and_shrunk_and_the_report_fits_a_screen(name, words):
    make = zoo.FAULTY[name]
    report = ec.check(zoo.labels_only(make), make.method)
    cause = report.causes[0]
    assert words in cause.explanation, report
    assert len(cause.example.case.X) <= 12 and len(cause.example.case.queries) == 1, report
    assert len(report.lines()) <= 30, report
    again = run_suite(
        InProcess(zoo.labels_only(make)),
        make.method,
        Plan(pin=report.standard.convention, shrink=False),
        cases=[cause.example.case],
    )
    assert again.failures
