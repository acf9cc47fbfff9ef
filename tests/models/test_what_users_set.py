"""Weights, classes and options that users give to a model, or take from it."""

import copy
import pickle

import numpy as np
import pytest
from sklearn.base import clone

import exactclass as ec
from exactclass.models.base import fit_of

X, y = [[0], [1], [4], [6]], ["a", "a", "b", "b"]


@pytest.mark.parametrize(
    ("weights", "share"), [([1e308, 1e308], 0.5), ([5e-324, 1e-323], 1 / 3), ([10**400, 0], 1), ([0, 1], 0)]
)
def test_a_weighted_score_is_exact(weights, share):
    assert ec.KNN(1).fit(X, y).score([[0], [0]], ["a", "b"], weights) == share


@pytest.mark.parametrize("weights", [[2, -1], [0, 0], [1, np.nan], [1], [[1, 1]]])
def test_bad_weights_of_a_score_are_refused(weights):
    with pytest.raises(ec.InputError, match="sample_weight"):
        ec.KNN(1).fit(X, y).score([[0], [0]], ["a", "b"], weights)


@pytest.mark.parametrize("model", [ec.KNN(1), ec.LDA(), ec.QDA(), ec.MinimumDistance()], ids=repr)
def test_writing_to_what_a_model_shows_changes_no_answer(model):
    model.fit(X, y)
    before = model.predict_proba(X)
    for name in dir(model):
        if name.endswith("_") and isinstance(shown := getattr(model, name, None), np.ndarray):
            shown[...] = np.zeros_like(shown)
    assert model.predict(X).tolist() == y and (model.predict_proba(X) == before).all()


@pytest.mark.parametrize(
    ("model", "counts"),
    [(ec.LDA(), "11, and has 8"), (ec.QDA(), "10, and has 4"), (ec.MinimumDistance("mahalanobis"), "10, and has 4")],
)
def test_fewer_rows_than_features_is_the_stated_cause_of_a_singular_covariance(model, counts):
    with pytest.raises(ec.SingularCovarianceError, match=f"too few rows. It needs at least {counts}") as caught:
        model.fit(np.random.default_rng(0).normal(size=(8, 9)), y * 2)
    assert "column" not in str(caught.value)


@pytest.mark.parametrize("copied", [clone, copy.copy, copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_model_knows_which_options_were_set_even_to_their_defaults(copied):
    assigned = ec.QDA()
    assigned.unbiased = False
    for model, chosen in (
        (ec.QDA(), set()),
        (ec.QDA(unbiased=False), {"unbiased"}),
        (ec.QDA().set_params(unbiased=False), {"unbiased"}),
        (assigned, {"unbiased"}),
        (ec.MinimumDistance("euclidean"), {"metric"}),
    ):
        assert fit_of(copied(model).fit(X, y)).chosen == chosen
        assert fit_of(copied(model.fit(X, y)).fit(X, y)).chosen == chosen


def test_an_option_that_is_set_after_the_fit_waits_for_the_next():
    model = pickle.loads(pickle.dumps(ec.QDA().fit(X, y).set_params(unbiased=False)))
    assert fit_of(model).chosen == set() and fit_of(model.fit(X, y)).chosen == {"unbiased"}
