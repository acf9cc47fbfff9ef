"""Pictures of models with one or two features. Each function draws on `ax`, or on a new figure, and returns it.

The axes get a data frame's column names. An LDA with more features is drawn in Fisher's first two coordinates, or for
`densities` in the first. Its decisions are then those that these coordinates alone give, which for two coordinates are
the model's own if it has at most three classes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .errors import InputError, missing_extra
from .exact.ieee import quietly
from .exact.number import Array
from .inputs import labels, numbers
from .models.base import fit_of
from .models.centroids import CentroidClassifier
from .models.classifier import Classifier
from .models.functions.distances import density
from .models.functions.whitening import contour, whiten, whitening_matrix
from .models.lda import LDA
from .models.training import Training
from .text import printable

with missing_extra("matplotlib"):
    from matplotlib import pyplot
    from matplotlib.colors import ListedColormap, to_rgba
    from matplotlib.patches import Patch

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000")
_TIE = "#555555"


def _colour(index: int) -> Any:
    return _COLOURS[index] if index < len(_COLOURS) else pyplot.get_cmap("tab20")(index % 20)


def _axes(ax: Any) -> Any:
    return ax or pyplot.subplots(layout="constrained")[1]


def _name_axes(ax: Any, names: Sequence[Any]) -> None:
    for axis, name in zip((ax.xaxis, ax.yaxis), names, strict=False):
        axis.set_label_text(printable(str(name)), parse_math=False)


def _legend(ax: Any, model: Classifier[Any], *extras: Any) -> None:
    handles = [*(Patch(color=_colour(index)) for index in range(len(model.classes_))), *extras]
    names = [*(printable(str(label)) for label in model.classes_.tolist()), *(extra.get_label() for extra in extras)]
    for text in ax.legend(handles, names, fontsize="small").get_texts():
        text.set_parse_math(False)


@dataclass(frozen=True)
class _View:
    """A model as it is drawn, what takes rows of the original features to its coordinates, and names for those."""

    model: Any
    placed: Callable[[Any], Array]
    names: Sequence[Any]


def _view(model: Classifier[Any], width: int) -> _View:
    fit = fit_of(model)
    if isinstance(model, LDA) and fit.width > 2:
        return _fisher_view(model, width)
    _require_width(model, width)
    return _View(model, lambda X: fit.queries(X).floats.astype(float), fit.names or ())


@quietly
def _fisher_view(model: LDA, width: int) -> _View:
    """In Fisher's coordinates the covariance is the identity, so the means alone describe the model."""
    fit, directions = fit_of(model), model.fisher_directions()[:, :width]
    names = ["Fisher's first coordinate", "Fisher's second coordinate"][: directions.shape[1]]
    if not names:
        raise InputError("the class means are all equal, so there are no directions to draw")
    if len(names) < width:
        directions = np.column_stack([directions, _uncorrelated_with(directions[:, 0], model.covariance_)])
        names.append("a coordinate in which the classes do not differ")
    centre = model.priors_ @ model.means_

    @quietly
    def placed(X: Any) -> Array:
        return np.asarray((fit.queries(X).floats - centre) @ directions)

    options = {"priors": model.priors_, "classes": model.classes_, "costs": fit.options["costs"]}
    return _View(LDA.from_parameters(placed(model.means_), np.eye(width), **options), placed, names)


def _uncorrelated_with(direction: Array, covariance: Array) -> Array:
    """Take the feature that is least correlated with a direction of variance 1, and remove that direction from it."""
    shared = covariance @ direction
    feature = np.argmin(shared**2 / np.diagonal(covariance))
    other = np.eye(len(direction))[feature] - shared[feature] * direction
    return np.asarray(other / np.sqrt(other @ covariance @ other))


def _gaussians(model: CentroidClassifier, width: int) -> tuple[Array, Array]:
    """Give each class's mean and covariance, which is the identity for Euclidean distance."""
    if not isinstance(model, CentroidClassifier):
        raise InputError("this picture needs a MinimumDistance, LDA or QDA model")
    known = model.parameters()
    covariances = np.eye(width) if known.covariances is None else known.covariances
    return known.means, np.broadcast_to(covariances, (len(known.means), width, width))


def _require_width(model: Classifier[Any], width: int) -> None:
    if model.n_features_in_ != width:
        raise InputError(f"this picture needs a model with {width} features, not {model.n_features_in_}")


def _extent(means: Array, covariances: Array, deviations: float) -> tuple[Array, Array]:
    reach = deviations * np.sqrt(np.diagonal(covariances, axis1=1, axis2=2))
    return (means - reach).min(axis=0), (means + reach).max(axis=0)


def densities(model: CentroidClassifier, points: Any = (), ax: Any = None) -> Any:
    """Draw each class's density over one feature, the model's decisions as a strip below, and some points."""
    view = _view(model, 1)
    model, places = view.model, points if view.model is model or not len(points) else view.placed(points)[:, 0]
    (means, covariances), ax = _gaussians(model, 1), _axes(ax)
    line = np.linspace(*_extent(means, covariances, 3.5), 600)
    curves = [density(line, mean, covariance) for mean, covariance in zip(means, covariances, strict=True)]
    top, answers = np.max(curves), model.admissible(line)
    for index, curve in enumerate(curves):
        ax.plot(line[:, 0], curve, color=_colour(index))
        ax.fill_between(line[:, 0], -0.08 * top, -0.03 * top, answers[:, index], color=_colour(index), linewidth=0)
    for point in places:
        ax.axvline(point, color=_TIE, linestyle=":")
    _name_axes(ax, [f"{view.names[0] if view.names else 'x'}, with the decision as a strip", "density"])
    _legend(ax, model)
    return ax


@quietly
def ellipses(model: CentroidClassifier, whitening: Any = None, points: Any = None, ax: Any = None) -> Any:
    """Draw each class's mean, its contours at distances 1 and 2, and some points.

    `whitening` is a matrix W, or a kind for `whitening_matrix` of the first class's covariance. All is
    then drawn as Wx.
    """
    view = _view(model, 2)
    (means, covariances), ax = _gaussians(view.model, 2), _axes(ax)
    matrix = whitening_matrix(covariances[0], whitening) if isinstance(whitening, str) else whitening
    matrix = np.eye(2) if matrix is None else numbers.exact(matrix, "whitening", (2, 2)).nearest()
    angles = np.linspace(0, 2 * np.pi, 121)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    for index, (mean, covariance) in enumerate(zip(means, covariances, strict=True)):
        shape = contour(mean, covariance)
        for distance in 1, 2:
            outline = whiten(mean + distance * circle * shape.half_lengths @ shape.axes.T, matrix)
            ax.fill(*outline.T, facecolor=to_rgba(_colour(index), 0.12), edgecolor=_colour(index))
        ax.plot(*whiten([mean], matrix).T, "o", color=_colour(index))
    if points is not None:
        ax.plot(*whiten(view.placed(points), matrix).T, "*", color="black", markersize=11)
    ax.set_aspect("equal")
    _name_axes(ax, view.names if whitening is None else ())
    _legend(ax, model)
    return ax


def _paint(ax: Any, model: Classifier[Any], indices: Array, extent: Sequence[float], alpha: float) -> None:
    """Colour a grid by class, where the index after the last class is a tie."""
    colours = ListedColormap([*map(_colour, range(len(model.classes_))), _TIE])
    limits = {"vmin": -0.5, "vmax": len(model.classes_) + 0.5}
    ax.imshow(
        indices, colours, origin="lower", extent=extent, aspect="auto", interpolation="none", alpha=alpha, **limits
    )


def _exact_indices(model: Classifier[Any], grid: Array) -> Array:
    marks = model.admissible(grid.reshape(-1, 2))
    return np.where(marks.sum(axis=1) > 1, len(model.classes_), marks.argmax(axis=1)).reshape(grid.shape[:2])


def _training_rows(model: Classifier[Any]) -> Array:
    training = fit_of(model).source()
    assert isinstance(training, Training)
    return training.rows.floats.astype(float)


def regions(model: Classifier[Any], X: Any = None, y: Any = None, ax: Any = None) -> Any:
    """Colour the plane by the model's decision, with ties in grey, and draw the rows `X` with labels `y`."""
    view = _view(model, 2)
    model, ax, rows = view.model, _axes(ax), None if X is None else view.placed(X)
    if rows is None and isinstance(model, CentroidClassifier):
        low, high = _extent(*_gaussians(model, 2), 3)
    else:
        spread = _training_rows(model) if rows is None else rows
        margin = np.where(np.ptp(spread, axis=0) > 0, np.ptp(spread, axis=0) / 10, 1)
        low, high = spread.min(axis=0) - margin, spread.max(axis=0) + margin
    indices = _exact_indices(model, np.stack(np.meshgrid(*np.linspace(low, high, 400).T), axis=-1))
    _paint(ax, model, indices, (low[0], high[0], low[1], high[1]), 0.3)
    if rows is not None:
        own = None if y is None else labels.indices_among(model.classes_, labels.label_array(y, "y", len(rows)))
        colours = _TIE if own is None else [to_rgba(_colour(index) if index >= 0 else _TIE) for index in own]
        ax.scatter(*rows.T, c=colours, s=16, edgecolors="white", linewidths=0.5)
    _name_axes(ax, view.names)
    _legend(ax, model, *[Patch(color=_TIE, alpha=0.3, label="tie")] * bool((indices == len(model.classes_)).any()))
    return ax


@quietly
def boundaries(model: LDA, priors: Sequence[float] = (0.1, 0.5, 0.9), points: Any = None, ax: Any = None) -> Any:
    """Draw the boundary of a two-class LDA for each of several priors of its second class."""
    if not isinstance(model, LDA) or len(model.classes_) != 2:
        raise InputError("this picture needs an LDA model with two classes")
    ax, lines = ellipses(model, points=points, ax=ax), []
    ax.autoscale_view()
    ax.set_autoscale_on(False)
    drawn = _view(model, 2).model
    means, covariance = drawn.means_, drawn.covariance_
    centre = means.mean(axis=0)
    for index, prior in enumerate(priors):
        weights, offset = LDA.from_parameters(means, covariance, [1 - prior, prior]).boundary(1, 0)
        if not weights.any():
            raise InputError("the two means are equal, so there is no boundary")
        foot = centre - weights * (weights @ centre + offset) / (weights @ weights)
        along = np.array([-weights[1], weights[0]]) / (weights @ weights)
        style, name = ("-", "--", ":", "-.")[index % 4], f"prior {prior:.3g}"
        lines.append(ax.axline(foot, foot + along, color="black", linestyle=style, linewidth=1.2, label=name))
    _legend(ax, model, *lines)
    return ax


def close_up(
    model: Classifier[Any], first: Any, second: Any, predict: Any = None, size: int = 64, ax: Any = None
) -> Any:
    """Magnify the boundary between two points that have different labels, until each square is one pair of floats.

    The colours are the model's exact answers, or those of another implementation's `predict` function.
    """
    _require_width(model, 2)
    inner, outer = fit_of(model).queries([first, second]).floats.astype(float)
    own, other = model.predict([inner, outer])
    if own == other:
        raise InputError("first and second must have different labels")
    for _ in range(80):
        middle = inner / 2 + outer / 2
        inner, outer = (middle, outer) if model.predict([middle])[0] == own else (inner, middle)
    steps = np.arange(size)[:, None] - size // 2
    grid, ax = np.stack(np.meshgrid(*(inner + steps * abs(np.spacing(inner))).T), axis=-1), _axes(ax)
    if predict is None:
        indices = _exact_indices(model, grid)
    else:
        answers = labels.label_array(predict(grid.reshape(-1, 2)), "the answers", size * size)
        indices = labels.indices_among(model.classes_, answers).reshape(size, size) % (len(model.classes_) + 1)
    _paint(ax, model, indices, (-size / 2, size / 2) * 2, 1)
    ax.set_aspect("equal")
    names = [f"{name}, in floats" for name in fit_of(model).names or ()] or ["floats"] * 2
    _name_axes(ax, [f"{name} from {start:.4g}" for name, start in zip(names, inner, strict=True)])
    return ax
