"""The kit finds the known faults of other libraries, and each failure it reports there is real."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest

import exactclass as ec
from exactclass.conformance.peers import PEERS, peer
from exactclass.conformance.plan import Plan
from exactclass.conformance.runner import run_suite, subject_of
from tests import oracle
from tests.conftest import needs

pytestmark = pytest.mark.usefixtures("in_process")


def entries(library):
    try:
        return peer(library)[1]
    except ec.InputError as error:
        needs(False, str(error))


@cache
def report(library, name):
    entry = next(entry for entry in entries(library) if entry.name == f"{library}-{name}")
    plan = Plan(shrink=False, fixed=entry.fixed, skip=["sweep-*", "hundreds-of-classes", "many-[fqr]*", "invalid/*"])
    return run_suite(subject_of(entry.make), entry.method, plan, remedies=entry.remedies)


# These were measured in scikit-learn 1.9.1, NumPy 2.4, SciPy 1.17.1, FAISS 1.16.1, MASS 7.3-58.2 and class 7.3-21.
@pytest.mark.parametrize(
    ("library", "name", "title", "verdict"),
    [
        ("sklearn", "knn-brute", "timestamps", "wrong"),
        ("sklearn", "knn-auto", "timestamps", "rounding"),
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
        ("numpy", "average", "millions-of-terms", "wrong"),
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
        ("numpy", "cov", {"unbiased": True, "weighting": "counts"}),
        ("r", "cov", {"unbiased": True}),
        ("scipy", "cdist", {"squared": False, "unbiased": False}),
        ("sklearn", "knn-kd_tree", {"ties": "exactly-k", "squared": False}),
        ("scipy", "cdist-matrix", {"squared": False}),
        ("scipy", "ckdtree", {"squared": False}),
        ("faiss", "flat-ip-search", {"form": "similarity"}),
    ],
)
def test_sound_peers_pass_under_their_convention(library, name, options):
    assert report(library, name).ok and report(library, name).options == options


@pytest.mark.parametrize(
    ("library", "name", "kind", "words"),
    [
        ("sklearn", "qda-eigen", "wrong formula", "reg_param has no effect"),
        ("sklearn", "qda-svd", "trade-off", "tol=0"),
        ("sklearn", "gaussian-nb", "trade-off", "var_smoothing"),
        ("sklearn", "knn-brute", "trade-off", 'algorithm="kd_tree"'),
        ("sklearn", "lda-eigen", "wrong formula", "transform"),
        ("sklearn", "knn-brute", "trade-off", "very short row"),
        ("sklearn", "gaussian-nb", "lost digits", "float16"),
        ("scipy", "mahalanobis", "wrong formula", "converting to float"),
        ("faiss", "flat-l2", "trade-off", "distance_compute_blas_threshold"),
        ("r", "class-knn", "trade-off", "within a relative 1e-4"),  # EPS in the package's class.c
    ],
)
def test_faults_are_told_from_trade_offs(library, name, kind, words):
    assert any(cause.kind == kind and words in cause.explanation for cause in report(library, name).causes)


def confirm(outcome, options):
    """Tell whether the independent oracle disagrees too, in the first quantity that is wrong. None if it has none."""
    case, kind, row = outcome.case, outcome.kind, list(outcome.wrong_rows[:1])
    if case.method == "mean":
        # Sums of these float32 values are far more accurate in float64 than the error in question.
        return not np.allclose(outcome.answers["values"], case.X.astype(float).mean(axis=0), rtol=1e-4, atol=0)
    if case.y is None:
        return confirm_function(outcome, options) if case.method in ("mahalanobis", "whitening") else None
    options = {name: value for name, value in options.items() if name not in ("squared", "form", "scoring")}
    X, y = case.X.astype(float), case.y.tolist()
    truth = (
        oracle.Neighbours(X, y, **options)
        if case.method == "knn"
        else oracle.Gaussians.fit(case.method, X, y, **options)
    )
    if outcome.reply.trouble:
        return case.method == "knn" or not truth.is_singular()
    if kind == "labels":
        return outcome.answers[kind][row[0]] not in np.unique(y)[truth.admissible(case.queries[row].astype(float))[0]]
    if kind in ("probabilities", "log_probabilities") and case.method in ("lda", "qda"):
        right = getattr(truth, "predict_proba" if kind == "probabilities" else "predict_log_proba")(
            case.queries[row].astype(float)
        )
        return not np.allclose(outcome.answers[kind][row], right, rtol=1e-14, atol=1e-15)
    return None


def confirm_function(outcome, options):
    X = oracle.fractions(outcome.case.X)
    covariance = oracle.scatter(X) / (len(X) - options["unbiased"])
    if outcome.reply.trouble:
        return oracle.to_flint(covariance).det() != 0
    theirs = oracle.fractions(outcome.answers["values"])
    if outcome.case.method == "whitening":
        white = theirs @ covariance @ theirs.T if len(theirs) != len(X) else oracle.scatter(theirs) / (len(X) - 1)
        return abs(white - np.eye(len(white), dtype=object)).max() > Fraction(1, 10**14)
    right = oracle.Gaussians([X.sum(axis=0) / len(X)], [covariance]).squared_distances(outcome.case.queries)[:, 0]
    return abs(theirs ** (2 - options["squared"]) - right).max() > Fraction(1, 10**13)


@pytest.mark.parametrize("library", PEERS)
def test_reported_failures_are_confirmed_by_the_independent_oracle(library):
    confirmed = []
    for entry in entries(library):
        each = report(library, entry.name.removeprefix(f"{library}-"))
        # The oracle is slow, so it gets the smallest cases of each finding.
        by_size = [sorted(cause.outcomes, key=lambda outcome: outcome.case.X.size) for cause in each.causes]
        for outcome in (outcome for outcomes in by_size for outcome in outcomes[:3]):
            confirmed.append(confirm(outcome, {**each.terms.settings, **outcome.case.options}))
            assert confirmed[-1] is None or confirmed[-1], (entry.name, outcome.case.name)
    assert any(confirmed)
