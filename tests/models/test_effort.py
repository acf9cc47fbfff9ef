"""The low precisions settle what they should: with the others taken away, a row that is left open is refused."""

from contextlib import ExitStack
from fractions import Fraction

import numpy as np
import pytest
from flint import ctx

import exactclass as ec
from exactclass.engine.balls import FLOAT
from exactclass.engine.refinement import FIRST, LONG, SECOND
from exactclass.exact import closed_forms
from tests import generators, oracle
from tests.engine import precisions

MODELS = [ec.LDA(), ec.QDA(), ec.MinimumDistance(), ec.MinimumDistance("mahalanobis"), ec.LDA(pooling="priors")]
MODELS += [ec.QDA(diagonal=True), ec.LDA(shrinkage="auto"), ec.KNN(weights="distance")]
DISGUISES = {
    "plain": lambda X: X,
    "shifted": lambda X: X + 1.7e9,
    "scaled": lambda X: X * np.geomspace(1e-8, 1e8, X.shape[1]),
    "tiny": lambda X: X * 1e-200,
    "huge": lambda X: X * 1e200,
}


@pytest.fixture
def up_to():
    with ExitStack() as stack:
        yield lambda bits: stack.enter_context(precisions.up_to(bits))


def data(rows, width):
    rng = np.random.default_rng(width)
    y = rng.integers(0, 3, rows)
    return (rng.normal(size=(rows, width)) + rng.normal(size=(3, width))[y] / 2) @ (np.eye(width) + 0.2), y


@pytest.mark.parametrize("disguise", ["plain", "shifted", "scaled"])
@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize(("rows", "width"), [(150, 4), (2500, 60)])
def test_floats_settle_ordinary_labels(up_to, model, disguise, rows, width):
    X, y = data(rows, width)
    up_to(FLOAT)
    assert (model.fit(X := DISGUISES[disguise](X), y).admissible(X[:300]).sum(axis=1) == 1).all()


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.parametrize("model", MODELS[:2], ids=repr)
def test_expansions_round_ordinary_values(up_to, model, disguise):
    X, y = data(300, 5)
    model.fit(X := DISGUISES[disguise](X), y)
    up_to(SECOND)
    for method in model.predict_proba, model.predict_log_proba, model.squared_distances, model.expected_costs:
        assert np.isfinite(method(X)).all()


@pytest.mark.parametrize("make", [ec.LDA, ec.QDA])
def test_the_first_refinement_settles_the_labels_of_anisotropic_data(up_to, make):
    (X, y), axes = data(900, 60), np.linalg.qr(np.random.default_rng(0).normal(size=(60, 60)))[0]
    model = make().fit(X := X * np.geomspace(1, 1e-3, 60) @ axes, y)
    up_to(FIRST)
    assert (model.admissible(X).sum(axis=1) == 1).all()


@pytest.mark.parametrize("model", [ec.LDA(), ec.MinimumDistance()], ids=repr)
def test_ties_under_equal_priors_are_settled_by_fractions(monkeypatch, model):
    model.fit([[-4], [-2], [2], [4], [20], [22]], [0, 0, 1, 1, 2, 2])
    monkeypatch.setattr(closed_forms.ClosedForm, "__ge__", lambda *_: pytest.fail("a closed form was compared"))
    assert model.admissible([[0], [12]]).tolist() == [[True, True, False], [False, True, True]]


def test_a_distance_of_zero_needs_no_long_integers(up_to):
    X, _ = data(30, 5)
    up_to(SECOND)
    assert ec.mahalanobis(X[:2], X[1], np.cov(X.T))[1] == 0 < ec.mahalanobis(X[1:2] + 2.0**-40, X[1], np.cov(X.T))[0]
    distances = ec.LDA.from_parameters(X[:3], np.cov(X.T)).squared_distances(X[:3])
    assert ((distances == 0) == np.eye(3)).all()


def test_a_tiny_posterior_near_halfway_needs_no_exact_solve(up_to):
    halfway = (1 + Fraction(1, 2**53) + Fraction(1, 2**120)) / 2**900
    with ctx.workprec(400):
        log_odds = Fraction(int((oracle.ball(halfway).log() * 2**200).floor().unique_fmpz()), 2**200)
    model = ec.LDA.from_parameters([[-1.5], [1.5]], [[3]])
    up_to(LONG)
    assert model.predict_proba([[log_odds]]).tolist() == [[1, (1 + 2.0**-52) * 2.0**-900]]
    up_to(FIRST)
    with pytest.raises(ec.LimitError):
        model.predict_proba([[log_odds]])


@pytest.mark.parametrize("model", MODELS[:2] + MODELS[3:6], ids=repr)
def test_queries_one_float_from_a_boundary_need_no_exact_solve(up_to, model):
    X, y = data(200, 8)
    queries = generators.across_a_boundary(model.fit(X, y), X)
    up_to(SECOND)
    assert len(set(model.predict(queries))) == 2


def test_ties_on_a_grid_and_among_copies_are_seen_in_floats(up_to):
    X, y = data(3000, 2)
    up_to(FLOAT)
    assert ec.KNN().fit(np.rint(X) / 4, y).admissible(np.rint(X[:200] * 2) / 8).sum(axis=1).max() > 1
    X, y = data(40, 300)
    model = ec.KNN(1, metric=np.cov(data(700, 300)[0].T)).fit(np.vstack([X, X[:1]]), [*y, 7])
    assert model.admissible(X[:1] + 1e-3).sum() == 2


@pytest.mark.parametrize("model", MODELS[:3], ids=repr)
def test_posteriors_that_round_to_zero_need_no_long_integers(up_to, model):
    X, y = data(60, 3)
    model.fit(X := X + 100 * y[:, None], y)
    up_to(SECOND)
    assert (model.predict_proba(X) == np.eye(3)[y]).all() and (model.predict_log_proba(X).max(axis=1) == 0).all()


def test_weighted_votes_that_add_up_the_same_distances_need_no_exact_roots(monkeypatch):
    # Each class has a row at √2 and one at √5. The third class has a row at √13 too, and so has the fourth.
    X = [[1, 1], [1, 2], [-1, 1], [-2, 1], [1, -1], [2, -1], [2, 3], [3, 2]]
    model = ec.KNN(7, weights="distance").fit(X, [0, 0, 1, 1, 2, 2, 2, 3])
    monkeypatch.setattr(closed_forms, "sqrt", lambda *_: pytest.fail("an exact root was taken"))
    labels, marks = model.decide([[0, 0]])
    assert labels.tolist() == [2] and marks.tolist() == [[True, True, True, False]]
