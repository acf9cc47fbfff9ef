"""The engine's rules, and the models that use them, equal `spec` on data that is full of ties."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

import exactclass as ec
from exactclass import spec
from exactclass.engine import rules
from exactclass.engine.balls import EXACT, FLOAT
from exactclass.engine.groups import Groups
from exactclass.engine.refinement import FIRST, LONG, SECOND
from exactclass.models.methods import CLASSIFIERS
from exactclass.spec import rules as definitions
from tests import generators
from tests.engine import precisions


def marked(marks):
    return set(np.flatnonzero(marks).tolist())


def blurred(rng, values):
    return values - rng.integers(2, size=np.shape(values)), values + rng.integers(2, size=np.shape(values))


def test_highest():
    rng = np.random.default_rng(0)
    scores = rng.integers(4, size=(5, 200))
    exact = rules.highest(scores, scores)
    assert [*map(marked, exact.T)] == [definitions.highest(dict(enumerate(column))) for column in scores.T]
    assert rules.highest(*blurred(rng, scores))[exact].all()


def test_nearest():
    rng = np.random.default_rng(0)
    queries = Groups(np.repeat(np.arange(200), rng.integers(1, 8, 200)), 200)
    distances, copies = rng.integers(1, 5, (2, len(queries.of_each)))
    k = rng.integers(1, queries.sums(copies) + 1)
    is_nearer, is_tied = rules.nearest(queries, distances, distances, copies, k)
    for query in range(200):
        rows = np.flatnonzero(queries.of_each == query).repeat(copies[queries.of_each == query])
        expected = definitions.nearest(distances[rows].tolist(), k[query])
        assert (marked(is_nearer[rows]), marked(is_tied[rows])) == tuple(map(set, expected))
    surely_nearer, perhaps_tied = rules.nearest(queries, *blurred(rng, distances), copies, k)
    assert (
        is_nearer[surely_nearer].all()
        and perhaps_tied[is_tied].all()
        and (surely_nearer | perhaps_tied)[is_nearer].all()
    )


def test_can_win():
    rng, count, classes = np.random.default_rng(0), 400, 4
    votes, tied, weights = (
        rng.integers(7, size=(count, classes)),
        rng.integers(4, size=(count, classes)),
        rng.integers(1, 4, count),
    )
    vacancies, queries = rng.integers(tied.sum(axis=1) + 1), Groups(np.arange(count).repeat(classes), count)
    usable, weight = np.minimum(tied, vacancies[:, None]).ravel(), queries.spread(weights)
    cell, seat = Groups.repeated(usable)
    own = votes.ravel()
    best, levels = own + usable * weight, own[cell] + (seat + 1) * weight[cell]
    marks = rules.can_win(queries, own, best, queries[cell], levels, vacancies)
    for query, found in enumerate(marks.reshape(count, classes)):
        choices = definitions.ways_to_take([[k] * n for k, n in enumerate(tied[query])], vacancies[query])
        totals = (
            votes[query] + weights[query] * np.bincount(np.array(each, int), minlength=classes) for each in choices
        )
        assert marked(found) == set().union(*(definitions.highest(dict(enumerate(each))) for each in totals))
    rough = blurred(rng, own)[0], blurred(rng, best)[1], queries[cell], blurred(rng, levels)[0]
    assert rules.can_win(queries, *rough, vacancies)[marks].all()


def test_most_right():
    distances, k = [3, 1, 3, 5, 3, 2], 4
    nearer, tied = map(set, definitions.nearest(distances, k))
    right_lists = [set(rows) for rows in combinations(range(6), k) if sum(distances[row] for row in rows) == 9]
    for answered in (set(rows) for size in range(7) for rows in combinations(range(6), size)):
        found = rules.most_right(len(answered & nearer), len(answered & tied), k - len(nearer))
        assert found == max(len(answered & rows) for rows in right_lists)


def sets(model, queries):
    return [set(model.classes_[marks].tolist()) for marks in model.admissible(queries)]


@pytest.mark.parametrize("seed", range(40))
def test_knn_on_a_small_lattice(seed):
    rng = np.random.default_rng(seed)
    points = rng.choice([-2, -1, 1, 2], (30, 2)) * generators.pick(rng, [1, 0.1, Fraction(1, 3), 2.0**600])
    X, y, queries = points[:24], rng.integers(4, size=24), points[24:]
    options = generators.options_for(rng, "knn", 4, 2) | {"k": int(rng.integers(1, 12))}
    expected = spec.knn(X, y, queries, **options)
    model = ec.KNN(**options).fit(X, y)
    assert sets(model, queries) == expected
    with precisions.only([FIRST, SECOND, LONG, EXACT][seed % 4]):
        assert sets(model, queries) == expected
    lists = spec.nearest_rows(X, queries, options["k"], options["metric"])
    for found, (certain, tied) in zip(model.kneighbors(queries)[1].tolist(), lists, strict=True):
        assert set(found) == certain | set(sorted(tied)[: len(found) - len(certain)])


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("k", [140, 290, 430])
def test_knn_with_hundreds_of_tied_rows(weights, k):
    X, y = (
        np.repeat([[1], [-1], [2], [-2], [2]], [130, 5, 290, 9, 150], axis=0),
        np.repeat([0, 1, 1, 0, 2], [130, 5, 290, 9, 150]),
    )
    X, y = (X[:434], y[:434]) if k > 140 else (X, y)
    assert sets(ec.KNN(k, weights).fit(X, y), [[0]]) == spec.knn(X, y, [[0]], k, weights)


@pytest.mark.parametrize("method", ["lda", "qda", "minimum-distance"])
def test_gaussians_on_classes_that_mirror_each_other(method):
    ties = 0
    for rng in map(np.random.default_rng, range(8)):
        quarter, queries = rng.integers(-1, 5, (5, 2)), rng.integers(-1, 2, (6, 2))
        X, y = np.vstack([quarter * signs for signs in ([1, 1], [-1, 1], [1, -1], [-1, -1])]), np.arange(20) // 5
        options = generators.options_for(rng, method, 4, 2)
        expected = getattr(spec, method.replace("-", "_"))(X, y, queries, **options)
        model = CLASSIFIERS[method](**options).fit(X, y)
        assert sets(model, queries) == expected
        with precisions.only(generators.pick(rng, [FLOAT, SECOND, LONG, EXACT])):
            assert sets(model, queries) == expected
        ties += sum(len(each) > 1 for each in expected)
    assert ties > 5
