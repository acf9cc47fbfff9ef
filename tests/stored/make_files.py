"""Store what users store, with the release that is on the path: `python tests/stored/make_files.py FOLDER`.

The folder `0.1.0` was made at commit 8e8a3b6, and `0.2.0` at 9ef2ec4. Each pickle holds a model, and beside it what
that release answered.
"""

import gzip
import pickle
import sys
from fractions import Fraction
from pathlib import Path

import joblib
import numpy as np

import exactclass as ec
from exactclass.cli.main import main

rng = np.random.default_rng(0)
X, y = rng.integers(0, 9, (24, 2)) / 4, np.array(["b", "a", "c"] * 8)
THIRDS, SINGULAR = (4 * X).astype(int).astype(object) * Fraction(1, 3), np.column_stack([X[:, 0], 2 * X[:, 0]])
MEANS, COVARIANCES = [[3, 0], [0, 1]], [[[2, 1], [1, 2]], [[1, 1], [1, 1]]]
QUERIES = [[0.3, 1], [2, 0.5], [1, 1]]


def models(release=ec.__version__):
    known = {"priors": [0.25, 0.75], "classes": ["z", "a"], "costs": [[0, 1], [3, 0]]}
    first = {
        "knn": ec.KNN(3, weights="distance").fit(X, y),
        "knn-copies": ec.KNN(4, ties="all").fit(np.vstack([X, X[::2]]), [*y, *y[::2]]),
        "knn-mahalanobis": ec.KNN(metric=COVARIANCES[0]).fit(THIRDS, y),
        "euclidean": ec.MinimumDistance().fit(X.astype(np.float32), y),
        "mahalanobis": ec.MinimumDistance("mahalanobis", unbiased=True).fit(X, y),
        "lda": ec.LDA(priors={"a": 0.5, "b": 0.25, "c": 0.25}, pooling="priors", shrinkage=0.1).fit(X, y),
        "lda-changed": ec.LDA(ridge=0.5).fit(THIRDS, y).set_params(ridge=0.25),
        "lda-singular": ec.LDA(singular="pseudo-inverse").fit(SINGULAR, y),
        "qda": ec.QDA(costs=[[0, 1, 2], [3, 0, 1], [1, 1, 0]]).fit(X, y),
        "known-euclidean": ec.MinimumDistance.from_parameters(MEANS, classes=["z", "a"]),
        "known-lda": ec.LDA.from_parameters(MEANS, COVARIANCES[0], shrinkage=0.5, **known),
        "known-qda": ec.QDA.from_parameters(MEANS, COVARIANCES, singular="pseudo-inverse", **known),
    }
    if release == "0.1.0":
        return first
    return first | {
        "knn-cosine": ec.KNN(3, "squared-distance", "cosine").fit(X + 1, y),
        "neighbours": ec.Neighbours(4, "manhattan").fit(np.vstack([THIRDS, THIRDS])),
        "lda-auto": ec.LDA(priors="equal", shrinkage="auto", epsilon=0.125).fit(X, y),
        "lda-standardised": ec.LDA(singular="standardised-pseudo-inverse").fit(SINGULAR, y),
        "naive-bayes": ec.QDA(diagonal=True, shrinkage="ledoit-wolf").fit(X, y),
    }


def answers(model):
    if not hasattr(model, "predict"):
        return [repr(model), *(each.tolist() for each in model.kneighbors(QUERIES))]
    return [repr(model), model.predict(QUERIES).tolist(), model.predict_proba(QUERIES).tolist()]


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    stored = {name: (model, answers(model)) for name, model in models().items()}
    (folder / "models.pickle.gz").write_bytes(gzip.compress(pickle.dumps([stored, ec.QDA(ridge=0.5)]), mtime=0))
    joblib.dump(stored["lda"], folder / "model.joblib", compress=9)
    examples = Path(__file__).parents[2] / "docs/examples"
    main(["check", f"{examples}/my_lda.py:MyLDA", "--method", "lda", "--save", str(folder)])
