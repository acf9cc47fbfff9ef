"""A report says all that happened, once, and in words that are true."""

import re
import sys
from functools import partial

import numpy as np
import pytest

import exactclass as ec
from exactclass.conformance.cases import Case
from exactclass.conformance.plan import Plan
from exactclass.conformance.runner import run_suite, subject_of
from exactclass.conformance.survey import survey_lines
from tests.conformance import zoo

pytestmark = pytest.mark.usefixtures("in_process")


def test_the_example_of_a_wrong_formula_comes_from_ordinary_data():
    make = zoo.FAULTY["no-log-prior"]
    (cause,) = ec.check(make, "lda", run=["core/unbalanced", "numerical/*-units"], shrink=False).causes
    assert len(cause.outcomes) > 1 and cause.example.case.tier == "core"


def test_a_program_that_never_answers_has_one_finding_with_the_hint():
    report = ec.check([sys.executable, "-S", "-c", "import time; time.sleep(60)"], "covariance", timeout=0.05)
    (cause,) = report.causes
    assert "in 0.05 s; is each reply flushed" in cause.explanation


def test_refusals_that_list_different_columns_are_one_finding():
    def refusing(X):
        raise ValueError(f"columns {' '.join(map(str, range(X.shape[1])))} are constant")

    (cause,) = ec.check(refusing, "mean", run=["core/correlated", "core/one-feature"], shrink=False).causes
    assert "columns … are constant" in cause.explanation and len(cause.outcomes) == 2


def test_a_right_refusal_counts_as_a_pass():
    report = ec.check(ec.mean, "mean", run=["core/correlated", "invalid/nan-in-rows"], strict=True)
    assert "passes 2 of 2 cases" in str(report)


def test_a_misshapen_attribute_fails_and_what_is_left_out_is_named():
    class Misshapen(ec.LDA):
        @property
        def coef_(self):
            return np.zeros(1) if len(self.classes_) == 2 else super().coef_

    report = ec.check(lambda: Misshapen(), "lda", run="core/two-classes", ignore="side_effects")
    assert "coefficients must have shape" in report.failures[0].detail and "side_effects" in report.not_judged


def test_a_case_that_asks_for_another_value_of_a_fixed_option_is_skipped():
    make = zoo.FAULTY["no-log-prior"]
    assert "the option priors is declared fixed" in str(
        ec.check(make, "lda", run="core/priors", fixed={"priors": "equal"})
    )


LONE_ROW = Case(
    "lda", "core", "lone-row", "", np.array([[0.0], [4], [6], [9]]), np.array([0, 1, 1, 1]), np.array([[3.0]])
)


def replayed(case):
    return run_suite(subject_of(zoo.FAULTY["no-log-prior"]), "lda", Plan(shrink=False), cases=[case])


def test_a_convention_with_no_answer_explains_no_wrong_one():
    """With a class of one row, the unbiased divisor and pooling by priors give none."""
    assert replayed(LONE_ROW).verdict == "WRONG"


def test_a_replay_names_no_mistake():
    assert [cause.kind for cause in replayed(LONE_ROW).causes] == ["unexplained"]


def test_a_survey_says_whose_error_it_gives():
    def off_by(error):
        make = subject_of(lambda X: ec.mean(X) + error * X[0])
        return run_suite(make, "mean", Plan(run=["core/correlated"], shrink=False), f"lib-{error}")

    text = " ".join(" ".join(survey_lines("lib", "1.0", [off_by(0.5), off_by(1e-9)])).split())
    assert re.search(r"- 0.5, 1e-09\. Unexplained, values off by up to [^:]* in 0.5:", text)


def test_a_convention_that_changes_with_an_option_is_not_put_down_to_the_batch_or_the_type():
    def squared_only_by_a_matrix(queries, X, metric="euclidean"):
        return ec.distances(queries, X, metric) ** (1 if isinstance(metric, str) else 2)

    cases = ["core/ordinary", "core/one-feature", "core/far-queries", "core/mahalanobis", "option-metric-with-*"]
    (cause,) = ec.check(squared_only_by_a_matrix, "distances", run=cases, shrink=False).causes
    assert "match squared distances" in cause.explanation and cause.condition == "only with the option metric"


def test_an_advisory_case_is_not_failed_for_a_convention_that_the_run_left_open():
    report = ec.check(partial(ec.QDA, unbiased=True), "qda", run="extreme/distant-clusters", shrink=False)
    assert [each.passed for each in report.outcomes] == [True]
