"""The kit finds the known faults of other libraries, and each failure it reports there is real."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest

import exactclass as ec
from exactclass.conformance.peers import PEERS, peer
from exactclass.conformance.runner import Plan, run_suite, subject_of
from tests import oracle
from tests.conftest import needs


def entries(library):
    try:
        return peer(library)[1]
    except ec.InputError as error:
        needs(False, str(error))


@cache
def report(library, name):
    method, make = next(entry[1:] for entry in entries(library) if entry[0] == name)
    return run_suite(subject_of(make), method, Plan(shrink=False))


# These were measured in scikit-learn 1.9.1, SciPy 1.17.1, FAISS 1.16.1, MASS 7.3-58.2 and class 7.3-21.
@pytest.mark.parametrize(
    ("library", "name", "title", "verdict"),
    [
        ("sklearn", "knn-brute", "timestamps", "wrong"),
        ("sklearn", "knn-auto", "timestamps", "exact"),
        ("sklearn", "knn-auto", "timestamps-in-twenty-columns", "wrong"),
        ("sklearn", "nearest-centroid", "timestamps", "wrong"),
        ("sklearn", "nearest-centroid", "mixed-units", "wrong"),
        ("sklearn", "lda-lsqr", "timestamps", "wrong"),
        ("sklearn", "lda-eigen", "timestamps", "wrong"),
        ("sklearn", "lda-lsqr", "badly-scaled-columns", "wrong"),
        ("sklearn", "empirical-mahalanobis", "badly-scaled-columns", "wrong"),
        ("sklearn", "lda-svd", "timestamps", "rounding"),
        ("sklearn", "lda-svd", "distant-class", "wrong"),
        ("sklearn", "lda-svd", "nearly-collinear-columns", "wrong"),
        ("sklearn", "lda-svd", "log-posterior-tails", "wrong"),
        ("sklearn", "qda-svd", "small-units", "refused"),
        ("sklearn", "qda-eigen", "ridge", "wrong"),
        ("sklearn", "pca-auto", "timestamps", "wrong"),
        ("scipy", "mahalanobis", "bytes-about-a-byte", "wrong"),
        ("faiss", "flat-l2", "map-coordinates", "rounding"),
        ("faiss", "flat-l2", "many-map-coordinates", "wrong"),
        ("r", "mass-lda", "distant-class", "wrong"),
        ("r", "mass-lda", "nearly-collinear-columns", "wrong"),
        ("r", "mass-lda", "tiny-units", "refused"),
        ("r", "mahalanobis", "badly-scaled-columns", "refused"),
        ("r", "class-knn", "near-ties", "wrong"),
    ],
)
def test_known_faults_are_found(library, name, title, verdict):
    found = next(outcome.verdict for outcome in report(library, name).outcomes if outcome.case.title == title)
    assert found == verdict or {found, verdict} <= {"exact", "rounding", "inconclusive"}


@pytest.mark.parametrize(
    ("library", "name", "options"),
    [
        ("numpy", "cov", {"unbiased": True}),
        ("r", "cov", {"unbiased": True}),
        ("scipy", "cdist", {"squared": False, "unbiased": False}),
        ("sklearn", "knn-kd_tree", {"ties": "exactly-k"}),
    ],
)
def test_sound_peers_pass_under_their_convention(library, name, options):
    assert report(library, name).ok and report(library, name).options == options


def confirm_classifier(outcome, options):
    case, answers, row = outcome.case, outcome.reply.answers, outcome.wrong_rows[:1]
    if case.method == "knn":
        truth = oracle.Neighbours(case.X, case.y.tolist(), **options)
    else:
        truth = oracle.Gaussians.fit(case.method, case.X, case.y, **options)
    if outcome.reply.trouble:
        return case.method == "knn" or not truth.is_singular()
    query, classes = case.queries[list(row)], np.unique(case.y)
    if outcome.kind == "labels":
        return answers["labels"][row] not in classes[truth.admissible(query)[0]]
    if outcome.kind == "agreement":
        return not truth.admissible(query)[0, answers["probabilities"][row].argmax()]
    right = truth.predict_proba(query) if outcome.kind == "probabilities" else truth.predict_log_proba(query)
    return not np.allclose(answers[outcome.kind][row], right[0], rtol=1e-12, atol=1e-14)


def confirm_function(outcome, options):
    X = oracle.fractions(outcome.case.X)
    covariance = oracle.scatter(X) / (len(X) - options["unbiased"])
    if outcome.reply.trouble:
        return oracle.to_flint(covariance).det() != 0
    theirs = oracle.fractions(outcome.reply.answers["values"])
    if outcome.case.method == "whitening":
        white = theirs @ covariance @ theirs.T if len(theirs) != len(X) else oracle.scatter(theirs) / (len(X) - 1)
        return abs(white - np.eye(len(white), dtype=object)).max() > Fraction(1, 10**13)
    right = oracle.Gaussians([X.sum(axis=0) / len(X)], [covariance]).squared_distances(outcome.case.queries)[:, 0]
    return abs(theirs ** (2 - options["squared"]) - right).max() > Fraction(1, 10**10)


@pytest.mark.parametrize("library", PEERS)
def test_every_reported_failure_is_confirmed_by_the_independent_oracle(library):
    reports = [report(library, name) for name, _, _ in entries(library)]
    for each in reports:
        for outcome in each.failures:
            confirm = confirm_function if outcome.case.y is None else confirm_classifier
            assert confirm(outcome, {**each.standard.convention, **outcome.case.options}), outcome.case.name
    assert any(each.failures for each in reports) == (library != "numpy")
