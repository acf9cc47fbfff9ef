import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactclass as ec
from exactclass.engine.gaussian.whitenings import KINDS
from exactclass.models.methods import CLASSIFIERS
from tests import generators
from tests.oracle import fractions

few = settings(max_examples=settings.default.max_examples // 6)
generators_ = st.integers(0, 2**32).map(np.random.default_rng)
RESULTS = ["admissible", "predict", "predict_proba", "predict_log_proba", "squared_distances"]


@few
@pytest.mark.parametrize("method", CLASSIFIERS)
@given(generators_, st.sampled_from(["plain", "tenths", "timestamps"]))
def test_row_order_and_batching_change_no_bit(method, rng, texture):
    X, y, queries = generators.sample(rng, texture)
    order = rng.permutation(len(X))
    model, shuffled = CLASSIFIERS[method]().fit(X, y), CLASSIFIERS[method]().fit(X[order], y[order])
    for name in RESULTS:
        one_by_one = np.concatenate([getattr(shuffled, name)([query]) for query in queries])
        assert getattr(model, name)(queries).tobytes() == one_by_one.tobytes()


@few
@pytest.mark.parametrize("model", [ec.LDA(), ec.QDA(), ec.MinimumDistance("mahalanobis")], ids=repr)
@given(generators_)
def test_an_exact_affine_map_changes_no_bit(model, rng):
    X, y, queries = generators.sample(rng, "plain")
    queries = np.vstack([queries, generators.across_a_boundary(model.fit(X, y), queries)])
    before = [getattr(model, name)(queries) for name in RESULTS]
    matrix, shift = (fractions(rng.normal(size=(X.shape[1],) * 2) * 10.0 ** rng.integers(-9, 9, X.shape[1])), 10**12)
    model.fit(fractions(X) @ matrix + shift, y)
    for name, expected in zip(RESULTS, before, strict=True):
        assert (getattr(model, name)(fractions(queries) @ matrix + shift) == expected).all()


@few
@given(generators_)
def test_all_whitenings_give_the_decision_of_lda(rng):
    X, y, queries = generators.sample(rng, "scaled")
    model = ec.LDA(priors=np.full(y.max() + 1, 1 / (y.max() + 1))).fit(X, y)
    for kind in KINDS:
        matrix = ec.whitening_matrix(model.covariance_, kind)
        nearest = ec.MinimumDistance.from_parameters(ec.whiten(model.means_, matrix))
        assert (nearest.predict(ec.whiten(queries, matrix)) == model.predict(queries)).all()
