"""Inputs on which an allowance, a scale or a freedom could excuse a plainly wrong answer, or blame a sound one."""

from dataclasses import replace
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import exactclass as ec
from exactclass.errors import InputError
from exactclass.judging.allowances.gaussians import Inverse

y = np.arange(90) % 3
X = np.random.default_rng(0).normal(size=(90, 2)) + np.array([[0, 0], [3, 0], [0, 4]])[y]
SWAPPED = np.array([1, 0, 2])


def with_last_class_moved(distance):
    return (X + distance * (y == 2)[:, None]).astype(np.float32)


@pytest.mark.parametrize(("name", "shape"), [("scores", (90, 3)), ("coefficients", (3, 2)), ("intercepts", 3)])
def test_a_huge_constant_is_no_free_offset(name, shape):
    assert not ec.judge(ec.LDA().fit(X, y), X, **{name: np.full(shape, -1e30)}).ok


def test_one_far_class_does_not_excuse_swapping_two_near_ones():
    rows = with_last_class_moved(2e4)
    model, near = ec.MinimumDistance().fit(rows, y), rows[y < 2]
    scores = -((near[:, None] - np.array([rows[y == k].mean(axis=0) for k in range(3)])) ** 2).sum(axis=2) / 2
    assert ec.judge(model, near, labels=scores.argmax(axis=1), scores=scores).ok
    assert not ec.judge(model, near, labels=SWAPPED[scores.argmax(axis=1)]).ok
    assert not ec.judge(model, near, scores=scores[:, SWAPPED]).ok


def test_one_huge_cost_does_not_excuse_the_choice_among_small_ones():
    rows = with_last_class_moved(15)
    model = ec.LDA(costs=[[0, 1, 1], [1, 0, 1], [1e6, 2e6, 0]]).fit(rows, y)
    assert not ec.judge(model, rows, labels=SWAPPED[model.predict(rows)]).ok


@pytest.mark.parametrize(
    ("metric", "offset", "words"), [("cosine", 5e3, "in the cosine"), ("inner-product", 3e6, "‖x‖‖z‖")]
)
def test_arbitrary_neighbours_do_not_pass_among_nearly_parallel_rows(metric, offset, words):
    rows = (np.random.default_rng(0).normal(size=(90, 4)) + offset).astype(np.float32)
    model = ec.KNN(1, metric=metric).fit(rows, y)
    assert not ec.judge(model, rows, indices=np.zeros(90)).ok
    assert not ec.judge(model, rows, labels=(model.predict(rows) + 1) % 3).ok
    assert not ec.judge(model, rows, probabilities=np.tile([1.0, 0, 0], (90, 1))).ok
    # Errors are relative to the rows' lengths, and not to the k-th distance.
    assert words in str(ec.judge(model, rows, distances=model.kneighbors(rows)[0]))


def test_an_approximate_search_may_pad_similarities_and_is_promised_no_resolution():
    products = X @ X.T
    indices = np.argsort(-products, axis=1)[:, :3]
    similarities = np.take_along_axis(products, indices, axis=1)
    indices[0, 2], similarities[0, 2] = -1, -np.inf
    model = ec.Neighbours(3, metric="inner-product").fit(X)
    report = ec.judge(model, X, indices=indices, distances=similarities, min_recall=0.9)
    assert report.ok and "would have caught" not in str(report)


@pytest.mark.parametrize(("dtype", "error", "verdict"), [(np.float32, 0.5, "WRONG"), (float, 1e-11, "IMPRECISE")])
def test_one_wrong_whitened_row_is_seen_among_many(dtype, error, verdict):
    rows = np.random.default_rng(0).normal(size=(20_000, 3)).astype(dtype)
    left = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)[0]
    output = left * dtype(np.sqrt(len(rows)))
    assert ec.judge(ec.whiten, rows, values=output).ok
    output[-1, 0] += error
    report = ec.judge(ec.whiten, rows, values=output)
    assert report.verdict == verdict and [each.row for each in report.mistakes] == [len(rows) - 1]


def test_the_resolution_of_a_whitening_covers_a_turn_of_its_axes():
    angle, variances = 1e-7, np.array([1 + 1e-9, 1])
    turned = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]) / np.sqrt(variances)
    report = ec.judge(ec.whitening_matrix, np.diag(variances), kind="pca", values=turned)
    assert report.ok and report.resolution["values"] > angle


@pytest.mark.parametrize(("precision", "width"), [("bfloat16", 2), ("float16", 2), ("float32", 60)])
def test_axes_turn_only_as_far_as_rounding_explains(precision, width):
    # In float32 each eigenvalue is close to the next, though the first is far from the last.
    variances = np.linspace(2 if width == 2 else 1.02, 1, width)
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(width, width)))[0]
    covariance = axes * variances @ axes.T
    covariance, pca = (covariance + covariance.T) / 2, (axes / np.sqrt(variances)).T

    def passes(values):
        return ec.judge(ec.whitening_matrix, covariance, kind="pca", values=values, precision=precision).ok

    values, vectors = np.linalg.eigh(covariance.astype(np.float32))
    assert passes((vectors / np.sqrt(values)).T[::-1])
    assert not passes(pca[np.roll(np.arange(width), width // 2)])


@pytest.mark.parametrize("precision", ["float16", "bfloat16"])
def test_fishers_coordinates_keep_their_order_at_any_precision(precision):
    model = ec.LDA().fit(X, y)
    assert ec.judge(model, X, coordinates=-model.transform(X).astype(np.float16), precision=precision).ok
    assert not ec.judge(model, X, coordinates=model.transform(X)[:, ::-1], precision=precision).ok


@pytest.mark.parametrize(
    ("function", "sound"),
    [(ec.mean, np.average), (ec.covariance, lambda X, axis, weights: np.cov(X.T, ddof=0, aweights=weights))],
)
def test_far_rows_of_next_to_no_weight_widen_no_allowance(function, sound):
    rows, weights = with_last_class_moved(1e6), np.where(y == 2, 1e-30, 1).astype(np.float32)
    values = sound(rows, axis=0, weights=weights).astype(np.float32)
    assert ec.judge(function, rows, weights=weights, values=values).ok
    assert ec.judge(function, rows, weights=weights, values=values * 1.0002).verdict == "IMPRECISE"


def test_fixed_decimals_count_beside_a_number_that_shows_all_its_digits(run, tmp_path):
    rows = X * [1e4, 0.1]
    cells = [[f"{value:.10f}" for value in row] for row in np.cov(rows.T)]
    assert ec.judge(ec.covariance, rows, values=[list(map(Decimal, row)) for row in cells]).ok
    np.savetxt(tmp_path / "rows.csv", rows, delimiter=",")
    (tmp_path / "values.csv").write_text("\n".join(map(",".join, cells)))
    assert run("judge-function covariance rows.csv values.csv").status == 0


def test_large_numbers_printed_without_decimals_have_their_significant_digits():
    cells = [f"{value:.6g}" for value in (X * 1e7).mean(axis=0)]
    assert ec.judge(ec.mean, X * 1e7, values=list(map(Decimal, cells))).ok
    assert "digits=6" in str(ec.judge(ec.mean, X * 1e7, values=list(map(float, cells))))


def test_a_pin_that_does_not_apply_changes_no_truth_and_bad_ones_are_refused():
    model = ec.LDA().fit(X, y)
    assert ec.judge(model, X, probabilities=model.predict_proba(X), pin={"scoring": "nearest-centroid"}).ok
    with pytest.raises(InputError, match="no conventions"):
        ec.judge(ec.LDA.from_parameters(model.means_, np.eye(2)), X, labels=y, pin={"unbiased": True})
    with pytest.raises(InputError, match="digits must be"):
        ec.judge(model, X, probabilities=model.predict_proba(X), digits={"probabilities": 6})


def test_a_clipped_log_share_is_wrong_in_float32_too():
    model = ec.KNN(5).fit(X, y)
    clipped = np.log(model.predict_proba(X).clip(1e-7)).astype(np.float32)
    assert ec.judge(model, X, log_probabilities=clipped).verdict == "WRONG"


def test_the_axes_of_a_whole_contour_are_judged():
    covariance = [[2, 0.5], [0.5, 1]]
    contour = ec.contour([0, 0], covariance)
    report = ec.judge(ec.contour, [0, 0], covariance=covariance, values=contour)
    assert report.ok and report.not_judged == ("centre",)
    assert not ec.judge(ec.contour, [0, 0], covariance=covariance, values=replace(contour, axes=np.eye(2))).ok


@pytest.mark.parametrize("classes", [1, 2])
def test_a_fitted_lda_with_no_direction_is_judged_for_the_rest(classes):
    model = ec.LDA().fit(np.tile(X, (classes, 1)), np.repeat(range(classes), len(X)))
    report = ec.judge(model, X, fitted=model)
    assert report.ok and any(name.startswith("transform") for name in report.not_judged)


def test_an_error_is_called_a_share_of_what_it_was_measured_against():
    # The mean is off by all of its own size, and by a thousandth of the rows'.
    report = ec.judge(ec.mean, [[-0.999], [1.001]], values=[0.002])
    assert "up to 0.001 times the feature's size" in str(report) and "digits" not in str(report)


@pytest.mark.parametrize("weights", [[Decimal("0.5"), 0.5, 0], [10**400, 10**400, 1], [True, True, False]])
def test_weights_of_any_exact_type(weights):
    assert ec.judge(ec.mean, [[1], [2], [9]], weights=weights, values=[1.5000000000000002]).ok


def test_one_far_row_is_no_typical_distance():
    rows = np.vstack([X + 1e7, [[1e12, 1e12]]])
    rounded = rows.astype(np.float32)
    assert not ec.judge(ec.distances, rows, rows=rows, values=np.linalg.norm(rounded[:, None] - rounded, axis=2)).ok


def test_a_sum_that_stalls_is_no_sound_code():
    rows = np.full((2**21, 1), 255, dtype=np.float32)
    looped = np.cumsum(rows, dtype=np.float32)[-1:] / np.float32(len(rows))
    assert all(ec.judge(ec.mean, rows, values=each).verdict == "WRONG" for each in (looped, np.float32([255.498])))


def test_a_short_loop_over_one_decimal_is_sound_though_its_roundings_share_a_sign():
    for rows in np.full((100_000, 2), 0.1), np.full((10_000, 2), 0.1, dtype=np.float32):
        assert ec.judge(ec.mean, rows, values=rows.mean(axis=0)).ok


def test_only_the_class_axis_follows_an_estimators_own_order_of_classes():
    # There are as many features as classes, so shapes do not tell.
    labels, order = y == 1, np.array([True, False])
    full, diagonal = ec.LDA().fit(X, labels), ec.LDA(diagonal=True).fit(X, labels)
    covariance = sum(np.cov(X[labels == k].T, ddof=0) * np.mean(labels == k) for k in order)
    covariance[0, 1] = np.nextafter(covariance[1, 0], 9)
    weights = np.linalg.solve(covariance, X[~labels].mean(axis=0) - X[labels].mean(axis=0))
    assert ec.judge(full, X, fitted=SimpleNamespace(classes_=order, covariance_=covariance, coef_=weights)).ok
    assert ec.judge(diagonal, X, fitted=SimpleNamespace(classes_=order, var_=np.diag(covariance))).ok


def test_what_is_ignored_or_cannot_be_read_in_a_fitted_search_is_named():
    class Search:
        def kneighbors(self, queries):
            return np.full((90, 1), -7), np.arange(90)[:, None]

        @property
        def tree_(self):
            raise RuntimeError("not built")

    report = ec.judge(ec.Neighbours(1).fit(X), X, fitted=Search(), ignore="distances")
    assert report.ok and report.not_judged == ("tree_", "distances")


@pytest.mark.parametrize("dtype", [np.int64, np.float32])
def test_indices_may_come_in_a_npy_file_whose_type_says_nothing_of_the_precision(run, tmp_path, dtype):
    far = np.linalg.norm(X[:, None] - X, axis=2)
    arrays = {"X": X, "indices": np.argsort(far)[:, :2].astype(dtype), "off": np.sort(far)[:, :2] * (1 + 1e-8)}
    for name, array in arrays.items():
        np.save(tmp_path / name, array)
    command = "judge X.npy X.npy --method neighbours -k 2 --indices indices.npy"
    assert run(command).status == 0
    assert run(f"{command} --distances off.npy").status == 1


def test_float32_rows_in_a_npy_file_set_the_precision_of_a_function(run, tmp_path):
    np.save(tmp_path / "X", X.astype(np.float32))
    values = ",".join(map(repr, X.astype(np.float32).mean(axis=0).tolist()))
    assert "Allowed error: float32 rounding" in run("judge-function mean X.npy values.csv", values=values).out


def test_named_variances_of_as_many_classes_as_features(run):
    labels = y == 1
    rows = "a,b,kind\n" + "".join(f"{a},{b},{'pq'[kind]}\n" for (a, b), kind in zip(X, labels.tolist(), strict=True))
    variances = "kind,b,a\n" + "".join("{},{},{}\n".format("pq"[k], *X[labels == k].var(axis=0)[::-1]) for k in (0, 1))
    command = "judge rows.csv rows.csv --label kind --method qda --diagonal --fitted-covariances variances.csv"
    assert run(command, rows=rows, variances=variances).status == 0


@pytest.mark.parametrize(("metric", "offset"), [("cosine", 5e3), ("inner-product", 3e6)])
@pytest.mark.parametrize("others", ["a second cone", "outliers"])
def test_rows_elsewhere_do_not_excuse_arbitrary_neighbours_within_a_narrow_cone(metric, offset, others):
    cone = np.random.default_rng(0).normal(size=(90, 4)) + offset
    rest = cone * [1, -1, 1, -1] if others == "a second cone" else -1e3 * cone[:9]
    rows, cone = np.vstack([cone, rest]).astype(np.float32), cone.astype(np.float32)
    model = ec.KNN(1, metric=metric).fit(rows, np.arange(len(rows)) % 3)
    assert not ec.judge(model, cone, indices=np.zeros(90)).ok
    assert not ec.judge(model, cone, labels=(model.predict(cone) + 1) % 3).ok
    assert not ec.judge(model, cone, probabilities=np.tile([1.0, 0, 0], (90, 1))).ok


def test_one_long_neighbour_does_not_excuse_an_arbitrary_second():
    cone = np.random.default_rng(0).normal(size=(90, 4)) + 3e6
    rows = np.vstack([cone, [[1e12, 0, 0, 0]]]).astype(np.float32)
    model = ec.Neighbours(2, metric="inner-product").fit(rows)
    assert not ec.judge(model, rows[:90], indices=np.tile([90, 0], (90, 1))).ok


@pytest.mark.parametrize("metric", ["cosine", "inner-product"])
def test_sound_float32_search_passes_among_a_few_near_copies(metric):
    rng = np.random.default_rng(0)
    rows = (rng.normal(size=(60, 8)).repeat(4, axis=0) + 1e-7 * rng.normal(size=(240, 8))).astype(np.float32)
    units = rows / np.linalg.norm(rows, axis=1, keepdims=True) if metric == "cosine" else rows
    report = ec.judge(ec.Neighbours(3, metric=metric).fit(rows), rows, indices=np.argsort(-units @ units.T)[:, :3])
    assert report.ok and report.counts["rounding"]


def test_a_long_listed_row_does_not_beat_the_resolution():
    # Its product with the query is 0.99, and that of the first row is 1.
    rows = np.array([[1, 0], [0, 1], [-1, 0], [0.99, 1e6]], dtype=np.float32)
    model = ec.Neighbours(1, metric="inner-product").fit(rows)
    assert ec.judge(model, rows[:1], indices=[3]).verdict == "INCONCLUSIVE"


@pytest.mark.parametrize("index", [np.nan, np.inf])
@pytest.mark.parametrize("min_recall", [None, 0.1])
def test_an_index_that_is_no_number_is_wrong(index, min_recall):
    report = ec.judge(ec.Neighbours(2).fit([[0], [1], [5]]), [[0]], indices=[[0, index]], min_recall=min_recall)
    assert report.verdict == "WRONG" and f"{index} is no row" in str(report)
    assert isinstance(report.as_dict()["mistakes"][0]["theirs"][1], str)


@pytest.mark.parametrize("padding", [np.nan, np.inf, -1])
def test_any_distance_may_stand_beside_a_missing_neighbour(padding):
    model, indices = ec.Neighbours(2).fit([[1], [2], [5]]), [[0, -1]]
    assert ec.judge(model, [[0]], indices=indices, distances=[[1 + 2e-16, padding]], min_recall=0.5).ok
    assert not ec.judge(model, [[0]], indices=indices, distances=[[np.nan, padding]], min_recall=0.5).ok


@pytest.mark.parametrize("queries", [X + 0.01, X[:1] + 1e-6])
def test_a_clipped_log_of_a_weighted_share_is_wrong(queries):
    # Beside a row that is very near, the other classes have shares far below the clip, but not 0.
    labels = y if len(queries) > 1 else np.arange(90) // 30
    model = ec.KNN(5 if len(queries) > 1 else 30, weights="squared-distance").fit(X, labels)
    logs = model.predict_log_proba(queries).astype(np.float32)
    assert ec.judge(model, queries, log_probabilities=logs).ok
    assert not ec.judge(model, queries, log_probabilities=logs.clip(np.float32(np.log(1e-7)))).ok


def test_a_tiny_log_share_is_not_wrong_where_a_cosine_distance_of_0_may_be_rounded():
    rows = np.array([[1.0, 1], [1, 2], [3, 1]])
    weights = 1 / np.array([2e-16, 1 - 3 / 10**0.5])
    model = ec.KNN(2, metric="cosine", weights="distance").fit(rows, [0, 1, 1])
    assert ec.judge(model, rows[:1], log_probabilities=[np.log(weights / weights.sum())]).ok


@pytest.mark.parametrize("model", [ec.LDA(), ec.KNN(5)])
@pytest.mark.parametrize("form", [np.asarray, pd.Series])
def test_a_lone_column_is_for_the_second_of_an_estimators_own_classes(model, form):
    model.fit(X, np.where(y == 1, "b", "a"))

    def judged(column):
        theirs = SimpleNamespace(
            classes_=["b", "a"],
            predict_proba=lambda X: form(model.predict_proba(X)[:, column]),
            predict_log_proba=lambda X: form(model.predict_log_proba(X)[:, column]),
        )
        return ec.judge(model, X, fitted=theirs)

    assert judged(0).ok and judged(0).not_judged == ("predict_log_proba",)
    assert judged(1).verdict == "WRONG"


def test_a_data_frame_without_names_follows_an_estimators_own_classes():
    model = ec.LDA().fit(X, np.array(["a", "b", "c"])[y])
    theirs = SimpleNamespace(
        classes_=model.classes_[SWAPPED],
        predict_proba=lambda X: pd.DataFrame(model.predict_proba(X)[:, SWAPPED]),
        means_=pd.DataFrame(model.means_[SWAPPED]),
    )
    assert ec.judge(model, X, fitted=theirs).ok


def test_callables_of_an_instance_and_names_that_only_start_like_plumbing_are_named():
    model = ec.LDA().fit(X, y)
    theirs = SimpleNamespace(predict=model.predict, fit=len, mahalanobis=len, get_precision=len, fitted_values_=y)
    assert ec.judge(model, X, fitted=theirs).not_judged == ("fitted_values_", "get_precision", "mahalanobis")


def test_a_bar_on_recall_that_is_reached_excuses_a_miss_that_rounding_could_decide():
    rows = (np.random.default_rng(0).normal(size=(90, 4)) + 5e3).astype(np.float32)
    model, indices = ec.Neighbours(1, metric="cosine").fit(rows), np.arange(90).clip(min=1)
    assert ec.judge(model, rows, indices=indices, min_recall=0.9).ok
    assert ec.judge(model, rows, indices=indices, min_recall=0.99).verdict == "IMPRECISE"


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", [[2, 1], [1, 2]]])
def test_arbitrary_neighbours_do_not_pass_for_queries_so_far_that_all_rows_are_as_near(metric):
    model, queries = ec.KNN(3, metric=metric).fit(X.astype(np.float32), y), (X + 1e8).astype(np.float32)
    assert ec.judge(model, queries, fitted=model).ok
    assert not ec.judge(model, queries, indices=np.tile([0, 1, 2], (90, 1))).ok
    assert not ec.judge(model, queries, labels=y).ok
    assert not ec.judge(model, queries, probabilities=np.tile(np.ones(3) / 3, (90, 1))).ok


@pytest.mark.parametrize("distance", [1e3, 1e4, 1e6])
def test_one_far_class_does_not_excuse_the_parameters_and_coordinates_of_near_ones(distance):
    rows = with_last_class_moved(distance)
    model, near = ec.LDA().fit(rows, y), rows[y < 2]
    assert ec.judge(model, near, fitted=model).ok
    assert not ec.judge(model, near, coefficients=model.coef_[SWAPPED]).ok
    assert not ec.judge(model, near, intercepts=model.intercept_[SWAPPED]).ok
    assert not ec.judge(model, near, coordinates=model.transform(near)[::-1]).ok


def test_no_printed_digits_are_said_to_be_allowed_for_in_indices(run):
    result = run("judge X.csv X.csv found.csv --method neighbours -k 1", X="a\n0\n1\n5\n", found="i\n0\nnan\n2\n")
    assert result.status == 1 and "nan is no row" in result.out and "printed" not in result.out


@pytest.mark.parametrize("metric", ["cosine", "inner-product"])
@pytest.mark.parametrize("jitter", [1e-7, 1e-6, 1e-4])
def test_sound_float32_search_passes_where_one_row_has_many_near_copies(metric, jitter):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(2000, 64))
    rows[:60] = rows[0] + jitter * rng.normal(size=(60, 64))
    rows = (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)
    model, queries = ec.Neighbours(5, metric=metric).fit(rows), rows[:100]
    indices = np.argsort(-queries @ rows.T)[:, :5]
    report = ec.judge(model, queries, indices=indices)
    assert report.ok and report.counts["rounding"]
    indices[0, -1] = 60
    assert ec.judge(model, queries, indices=indices).verdict == "WRONG"


def test_coordinates_do_not_take_a_solve_for_each_class(monkeypatch):
    model, solve, calls = ec.LDA().fit(X, np.arange(90) % 45), Inverse.__call__, []
    monkeypatch.setattr(Inverse, "__call__", lambda self, columns: calls.append(1) or solve(self, columns))
    assert ec.judge(model, X, coordinates=model.transform(X) * (1 + 2e-16)).resolution
    assert 0 < len(calls) < 45
