"""Linear discriminant analysis."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from ..engine.balls import Precision
from ..engine.gaussian import linear, whitenings
from ..engine.gaussian.covariance import Covariance
from ..engine.gaussian.decisions import GaussianRule
from ..engine.gaussian.fisher import fisher
from ..engine.gaussian.parameters import Gaussians
from ..engine.gaussian.scores import Linear, log_priors
from ..errors import InputError, SingularCovarianceError
from ..exact.number import Array, Number
from ..exact.rational import Rational
from ..exact.table import Table
from ..formulas import discriminants, estimation
from ..inputs import options
from ..inputs.labels import indices_among, label_array
from ..spec.data import one_of
from .base import public
from .centroids import Discriminant

# Fisher's directions and their spreads take far longer than a fit, so they are found on first use and then kept.
_FISHER: WeakKeyDictionary[GaussianRule, tuple[Rational, Rational]] = WeakKeyDictionary()


@public
@dataclass(eq=False, repr=False)
class LDA(Discriminant):
    """Apply Bayes' rule to Gaussian classes that share one covariance.

    A class's score is δ_k(x) = xᵀΣ⁻¹μ_k − ½μ_kᵀΣ⁻¹μ_k + log π_k.

    Parameters
    ----------
    priors : list, dict or "equal", optional
        One for each class, in the order of `classes_` or by label. They must sum to 1 to six
        decimals each, and are then normalised exactly. The default is each class's share of the rows.
    costs : matrix, optional
        `costs[k][j]` is the cost of answering j when the truth is k. The least expected cost wins.
    unbiased : bool
        Divide the pooled scatter by the number of rows less the number of classes, N − K, and not by N.
    pooling : "counts" or "priors"
        Add up the classes' scatters, or average their covariances by the priors.
    shrinkage : number from 0 to 1, "ledoit-wolf" or "auto"
        The share a by which the covariance moves towards a sphere of the same total variance:
        (1 − a)Σ + a·tr(Σ)/p·I. "ledoit-wolf" estimates a from the rows, each less its class's mean. "auto" is
        scikit-learn's variant: it shrinks each class apart, on standardised features, and then pools.
    ridge : number from 0 to 1
        The share r by which it then moves towards the identity: (1 − r)Σ + rI.
    singular : "raise", "pseudo-inverse" or "standardised-pseudo-inverse"
        What to do if the covariance has no inverse. The last takes the pseudo-inverse after standardising the
        features, as scikit-learn's default solver does.
    diagonal : bool
        Keep only the variances.
    epsilon : number
        What is added to each variance, after all the rest: Σ + εI.

    Examples
    --------
    >>> model = LDA().fit([[0], [2], [4], [6]], ["a", "a", "b", "b"])
    >>> model.admissible([[2.9], [3]])
    array([[ True, False],
           [ True,  True]])
    >>> LDA(priors={"a": 0.25, "b": 0.75}).fit([[0], [2], [4], [6]], ["a", "a", "b", "b"]).predict([[2.9]]).item()
    'b'
    """

    priors: options.Priors = None
    costs: options.Costs = None
    unbiased: options.Unbiased = False
    pooling: options.Pooling = "counts"
    shrinkage: options.Shrinkage = 0
    ridge: options.Ridge = 0
    singular: options.Singular = "raise"
    diagonal: options.Diagonal = False
    epsilon: options.Epsilon = 0

    _is_shared = True

    @classmethod
    def from_parameters(
        cls, means: Any, covariance: Any, priors: Any = None, *, classes: Any = None, **options: Any
    ) -> Self:
        """Build from one mean in each row, and the covariance.

        Priors are equal by default. They, the costs and the labels in `classes` follow the order of
        the means.
        """
        return cls(priors, **options)._adopt_parameters({"means": means, "covariances": covariance, "classes": classes})

    def _rule(self, gaussians: Gaussians, costs: Rational | None) -> GaussianRule:
        return GaussianRule(Linear(gaussians), costs)

    @property
    def _gaussians(self) -> Gaussians:
        return self._fit.rule.gaussians

    @property
    def covariance_(self) -> Array:
        """The pooled covariance, correctly rounded."""
        return np.asarray(self._covariances()[0])

    @property
    def coef_(self) -> Array:
        """The weights Σ⁻¹μ_k of the scores, one row for each class, correctly rounded."""
        return self._coefficients()[1:].T

    @property
    def intercept_(self) -> Array:
        """The offsets −½μ_kᵀΣ⁻¹μ_k + log π_k of the scores, correctly rounded."""
        return np.asarray(self._coefficients()[0])

    def _coefficients(self) -> Array:
        return linear.coefficients(self._gaussians, np.arange(self._gaussians.class_count)).rounded()

    def penalised_distances(self, X: Any) -> Array:
        """Give ½d² − log π_k for each class, correctly rounded. It is least where the score is highest."""

        def formula(queries: Table, bits: Precision, classes: Array) -> Number:
            squared = self._gaussians.squared_distances(queries, bits, classes)
            return discriminants.penalised_distance(squared, log_priors(self._gaussians, bits, classes))

        return self._fit.rule.values(self._fit.queries(X), formula).rounded().T

    def boundary(self, first: Any, second: Any) -> tuple[Array, float]:
        """Give w and b, correctly rounded, such that wᵀx + b is the log-odds of `first` against `second`.

        Examples
        --------
        >>> LDA.from_parameters([[0, 0], [3, 0]], [[2, 1], [1, 2]]).boundary(1, 0)
        (array([ 2., -1.]), -3.0)
        """
        difference = linear.coefficients(self._gaussians, np.array([self._index(first)]), rival=self._index(second))
        column = difference.rounded()[:, 0]
        return column[1:], float(column[0])

    def separation(self, first: Any, second: Any, kind: str = "pca") -> Array:
        """Split the squared distance between two classes' means over the coordinates of a whitening.

        With "pca" these are the covariance's eigenvectors, by descending variance. The kinds and
        their accuracy are those of `whitening_matrix`.
        """
        means = self._gaussians.means
        return whitenings.separation(
            self._definite(), means.column(self._index(first)), means.column(self._index(second)), kind
        )

    def fisher_directions(self) -> Array:
        """Give the columns V, with VᵀΣV = I, along which the class means spread, widest first.

        There are as many as the means span, at most K − 1. Each has its largest entry positive.
        Before rounding, VᵀΣV is verified to be I, and the correlations in the between-class scatter VᵀBV
        to be 0, to within 2^-70.
        """
        return self._fisher()[0].nearest()

    @property
    def explained_variance_ratio_(self) -> Array:
        """Each of Fisher's directions' share of the spread between the classes."""
        spreads = self._fisher()[1]
        return Rational.of(estimation.shares(spreads)).nearest()[:, 0] if spreads.shape[0] else np.zeros(0)

    def transform(self, X: Any) -> Any:
        """Give Fisher's coordinates Vᵀ(x − μ), where μ averages the class means by their priors.

        They are correctly rounded for the V of `fisher_directions` before its own rounding.

        Examples
        --------
        >>> LDA().fit([[0], [2], [4], [6]], ["a", "a", "b", "b"]).transform([[3], [5]])
        array([[0.],
               [2.]])
        """
        coordinates, names = self._coordinates(self._fit.queries(X)), self.get_feature_names_out().tolist()
        if self._container == "default":
            return coordinates
        library = import_module(self._container)
        if self._container == "polars":
            return library.DataFrame(coordinates, schema=names, orient="row")
        return library.DataFrame(coordinates, X.index if isinstance(X, library.DataFrame) else None, names)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name Fisher's coordinates "lda0", "lda1" and so on."""
        return np.array([f"lda{index}" for index in range(self._fisher()[0].shape[1])], dtype=object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Have `transform` give a "pandas" or "polars" data frame, or by "default" an array, as scikit-learn does."""
        if transform is not None:
            self._container = one_of(transform, "transform", ("default", "pandas", "polars"))
        return self

    def _coordinates(self, queries: Table) -> Array:
        rows = self._fisher()[0].T
        if not rows.shape[0]:
            return np.zeros((len(queries), 0))
        centre = self._gaussians.means @ self._gaussians.priors
        return linear.mapped(queries, estimation.fisher_coordinates, rows, centre).rounded().T

    def fit_transform(self, X: Any, y: Any) -> Any:
        """Fit, and give the training rows' coordinates."""
        return self.fit(X, y).transform(X)

    def _fisher(self) -> tuple[Rational, Rational]:
        if self._fit.rule not in _FISHER:
            _FISHER[self._fit.rule] = fisher(self._definite(), self._gaussians.means, self._gaussians.priors)
        return _FISHER[self._fit.rule]

    def _definite(self) -> Covariance:
        covariance = self._gaussians.covariances[0]
        if covariance.is_singular:
            raise SingularCovarianceError(
                "the covariance is singular, so no whitening exists; shrinkage= or ridge= defines one",
                int(covariance.independent.sum()),
                np.flatnonzero(~covariance.independent).tolist(),
            )
        return covariance

    def _index(self, label: Any) -> int:
        (index,) = indices_among(self.classes_, label_array([label], "label", 1))
        if index < 0:
            raise InputError(f"{label!r} is not one of the classes {self.classes_.tolist()}")
        return int(index)
