"""Verdicts on lists of neighbours, and on votes among tied rows."""

from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

import exactclass as ec

# From 0, the rows are 1, 1, 2, 2, 2 and 5 away.
LINE = ec.Neighbours(3).fit([[1], [-1], [2], [-2], [2], [5]])
ROWS, QUERIES = np.split(np.random.default_rng(0).normal(size=(330, 6)), [300])


@pytest.mark.parametrize(
    ("indices", "recall", "words"),
    [
        ([0, 1, 2], 1, "RIGHT"),
        ([1, 0, 4], 1, "RIGHT"),
        ([0, 2, 1], 1, "not in order"),
        ([0, 2, 3], 2 / 3, "2 of 3 are right"),
        ([0, 1, 5], 2 / 3, "1.5 times the k-th distance too far"),
        ([0, 0, 0], 1 / 3, "row 0 is repeated"),
        ([0, 1, 6], 2 / 3, "6 is no row"),
        ([0, 1, -1], 2 / 3, "-1 is no row"),
    ],
)
def test_a_list_and_its_recall(indices, recall, words):
    report = ec.judge(LINE, [[0]], indices=[indices])
    assert report.ok == (words == "RIGHT") and words in str(report) and report.recall == pytest.approx(recall)


def test_a_bar_on_recall_excuses_misses_but_no_repeats():
    lists = [[0, 1, 2], [0, 1, 5], [0, 1, -1]]
    assert (
        ec.judge(LINE, [[0]] * 3, indices=lists, min_recall=0.75).verdicts.tolist() == ["exact"] + ["approximate"] * 2
    )
    assert not ec.judge(LINE, [[0]] * 3, indices=lists, min_recall=0.8)
    assert not ec.judge(LINE, [[0]], indices=[[0, 0, 1]], min_recall=0.1)


def test_distances_have_to_be_those_of_the_listed_rows():
    assert ec.judge(LINE, [[0]], indices=[[0, 1, 5]], distances=[[1, 1, 5]], min_recall=0.5)
    assert not ec.judge(LINE, [[0]], indices=[[0, 1, 5]], distances=[[1, 1, 2]], min_recall=0.5)
    assert ec.judge(LINE, [[0]], distances=[[1, 1, 4]]).convention == "squared distances"
    assert not ec.judge(LINE, [[0]], distances=[[1, 1, 4]], pin=True)
    assert ec.judge(LINE, [[1]], distances=[[-1e-30, 1, 1]], precision="bfloat16").verdict == "WRONG"


def test_indices_that_count_from_one_get_a_hint():
    assert "counted from 1" in str(ec.judge(LINE, [[0], [9]], indices=[[1, 2, 3], [6, 3, 5]]))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "cosine"])
def test_libraries(metric):
    theirs = NearestNeighbors(n_neighbors=5, metric=metric).fit(ROWS)
    report = ec.judge(ec.Neighbours(5, metric).fit(ROWS), QUERIES, fitted=theirs)
    assert report.ok and report.recall == 1 and "radius_neighbors" in report.not_judged
    matrix = cdist(QUERIES, ROWS, metric.replace("manhattan", "cityblock"))
    assert ec.judge(ec.distances, QUERIES, rows=ROWS, metric=metric, values=matrix)
    assert not ec.judge(ec.distances, QUERIES, rows=ROWS, metric=metric, values=matrix.astype(np.float32).astype(float))


def test_inner_products_in_each_form():
    model, products = ec.Neighbours(4, "inner-product").fit(ROWS), -np.sort(-QUERIES @ ROWS.T)[:, :4]
    forms = [ec.judge(model, QUERIES, distances=each).options["form"] for each in (-products, products, 1 - products)]
    assert forms == ["distance", "similarity", "one-minus"]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_no_tie_is_split_where_floats_are_exact(dtype):
    rng = np.random.default_rng(0)
    X, y = (rng.random((600, 12)) < 0.3).astype(dtype), rng.integers(0, 3, 600)
    model, queries = ec.KNN(5, ties="all").fit(X[:400], y[:400]), X[400:]
    for theirs in KNeighborsClassifier(5), KNeighborsClassifier(7):
        labels = theirs.fit(X[:400], y[:400]).predict(queries)
        is_admissible = model.admissible(queries)[np.arange(200), labels]
        assert (ec.judge(model, queries, labels).verdicts == np.where(is_admissible, "exact", "wrong")).all()
    assert not ec.judge(ec.KNN(5).fit(X[:400], y[:400]), queries, labels)


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({"indices": [[0, 1]]}, "as k is 3"),
        ({"indices": [[0, 1, 2, 3]]}, "as k is 3"),
        ({"indices": [[0, 1, 2, 3]], "distances": [[1, 1, 2]], "min_recall": 0.5}, "the shape of the indices"),
        ({"indices": [[0, 1, 2.5]]}, "whole numbers"),
        ({"labels": [0]}, "there are no labels"),
        ({"distances": [[1, 1, 2]], "min_recall": 0.5}, "needs indices"),
        ({"indices": [[0, 1, 2]], "min_recall": 2}, "from 0 to 1"),
    ],
)
def test_bad_answers(answers, message):
    with pytest.raises(ec.InputError, match=message):
        ec.judge(LINE, [[0]], **answers)


def test_the_order_of_a_list_is_reported_but_does_not_fail_a_recall():
    report = ec.judge(LINE, [[0]] * 4, indices=[[0, 1, 2], [2, 1, 0], [5, 0, 1], [0, 5, -1]], min_recall=0.75)
    assert report.verdicts.tolist() == ["exact"] + ["approximate"] * 3
    assert report.recalls.tolist() == [1, 1, 2 / 3, 1 / 3]
    assert report.lines(first_row=1)[:2] == [
        "RIGHT: the recall is 0.75; 3 of 4 lists of neighbours differ, "
        "and the worst is behind the right answer by 4 in distance.",
        "  Recall: 0.75. It is full for 2 of 4 queries. The worst is row 4, with 1 of 3. Lists out of order: 2.",
    ]
    facts = {"worst_query": {"row": 3, "recall": 1 / 3}, "full_recall": 0.5, "lists_out_of_order": 2}
    assert facts.items() <= report.as_dict().items()
    assert ec.judge(LINE, [[0]], indices=[[2, 1, 0]], min_recall=1).ok
    assert not ec.judge(LINE, [[0]], indices=[[0, 1, 6]], min_recall=0).ok


@pytest.mark.parametrize("length", [5, 6, 30])
def test_the_recall_of_k_among_more_candidates(length):
    true, coarse = cdist(QUERIES, ROWS), cdist(QUERIES, ROWS.round())
    indices, model = np.argsort(coarse)[:, :length], ec.Neighbours(5).fit(ROWS)
    found = [len({*theirs} & {*ours}) for theirs, ours in zip(indices, np.argsort(true)[:, :5], strict=True)]
    recall = sum(found) / 150
    report = ec.judge(model, QUERIES, indices=indices, min_recall=recall)
    assert report.ok and report.recall == recall and (report.recalls * 5).tolist() == found
    assert recall == 1 or not ec.judge(model, QUERIES, indices=indices, min_recall=recall + 1e-9).ok

    given = {"indices": indices, "distances": np.take_along_axis(coarse, indices, 1), "min_recall": 0.1}
    error = abs(np.take_along_axis(coarse - true, indices, 1)).max()
    assert ec.judge(model, QUERIES, **given, atol=1.001 * error).ok
    assert not ec.judge(model, QUERIES, **given, atol=0.999 * error).ok and not ec.judge(model, QUERIES, **given).ok


def test_candidates_may_be_padded_and_tied_ones_fill_only_their_places():
    lists = [[5, 4, 3, 2, 0], [-1, 1, -1, 0, 4], [-1, -1, -1, -1, 5]]
    assert ec.judge(LINE, [[0]] * 3, indices=lists, min_recall=0.5).recalls.tolist() == [2 / 3, 1, 0]
    assert "row 5 is repeated" in str(ec.judge(LINE, [[0]], indices=[[0, 1, 2, 5, 5]], min_recall=0.5))


def test_a_recall_is_a_floor_in_any_precision():
    rows = np.float16([[1], [1.001], [5]])
    assert not ec.judge(ec.Neighbours(1).fit(rows), np.float16([[0]]), indices=[1], min_recall=0.5, precision="float16")


def test_a_graph_of_the_training_rows():
    theirs = NearestNeighbors(n_neighbors=4, algorithm="kd_tree").fit(ROWS)
    distances, indices = theirs.kneighbors()
    for model in ec.Neighbours(4).fit(ROWS), ec.KNN(4).fit(ROWS, np.arange(300) % 2):
        assert ec.judge(model, indices=indices, distances=distances).ok and ec.judge(model, fitted=theirs).recall == 1
    report = ec.judge(model, indices=theirs.kneighbors(ROWS, 5)[1], min_recall=0.5)
    assert not report.ok and "is not its own neighbour" in str(report) and "training rows as the queries" in str(report)


def test_in_a_graph_a_duplicate_is_a_neighbour_and_the_row_itself_is_not():
    model = ec.Neighbours(1).fit([[0], [0], [0], [4], [9]])
    assert ec.judge(model, indices=[2, 0, 1, 2, 3], distances=[0, 0, 0, 4, 5]).ok
    report = ec.judge(model, indices=[0, 3, 1, 2, 3])
    assert report.verdicts.tolist() == ["wrong"] * 2 + ["exact"] * 3 and report.recall == 0.6
    with pytest.raises(ec.InputError, match="only 1 others"):
        ec.judge(ec.Neighbours(2).fit([[0], [1]]), indices=[[1, 0], [0, 1]])
    with pytest.raises(ec.InputError, match="X is missing"):
        ec.judge(ec.LDA().fit(ROWS, np.arange(300) % 2), labels=[0])


@pytest.mark.parametrize("near_classes", [[0], [1], [0, 1], [1, 2]])
@pytest.mark.parametrize("near", [1e-14, 3e-13, 7e-11])
def test_any_choice_among_tied_rows_passes_beside_votes_that_dwarf_theirs(near, near_classes):
    count = len(near_classes)
    rows, classes = np.r_[[near, 3 * near][:count], 1, -1, 1, -1], np.array([*near_classes, 0, 1, 2, 3])
    model = ec.KNN(count + 2, weights="squared-distance").fit(rows[:, None], classes)
    choices = [[*range(count), *tied] for tied in combinations(range(count, count + 4), 2)]
    votes = np.array([np.bincount(classes[each], rows[each] ** -2.0, minlength=4) for each in choices])
    with np.errstate(divide="ignore"):
        logs = np.log(votes / votes.sum(axis=1, keepdims=True))
    assert ec.judge(model, np.zeros((6, 1)), log_probabilities=logs, pin=True).ok
    assert not ec.judge(model, np.zeros((6, 1)), log_probabilities=logs * 1.01, pin=True).ok
