"""Inputs at the edges of what the classifiers take."""

import ctypes
import ctypes.util
import platform
from collections import deque
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest

import exactclass as ec
from exactclass.engine.gaussian import fisher
from tests import oracle


@pytest.mark.parametrize(("scale", "prior"), [(1, 1e-90), (1e40, 0.25), (1e100, 0.25)])
def test_a_minor_fisher_direction_is_as_accurate_as_the_major_one(scale, prior):
    means = np.array([[0, 0, 0], [1, 2, 3], [3, 0, -1]], dtype=object) * [[1], [int(scale)], [1]]
    directions = ec.LDA.from_parameters(means, np.eye(3), [0.5, 0.5 - prior, prior]).fisher_directions()
    np.testing.assert_allclose(directions.T, [[1, 2, 3], [3, 0, -1]] / np.sqrt([[14], [10]]), atol=1e-15)


def test_covariances_by_label():
    model = ec.QDA.from_parameters([[0], [0]], {0: [[9]], 1: [[1]]}, classes=[1, 0])
    assert model.covariances_.ravel().tolist() == [9, 1]


def test_dates_as_labels():
    dates = np.array(["2020-01-01", "2021-01-01"], "M8[ns]")
    assert ec.KNN(1).fit([[0], [1]], dates).score([[0], [1]], dates) == 1


def test_large_integers_beside_floats_in_any_container():
    costs = pd.DataFrame({0: [0, 2**53 + 1], 1: [2.0**53, 0]})
    assert ec.LDA.from_parameters([[0], [2]], [[1]], costs=costs).admissible([[1]]).tolist() == [[False, True]]
    assert ec.mean(deque([[2**53 + 1, 0.5]]), exact=True)[0] == 2**53 + 1


def test_long_denominators_that_no_answer_needs_together():
    tie = ec.QDA.from_parameters(np.zeros((2, 140)), [np.eye(140) * 1e-300] * 2).admissible(np.zeros((1, 140)))
    assert tie.all()
    rows = [[Fraction(1, 2**4000 + n)] for n in range(100)]
    assert ec.squared_euclidean(rows, [0], exact=True).tolist() == [row[0] ** 2 for row in rows]


def test_costs_that_tie_on_the_likeliest_class_need_no_exact_solve():
    rng = np.random.default_rng(0)
    root, means = rng.normal(size=(500, 250)), np.array([[1000], [0], [1]]) * np.ones(250)
    costs = [[0, 0, 1, 0], [1, 0, 1, 0], [1, 1, 0, 1], [1, 1, 1, 1]]
    model = ec.LDA.from_parameters([*means, -means[0]], root.T @ root, costs=costs)
    assert model.admissible(means[:1]).tolist() == [[False, True, False, True]]


@pytest.mark.skipif(platform.machine() != "x86_64" or platform.system() != "Linux", reason="uses glibc's x86 constants")
def test_another_rounding_mode_is_refused():
    maths = ctypes.CDLL(ctypes.util.find_library("m"))
    for mode in 0x400, 0x800, 0xC00:
        with pytest.raises(RuntimeError, match="not rounded to nearest"):
            maths.fesetround(mode)
            try:
                ec.mean([[0], [0], [1]])
            finally:
                maths.fesetround(0)


@pytest.mark.parametrize("width", [1, 20])
def test_rows_that_need_no_shift_or_scale_are_never_written_to(width):
    X = np.maximum(np.random.default_rng(0).normal(size=(4000, width)) - 0.3, 0)
    y, queries = np.zeros(4000, dtype=int), np.array([[0.0] * width, [1e200] * width])
    X[1], y[1] = 1e200, 1
    X.flags.writeable = queries.flags.writeable = False
    assert ec.KNN(1).fit(X, y).admissible(queries).tolist() == [[True, False], [False, True]]


@pytest.mark.skipif(platform.machine() != "x86_64" or platform.system() != "Linux", reason="uses glibc's x86 constants")
@pytest.mark.parametrize("flag", [0x8000, 0x40], ids=["flush-to-zero", "denormals-are-zero"])
def test_a_processor_that_drops_subnormals_is_refused(flag):
    maths, usual = ctypes.CDLL(ctypes.util.find_library("m")), (ctypes.c_uint32 * 8)()
    maths.fegetenv(usual)
    with pytest.raises(RuntimeError, match="flushed to zero"):
        maths.fesetenv((ctypes.c_uint32 * 8)(*usual[:7], usual[7] | flag))
        try:
            ec.mean([[0], [0], [1]])
        finally:
            maths.fesetenv(usual)


def test_directions_where_there_are_none():
    assert ec.LDA.from_parameters([[1, 2], [1, 2]], np.eye(2)).fisher_directions().shape == (2, 0)
    singular = ec.LDA.from_parameters([[0, 0], [1, 2]], [[1, 0], [0, 0]], singular="pseudo-inverse")
    assert list(singular.explain([0, 0]).tables) == ["Classes"]
    with pytest.raises(ec.SingularCovarianceError) as caught:
        singular.fisher_directions()
    assert (caught.value.rank, list(caught.value.dependent_columns)) == (1, [1])
    with pytest.raises(ec.LimitError, match="spreads within a factor of about 1e550"):
        ec.LDA.from_parameters([[0, 0], [1e300, 0], [1e300, 1]], np.eye(2)).fisher_directions()


@pytest.mark.parametrize(("width", "tables"), [(128, 2), (129, 1)])
def test_directions_are_explained_up_to_their_limit(width, tables):
    assert len(ec.LDA.from_parameters(np.eye(2, width), np.eye(width)).explain([0] * width).tables) == tables


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (ec.QDA(unbiased=True), [0, 0, 1], "^the covariance of class 1 .* no more than one row"),
        (ec.LDA(unbiased=True), [0, 1], "no more than one row for each mean$"),
        (ec.LDA(unbiased=True), [0], "no more than one row for each mean$"),
    ],
)
def test_the_unbiased_divisor_needs_two_rows(model, y, message):
    with pytest.raises(ec.InputError, match=message):
        model.fit(np.arange(len(y))[:, None], y)


def test_an_outlier_whose_square_overflows():
    X, y = np.random.default_rng(0).normal(size=(600, 1)) * 1e160, np.arange(600) % 2
    X[0] = 1e170
    assert ec.LDA().fit(X, y).predict([[-1e169], [1e169]]).tolist() == [1, 0]


@pytest.mark.parametrize("weights", ["distance", "squared-distance"])
@pytest.mark.parametrize("k", [3, 4])
def test_every_labelling_of_weighted_neighbours_with_tied_places(weights, k):
    X = [[1], [-2], [3], [-3], [3]]
    for y in product(range(3), repeat=4):
        model, truth = ec.KNN(k, weights).fit(X, [0, *y]), oracle.Neighbours(X, [0, *y], k=k, weights=weights)
        assert (model.admissible([[0], [0.5]]) == truth.admissible([[0], [0.5]])).all()


@pytest.mark.parametrize("nearer", [0, 1])
def test_the_larger_share_is_predicted_though_floats_cannot_see_it(nearer):
    model = ec.KNN(3, "distance").fit([[2**60], [-(2**60) - 1], [2**61], [-(2**61)]], [nearer, 1 - nearer, 0, 1])
    assert model.admissible([[0]]).all() and model.predict([[0]]) == nearer


def test_full_rank_is_found_though_the_first_prime_divides_the_determinant():
    X = np.array([[10**40, 10**40], [1, 2**31], [0, 0]], dtype=object)
    for rows in X, np.vstack([X, 2 * X[:1]]):
        assert ec.LDA().fit(rows, [0] * len(rows)).squared_distances(rows, exact=True).sum() == 2 * len(rows)


def test_directions_that_do_not_verify_are_refused(monkeypatch):
    sphering = fisher._sphering
    monkeypatch.setattr(fisher, "_sphering", lambda *given: sphering(*given) * (1 + Fraction(1, 2**69)))
    with pytest.raises(ec.LimitError, match="could not be verified"):
        ec.LDA.from_parameters([[0, 0], [1, 2]], np.eye(2)).fisher_directions()


def test_columns_are_matched_in_frames_that_have_only_select():
    class Frame:
        columns = ("b", "a")

        def select(self, names):
            return [[{"a": 0, "b": 9}[name] for name in names]]

    assert ec.KNN(1).fit(pd.DataFrame({"a": [9, 0], "b": [0, 9]}), [0, 1]).predict(Frame()) == 1
