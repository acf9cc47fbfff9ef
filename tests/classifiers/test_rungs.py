"""Every rung encloses a model's true distances, whether or not it settles anything."""

import numpy as np
import pytest

import exactclass as ec
from exactclass.arithmetic import ladder
from tests import generators, oracle
from tests.arithmetic.enclosing import holds


@pytest.mark.parametrize("texture", [*generators.TEXTURES, "outliers"])
@pytest.mark.parametrize("method", ["lda", "qda"])
def test_distances(method, texture):
    rng = np.random.default_rng([*texture.encode()])
    if texture == "outliers":
        X, y, queries = rng.normal(size=(700, 2)), np.arange(700) % 2, rng.normal(size=(5, 2))
        X[[3, 4]] *= 1e10
    else:
        X, y, queries = generators.sample(rng, texture)
    model = (ec.LDA if method == "lda" else ec.QDA)(singular="pseudo-inverse").fit(X, y)
    truth = oracle.Gaussians.fit(method, X, y).squared_distances(queries).T
    for rung in ladder.SINGLES, *ladder.DECIDING[:-1], ladder.SMALL_LONGS, ladder.LONGER:
        with np.errstate(all="ignore"):
            assert holds(model.distances_in(rung, model.queries(queries)), truth)
