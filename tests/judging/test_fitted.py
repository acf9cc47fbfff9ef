"""Verdicts on all that a fitted estimator holds, and on the results of functions."""

from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.covariance import ledoit_wolf
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

import exactclass as ec

X, Y = load_iris(return_X_y=True)
HELD = ["decision_function", "transform", "coef_", "intercept_", "means_", "priors_", "covariance_"]


def copy_of(theirs, **changes):
    return SimpleNamespace(**{name: getattr(theirs, name) for name in [*HELD, "explained_variance_ratio_"]} | changes)


@pytest.mark.parametrize("rows", [slice(None), slice(60, None)], ids=["three classes", "two"])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (ec.LDA(), LinearDiscriminantAnalysis(store_covariance=True)),
        (ec.LDA(), LinearDiscriminantAnalysis("eigen")),
        (ec.LDA(shrinkage="auto"), LinearDiscriminantAnalysis("lsqr", "auto")),
        (ec.QDA(), QuadraticDiscriminantAnalysis(store_covariance=True)),
        (ec.QDA(diagonal=True), GaussianNB(var_smoothing=0)),
    ],
    ids=repr,
)
def test_scikit_learn_on_iris(ours, theirs, rows):
    report = ec.judge(
        ours.fit(X[rows], Y[rows]), X[50:], fitted=theirs.fit(X[rows], Y[rows]), ignore="log_probabilities"
    )
    assert report.ok, report
    assert {"labels", "probabilities", "scores", "means", "priors", "covariances"} <= report.resolution.keys()


@pytest.mark.parametrize("name", [*HELD, "explained_variance_ratio_"])
@pytest.mark.parametrize(("factor", "verdict"), [(np.nan, "WRONG"), (1 + 1e-4, "WRONG"), (1 + 1e-8, "IMPRECISE")])
def test_each_output_is_judged(name, factor, verdict):
    theirs = LinearDiscriminantAnalysis(store_covariance=True).fit(X, Y)
    own = getattr(theirs, name)
    changed = (lambda queries: own(queries) * factor) if callable(own) else own * factor
    assert ec.judge(ec.LDA().fit(X, Y), X, fitted=copy_of(theirs, **{name: changed})).verdict == verdict


def test_what_is_free():
    model = ec.LDA().fit(X, Y)
    assert ec.judge(model, X, scores=model.scores(X) + X[:, :1], coordinates=model.transform(X) * [-1, 1])
    assert ec.judge(model, X, coefficients=model.coef_ - model.coef_[1], intercepts=model.intercept_ + 3)
    assert not ec.judge(model, X, coordinates=model.transform(X)[:, ::-1])
    square = ec.LDA.from_parameters([[1, 0], [0, 1], [-1, 0], [0, -1]], np.eye(2))  # equal spreads
    assert ec.judge(square, X[:, :2], coordinates=X[:, :2] @ [[0.6, 0.8], [-0.8, 0.6]])
    assert not ec.judge(square, X[:, :2], coordinates=X[:, :2] @ [[0.6, 0.8], [0.8, 0.6]])


def test_scikit_learns_own_variants_are_named():
    rng = np.random.default_rng(0)
    wide, y, queries = rng.normal(size=(20, 40)) * rng.uniform(1, 3, 40), np.arange(20) % 2, rng.normal(size=(40, 40))
    posteriors = LinearDiscriminantAnalysis().fit(wide, y).predict_proba(queries)
    report = ec.judge(ec.LDA(singular="pseudo-inverse").fit(wide, y), queries, probabilities=posteriors)
    assert not report.ok and "singular='standardised-pseudo-inverse'" in str(report)
    assert ec.judge(ec.LDA(singular="standardised-pseudo-inverse").fit(wide, y), queries, probabilities=posteriors)
    report = ec.judge(ec.MinimumDistance().fit(X, Y), X, probabilities=NearestCentroid().fit(X, Y).predict_proba(X))
    assert report.ok and report.options == {"scoring": "nearest-centroid"}


def test_a_frame_of_probabilities_is_read_by_name():
    model = ec.LDA().fit(X, np.array(["a", "b", "c"])[Y])
    frame = pd.DataFrame(model.predict_proba(X), columns=["p_a", "p_b", "p_c"])
    assert ec.judge(model, X, probabilities=frame[["p_c", "p_a", "p_b"]])
    with pytest.raises(ec.InputError, match="do not name the classes"):
        ec.judge(model, X, probabilities=frame.set_axis(["x", "y", "z"], axis=1))


def test_few_digits_have_to_be_declared():
    model = ec.LDA().fit(X, Y)
    hard = [[Decimal(f"{p:.1f}") for p in row] for row in model.predict_proba(X)]
    assert ec.judge(model, X, probabilities=hard).verdict == "INCONCLUSIVE"
    assert ec.judge(model, X, probabilities=hard, digits=1)


WINE = load_wine().data
WEIGHTS, MEAN, COVARIANCE = np.arange(150) % 4, X.mean(axis=0), np.cov(X.T)
GAUSSIAN = {"mean": MEAN, "covariance": COVARIANCE}


@pytest.mark.parametrize(
    ("function", "first", "arguments", "values", "options"),
    [
        (ec.mean, X, {"weights": WEIGHTS}, np.average(X, 0, WEIGHTS), {}),
        (ec.covariance, WINE, {}, np.cov(WINE.T), {"unbiased": True}),
        (ec.covariance, X, {"weights": WEIGHTS}, np.cov(X.T, aweights=WEIGHTS), {"weighting": "reliabilities"}),
        (ec.covariance, X, {"shrinkage": "ledoit-wolf"}, ledoit_wolf(X)[0], {"unbiased": False}),
        (ec.pooled_covariance, X, {"y": Y}, sum(np.cov(X[k == Y].T) for k in range(3)) / 3, {"unbiased": True}),
        (ec.pseudo_inverse, ec.covariance(X), {}, np.linalg.inv(ec.covariance(X)), {}),
        (ec.euclidean, X, {"mean": MEAN}, np.linalg.norm(X - MEAN, axis=1), {}),
        (ec.density, X, GAUSSIAN, stats.multivariate_normal(MEAN, COVARIANCE).pdf(X), {}),
        (ec.log_density, X, GAUSSIAN, stats.multivariate_normal(MEAN, COVARIANCE).logpdf(X), {}),
        (ec.whitening_matrix, COVARIANCE, {}, np.linalg.inv(np.linalg.cholesky(COVARIANCE)), {}),
        (ec.whiten, X, {}, PCA(whiten=True, svd_solver="full").fit_transform(X), {"unbiased": True}),
        (ec.whiten, X, {"kind": "pca"}, PCA(whiten=True, svd_solver="full").fit_transform(X), {"unbiased": True}),
        (ec.whiten, X, {"matrix": COVARIANCE}, X @ COVARIANCE, {}),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_functions(function, first, arguments, values, options):
    report = ec.judge(function, first, values=values, **arguments)
    assert report.ok and options.items() <= report.options.items(), report
    assert ec.judge(function, first, values=values * (1 + 1e-9), **arguments).verdict == "IMPRECISE"
    assert ec.judge(function, first, values=values * (1 + 1e-4), **arguments).verdict == "WRONG"


def test_bad_arguments_of_a_function():
    with pytest.raises(ec.InputError, match="missing a required argument: 'covariance'"):
        ec.judge(ec.density, X, mean=MEAN, values=Y)
    with pytest.raises(ec.InputError, match="must be 0 or more"):
        ec.judge(ec.mean, X, weights=-WEIGHTS, values=MEAN)
    with pytest.raises(ec.InputError, match=r"shape \(4, 4\)"):
        ec.judge(ec.covariance, X, values=MEAN)


def test_the_arguments_of_a_function_may_follow_as_in_a_call_of_it():
    assert ec.judge(ec.distances, X[:5], X, values=cdist(X[:5], X))
    assert not ec.judge(ec.distances, X[:5], X[::-1], values=cdist(X[:5], X))
    assert ec.judge(ec.density, X, MEAN, COVARIANCE, values=stats.multivariate_normal(MEAN, COVARIANCE).pdf(X))
    assert ec.judge(ec.whiten, X, COVARIANCE, values=X @ COVARIANCE)
    with pytest.raises(ec.InputError, match="result of distances as values="):
        ec.judge(ec.distances, X, X, cdist(X, X))
    with pytest.raises(ec.InputError, match="rows is given twice"):
        ec.judge(ec.distances, X, X, rows=X, values=cdist(X, X))


@pytest.mark.parametrize("name", ["coef_", "means_", "covariance_", "transform", "decision_function"])
@pytest.mark.parametrize("change", [lambda values: values.T[:3], np.ravel, lambda values: [[1], [2, 3]]])
def test_an_output_of_the_wrong_shape_is_wrong(name, change):
    theirs = LinearDiscriminantAnalysis(store_covariance=True).fit(X, Y)
    own = getattr(theirs, name)
    changed = (lambda queries: change(own(queries))) if callable(own) else change(own)
    report = ec.judge(ec.LDA().fit(X, Y), X, fitted=copy_of(theirs, **{name: changed}))
    assert report.verdict == "WRONG" and "misshapen" in report.lines()[0] and name in report.mistakes[0].text


@pytest.mark.parametrize(
    ("ours", "theirs", "words"),
    [
        (ec.LDA(), LinearDiscriminantAnalysis(priors=[0.1, 0.1, 0.8]), "its priors are [0.1, 0.1, 0.8]"),
        (ec.LDA(), LinearDiscriminantAnalysis("lsqr", 0.3), "its shrinkage is 0.3, but the model's shrinkage is 0"),
        (ec.KNN(3), KNeighborsClassifier(7), "its n_neighbors is 7, but the model's k is 3"),
        (ec.KNN(), KNeighborsClassifier(p=1), "its metric is 'manhattan'"),
    ],
)
def test_options_that_differ_are_named_first(ours, theirs, words):
    assert str(ec.judge(ours.fit(X, Y), X, fitted=theirs.fit(X, Y))).startswith(f"WRONG: {words}")


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (ec.LDA(), LinearDiscriminantAnalysis("lsqr")),
        (ec.QDA(), QuadraticDiscriminantAnalysis(tol=0, store_covariance=True)),
        (ec.KNN(weights="distance"), KNeighborsClassifier(weights="distance", algorithm="brute")),
    ],
    ids=repr,
)
def test_lost_digits_are_not_wrong_and_pass_with_the_tolerance_that_is_named(ours, theirs, load):
    X, y = load(return_X_y=True)
    report = ec.judge(ours.fit(X[::2], y[::2]), X[1::2], fitted=theirs.fit(X[::2], y[::2]))
    assert report.verdict in ("RIGHT", "IMPRECISE") and "float32" not in str(report)
    assert ec.judge(ours, X[1::2], fitted=theirs, atol=report.passing_atol).ok


def test_a_coefficient_that_should_be_0_has_an_error_of_finite_size():
    X, y = load_digits(return_X_y=True)
    model = ec.LDA(singular="standardised-pseudo-inverse").fit(X, y)
    coefficients = model.coef_.copy()
    coefficients[3, 0] = 3e-17  # the first pixel is always blank
    assert ec.judge(model, X[:1], coefficients=coefficients).ok
    coefficients[3, 0] = 1
    report = ec.judge(model, X[:1], coefficients=coefficients)
    assert report.verdict == "WRONG" and "inf" not in str(report)


@pytest.mark.parametrize("method", ["predict", "predict_proba", "kneighbors"])
def test_a_method_that_returns_nothing_is_wrong(method):
    model = ec.KNN().fit(X, Y)
    theirs = SimpleNamespace(**{"predict": model.predict, method: lambda queries: None})
    report = ec.judge(model, X[:3], fitted=theirs)
    assert report.verdict == "WRONG" and "misshapen" in report.lines()[0] and not report.not_judged


def test_priors_that_differ_are_both_given_as_numbers():
    report = ec.judge(
        ec.LDA().fit(X[:125], Y[:125]), X, fitted=LinearDiscriminantAnalysis(priors=[0.2, 0.2, 0.6]).fit(X, Y)
    )
    assert report.differing_options == ("its priors are [0.2, 0.2, 0.6], but the model's priors are [0.4, 0.4, 0.2]",)


@pytest.mark.parametrize("form", ["%.5f", "%.7g", "%.4e"])
@pytest.mark.parametrize("name", ["scores", "coefficients", "intercepts"])
def test_printed_values_that_are_compared_as_differences(name, form):
    theirs = LinearDiscriminantAnalysis().fit(X, Y)
    values = {"scores": theirs.decision_function(X), "coefficients": theirs.coef_, "intercepts": theirs.intercept_}[
        name
    ]
    printed, model = np.vectorize(lambda value: Decimal(form % value)), ec.LDA().fit(X, Y)
    assert all(ec.judge(model, X, **{name: printed(values + offset)}).ok for offset in np.arange(6) / 7)
    assert ec.judge(model, X, **{name: printed(values * 1.001)}).verdict == "WRONG"


def test_an_output_whose_property_raises_is_named():
    class Broken:
        predict = LinearDiscriminantAnalysis().fit(X, Y).predict
        coef_ = predict_log_proba = property(lambda self: self.typo)

    assert set(ec.judge(ec.LDA().fit(X, Y), X, fitted=Broken()).not_judged) == {"coef_", "predict_log_proba"}


def test_axes_that_it_leaves_out_are_named():
    theirs = LinearDiscriminantAnalysis(n_components=1).fit(X, Y)
    assert "coordinates past the first 1" in " ".join(ec.judge(ec.LDA().fit(X, Y), X, fitted=theirs).not_judged)
    report = ec.check(lambda: LinearDiscriminantAnalysis(n_components=1), "lda", run="core/balanced")
    assert "coordinates past the first 1" in " ".join(report.not_judged)


def test_the_hint_for_squares_names_what_can_be_done():
    squares = cdist(X, X[:1], "sqeuclidean")[:, 0]
    assert "Judge them as squared_euclidean" in str(ec.judge(ec.euclidean, X, X[0], values=squares))
    assert "squared_euclidean gives their squares" in str(ec.judge(ec.squared_euclidean, X, X[0], values=squares**0.5))
    assert "(squared=True)" in str(ec.judge(ec.distances, X, X[:1], squared=False, values=squares[:, None]))


def test_row_names_must_not_pair_answers_and_queries_otherwise():
    model, queries = ec.MinimumDistance().fit([[0], [9]], ["a", "b"]), pd.DataFrame([[1], [8], [9]], index=[2, 0, 1])
    assert ec.judge(model, queries, labels=pd.Series(list("abb"), queries.index)).ok
    assert ec.judge(model, queries, labels=pd.Series(list("abb"))).ok
    with pytest.raises(ec.InputError, match="names of the queries in another order"):
        ec.judge(model, queries, labels=pd.Series(list("bba"), [1, 0, 2]))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"p": 2}, ()),
        ({"p": 3}, ("its metric is 'minkowski'",)),
        ({"weights": np.exp}, ("its weights are a function",)),
    ],
)
def test_a_metric_or_weights_that_we_lack_are_named(options, expected):
    report = ec.judge(ec.KNN().fit(X, Y), X[:5], fitted=KNeighborsClassifier(**options).fit(X, Y))
    assert tuple(each.partition(",")[0] for each in report.differing_options) == expected


def test_a_list_that_holds_no_row_is_not_said_to_be_behind_by_a_distance():
    report = ec.judge(ec.Neighbours(4).fit(X), X[:5], indices=np.full((5, 4), -1), min_recall=0.5)
    assert report.verdict == "WRONG" and "behind" not in str(report)
