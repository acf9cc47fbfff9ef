"""Arrays of other libraries, and scikit-learn's ways of asking for data frames."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import exactclass as ec
from exactclass import spec

X, y = np.array([[0.0], [2], [4], [6]]), [0, 0, 1, 1]


class Tensor:
    """Refuses NumPy's view as a torch tensor does: with `RuntimeError` for gradients, and `TypeError` for bfloat16."""

    def __init__(self, values, refusal):
        self._values, self._refusal = np.asarray(values), refusal

    def __array__(self, dtype=None, copy=None):
        raise self._refusal("use detach()")

    def tolist(self):
        return self._values.tolist()


class Series:
    """Has `to_frame` but no labelled entries, as a Polars series has."""

    def __array__(self, dtype=None, copy=None):
        return np.array([5.0])

    def to_frame(self):
        raise AssertionError("this frame could not be transposed")


@pytest.mark.parametrize("refusal", [RuntimeError, TypeError])
def test_a_tensor_that_numpy_cannot_view_is_taken_by_its_numbers(refusal):
    model = ec.LDA().fit(Tensor(X, refusal), Tensor(y, refusal))
    assert model.means_.tolist() == [[1], [5]]
    assert model.predict([Tensor([2.9], refusal), Tensor([3.1], refusal)]).tolist() == [0, 1]


def test_a_tensor_that_has_no_list_either_gets_its_own_remedy():
    class Sparse(Tensor):
        def tolist(self):
            raise RuntimeError

    with pytest.raises(ec.InputError, match=r"X cannot be converted to a dense array: use detach\(\)"):
        ec.mean(Sparse(X, TypeError))


def test_a_sparse_matrix_gets_the_remedy():
    with pytest.raises(ec.InputError, match=r"X\.toarray\(\)"):
        ec.KNN(1).fit(sparse.csr_array(X), y)


def test_a_series_without_labels_is_explained():
    assert ec.LDA().fit(pd.DataFrame(X, columns=["a"]), y).explain(Series()).admissible == [1]


def test_a_pipeline_gives_data_frames_after_cloning_and_pickling():
    frame = pd.DataFrame(X, index=list("pqrs"), columns=["a"])
    pipeline = clone(make_pipeline(FunctionTransformer(), ec.LDA()).set_output(transform="pandas")).fit(frame, y)
    result = pickle.loads(pickle.dumps(pipeline)).transform(frame)
    assert result.to_dict() == {"lda0": {"p": -3, "q": -1, "r": 1, "s": 3}}


def test_an_unknown_container_is_refused():
    with pytest.raises(ec.InputError, match="transform must be one of"):
        ec.LDA().set_output(transform="excel")


def test_a_buffer_of_rows_and_labels_that_are_arrays_of_no_dimension():
    model = ec.LDA().fit(memoryview(X), [np.array(label) for label in y])
    assert model.predict(memoryview(X)).tolist() == y


def test_the_specification_names_the_remedy_for_a_tensor():
    with pytest.raises(ec.InputError, match="give its rows as lists"):
        spec.knn(Tensor(X, RuntimeError), y, [1], k=1)
