import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.stats import norm
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import exactclass as ec
from exactclass import plot

MODEL = ec.LDA.from_parameters([[0, 0], [4, 2]], [[2, 1], [1, 3]])


@pytest.fixture
def ax():
    return Figure().subplots()


def test_densities(ax):
    curve = plot.densities(ec.QDA.from_parameters([[0], [3]], [[[1]], [[4]]]), ax=ax).lines[1]
    np.testing.assert_allclose(curve.get_ydata(), norm(3, 2).pdf(curve.get_xdata()), rtol=1e-13)


@pytest.mark.parametrize("kind", ["zca", "pca", "cholesky"])
def test_whitened_ellipses_are_circles(ax, kind):
    inner, outer, *_ = plot.ellipses(MODEL, kind, ax=ax).patches
    np.testing.assert_allclose([np.hypot(*inner.get_xy().T) * 2, np.hypot(*outer.get_xy().T)], 2)


def test_a_boundary_is_where_the_posteriors_are_equal(ax):
    line = plot.boundaries(MODEL, [0.9], ax=ax).lines[-1]
    shifted = ec.LDA.from_parameters(MODEL.means_, MODEL.covariance_, [0.1, 0.9])
    np.testing.assert_allclose(shifted.predict_proba([line.get_xy1(), line.get_xy2()]), 0.5)


def test_regions_with_a_tie_and_labels_that_are_not_latex(ax):
    rows, labels = [[0, 0], [1, 1], [1, 1]], [r"$\nonsense$", "_b", "c"]
    places = plot.regions(ec.KNN(k=1).fit(rows, labels), rows, labels, ax).images[0].get_array()
    assert (places[0, 0], places[-1, -1]) == (0, 3)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [*labels, "tie"]
    ax.figure.savefig(io.BytesIO())


def test_a_close_up_has_one_float_to_a_cell(ax):
    model = ec.MinimumDistance().fit([[2, 5], [4, 5]], [0, 1])
    plot.close_up(model, [2, 5], [4, 5], size=4, ax=ax)
    plot.close_up(model, [2, 5], [4, 5], lambda rows: (rows[:, 0] >= 3).astype(int), size=4, ax=ax)
    assert [image.get_array()[0].tolist() for image in ax.images] == [[0, 0, 2, 1], [0, 0, 1, 1]]


def test_the_wrong_kind_of_model_is_named(ax):
    with pytest.raises(ec.InputError, match="1 features, not 2"):
        plot.densities(MODEL, ax=ax)
    with pytest.raises(ec.InputError, match="MinimumDistance, LDA or QDA"):
        plot.ellipses(ec.KNN(k=1).fit([[0, 0]], [0]), ax=ax)


def test_the_axes_keep_a_data_frames_column_names(ax):
    frame, y = pd.DataFrame({r"$\nonsense$": [0, 1, 2, 5, 7, 6], "width": [0, 2, 1, 5, 4, 9]}), [0, 0, 0, 1, 1, 1]
    model, reversed_columns = ec.LDA().fit(frame, y), frame.iloc[:, ::-1]
    for draw in plot.regions, plot.ellipses, plot.boundaries:
        draw(model, ax=ax)
        assert [ax.get_xlabel(), ax.get_ylabel()] == list(frame)
        ax.figure.savefig(io.BytesIO())
        ax.clear()
    assert plot.ellipses(model, points=reversed_columns, ax=ax).lines[-1].get_xydata().tolist() == frame.values.tolist()
    assert plot.densities(ec.QDA().fit(frame[["width"]], y), ax=ax).get_xlabel().startswith("width")
    assert plot.close_up(model, [0, 0], [7, 4], size=2, ax=ax).get_ylabel().startswith("width, in floats")


@pytest.mark.parametrize("rows", [slice(None), slice(50, None)], ids=["three classes", "two"])
def test_an_lda_with_more_features_is_drawn_in_fishers_coordinates(ax, rows):
    X, y = (each[rows] for each in load_iris(return_X_y=True))
    count = len(set(y))
    model = ec.LDA(costs=(1 - np.eye(count)) * np.arange(1, count + 1) ** 3).fit(X, y)
    plot.regions(model, X, y, ax)
    points, image = np.asarray(ax.collections[0].get_offsets()), ax.images[0]
    assert ax.get_xlabel() == "Fisher's first coordinate"

    theirs = LinearDiscriminantAnalysis("eigen").fit(X, y).transform(X)
    np.testing.assert_allclose(abs(points[:, : count - 1]), abs(theirs - theirs.mean(axis=0)), atol=1e-9)
    within = points - [points[y == label].mean(axis=0) for label in y]
    np.testing.assert_allclose(within.T @ within / len(X), np.eye(2), atol=1e-9)

    low, high = np.reshape(image.get_extent(), (2, 2)).T
    columns, lines = np.rint((points - low) / (high - low) * 399).astype(int).T
    assert (model.classes_[image.get_array()[lines, columns]] == model.predict(X)).all()
    assert plot.densities(model, X[:1], ax).lines[-1].get_xdata()[0] == pytest.approx(points[0, 0])
