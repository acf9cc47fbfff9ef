import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import exactclass as ec

X, Y = [[0, 1], [1, 0], [2, 3], [5, 4], [4, 6], [7, 7]], [0, 0, 0, 1, 1, 1]
MASKED = np.ma.array(X, mask=np.arange(12) == 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ec.mean([[1, 2], [3, np.nan]]), r"X\[1, 1\] is NaN"),
        (lambda: ec.LDA().fit(X, Y).predict([[1, -np.inf]]), r"X\[0, 1\] is -inf"),
        (lambda: ec.mean([[Decimal("NaN")]]), r"X\[0, 0\] is Decimal\('NaN'\)"),
        (lambda: ec.mean([[1, Decimal("1e999999999")]]), r"X\[0, 1\] is past the limit"),
        (lambda: ec.mean([[1 << 10**6]]), r"X\[0, 0\] is past the limit"),
        (lambda: ec.mean(MASKED), r"X\[1, 1\] is masked"),
        (lambda: ec.mean(list(MASKED)), r"X\[1\]\[1\] is masked"),
        (lambda: ec.mean([[1, 2j]]), r"X\[0, 1\] is 2j"),
        (lambda: ec.mean(np.ones((1, 1), dtype=complex)), "Complex data not supported"),
        (lambda: ec.mean([[1, "2"]]), r"X\[0, 1\] is '2'"),
        (lambda: ec.mean([[1, None]]), r"X\[0, 1\] is None"),
        (lambda: ec.mean(pd.DataFrame({"a": pd.array([1, None], dtype="Int64")})), r"X\[1, 0\]"),
        (lambda: ec.mean(np.zeros((1, 1), dtype="M8[s]")), "X has dtype datetime64"),
        (lambda: ec.mean(sparse.eye(2)), "X is sparse"),
        (lambda: ec.mean([[1, 2], [3]]), "X has rows of different lengths"),
        (lambda: ec.mean([1, 2]), "X must have 2 dimensions"),
        (lambda: ec.mean(np.empty((0, 2))), "X has no rows"),
        (lambda: ec.mean([[]]), "X has no columns"),
        (lambda: ec.covariance([[1]], unbiased=True), "would divide by 0"),
        (lambda: ec.covariance(X, unbiased="no"), "unbiased must be True or False"),
        (lambda: ec.LDA().fit(X, Y).predict([[1, 2, 3]]), "X has 3 features, but .* is expecting 2"),
        (
            lambda: ec.LDA().fit(pd.DataFrame(X, columns=["a", "b"]), Y).predict(pd.DataFrame(X, columns=["a", "c"])),
            "lacks",
        ),
        (lambda: ec.LDA().predict(X), "not fitted"),
        (lambda: ec.LDA().fit(X, Y[1:]), r"y must have shape \(6,\)"),
        (lambda: ec.LDA().fit(X, [0, 0, 0, "a", "a", "a"]), "can be sorted"),
        (lambda: ec.LDA().fit(X, [0, 0, 0, 1, 1, None]), r"y\[5\] is None"),
        (lambda: ec.LDA().fit(X, np.array([0, 0, np.nan, 1, 1, 1])), r"y\[2\] is nan"),
        (lambda: ec.KNN(k=7).fit(X, Y), "k is 7, but the training data have only 6"),
        (lambda: ec.KNN(k=0).fit(X, Y), "k must be"),
        (lambda: ec.KNN(k=2.5).fit(X, Y), "k must be"),
        (lambda: ec.KNN(weights="inverse").fit(X, Y), "weights must be one of"),
        (lambda: ec.KNN(metric="mahalanobis").fit(X, Y), "covariance matrix"),
        (lambda: ec.LDA(priors=[0.5, 0.6]).fit(X, Y), "priors must sum to 1"),
        (lambda: ec.LDA(priors=[1, 0]).fit(X, Y), r"priors\[1\] is 0"),
        (lambda: ec.LDA(priors=[1]).fit(X, Y), r"priors must have shape \(2,\)"),
        (lambda: ec.LDA(priors={0: 0.5, 2: 0.5}).fit(X, Y), "the classes are"),
        (lambda: ec.QDA(costs=[[0, 1]]).fit(X, Y), r"costs must have shape \(2, 2\)"),
        (lambda: ec.QDA(shrinkage=1.5).fit(X, Y), "shrinkage must be from 0 to 1"),
        (lambda: ec.QDA(shrinkage="automatic").fit(X, Y), "shrinkage must be one of 'ledoit-wolf', 'auto'"),
        (lambda: ec.LDA().set_params(solver="svd"), "no option 'solver'"),
        (lambda: ec.LDA().fit(X, Y).boundary(0, 2), "2 is not one of the classes"),
        (lambda: ec.LDA.from_parameters([[0], [1]], [[1]], classes=["a", "a"]), "distinct"),
        (lambda: ec.QDA.from_parameters([[0], [1]], [[[1]]]), "one matrix for each of the 2"),
        (lambda: ec.mahalanobis(X, [0, 0], [[2, 1], [1.5, 2]]), r"not symmetric: \[0, 1\] is 1.0 and \[1, 0\] is 1.5"),
        (lambda: ec.mahalanobis(X, [0, 0], [[1]]), r"covariance must have shape \(2, 2\)"),
        (lambda: ec.whitening_matrix([[1, 0]]), "must be square"),
        (lambda: ec.whitening_matrix([[1]], "white"), "kind must be one of"),
        (lambda: ec.whitening_map([[1, 1], [1, 1]], [[1, 0], [0, 1]]), "first has rank 1 of 2"),
        (lambda: ec.squared_standardised([1], 0, -1), "variance must be above 0"),
        (lambda: ec.contour([0], [[1]], 0), "level must be above 0"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ec.InputError, match=message):
        call()


@pytest.mark.parametrize(
    "matrix",
    [
        [[1, 2], [2, 1]],
        [[-1, 0], [0, 0]],
        [[0, 1], [1, 0]],
        [[1, 1], [1, 1 - 2.0**-53]],
        [[1e-300, 1e300], [1e300, 1e-300]],
        [[1, 2, 3], [2, 1, 3], [3, 3, 6]],
    ],
)
def test_an_indefinite_covariance_is_bad_input_whatever_the_options(matrix):
    means = np.zeros((2, len(matrix)))
    for options in {}, {"singular": "pseudo-inverse"}, {"ridge": 0.99}:
        with pytest.raises(ec.InputError, match="negative eigenvalue"):
            ec.LDA.from_parameters(means, matrix, **options)


def test_a_singular_covariance_gives_rank_columns_and_remedies():
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(total=lambda f: f.a + f.b, constant=0.1)
    with pytest.raises(
        ec.SingularCovarianceError, match=r"rank 2 of 4: columns 'total', 'constant'.*shrinkage="
    ) as caught:
        ec.LDA().fit(frame, Y)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.rank, error.dependent_columns) == (2, (2, 3)) and isinstance(error, ValueError)
    with pytest.raises(ec.SingularCovarianceError, match="class 'b' is singular, with rank 0 of 2"):
        ec.QDA().fit(X, ["a"] * 5 + ["b"])


def test_rank_has_no_threshold():
    assert ec.squared_mahalanobis([[0, 1]], [0, 0], [[1, 1], [1, 1 + 2.0**-52]]).item() == 2.0**52


def test_priors_as_people_type_them():
    model = ec.MinimumDistance.from_parameters([[0], [1], [2]])
    assert ec.LDA.from_parameters(model.means_, [[1]], [0.333333] * 3).priors_.tolist() == [1 / 3] * 3


def test_the_callers_float_settings_do_not_matter():
    with np.errstate(all="raise"):
        for model in ec.KNN(3, "distance"), ec.QDA(), ec.MinimumDistance():
            tiny = np.array(X) * 1e-200
            assert (
                ec.judge(model.fit(tiny, Y), tiny, probabilities=model.predict_proba(tiny) * (1 + 2e-16)).counts[
                    "wrong"
                ]
                == 0
            )


def test_large_integer_labels_stay_apart_among_other_types():
    labels = [np.uint64(2**63 + 1), np.uint64(2**63 + 2), -1, 0.5 + 0.5]
    model = ec.KNN(1).fit([[0], [1], [2], [3]], labels)
    assert model.predict([[0], [1], [2], [3]]).tolist() == [2**63 + 1, 2**63 + 2, -1, 1]


def test_the_arguments_of_a_function_are_matched_by_name():
    frame = pd.DataFrame([[0, 0], [1, 9], [2, 3], [5, 1]], columns=["a", "b"])
    plain, turned = frame.to_numpy(), frame[["b", "a"]]
    expected = ec.mahalanobis(plain, frame.mean().to_numpy(), frame.cov().to_numpy())
    for rows, mean, covariance in (turned, frame.mean(), frame.cov()), (frame, turned.mean(), turned.cov()):
        assert (ec.mahalanobis(rows, mean, covariance) == expected).all()
    assert (ec.distances(turned, frame) == ec.distances(plain)).all()
    with pytest.raises(ec.InputError, match="'b'"):
        ec.euclidean(frame, frame.mean().rename({"b": "c"}))


@pytest.mark.parametrize("column", [pd.date_range("2020-01-01", periods=3, unit="ns"), pd.to_timedelta([1, 2, 3])])
def test_times_are_no_numbers(column):
    for frame in pd.DataFrame({"when": column}), pd.DataFrame({"when": column, "x": [1.0, 2, 3]}):
        with pytest.raises(ec.InputError):
            ec.mean(frame)


def test_a_pseudo_inverse_of_floats_that_rounding_made_regular_is_refused():
    rows = np.array([[1, 2, 3], [2, 7, 9], [4, 1, 5], [0, 3, 3], [5, 5, 10], [1, 0, 1], [3, 1, 4]])
    arguments = [[1, 1, 1]], ec.mean(rows)
    with pytest.raises(ec.InputError, match="exact=True"):
        ec.squared_mahalanobis(*arguments, ec.covariance(rows), singular="pseudo-inverse")
    gap = [1, 1, 1] - rows.mean(axis=0)
    found = ec.squared_mahalanobis(*arguments, ec.covariance(rows, exact=True), singular="pseudo-inverse")
    assert found == pytest.approx(gap @ np.linalg.pinv(np.cov(rows.T, bias=True), 1e-10) @ gap)


def test_frames_in_different_orders_beside_an_argument_with_no_names():
    queries, covariance = pd.DataFrame([[1, 2]], columns=["a", "b"]), pd.DataFrame(np.eye(2), columns=["b", "a"])
    with pytest.raises(ec.InputError, match=r"X has other columns than \['b', 'a'\].* and mean has no names"):
        ec.mahalanobis(queries, [0, 0], covariance)
