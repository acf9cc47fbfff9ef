"""SciPy's distances, k-d tree and whitenings."""

from typing import Any

import numpy as np
import scipy
from scipy import linalg, stats
from scipy.spatial import cKDTree, distance

from ..diagnosis import Remedy
from . import Entry

_POWERS = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}


def version() -> str:
    return f"SciPy {scipy.__version__}"


def _mahalanobis(queries: Any, mean: Any, covariance: Any) -> Any:
    inverse = np.linalg.inv(covariance)
    return [distance.mahalanobis(query, mean, inverse) for query in np.asarray(queries)]


def _cdist(queries: Any, X: Any, metric: Any = "euclidean") -> Any:
    if not isinstance(metric, str):
        return distance.cdist(queries, X, "mahalanobis", VI=np.linalg.inv(metric))
    if metric == "inner-product":
        raise NotImplementedError("cdist has no inner product")
    return distance.cdist(queries, X, "cityblock" if metric == "manhattan" else metric)


def _tree(X: Any, queries: Any, k: int, metric: Any = "euclidean") -> Any:
    if str(metric) not in _POWERS:
        raise NotImplementedError("the tree takes only p-norms")
    return cKDTree(X).query(queries, k, p=_POWERS[metric])


def _matrix(factored: Any) -> Any:
    return factored.whiten(np.eye(factored.shape[0])).T


def entries() -> list[Entry]:
    of = stats.Covariance
    whitenings = {
        "cholesky": lambda covariance: _matrix(of.from_cholesky(linalg.cholesky(covariance, True))),
        "precision": lambda covariance: _matrix(of.from_precision(np.linalg.inv(covariance))),
        "eigendecomposition": lambda covariance: _matrix(of.from_eigendecomposition(linalg.eigh(covariance))),
    }
    as_floats = Remedy(
        "wrong formula",
        "it subtracts in the data's own integer type, which wraps; converting to float fixes it",
        lambda queries, mean, covariance: _mahalanobis(np.asarray(queries, float), mean, covariance),
        condition="integer data",
    )
    return [
        Entry("mahalanobis", "mahalanobis", _mahalanobis, [as_floats]),
        Entry("cdist", "mahalanobis", lambda queries, mean, covariance: _cdist(queries, [mean], covariance)[:, 0]),
        Entry("cdist-matrix", "distances", _cdist),
        Entry("ckdtree", "neighbours", _tree),
        *(Entry(f"whiten-{name}", "whitening", function) for name, function in whitenings.items()),
    ]
