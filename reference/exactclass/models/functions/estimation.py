"""Means and covariances. Results are the nearest floats, or `Fraction`s with `exact=True`."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...engine.balls import EXACT
from ...engine.gaussian import linear
from ...engine.gaussian.covariance import entries
from ...engine.gaussian.estimates import Estimate
from ...engine.gaussian.moments import Sample
from ...engine.gaussian.parameters import equal_priors
from ...exact.number import Array
from ...exact.rational import Rational
from ...formulas.estimation import counted_weights
from ...inputs import numbers, options, parameters
from ...inputs.covariance import given, require_semidefinite
from ...inputs.options import Context
from ...spec.covariances import Estimator
from ..training import Training


def _result(matrix: Rational, exact: bool) -> Array:
    return matrix.fractions() if parameters.flag(exact, "exact") else matrix.nearest()


def _covariance(estimate: Estimate, exact: bool) -> Array:
    values = entries(estimate) if estimate.sample.weights is None else entries(estimate, [EXACT])
    return values.as_asked(parameters.flag(exact, "exact"))


def mean(X: Any, exact: bool = False, weights: Any = None) -> Array:
    """Average the rows of `X`, perhaps by one weight for each.

    Examples
    --------
    >>> mean([[1e100], [1], [-1e100]])
    array([0.33333333])
    >>> mean([[0], [4]], weights=[3, 1])
    array([1.])
    """
    rows = numbers.samples(X)
    row = None if weights is None else parameters.weights(weights, len(rows))
    return _result(Sample(rows, np.array([len(rows)]), weights=row).exact_means, exact)[:, 0]


def covariance(
    X: Any,
    unbiased: options.Unbiased = False,
    exact: bool = False,
    weights: Any = None,
    weighting: options.Weighting = "counts",
    shrinkage: options.Shrinkage = 0,
) -> Array:
    """Divide the scatter of the rows of `X` by N, or by N − 1 if `unbiased`.

    Parameters
    ----------
    weights : list, optional
        One for each row, none negative. Their sum W takes the place of N.
    weighting : "counts" or "reliabilities"
        A row of count 2 stands for two rows. Reliabilities matter only by their ratios, and make the unbiased
        divisor W − Σw²/W. These are NumPy's `fweights` and `aweights`.
    shrinkage : number from 0 to 1, "ledoit-wolf" or "auto"
        The share by which the result moves towards a sphere of the same total variance, as in `LDA`.

    Examples
    --------
    >>> covariance([[1700000000], [1700000001], [1700000003]], exact=True)
    array([[Fraction(14, 9)]], dtype=object)
    >>> covariance([[0], [4]], unbiased=True, weights=[3, 1])
    array([[4.]])
    """
    rows = numbers.samples(X)
    chosen = {"unbiased": unbiased, "weighting": weighting, "shrinkage": shrinkage}
    estimator = options.estimator(options.checked(covariance, chosen, Context(rows.width)))
    row = None if weights is None else parameters.weights(weights, len(rows))
    counts = counted_weights(row) if row and weighting == "reliabilities" else row
    sample = Sample(rows, np.array([len(rows)]), is_dense=True, weights=counts)
    return _covariance(Estimate(sample, estimator), exact)


def pooled_covariance(
    X: Any,
    y: Any,
    unbiased: options.Unbiased = False,
    pooling: options.Pooling = "counts",
    priors: options.Priors = None,
    exact: bool = False,
    shrinkage: options.Shrinkage = 0,
) -> Array:
    """Pool the covariances within the classes `y`, as `LDA` does with the same options.

    Parameters
    ----------
    unbiased : bool
        Divide by the number of rows less the number of classes.
    pooling : "counts" or "priors"
        Add up the classes' scatters, or average their covariances by the priors.
    priors : list, dict or "equal", optional
        One for each class, for that average. The default is each class's share of the rows.
    shrinkage : number from 0 to 1, "ledoit-wolf" or "auto"
        The share by which the result moves towards a sphere of the same total variance.

    Examples
    --------
    >>> pooled_covariance([[0], [2], [10], [14]], ["a", "a", "b", "b"], unbiased=True)
    array([[5.]])
    """
    training = Training.of(X, y)
    chosen = {"unbiased": unbiased, "pooling": pooling, "priors": priors, "shrinkage": shrinkage}
    checked = options.checked(pooled_covariance, chosen, Context(training.rows.width, classes=training.classes))
    sample = replace(training.by_class()[1], is_dense=True)
    shares = options.priors(checked, sample.frequencies()) or equal_priors(len(sample.counts))
    return _covariance(Estimate(sample, options.estimator(checked), shares), exact)


def regularised(
    covariance: Any,
    shrinkage: options.Shrinkage = 0,
    ridge: options.Ridge = 0,
    exact: bool = False,
    epsilon: options.Epsilon = 0,
) -> Array:
    """Shrink a covariance to (1 − a)Σ + a·tr(Σ)/p·I, then blend it to (1 − r)Σ + rI, then add εI.

    Parameters
    ----------
    shrinkage : number from 0 to 1
        The share a by which it moves towards a sphere of the same total variance.
    ridge : number from 0 to 1
        The share r by which it moves towards the identity.
    epsilon : number
        What is added to each variance.

    Examples
    --------
    >>> regularised([[4, 0], [0, 0]], shrinkage=0.5)
    array([[3., 0.],
           [0., 1.]])
    """
    matrix = parameters.symmetric(covariance, "covariance")
    require_semidefinite(matrix, "covariance")
    amounts = {"shrinkage": parameters.proportion(shrinkage, "shrinkage"), "ridge": ridge, "epsilon": epsilon}
    estimator = options.estimator(options.checked(regularised, amounts, Context(matrix.shape[0])))
    return _result(estimator.regularised(matrix), exact)


def pseudo_inverse(covariance: Any, exact: bool = False) -> Array:
    """Give the Moore–Penrose inverse of a covariance, whose rank is found exactly.

    Examples
    --------
    >>> pseudo_inverse([[1, 1], [1, 1]])
    array([[0.25, 0.25],
           [0.25, 0.25]])
    """
    prepared = given(covariance, "covariance", None, Estimator(singular="pseudo-inverse"))
    return linear.pseudo_inverse(prepared).as_asked(parameters.flag(exact, "exact"))
