import numpy as np
import pytest

import exactclass as ec


@pytest.mark.parametrize("telling_rows", [slice(None), slice(-1, None), slice(0)])
def test_a_convention_is_determined_by_any_row_that_tells(telling_rows):
    # At 3 the posterior is 1/2 under every divisor, and with equal classes the pooling never matters.
    model, queries = ec.LDA().fit([[0], [2], [4], [6]], list("aabb")), np.full((600, 1), 3.0)
    queries[telling_rows] = 3.5
    report = ec.judge(model, queries, probabilities=model.predict_proba(queries))
    assert report.ok and ("unbiased" in report.undetermined) == (queries == 3).all()
    assert "pooling" in report.undetermined


def test_a_wrong_run_is_measured_under_the_convention_that_it_is_far_nearest_to():
    X, y, queries = [[0], [2], [4], [7], [9]], list("aabbb"), [[2.5], [3.0], [3.5]]
    theirs = ec.QDA(unbiased=True).fit(X, y).predict_proba(queries) + np.array([1e-8, -1e-8])
    text = str(ec.judge(ec.QDA().fit(X, y), queries, probabilities=theirs))
    assert text.startswith("IMPRECISE") and "off by up to 1e-08" in text and "Conventions: the unbiased divisor" in text


def test_an_error_that_no_convention_changes_does_not_hide_the_nearest_one():
    X, y, queries = [[0], [2], [4], [7], [9]], list("aabbb"), [[2.5], [3.0], [3.5]]
    model = ec.QDA(unbiased=True).fit(X, y)
    theirs = model.predict_proba(queries) + np.array([1e-8, -1e-8])
    text = str(ec.judge(ec.QDA().fit(X, y), queries, probabilities=theirs, means=model.means_ + 1))
    assert text.startswith("WRONG") and "off by up to 1e-08" in text and "Conventions: the unbiased divisor" in text


def test_the_coarse_squared_distances_of_a_quantised_index_are_measured_as_squares():
    report = ec.judge(ec.Neighbours(2).fit([[4], [5]]), [[0]], distances=[[15.0, 27.0]])
    assert report.verdict == "WRONG" and report.options["squared"] and report.errors["distances"] == pytest.approx(2)
