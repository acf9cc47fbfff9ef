"""The plain specification agrees with the independent oracle."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import exactclass as ec
from exactclass import spec
from exactclass.models.methods import CLASSIFIERS
from tests import generators


def sets(marks, classes):
    return [{label for label, is_marked in zip(classes, row, strict=True) if is_marked} for row in marks]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("texture", ["plain", "grid", "tenths", "timestamps", "large-integers", "thirds"])
@pytest.mark.parametrize("method", CLASSIFIERS)
def test_against_the_oracle(method, texture, seed):
    rng = np.random.default_rng([seed, *texture.encode(), *method.encode()])
    X, y, queries = generators.sample(rng, texture)
    options, function = generators.options_for(rng, method, y.max() + 1, X.shape[1]), method.replace("-", "_")
    truth = generators.truth_for(method, X, y, queries, options)
    if truth is None:
        with pytest.raises((ec.SingularCovarianceError, ec.InputError)):
            getattr(spec, function)(X, y, queries, **options)
    else:
        assert getattr(spec, function)(X, y, queries, **options) == sets(truth.admissible(queries), np.unique(y))


def test_it_loads_nothing_of_the_engine():
    program = (
        "import sys; from exactclass import spec; spec.qda([[0], [1], [3], [5]], [0, 0, 1, 1], [[2]]); "
        "print(*sorted({name.split('.')[1] for name in sys.modules if name.startswith('exactclass.')}))"
    )
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert loaded.split() == ["errors", "exact", "formulas", "progress", "spec"]


LINE = [[0], [2], [4], [6]], ["a", "a", "b", "b"]


@pytest.mark.parametrize(
    "call",
    [
        lambda: spec.knn(*LINE, [[0]], k=5),
        lambda: spec.knn(*LINE, [[0]], k=1, ties="al"),
        lambda: spec.knn(*LINE, [[0]], k=1, metric="cosine"),
        lambda: spec.knn(*LINE, [[0]], k=1, metric=[[-1]]),
        lambda: spec.knn(*LINE, [[0, 1]], k=1),
        lambda: spec.lda(*LINE, [[float("nan")]]),
        lambda: spec.lda(pd.DataFrame(LINE[0]), LINE[1], [[0]]),
        lambda: spec.lda(*LINE, [pd.Series([0])]),
        lambda: spec.lda(*LINE, [[0]], priors=[1, 0]),
        lambda: spec.lda(*LINE, [[0]], shrinkage=2),
        lambda: spec.lda(*LINE, [[0]], costs=[[0, 1]]),
        lambda: spec.qda(*LINE, [[0]], pooling="priors"),
        lambda: spec.minimum_distance(LINE[0], ["a"], [[0]]),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(ec.InputError):
        call()
