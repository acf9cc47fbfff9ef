import json
from decimal import Decimal, Inexact, localcontext

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

import exactclass as ec

X, Y = load_iris(return_X_y=True)
LINE = ec.LDA().fit([[0], [2], [4], [6]], ["a", "a", "b", "b"])  # the log-odds of b are 4(x − 3)


def judged(ours, theirs, X, y, queries=None, **options):
    queries, theirs = X if queries is None else queries, theirs.fit(X, y)
    return ec.judge(ours.fit(X, y), queries, theirs.predict(queries), theirs.predict_proba(queries), **options)


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_stable_algorithms_pass(load, offset):
    X, y = load(return_X_y=True)
    X = X + offset
    assert judged(ec.LDA(), LinearDiscriminantAnalysis(), X, y).ok
    assert judged(ec.QDA(), QuadraticDiscriminantAnalysis(tol=0), X, y).ok
    for weights in "uniform", "distance":
        theirs = KNeighborsClassifier(weights=weights, algorithm="kd_tree")
        assert judged(ec.KNN(weights=weights), theirs, X[::2], y[::2], X).ok


def test_timestamps_separate_the_solvers():
    assert judged(ec.LDA(), LinearDiscriminantAnalysis(solver="lsqr"), X, Y).ok
    assert judged(ec.LDA(), LinearDiscriminantAnalysis(), X + 1.7e9, Y).ok
    assert judged(ec.LDA(), LinearDiscriminantAnalysis(solver="lsqr"), X + 1.7e9, Y).counts["wrong"] > 90
    assert judged(ec.KNN(), KNeighborsClassifier(algorithm="brute"), X + 1.7e9, Y).counts["wrong"] > 50
    rows = X + 1.7e9
    assert not ec.judge(ec.MinimumDistance().fit(rows, Y), rows, NearestCentroid().fit(rows, Y).predict(rows)).ok


def test_each_verdict_on_a_label():
    report = ec.judge(LINE, [[3], [3], [3 + 1e-15], [3 + 1e-9], [0]], ["a", "b", "a", "a", "c"])
    assert report.verdicts.tolist() == ["exact", "exact", "rounding", "imprecise", "wrong"]
    near, unknown = report.mistakes
    assert (near.row, near.theirs, near.right, near.margin) == (3, "a", ["b"], 4 * (3 + 1e-9 - 3))
    assert unknown.margin is None and not report


def test_the_type_of_the_data_counts_only_if_the_answers_have_none():
    rows = X.astype(np.float32)
    model = ec.LDA().fit(rows, Y)
    narrow = LinearDiscriminantAnalysis().fit(rows, Y).predict_proba(rows)
    report = ec.judge(model, rows, probabilities=narrow.astype(float))
    assert not report.ok and report.precision == "float64" and "The data are float32" in str(report)
    assert all(ec.judge(model, rows, probabilities=narrow.astype(kind)).ok for kind in ("<f4", ">f4"))
    assert ec.judge(ec.LDA().fit(X.astype(np.float16), Y), X.astype(np.float16), Y).precision == "float32"


def test_precision_follows_the_dtype_or_is_named():
    report = ec.judge(LINE, [[3 + 2.0**-23]], ["a"])
    assert report.verdict == "IMPRECISE" and "float32" not in str(report)
    assert ec.judge(LINE, [[3 + 2.0**-21]], ["a"], precision="float32").ok
    assert ec.judge(LINE, np.float32([[3 + 2.0**-21]]), ["a"]).ok
    assert judged(ec.LDA(), LinearDiscriminantAnalysis(), X.astype(np.float32), Y).ok


@pytest.mark.parametrize("model", [ec.LDA(), ec.QDA(), ec.KNN(), ec.MinimumDistance()], ids=repr)
def test_input_beyond_the_precision_is_inconclusive_and_does_not_pass(model):
    report = ec.judge(model.fit(X + 1.7e9, Y), X + 1.7e9, np.zeros(150, dtype=int), precision="float32")
    assert report.counts == {"exact": 50, "rounding": 0, "inconclusive": 100, "imprecise": 0, "wrong": 0}
    assert not report.ok and str(report).startswith("INCONCLUSIVE")


def test_one_convention_has_to_explain_the_whole_run():
    model, unbiased = ec.LDA().fit(X, Y), ec.LDA(unbiased=True).fit(X, Y)
    report = ec.judge(model, X, probabilities=unbiased.predict_proba(X))
    assert report.ok and report.options["unbiased"] and "Conventions: the unbiased divisor" in str(report)
    assert not ec.judge(
        model, X, probabilities=np.vstack([unbiased.predict_proba(X[:75]), model.predict_proba(X[75:])])
    ).ok
    for pin in True, ["unbiased"]:
        pinned = ec.judge(model, X, probabilities=unbiased.predict_proba(X), pin=pin)
        assert not pinned.ok and "would be right under the unbiased divisor" in str(pinned)
    assert not ec.judge(unbiased, X, probabilities=model.predict_proba(X)).ok
    assert not ec.judge(ec.LDA(unbiased=False).fit(X, Y), X, probabilities=unbiased.predict_proba(X)).ok


def test_pooling_by_priors_is_named():
    priors = [0.1, 0.2, 0.7]
    report = judged(ec.LDA(priors), LinearDiscriminantAnalysis("lsqr", priors=priors), X, Y)
    assert report.ok and report.options == {"unbiased": False, "pooling": "priors"}


def test_any_choice_among_tied_neighbours_is_exact():
    model = ec.KNN(k=2).fit([[0], [1], [-1], [1], [1]], [0, 0, 1, 1, 1])
    shares = [[1, 0], [0.5, 0.5], [5 / 8, 3 / 8], [0, 1], [0.9, 0.9]]
    assert ec.judge(model, [[0]] * 5, probabilities=shares, pin=True).verdicts.tolist() == ["exact"] * 3 + ["wrong"] * 2
    assert ec.judge(model, [[0]], probabilities=[[0.4, 0.6]]).options == {"ties": "all"}


def test_printed_digits_count():
    model = ec.LDA().fit(X, Y)
    truth = model.predict_proba(X)
    for style in ".6f", ".6g":
        assert ec.judge(model, X, probabilities=[[Decimal(format(p, style)) for p in row] for row in truth]).ok
    assert not ec.judge(model, X, probabilities=[[Decimal(f"{p:.4f}00") for p in row] for row in truth]).ok
    assert "digits=4" in str(ec.judge(model, X, probabilities=truth.round(4)))
    assert ec.judge(model, X, probabilities=truth.round(4), digits=4).ok


def test_probabilities_in_every_layout():
    truth = LINE.predict_proba([[2.5], [4]])
    assert ec.judge(LINE, [[2.5], [4]], probabilities=truth[:, 1]).ok
    assert not ec.judge(LINE, [[2.5], [4]], probabilities=truth[:, 0]).ok
    assert ec.judge(LINE, [[2.5], [4]], probabilities=pd.DataFrame(truth[:, ::-1], columns=["b", "a"])).ok
    report = ec.judge(LINE, [[2.5], [4]], probabilities=[[np.nan, truth[0, 1]], truth[1] + [1e-9, -1e-9]])
    assert report.verdicts.tolist() == ["wrong", "imprecise"]
    assert json.loads(json.dumps(report.as_dict(), allow_nan=False))["mistakes"][0]["theirs"] == "NaN"


def test_the_tail_of_a_log_posterior_is_judged():
    assert ec.judge(LINE, [[13]], log_probabilities=[[-40, 0]]).ok
    assert ec.judge(LINE, [[13]], log_probabilities=[[-708.4, 0]]).mistakes[0].right == -40


def test_costs_move_the_boundary():
    model = ec.LDA.from_parameters([[-1], [1]], [[2]], costs=[[0, 4], [1, 0]])  # b wins from log 4
    report = ec.judge(model, [[1], [np.log(4) - 1e-15], [2]], [1, 1, 1])
    assert report.verdicts.tolist() == ["wrong", "rounding", "exact"]
    assert report.mistakes[0].margin == pytest.approx((4 - np.e) / (1 + np.e))


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({}, "nothing to judge"),
        ({"labels": ["a"]}, "one label for each row"),
        ({"labels": [0, 1]}, "no label is one of the classes"),
        ({"probabilities": [[1, 0, 0]] * 2}, "one column for each class"),
        ({"probabilities": [1]}, "one column for each class"),
        ({"probabilities": [1, 0, 0]}, "one column for each class"),
        ({"probabilities": [["x", "y"]] * 2}, "real numbers"),
        ({"labels": ["a", "b"], "precision": "half"}, "precision must be"),
        ({"labels": ["a", "b"], "pin": ["divisor"]}, "pin must be"),
    ],
)
def test_bad_answers(answers, message):
    with pytest.raises(ec.InputError, match=message):
        ec.judge(LINE, [[0], [1]], **answers)


def test_only_our_models_judge():
    with pytest.raises(ec.InputError, match="not NearestCentroid"):
        ec.judge(NearestCentroid().fit(X, Y), X, Y)


def test_a_convention_that_is_undefined_is_not_tried():
    report = ec.judge(ec.LDA(ridge=1).fit([[0], [2]], [0, 1]), [[0]], [1])
    assert report.verdicts.tolist() == ["wrong"] and not report.options["unbiased"]


def test_the_callers_decimal_context_changes_nothing():
    model = ec.LDA().fit(X, Y)
    truth = model.predict_proba(X)
    cells = [[[Decimal(f"{p:.12f}") for p in row] for row in each] for each in (truth, truth * (1 - 1e-7))]
    with localcontext(prec=3, traps=[Inexact]):
        assert [ec.judge(model, X, probabilities=each).verdict for each in cells] == ["RIGHT", "IMPRECISE"]
        assert ec.judge(model, X, probabilities=cells[1], atol=Decimal("1.00001e-7")).ok
        assert not ec.judge(model, X, probabilities=cells[1], atol=Decimal("0.99999e-7")).ok


@pytest.mark.parametrize(
    "spelled",
    [
        lambda p, column: f"{p:.9f}" if p > 1e-4 else f"{p:.5E}",  # as a spreadsheet shows them
        lambda p, column: f"{p:.{5 + 3 * column}e}",  # as R's `print` does
    ],
)
def test_each_column_or_cell_may_be_printed_to_another_length(spelled):
    model = ec.LDA().fit(X, Y)
    for factor, passes in (1, True), (1 - 2e-8, False):
        rows = model.predict_proba(X) * factor
        cells = [[Decimal(spelled(p, column)) for column, p in enumerate(row)] for row in rows]
        assert ec.judge(model, X, probabilities=cells).ok == passes


@pytest.mark.parametrize("style", ["e", "f", "g"])
@pytest.mark.parametrize("shorter_every", [2, 3])
def test_cells_of_one_column_may_be_printed_to_different_lengths(style, shorter_every):
    # R does so when it prints row by row. The style g drops trailing zeros.
    def judged(factor):
        rows = np.linalg.norm(X[:, None] - X[:4], axis=2) * factor
        lengths = [12 if row % shorter_every else 7 for row in range(len(rows))]
        cells = [
            [Decimal(f"{each:.{length}{style}}") for each in row] for row, length in zip(rows, lengths, strict=True)
        ]
        return ec.judge(ec.distances, X, X[:4], values=cells)

    assert judged(1).ok
    assert not judged(1 + 1e-9).ok


@pytest.mark.parametrize("style", [".12g", ""])
def test_a_few_cells_that_dropped_zeros_get_no_wider_allowance(style):
    cells = [[Decimal(format(each, style))] for each in np.linalg.norm(X - X[0], axis=1)]
    assert ec.judge(ec.distances, X, X[:1], values=cells).ok
    cells[5] = [Decimal(format(cells[5][0], ".6g")).normalize()]
    assert not ec.judge(ec.distances, X, X[:1], values=cells).ok


def test_one_dropped_zero_in_a_small_table_does_not_excuse_a_short_cell():
    # The log-odds are 4(x − 3), so the last probability is 0.9999546.
    cells = list(map(Decimal, ["0.26894142137", "0.559713649267", "1"]))
    assert ec.judge(LINE, [[2.75], [3.06]], probabilities=cells[:2]).ok
    assert ec.judge(LINE, [[2.75], [3.06], [5.5]], probabilities=cells).verdict == "WRONG"


def test_only_data_that_show_that_they_were_cut_short_get_an_allowance_for_it():
    def judged(rows, written):
        distances = np.linalg.norm(rows[:, None] - rows, axis=2)
        return ec.judge(ec.distances, written, written, values=distances)

    rows = X / 3 + 100
    assert judged(rows, np.char.mod("%.15g", rows).astype(float)).ok
    # No float of this size needs a 17th digit, so 16 digits say nothing.
    rows = np.random.default_rng(0).uniform(9e8, 9.9e8, size=(50, 2))
    assert "last digits of the data" not in str(judged(rows, rows))


@pytest.mark.parametrize("start", [17 * 10**13, 17 * 10**14])
@pytest.mark.parametrize("kind", [int, float])
def test_long_whole_numbers_are_not_taken_to_be_cut_short(start, kind):
    times = (start + 101 * np.arange(40)[:, None]).astype(kind)
    search, queries = ec.Neighbours(1).fit(times), times[:-1] + 51  # each is 51 from one row, and 50 from the next
    assert ec.judge(search, queries, indices=np.arange(1, 40), distances=np.full(39, 50.0)).ok
    assert ec.judge(search, queries, indices=np.arange(39)).verdict == "WRONG"
    assert ec.judge(search, queries, distances=np.full(39, 50.1)).verdict == "WRONG"


def test_a_column_of_whole_numbers_is_exact_beside_one_that_was_cut_short():
    rng = np.random.default_rng(0)
    rows = np.column_stack([17e14 + rng.integers(20_000, size=40), rng.uniform(1, 9, 40)])
    written = np.column_stack([rows[:, 0], np.char.mod("%.15g", rows[:, 1]).astype(float)])
    distances = np.linalg.norm(rows[:, None] - rows, axis=2)
    assert ec.judge(ec.distances, written, values=distances).ok
    assert ec.judge(ec.distances, written, values=distances + (distances > 0) / 2).verdict == "WRONG"


@pytest.mark.parametrize("classes", [["double", "single", "triple"], ["columns", "dtype", "name"]])
def test_a_class_may_be_named_as_an_attribute_of_arrays(classes):
    model = ec.LDA().fit(X, np.array(classes)[Y])
    frame = pd.DataFrame(model.predict_proba(X), columns=classes)
    assert ec.judge(model, X, probabilities=frame[classes[::-1]]).ok


def test_float32_is_not_suggested_for_values_that_cancellation_left_short():
    for offset in 10.0 ** np.arange(3, 7.5, 0.25):
        far = X + offset
        one_pass = far.T @ far / len(far) - np.outer(far.mean(axis=0), far.mean(axis=0))
        assert "float32" not in str(ec.judge(ec.covariance, far, values=one_pass))
    assert "float32" in str(ec.judge(ec.covariance, X, values=np.cov(X.T, dtype=np.float32).astype(float)))
