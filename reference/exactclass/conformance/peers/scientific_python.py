"""SciPy's distances and whitenings."""

from typing import Any

import numpy as np
import scipy
from scipy import linalg, stats
from scipy.spatial import distance

from . import Entry


def version() -> str:
    return f"SciPy {scipy.__version__}"


def _mahalanobis(queries: Any, mean: Any, covariance: Any) -> Any:
    inverse = np.linalg.inv(covariance)
    return [distance.mahalanobis(query, mean, inverse) for query in queries]


def _cdist(queries: Any, mean: Any, covariance: Any) -> Any:
    return distance.cdist(queries, [mean], "mahalanobis", VI=np.linalg.inv(covariance))[:, 0]


def _matrix(factored: Any) -> Any:
    return factored.whiten(np.eye(factored.shape[0])).T


def entries() -> list[Entry]:
    of = stats.Covariance
    return [
        ("mahalanobis", "mahalanobis", _mahalanobis),
        ("cdist", "mahalanobis", _cdist),
        (
            "whiten-cholesky",
            "whitening",
            lambda covariance: _matrix(of.from_cholesky(linalg.cholesky(covariance, True))),
        ),
        ("whiten-precision", "whitening", lambda covariance: _matrix(of.from_precision(np.linalg.inv(covariance)))),
        (
            "whiten-eigendecomposition",
            "whitening",
            lambda covariance: _matrix(of.from_eigendecomposition(linalg.eigh(covariance))),
        ),
    ]
