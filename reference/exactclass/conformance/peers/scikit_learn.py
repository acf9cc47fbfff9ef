"""scikit-learn: every solver and algorithm."""

from functools import partial
from typing import Any

import sklearn
from sklearn.covariance import EmpiricalCovariance
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

from . import Entry


def version() -> str:
    return f"scikit-learn {sklearn.__version__}"


def _lda(solver: str, /, priors: Any = None, shrinkage: float | None = None) -> Any:
    if shrinkage and solver == "svd":
        raise NotImplementedError("the svd solver has no shrinkage")
    return LinearDiscriminantAnalysis(solver, shrinkage, priors)


def _qda(solver: str, /, priors: Any = None, shrinkage: float | None = None, ridge: float = 0) -> Any:
    if shrinkage and solver == "svd":
        raise NotImplementedError("the svd solver has no shrinkage")
    return QuadraticDiscriminantAnalysis(solver=solver, shrinkage=shrinkage, priors=priors, reg_param=ridge)


def _knn(algorithm: str, /, k: int, weights: str = "uniform", metric: Any = None) -> Any:
    if weights == "squared-distance":
        raise NotImplementedError("there are no built-in 1/d² weights")
    if metric and algorithm != "ball_tree":
        raise NotImplementedError("only the ball tree takes a covariance")
    options = {"metric": "mahalanobis", "metric_params": {"V": metric}} if metric else {}
    return KNeighborsClassifier(k, weights=weights, algorithm=algorithm, **options)


def entries() -> list[Entry]:
    return [
        *((f"lda-{solver}", "lda", partial(_lda, solver)) for solver in ("svd", "lsqr", "eigen")),
        *((f"qda-{solver}", "qda", partial(_qda, solver)) for solver in ("svd", "eigen")),
        *((f"knn-{name}", "knn", partial(_knn, name)) for name in ("auto", "brute", "kd_tree", "ball_tree")),
        ("nearest-centroid", "minimum-distance", lambda: NearestCentroid()),
        ("empirical-covariance", "covariance", lambda: EmpiricalCovariance()),
        ("empirical-mahalanobis", "mahalanobis", lambda: EmpiricalCovariance()),
        *(
            (f"pca-{solver}", "whitening", partial(_pca, solver))
            for solver in ("auto", "full", "covariance_eigh", "randomized")
        ),
    ]


def _pca(solver: str, /) -> Any:
    return PCA(whiten=True, svd_solver=solver, random_state=0)
