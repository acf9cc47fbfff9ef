"""Small inputs that break other libraries, with answers that were worked out independently."""

import json
from fractions import Fraction

import numpy as np
import pytest

import exactclass as ec
from tests.oracle import fractions, rounded


def values(texts):
    return np.frompyfunc(Fraction, 1, 1)(np.array(texts, dtype=object))


def floats(texts):
    return np.array(texts, dtype=object).astype(float)


def check_classifier(case, convention, expected, X, queries):
    given = case["parameters"]
    if case["method"] == "knn":
        model = ec.KNN(
            given["k"], given.get("weights", "uniform"), ties="all" if convention == "all-ties" else "exactly-k"
        )
    elif case["method"] == "centroid":
        model = ec.MinimumDistance()
    else:
        options = {"priors": given.get("priors"), "ridge": given.get("reg_param", 0), "unbiased": "-" in convention}
        pooling = "priors" if convention == "prior" else "counts"
        model = ec.LDA(**options, pooling=pooling) if case["method"] == "lda" else ec.QDA(**options)
    if "ignore_columns" in given or "singular" in expected:
        with pytest.raises(ec.SingularCovarianceError):
            model.fit(X, case["y"])
        if "singular" in expected:
            return
        model.set_params(singular="pseudo-inverse")
    model.fit(X, case["y"])

    assert [model.classes_[marks].tolist() for marks in model.admissible(queries)] == expected["labels"]
    squared = values(expected.get("class_d2") or [row[: given["k"]] for row in expected["d2"]])
    assert (model.squared_distances(queries, exact=True) == squared).all()
    assert (model.squared_distances(queries) == np.vectorize(rounded)(squared)).all()
    if "proba" in expected:
        assert (model.predict_proba(queries) == floats(expected["proba"])).all()
    if "logproba" in expected:
        assert (model.predict_log_proba(queries) == floats(expected["logproba"])).all()
        # The file's score is that of QDA, also where the covariance is shared.
        known = model.parameters(exact=True)
        covariances = np.broadcast_to(known.covariances, (len(known.means), *known.covariances.shape[1:]))
        quadratic = ec.QDA.from_parameters(known.means, covariances, known.priors, singular="pseudo-inverse")
        assert (quadratic.scores(queries) == floats(expected["score"])).all()


def check_function(case, convention, expected, X, queries):
    covariance = ec.covariance(X, unbiased=convention == "n-1", exact=True) * (len(X) if convention == "scatter" else 1)
    if "singular" in expected:
        with pytest.raises(ec.SingularCovarianceError):
            ec.whitening_matrix(covariance) if case["method"] == "whiten" else ec.mahalanobis(queries, X[0], covariance)
    elif case["method"] == "mahalanobis":
        arguments, squared = (queries, ec.mean(X, exact=True), covariance), values(expected["d2"])[:, 0]
        assert (ec.squared_mahalanobis(*arguments, exact=True) == squared).all()
        assert (ec.squared_mahalanobis(*arguments) == squared.astype(float)).all()
    else:
        assert (covariance == values(expected["cov"])).all()
        if "cov_of_output" in expected:
            matrix = fractions(ec.whitening_matrix(covariance))
            assert abs(matrix @ covariance @ matrix.T - values(expected["cov_of_output"])).max() < 1e-14


@pytest.mark.parametrize("number", range(49))
def test_known_fault(shared, number):
    cases = json.loads((shared / "cases/known-faults.json").read_text())
    assert len(cases) == 49
    case = cases[number]
    X, queries = (np.array(case[key], dtype=case["parameters"].get("dtype", float)) for key in ("X", "queries"))
    check = check_classifier if case["y"] else check_function
    for convention, expected in case["expected"].items():
        check(case, convention, expected, X, queries)
