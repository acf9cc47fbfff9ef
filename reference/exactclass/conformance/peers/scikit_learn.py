"""scikit-learn: every solver and algorithm."""

from functools import partial
from inspect import signature
from typing import Any

import numpy as np
import sklearn
from scipy.linalg import eigh
from scipy.special import log_softmax
from sklearn.covariance import EmpiricalCovariance, ledoit_wolf
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid, NearestNeighbors

from ..diagnosis import Remedy
from ..diagnosis.mistakes import mistakes
from ..outcomes import Outcome
from . import Entry

_ALGORITHMS = ("auto", "brute", "kd_tree", "ball_tree")
_PCA_SOLVERS = ("auto", "full", "covariance_eigh", "randomized")
_QDA_HAS_SOLVERS = "solver" in signature(QuadraticDiscriminantAnalysis).parameters


def version() -> str:
    return f"scikit-learn {sklearn.__version__}"


def _shrinkage(solver: str, shrinkage: Any) -> Any:
    if shrinkage and solver == "svd":
        raise NotImplementedError("the svd solver has no shrinkage")
    if shrinkage == "ledoit-wolf":
        raise NotImplementedError("its own Ledoit–Wolf shrinkage is 'auto'")
    return shrinkage


def _lda(solver: str, more: dict[str, Any], estimator: Any, /, priors: Any = None, shrinkage: Any = None) -> Any:
    return estimator(solver, _shrinkage(solver, shrinkage), priors, **more)


def _qda(solver: str, more: dict[str, Any], /, priors: Any = None, shrinkage: Any = None, ridge: float = 0) -> Any:
    newer = {"solver": solver, "shrinkage": _shrinkage(solver, shrinkage)}
    return QuadraticDiscriminantAnalysis(priors=priors, reg_param=ridge, **more, **(newer if _QDA_HAS_SOLVERS else {}))


def _metric(algorithm: str, metric: Any) -> dict[str, Any]:
    if metric == "inner-product" or (metric == "cosine" and algorithm.endswith("tree")):
        raise NotImplementedError(f"this algorithm has no {metric} metric")
    if isinstance(metric, str):
        return {"algorithm": algorithm} | ({} if metric == "euclidean" else {"metric": metric})
    if algorithm != "ball_tree":
        raise NotImplementedError("only the ball tree takes a covariance")
    return {"algorithm": algorithm, "metric": "mahalanobis", "metric_params": {"V": metric}}


def _knn(algorithm: str, /, k: int, weights: str = "uniform", metric: Any = "euclidean") -> Any:
    if weights == "squared-distance":
        raise NotImplementedError("there are no built-in 1/d² weights")
    return KNeighborsClassifier(k, weights=weights, **_metric(algorithm, metric))


def _neighbours(algorithm: str, /, k: int, metric: Any = "euclidean") -> Any:
    return NearestNeighbors(n_neighbors=k, **_metric(algorithm, metric))


def _pca(solver: str, /) -> Any:
    return PCA(whiten=True, svd_solver=solver, random_state=0)


def _naive_bayes(more: dict[str, Any], /, priors: Any = None) -> Any:
    return GaussianNB(priors=priors, **more)


def _ledoit_wolf(X: Any) -> Any:
    return ledoit_wolf(X)[0]


class _WithLogSoftmax(LinearDiscriminantAnalysis):  # type: ignore[misc]
    def predict_log_proba(self, X: Any) -> Any:
        scores = self.decision_function(X)
        return log_softmax(np.column_stack([0 * scores, scores]) if scores.ndim == 1 else scores, axis=1)


class _WithOwnScatter(LinearDiscriminantAnalysis):  # type: ignore[misc]
    """The eigen solver, with the scatter of the class means for B."""

    def fit(self, X: Any, y: Any) -> None:
        super().fit(X, y)
        gaps = self.means_ - self.priors_ @ self.means_
        spreads, directions = eigh(gaps.T * self.priors_ @ gaps, self.covariance_)
        self.scalings_ = directions[:, ::-1]
        self.explained_variance_ratio_ = (spreads[::-1] / spreads.sum())[: len(self.means_) - 1]


class _WithSolve(_WithLogSoftmax):
    def fit(self, X: Any, y: Any) -> None:
        super().fit(X, y)
        weights = np.linalg.solve(self.covariance_, self.means_.T).T
        offsets = np.log(self.priors_) - (self.means_ * weights).sum(axis=1) / 2
        self.coef_, self.intercept_ = (np.diff(each, axis=0) if len(each) == 2 else each for each in (weights, offsets))


def _with_inverse(X: Any, mean: Any, covariance: Any) -> Any:
    model = EmpiricalCovariance()
    model.location_, model.precision_ = mean, np.linalg.inv(covariance)
    return model.mahalanobis(X)


def _ignores_the_ridge(outcome: Outcome) -> bool:
    return any(each.name == "those without the option ridge" and each.holds(outcome) for each in mistakes(outcome))


def _has_options(outcome: Outcome) -> bool:
    return bool(outcome.case.options.keys() & {"priors", "shrinkage"})


class _InFloat64(GaussianNB):  # type: ignore[misc]
    def fit(self, X: Any, y: Any) -> None:
        if np.asarray(X).dtype != np.float16:
            raise NotImplementedError("this remedy is for float16")
        super().fit(np.asarray(X, float), y)


class _Unstandardised(NearestCentroid):  # type: ignore[misc]
    def fit(self, X: Any, y: Any) -> None:
        super().fit(X, y)
        self.within_class_std_dev_ = np.ones(self.n_features_in_)


def _trade_off(explanation: str, make: Any = None, **criteria: Any) -> Remedy:
    return Remedy("trade-off", explanation, make, **criteria)


_TOL = "tol drops, or refuses, directions of small variance; tol=0 turns that off"
_EXPANDED = 'brute force expands squared distances, which cancel; algorithm="kd_tree" fixes it'
_PSEUDO_INVERSE = "the pseudo-inverse drops weak directions; a plain inverse fixes it"


def _lda_entry(solver: str) -> Entry:
    tails = "predict_log_proba is the log of a rounded probability; log_softmax of decision_function fixes it"
    between = "transform finds the between-class covariance by a subtraction that fails under priors or shrinkage"
    remedies = [
        Remedy("lost digits", tails, partial(_lda, solver, {}, _WithLogSoftmax)),
        _trade_off(_TOL, partial(_lda, solver, {"tol": 0}, LinearDiscriminantAnalysis)),
        Remedy("lost digits", "the scores cancel far from 0; centring fixes it", condition="far from 0"),
        Remedy("wrong formula", between, partial(_lda, solver, {}, _WithOwnScatter), test=_has_options),
    ]
    remedies += [_trade_off(_PSEUDO_INVERSE, partial(_lda, solver, {}, _WithSolve))] * (solver == "lsqr")
    return Entry(f"lda-{solver}", "lda", partial(_lda, solver, {}, LinearDiscriminantAnalysis), remedies)


def _qda_entry(solver: str) -> Entry:
    remedies = [
        Remedy("wrong formula", 'reg_param has no effect; solver="svd" applies it', test=_ignores_the_ridge),
        _trade_off(
            "it refuses a class with a variance below tol in some direction; tol=0 relaxes that",
            condition="not full rank",
        ),
    ]
    return Entry(f"qda-{solver}", "qda", partial(_qda, solver, {}), remedies)


def _nearest_centroid_entry() -> Entry:
    two_rules = "predict is by Euclidean distance, but predict_proba and decision_function standardise the features"
    remedies = [Remedy("inconsistent", two_rules, lambda: _Unstandardised())]
    return Entry("nearest-centroid", "minimum-distance", lambda: NearestCentroid(), remedies)


def entries() -> list[Entry]:
    smoothing = _trade_off(
        "var_smoothing adds 1e-9 of the largest variance to every variance; var_smoothing=0 fixes it",
        partial(_naive_bayes, {"var_smoothing": 0}),
    )
    one_pass = _trade_off('covariance_eigh is the less accurate solver; "full" fixes it', partial(_pca, "full"))
    halves = Remedy(
        "lost digits",
        "it sums float16 data in float16; converting to float64 fixes it",
        lambda: _InFloat64(var_smoothing=0),
    )
    short = _trade_off(
        "the cosine takes a very short row for zero; scaling fixes it",
        condition="in some units",
        test=lambda outcome: outcome.case.options.get("metric") == "cosine",
    )
    searches = {make: [_trade_off(_EXPANDED, partial(make, "kd_tree")), short] for make in (_knn, _neighbours)}
    return [
        *map(_lda_entry, ("svd", "lsqr", "eigen")),
        *map(_qda_entry, ("svd", "eigen") if _QDA_HAS_SOLVERS else ("svd",)),
        Entry("gaussian-nb", "qda", partial(_naive_bayes, {}), [smoothing, halves], {"diagonal": True}),
        *(Entry(f"knn-{name}", "knn", partial(_knn, name), searches[_knn]) for name in _ALGORITHMS),
        Entry("nearest-neighbors", "neighbours", partial(_neighbours, "auto"), searches[_neighbours]),
        _nearest_centroid_entry(),
        Entry("empirical-covariance", "covariance", lambda: EmpiricalCovariance()),
        Entry("ledoit-wolf", "covariance", _ledoit_wolf, fixed={"shrinkage": "ledoit-wolf"}),
        Entry(
            "empirical-mahalanobis",
            "mahalanobis",
            lambda: EmpiricalCovariance(),
            [_trade_off(_PSEUDO_INVERSE, _with_inverse)],
        ),
        *(Entry(f"pca-{solver}", "whitening", partial(_pca, solver), [one_pass]) for solver in _PCA_SOLVERS),
    ]
