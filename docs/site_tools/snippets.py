"""For each finding on the scoreboard, a few lines that call the library on an input that it fails on."""

import json
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from string import Template
from typing import Any

import numpy as np

_WIDTH = 76
_SKLEARN_NAMES = {"k": "n_neighbors", "ridge": "reg_param"}
_MODELS = {"lda": "LDA", "qda": "QDA", "knn": "KNN", "neighbours": "Neighbours", "minimum-distance": "MinimumDistance"}


@dataclass(frozen=True)
class Call:
    """An implementation's name for its users, and the code that calls it.

    In the code, $ours is our fitted model, $training are the arguments of `fit`, and $k is k. $options are the
    example's options as scikit-learn names them.
    """

    title: str
    imports: str
    code: str
    language: str = "python"


def _estimator(module: str, name: str, setting: str = "") -> Call:
    code = f"theirs = {name}({setting}{', ' * bool(setting)}$options).fit($training)\n"
    code += "report = ec.judge($ours, queries, fitted=theirs)"
    return Call(f"{name}({setting})" if setting else name, f"from sklearn.{module} import {name}", code)


def _pca(solver: str) -> Call:
    name = f'PCA(whiten=True, svd_solver="{solver}")'
    code = f"theirs = {name}.fit(X).transform(X)\nreport = ec.judge(ec.whiten, X, values=theirs)"
    return Call(name, "from sklearn.decomposition import PCA", code)


def _faiss(index: str, title: str = "") -> Call:
    code = f"""index = faiss.{index}(X.shape[1])
index.add(np.float32(X))
distances, indices = index.search(np.float32(queries), $k)
report = ec.judge($ours, queries, indices=indices, distances=distances)"""
    return Call(index + title, "import faiss", code)


_SKLEARN_MAHALANOBIS = """theirs = EmpiricalCovariance().fit(X).mahalanobis(queries)
report = ec.judge(ec.squared_mahalanobis, queries, ec.mean(X), ec.covariance(X), values=theirs)"""
_SCIPY_MAHALANOBIS = """centre, covariance = X[0], ec.covariance(X)
theirs = [mahalanobis(x, centre, np.linalg.inv(covariance)) for x in X]
report = ec.judge(ec.mahalanobis, X, centre, covariance, values=theirs)"""
_EIGENVECTORS = """covariance = ec.covariance(X)
factored = scipy.stats.Covariance.from_eigendecomposition(scipy.linalg.eigh(covariance))
theirs = factored.whiten(np.eye(len(covariance))).T
report = ec.judge(ec.whitening_matrix, covariance, values=theirs)"""
_DISCRIMINANTS = {"lda": "LinearDiscriminantAnalysis", "qda": "QuadraticDiscriminantAnalysis"}

CALLS = {
    **{
        f"sklearn-{method}-{solver}": _estimator("discriminant_analysis", name, f'solver="{solver}"')
        for method, name in _DISCRIMINANTS.items()
        for solver in ("svd", "lsqr", "eigen")
    },
    **{
        f"sklearn-knn-{algorithm}": _estimator("neighbors", "KNeighborsClassifier", f'algorithm="{algorithm}"')
        for algorithm in ("auto", "brute", "kd_tree", "ball_tree")
    },
    **{f"sklearn-pca-{solver}": _pca(solver) for solver in ("auto", "full", "covariance_eigh", "randomized")},
    "sklearn-gaussian-nb": _estimator("naive_bayes", "GaussianNB"),
    "sklearn-nearest-neighbors": _estimator("neighbors", "NearestNeighbors"),
    "sklearn-nearest-centroid": _estimator("neighbors", "NearestCentroid"),
    "sklearn-empirical-mahalanobis": Call(
        "EmpiricalCovariance.mahalanobis", "from sklearn.covariance import EmpiricalCovariance", _SKLEARN_MAHALANOBIS
    ),
    "sklearn-ledoit-wolf": Call(
        "ledoit_wolf",
        "from sklearn.covariance import ledoit_wolf",
        'report = ec.judge(ec.covariance, X, shrinkage="ledoit-wolf", values=ledoit_wolf(X)[0])',
    ),
    "scipy-mahalanobis": Call("mahalanobis", "from scipy.spatial.distance import mahalanobis", _SCIPY_MAHALANOBIS),
    "scipy-whiten-eigendecomposition": Call("Covariance.from_eigendecomposition", "import scipy", _EIGENVECTORS),
    "numpy-average": Call("average", "", "report = ec.judge(ec.mean, X, values=np.average(X, axis=0))"),
    "faiss-flat-l2": _faiss("IndexFlatL2", ", followed by a vote"),
    "faiss-flat-l2-search": _faiss("IndexFlatL2"),
    "faiss-flat-ip-search": _faiss("IndexFlatIP"),
    "r-mass-lda": Call("MASS::lda", "", "predict(MASS::lda(X, y), queries)", "r"),
    "r-mass-qda": Call("MASS::qda", "", "predict(MASS::qda(X, y), queries)", "r"),
    "r-class-knn": Call("class::knn", "", "class::knn(X, queries, y, k = $k)", "r"),
    "r-mahalanobis": Call("mahalanobis", "", "mahalanobis(queries, colMeans(X), cov(X) * (1 - 1 / nrow(X)))", "r"),
}


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)


def _keywords(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items()).replace("'", '"')


def _python_input(name: str, values: Any, dtype: str) -> str:
    typed = f', "{dtype}"' if name != "y" and dtype != "float64" else ""
    return _wrapped(f"{name} = np.array({json.dumps(values)}{typed})")


def _r_input(name: str, values: Any, _: str) -> str:
    entries = f"c({json.dumps(np.ravel(values).tolist())[1:-1]})"
    if name == "y":
        return _wrapped(f"y <- factor({entries})")
    return _wrapped(f"{name} <- matrix({entries}, ncol = {len(values[0])}, byrow = TRUE)")


def inputs(call: Call, example: Mapping[str, Any]) -> str:
    """Write the arrays of an example as assignments."""
    write = _r_input if call.language == "r" else _python_input
    return "\n".join(write(name, example[name], example["dtype"]) for name in ("X", "y", "queries") if name in example)


def snippet(call: Call, example: Mapping[str, Any], assignments: str) -> str:
    """Put an implementation's call after the assignments of its input."""
    method, options = example["name"].partition("/")[0], example.get("options", {})
    if call.language == "r":
        return f"{assignments}\n{Template(call.code).substitute(k=options.get('k'))}"
    ours = f"ec.{_MODELS.get(method)}({_keywords(example['failure'].get('fixed', {}) | options)})"
    training = "X" if method == "neighbours" else "X, y"
    code = Template(call.code).substitute(
        ours=f"{ours}.fit({training})",
        training=training,
        options=_keywords({_SKLEARN_NAMES.get(name, name): value for name, value in options.items()}),
        k=options.get("k"),
    )
    imports = "\n".join(filter(None, ["import numpy as np", call.imports, "import exactclass as ec"]))
    return f"{imports}\n\n{assignments}\n\n{code.replace(', )', ')')}\nprint(report)"
