"""Results are the same bits whatever BLAS does, and whatever is installed."""

import hashlib
import os
import platform
import subprocess
import sys

import numpy as np
import pytest

import exactclass as ec


def digest():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 3000)
    X = rng.random((len(y), 40)).cumsum(axis=1) + y[:, None] / 7
    covariance, results = ec.covariance(X[:, :12]), []
    for model in ec.KNN(weights="distance"), ec.MinimumDistance("mahalanobis"), ec.QDA(), ec.LDA():
        model.fit(X, y)
        results += [model.admissible(X), model.predict_log_proba(X[:200]), model.squared_distances(X[:200])]
    results += [model.fisher_directions(), ec.density(X[:50, :12], X[0, :12], covariance)]
    results += [ec.whitening_matrix(covariance, kind) for kind in ("zca", "pca-cor", "cholesky")]
    results.append(ec.LDA(singular="pseudo-inverse").fit(X[:9, :12], y[:9]).scores(X[:20, :12]))
    exact = ec.squared_mahalanobis(X[:2, :12], X[2, :12], covariance, exact=True)
    return hashlib.sha256(repr([result.tolist() for result in (*results, exact)]).encode()).hexdigest()


@pytest.fixture(scope="module")
def expected():
    return digest()


@pytest.mark.parametrize("setting", ["OPENBLAS_NUM_THREADS=4", "OPENBLAS_CORETYPE=Nehalem", "HIDDEN=flint"])
def test_same_bits(expected, setting):
    name, value = setting.split("=")
    if name == "OPENBLAS_CORETYPE" and platform.machine() != "x86_64":
        pytest.skip("needs an x86 processor")
    code = f"import runpy, sys; sys.modules[{value!r}] = None; print(runpy.run_path({__file__!r})['digest']())"
    environment = os.environ | {name: value}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip() == expected
