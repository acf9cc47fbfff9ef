"""The kit passes sound code, catches each fault, and names no cause that is not the true one."""

from functools import cache

import numpy as np
import pytest

import exactclass as ec
from exactclass.conformance.plan import Plan
from exactclass.conformance.runner import run_suite, subject_of
from tests.conformance import zoo

pytestmark = pytest.mark.usefixtures("in_process")
LARGE = ["sweep-*", "many-*", "*-with-[a-eg-z]*", "hundreds-*", "thousands-*", "millions-*", "k-of-*", "wide-search"]
# The faults that only a large case shows, and such a case.
SHOWN_BY = {
    "subsampled": "many-rows",
    "count-in-16-bits": "many-rows",
    "index-in-16-bits": "many-rows",
    "last-query-block-dropped": "sweep-batch-4097",
    "class-in-a-byte": "sweep-classes-257",
    "determinant-underflows": "many-features",
    "last-row-block-dropped": "sweep-rows-2047",
    "feature-remainder-dropped": "sweep-width-65",
    "vector-tail-dropped": "sweep-width-37",
    "integers-promoted-to-float32": "large-integers",
    "naive-bayes-underflows": "option-diagonal-with-many-features",
    "float32-accumulator": "millions-of-terms",
    "determinant-before-its-log": "determinant-that-underflows",
    "second-batch-of-results": "k-of-ten-thousand",
    "product-of-squared-lengths": "cosine-in-large-float32",
}
# Words that the first finding has to hold. A fault that is not listed may get no named cause at all.
CAUSES = {
    "no-log-prior": "without log π",
    "no-log-prior-and-a-floor": "without log π",
    "uniform-default-priors": "equal priors",
    "prior-not-logged": "π in place of log π",
    "log10-prior": "log₁₀ π",
    "no-half": "without the factor ½",
    "covariance-not-inverted": "in place of its inverse",
    "diagonal-covariance": "a diagonal covariance",
    "cholesky-transposed": "Cholesky factor used transposed",
    "unweighted-pooling": "averaged without weights",
    "pooled-over-n-minus-one": "divided by N − 1",
    "total-covariance": "the covariance of all the rows",
    "ridge-added-not-blended": "the ridge taken as the option epsilon",
    "costs-transposed": "[answer, truth]",
    "last-row-dropped": "the last training row",
    "jitter": "ε = 1e-10",
    "scatter-never-divided": "never divided",
    "no-determinant": "without log det",
    "determinant-not-halved": "not halved",
    "median-centroid": "medians",
    "k-plus-one": "k + 1",
    "weights-of-squared-distance": "weights='squared-distance'",
    "standardises": "a diagonal covariance",
    "transposed": "Cholesky factor used transposed",
    "epsilon-whitening": "ε = 1e-12",
    "ascending-axes": "axes='ascending'",
    "one-pass-covariance": "cancel",
    "expanded-distances": "cancel",
}
# These are true causes too. Whether labels alone show them depends on the order in which BLAS adds.
MAY_BE_NAMED = dict.fromkeys(["one-pass", "qda-one-pass", "one-pass-float32", "scores-about-zero"], "cancel")
MAY_BE_NAMED |= {"integer-centroid": "whole numbers", "float32-accumulator": "no cause"}
FACTS = {
    "doubled-log-odds": "have the right log-odds times 2",
    "n-minus-two": "times N/(N − 2)",
    "no-constant": "plus p/2·log 2π",
    "index-not-label": "the right classes under other names",
    "naive-softmax": "are nan wherever they fail",
    "clipped-posterior": "are 1e-10 wherever they fail",
    "state-from-an-earlier-fit": "only after an earlier fit",
    "centres-the-callers-rows": "changed the caller's X",
    "bytes-wrap": "only on integer data",
    "expanded-square": "far from 0",
    "duplicates-dropped": "where rows are repeated",
    "zero-distance-skipped": "where a query equals a training row",
    "shrinks-to-the-diagonal": "only with the option shrinkage",
    "relative-jitter": "The earliest to fail are its scores",
}


@pytest.mark.parametrize("name", zoo.SOUND)
def test_sound_classifiers_pass(name):
    make, is_whole = zoo.SOUND[name], name in ("lda-linear-float32", "knn-float32")
    for subject, skipped in (make, [] if is_whole else LARGE), (zoo.labels_only(make), LARGE):
        report = ec.check(subject, make.method, skip=skipped, shrink=False)
        assert report.ok, report
        assert report.precision == np.dtype(make.dtype).name
        assert report.options.get("unbiased", False) == ("unbiased" in name)


@pytest.mark.parametrize("name", zoo.SOUND_FUNCTIONS)
def test_sound_functions_pass(name):
    method, function = zoo.SOUND_FUNCTIONS[name]
    report = ec.check(function, method, shrink=False)
    assert report.ok and report.precision == ("float32" if "float32" in name else "float64"), report


@cache
def caught(name):
    """Check a fault, from its labels alone if it can change one."""
    make = (zoo.FAULTY | zoo.FAULTY_IN_VALUES_ONLY).get(name)
    method, subject = (make.method, make) if make else zoo.FAULTY_FUNCTIONS[name]
    cases = {"run": ["core/*", SHOWN_BY[name]]} if name in SHOWN_BY else {"skip": LARGE}
    return ec.check(zoo.labels_only(make) if name in zoo.FAULTY else subject, method, shrink=False, **cases)


@pytest.mark.parametrize("name", zoo.FAULTY | zoo.FAULTY_IN_VALUES_ONLY | zoo.FAULTY_FUNCTIONS)
def test_each_fault_is_caught_and_no_named_cause_is_a_wrong_one(name):
    report, true = caught(name), (CAUSES | MAY_BE_NAMED).get(name)
    is_float32 = name.endswith("-float32") and "promoted" not in name
    assert report.verdict == ("IMPRECISE" if name == "clipped-posterior" else "WRONG"), report
    assert report.precision == ("float32" if is_float32 else "float64")
    named = [mistake for cause in report.causes for mistake in cause.mistakes]
    assert all(true and true in mistake for mistake in named) and (name not in CAUSES or named), report
    assert name not in FACTS or FACTS[name] in report.causes[0].explanation, report


def test_one_cause_is_one_finding():
    """The expanded square shows as false zeros, as NaN, far from 0 and in several types."""
    (cause,) = ec.check(zoo.expanded_distances, "distances", shrink=False).causes
    assert cause.kind == "lost digits" and len(cause.outcomes) > 10


def test_a_second_fault_is_not_put_down_to_the_first():
    named, other = caught("no-log-prior-and-a-floor").causes
    assert other.kind == "unexplained" and "tiny-units" in [each.case.title for each in other.outcomes]
    assert "tiny-units" not in [each.case.title for each in named.outcomes]


def test_a_convention_that_the_labels_cannot_tell_is_not_named():
    assert "unbiased" not in caught("no-log-prior").options
    report = ec.check(zoo.labels_only(zoo.LDA), "lda", run="core/balanced")
    assert report.ok and "unbiased" in report.undetermined


@pytest.mark.parametrize(
    "name", ["no-log-prior", "costs-transposed", "no-determinant", "k-plus-one", "expanded-square"]
)
def test_a_fault_is_shrunk_and_the_report_fits_a_screen(name):
    make = zoo.FAULTY[name]
    report = ec.check(zoo.labels_only(make), make.method, skip=LARGE)
    example = report.causes[0].example.case
    assert len(example.X) <= 12 and len(example.queries) == 1 and len(report.lines()) <= 30, report
    plan = Plan(pin=report.options, shrink=False)
    assert run_suite(subject_of(zoo.labels_only(make)), make.method, plan, cases=[example]).failures
