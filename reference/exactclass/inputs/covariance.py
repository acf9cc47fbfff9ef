"""Turn a covariance that the user gave into one with a proved inverse, or say why there is none."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import numpy as np

from ..engine.gaussian import covariance as engine
from ..engine.gaussian.covariance import Covariance, Singular
from ..errors import InputError, SingularCovarianceError
from ..exact.elimination import Indefinite
from ..exact.number import Array
from ..exact.rational import Rational
from ..formulas.singular import diagonal_part
from ..spec.covariances import Estimator
from . import numbers, parameters

MATRIX_REMEDY = "regularised(covariance, shrinkage= or ridge=) gives a covariance that has an inverse"
_MOST_COLUMNS_NAMED = 12


@contextmanager
def refusing(
    name: str, remedy: str = MATRIX_REMEDY, names: Sequence[Any] | None = None, rows: int | None = None, means: int = 1
) -> Iterator[None]:
    """Explain to the user why a covariance that is prepared inside the block cannot be used.

    If it is estimated, say from how many `rows`, and about how many `means`.
    """
    try:
        yield
    except Indefinite:
        raise InputError(f"{name} is not a covariance: it has a negative eigenvalue") from None
    except Singular as singular:
        rank, dependent = int(singular.independent.sum()), np.flatnonzero(~singular.independent).tolist()
        named = [repr(names[j]) if names else str(j) for j in dependent[:_MOST_COLUMNS_NAMED]]
        more = f" and {len(dependent) - len(named)} more" if len(dependent) > len(named) else ""
        subject = f"column {named[0]} is" if len(dependent) == 1 else f"columns {', '.join(named)}{more} are"
        width = len(singular.independent)
        cause = f"{subject} constant or a linear function of the other columns. Dropping dependent columns may help"
        if rows is not None and rows - means < width:
            cause = f"there are too few rows. It needs at least {width + means}, and has {rows}"
        raise SingularCovarianceError(
            f"{name} is singular, with rank {rank} of {width}: {cause}; {remedy}", rank, dependent
        ) from None


def definite(matrix: Rational, name: str) -> Covariance:
    """Prepare a symmetric matrix that has to have an inverse."""
    with refusing(name):
        return engine.given(matrix)


def require_semidefinite(matrix: Rational, name: str) -> None:
    """Refuse a symmetric matrix that has a negative eigenvalue."""
    try:
        definite(matrix, name)
    except SingularCovarianceError:
        return


def given(values: Any, name: str, size: int | None, estimator: Estimator, remedy: str = MATRIX_REMEDY) -> Covariance:
    """Check a covariance, regularise it, and prepare it."""
    if isinstance(estimator.shrinkage, str):
        raise InputError(f"shrinkage={estimator.shrinkage!r} is estimated from rows, and there are none: give a number")
    matrix = parameters.symmetric(values, name, size)
    regularised = estimator.regularised(matrix)
    if regularised is not matrix:
        require_semidefinite(matrix, name)
    # Rounding moves each correlation by up to u, and so an eigenvalue by up to pu. As much again, three times over, is
    # for the arithmetic that made the matrix.
    noise = 4 * matrix.shape[0] * Fraction(0 if estimator.singular == "raise" else numbers.unit_of(values))
    noise = min(noise, Fraction(1, 4))  # or a wide identity in 16 bits would count as singular
    with refusing(name, remedy):
        try:
            covariance = engine.given(regularised, estimator.singular)
        except Indefinite:
            if not noise or not _is_semidefinite(regularised + noise * diagonal_part(regularised)):
                raise
            state = "has a negative eigenvalue, but is singular to within the rounding of its own floats"
        else:
            if not noise or _exceeds_on_range(regularised, covariance.independent[0], noise):
                return covariance
            state = "is singular to within the rounding of its own floats, but not exactly"
    raise InputError(
        f"{name} {state}, so its pseudo-inverse would be noise. "
        "Pass the exact matrix, as covariance(X, exact=True) gives it"
    )


def _is_semidefinite(matrix: Rational) -> bool:
    try:
        engine.given(matrix)
    except (Indefinite, Singular) as failure:
        return isinstance(failure, Singular)
    return True


def _exceeds_on_range(matrix: Rational, independent: Array, least: Fraction) -> bool:
    """Tell whether each eigenvalue of the correlation matrix is either 0 or at least so large.

    Let V hold the variances. With full rank, that is so if Σ − least·V is semidefinite. Otherwise Σ = BK⁻¹Bᵀ, where B
    holds the independent columns and K is their block on the diagonal. The eigenvalues that are not 0 are then those
    of K⁻¹BᵀV⁻¹B. There V⁻¹ is rounded to 53 bits, which keeps the fractions short.
    """
    if independent.all() or not independent.any():
        return _is_semidefinite(matrix - least * diagonal_part(matrix))
    variances = matrix.diagonal().replaced(matrix.diagonal().zeros(), 1)
    exponents = -variances.exponents()
    inverses = Rational.of(1 / variances.scaled(exponents).nearest()).scaled(exponents)
    basis = matrix[:, independent]
    return _is_semidefinite(basis.T @ (basis * inverses) - least * basis[independent])
