"""Turn a covariance that the user gave into one with a proved inverse, or say why there is none."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..errors import InputError, SingularCovarianceError
from ..exact.elimination import Indefinite
from ..exact.ieee import quietly
from ..exact.rational import Rational
from ..fast.covariances import Covariance, Definite, Singular
from ..fast.inverses import prepared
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


def definite(matrix: Rational, name: str) -> Definite:
    """Prepare a symmetric matrix that has to have an inverse."""
    with refusing(name):
        return Definite(matrix)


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
    weak_directions = 0 if estimator.singular == "raise" else _weak_directions(regularised, numbers.unit_of(values))
    with refusing(name, remedy):
        try:
            covariance = prepared(regularised, estimator.singular)
        except Indefinite:
            if not weak_directions:
                raise
            state = "has a negative eigenvalue, but is singular to within the rounding of its own floats"
        else:
            if weak_directions <= np.count_nonzero(~covariance.independent):
                return covariance
            state = "is singular to within the rounding of its own floats, but not exactly"
    raise InputError(
        f"{name} {state}, so its pseudo-inverse would be noise. "
        "Pass the exact matrix, as covariance(X, exact=True) gives it"
    )


@quietly
def _weak_directions(matrix: Rational, unit: float) -> int:
    """Count the eigenvalues of the correlation matrix that rounding its entries could have moved away from 0.

    Rounding moves each entry by up to u, and so an eigenvalue by up to pu. As much again, twice over, is for the
    arithmetic that made the matrix and for our own. An eigenvalue further below 0 means that this is no covariance.
    """
    if not unit:
        return 0
    exponents = -(matrix.diagonal().exponents() // 2) * ~matrix.diagonal().zeros()
    balanced = np.nan_to_num(matrix.scaled(exponents + exponents.T).nearest()).clip(-1e100, 1e100)
    deviations = np.sqrt(np.where(np.diagonal(balanced) > 0, np.diagonal(balanced), 1))
    eigenvalues = np.linalg.eigvalsh(balanced / deviations / deviations[:, None])
    noise = 4 * len(balanced) * unit
    return 0 if eigenvalues[0] < -noise else int(np.count_nonzero(eigenvalues <= noise))
