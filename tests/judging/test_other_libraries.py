"""Answers in the arrays and tables of other libraries."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
from sklearn.datasets import load_iris

import exactclass as ec
from tests.judging.sound import stored

X, Y = load_iris(return_X_y=True)
NAMES = np.array(["dtype", "name", "shape"])
MODEL = ec.LDA().fit(X, NAMES[Y])
TRUTH = MODEL.predict_proba(X)


@pytest.mark.parametrize("table", [pd.DataFrame, polars.DataFrame, pyarrow.table, pyarrow.record_batch])
def test_a_table_is_read_by_name_and_keeps_its_precision(table):
    def judged(names):
        return ec.judge(MODEL, X, probabilities=table(dict(zip(names, np.float32(TRUTH).T[::-1].copy(), strict=True))))

    assert judged(NAMES[::-1].tolist()).ok and judged(NAMES[::-1].tolist()).precision == "float32"
    assert judged(NAMES.tolist()).verdict == "WRONG"


@pytest.mark.parametrize(
    "column", [pd.Series, polars.Series, pyarrow.array, lambda each: pyarrow.chunked_array([each])]
)
def test_columns_of_labels_of_numbers_and_of_lists(column):
    model = ec.LDA().fit(X, Y == 1)
    assert ec.judge(MODEL, X, labels=column(MODEL.predict(X).tolist())).ok
    report = ec.judge(model, X, probabilities=column(np.float32(model.predict_proba(X)[:, 1])))
    assert report.ok and report.precision == "float32"
    search = ec.Neighbours(3).fit(X)
    assert ec.judge(search, X, indices=column(search.kneighbors(X)[1].tolist())).ok


@pytest.mark.parametrize("series", [pd.Series, polars.Series])
def test_a_series_that_is_named_for_the_first_class_is_not_taken_for_the_second(series):
    model = ec.LDA().fit(X, np.where(Y == 1, "b", "a"))
    first, second = model.predict_proba(X).T
    assert ec.judge(model, X, probabilities=series(second).rename("p_b")).ok
    with pytest.raises(ec.InputError, match="named for the class 'a'"):
        ec.judge(model, X, probabilities=series(first).rename("a"))


def test_the_names_of_a_table_come_before_an_estimators_own_order():
    table = polars.DataFrame(dict(zip(NAMES.tolist(), TRUTH.T, strict=True)))
    assert ec.judge(MODEL, X, fitted=SimpleNamespace(classes_=NAMES[::-1], predict_proba=lambda X: table)).ok


class Tensor:
    """Stands for a PyTorch tensor that needs gradients or is in bfloat16, as PyTorch is no dependency of the tests."""

    dtype = property(lambda self: self._dtype)

    def __init__(self, values, precision):
        self._values, self._dtype = stored(values, precision), f"torch.{precision}"

    def __array__(self, dtype=None, copy=None):
        raise RuntimeError("Can't call numpy() on Tensor that requires grad.")

    def tolist(self):
        return self._values.tolist()


@pytest.mark.parametrize("precision", ["float64", "float32", "bfloat16"])
def test_a_tensor_that_numpy_cannot_view_keeps_its_precision(precision):
    report = ec.judge(MODEL, X, probabilities=Tensor(TRUTH, precision))
    assert report.ok and report.precision == precision
    theirs = SimpleNamespace(classes_=NAMES[::-1], means_=Tensor(MODEL.means_[::-1], precision))
    assert ec.judge(MODEL, X, fitted=theirs).ok


class Row:
    """Is widened on its way to NumPy, as a torch tensor that needs gradients is."""

    dtype = "torch.float32"

    def __init__(self, values):
        self.tolist = np.float32(values).tolist

    def __array__(self, dtype=None, copy=None):
        return np.array(self.tolist())


def test_the_coarsest_type_among_rows_or_columns_counts():
    mixed = pd.DataFrame(TRUTH, columns=NAMES).astype({"name": np.float32})
    for probabilities in mixed, list(map(Row, TRUTH)), memoryview(np.float32(TRUTH)):
        report = ec.judge(MODEL, X, probabilities=probabilities)
        assert report.ok and report.precision == "float32"
    assert ec.judge(MODEL, X, probabilities=[np.float16(TRUTH[0]), *TRUTH[1:]]).precision == "float64"


def test_distances_whose_columns_name_the_rows_in_another_order_are_refused():
    rows = pd.DataFrame({"x": [1, 4]}, index=["p", "q"])
    values = pd.DataFrame([[0.0, 3], [3, 0]], index=rows.index, columns=rows.index)
    assert ec.judge(ec.distances, rows, values=values).ok
    for arguments in [rows], [rows, rows]:
        with pytest.raises(ec.InputError, match="columns of values have the names of the rows in another order"):
            ec.judge(ec.distances, *arguments, values=values[["q", "p"]])
