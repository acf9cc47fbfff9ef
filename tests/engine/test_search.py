"""The scan and the tree keep every row that is among the k nearest, and their bounds hold the exact values."""

from fractions import Fraction
from math import isqrt

import numpy as np
import pytest

from exactclass.engine.gaussian.covariance import given
from exactclass.engine.neighbours import margins
from exactclass.engine.neighbours.measures import measure_for
from exactclass.engine.neighbours.scan import Scan
from exactclass.engine.neighbours.tree import Tree, is_worth_building
from exactclass.engine.vectors import DOUBLE, SINGLE
from exactclass.exact.rational import Rational
from exactclass.inputs.numbers import table
from tests import oracle
from tests.engine.enclosing import powers_of_two, vectors_hold
from tests.neighbours.problems import METRICS, problem
from tests.oracle import fractions

TEXTURES = ["plain", "grid", "tenths", "timestamps", "subnormal", "near-overflow", "large-integers", "thirds"]
TEXTURES += ["far-clusters", "lengths", "huge-outliers"]
K = 3


def true_values(embedding, metric, option, X, queries):
    """Give the values in the embedding's units, with a row for each query. Cosines are good to 2^-200."""
    X, queries, frame = fractions(X), fractions(queries), embedding._frame
    unit, gaps = powers_of_two(frame.exponents[0, 0]), queries[:, None] - X
    if metric == "inner-product":
        return -(queries @ (X - fractions(frame.origin.T)).T) * unit**2
    if metric in ("manhattan", "chebyshev"):
        return (abs(gaps).sum(axis=2) if metric == "manhattan" else abs(gaps).max(axis=2)) * unit
    if metric == "cosine":
        products = queries @ X.T
        squares = products**2 / np.outer((queries * queries).sum(axis=1), (X * X).sum(axis=1))
        roots = np.frompyfunc(lambda square: Fraction(isqrt(int(square * 4**200)), 2**200), 1, 1)(squares)
        return 2 * (1 - np.sign(products) * roots) * unit**2
    if metric == "mahalanobis":
        further = embedding._input_frame.exponents - given(Rational.of(option)).exponents[0]
        inverse = oracle.pseudo_inverse_and_determinant(fractions(option))[0]
        return (gaps @ inverse * gaps).sum(axis=2) * (unit * powers_of_two(further[0, 0])) ** 2
    return (gaps * gaps).sum(axis=2) * unit**2


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("texture", TEXTURES)
def test_candidates(texture, metric):
    X, _, queries, option = problem(np.random.default_rng([*texture.encode()]), texture, metric, 110, 2, 4)
    rows = table(X, "X")
    embedding = measure_for(given(Rational.of(option)) if metric == "mahalanobis" else metric, rows).embedding(rows)
    values = true_values(embedding, metric, option, X, queries)
    filters = [Scan(embedding, SINGLE), Scan(embedding, DOUBLE)]
    filters += [tree] if embedding.norm and (tree := Tree(embedding)).is_usable else []
    for search in filters:
        is_kept = np.zeros(values.shape, dtype=bool)
        for found in search.candidates(table(queries, "X"), np.arange(len(queries)), K):
            is_kept[found.query, found.row], exact = True, values[found.query, found.row]
            assert (found.lower <= exact).all() and (exact <= found.upper).all()
        assert is_kept[values <= np.sort(values)[:, K - 1 : K]].all()
        assert texture not in ("plain", "timestamps") or is_kept.sum() <= 2 * K * len(queries) or metric == "cosine"


def test_a_tree_serves_data_with_many_far_outliers():
    X = np.random.default_rng(0).normal(size=(2000, 2))
    X[::20] *= 1e9
    rows = table(X, "X")
    tree = Tree(measure_for("euclidean", rows).embedding(rows))
    assert tree.is_usable
    assert sum(map(len, tree.candidates(rows, np.arange(len(X)), K))) < 1.1 * K * len(X)


def test_unit_vectors_are_within_their_radii():
    """Each row is a multiple of one whose length is rational."""
    units = fractions([[3, 4, 0], [1, -2, 2], [2, 3, 6], [1, 4, -8]]) / [[5], [3], [7], [9]]
    for sizes in [1, 1, 1, 1], [5, 3, 7, 9], [Fraction(1, 10**140), 10**100, Fraction(1, 10**320), 1]:
        rows = table(units * np.array(sizes, dtype=object)[:, None], "X")
        assert vectors_hold(measure_for("cosine", rows).embedding(rows)._images(rows), units)


@pytest.mark.parametrize("radius", [0, 1e-3, 0.3, 5])
@pytest.mark.parametrize("share", [1e-3, 0.1, 0.5])
@pytest.mark.parametrize("rounding", [0, 1e-3])
def test_the_margins_where_every_error_points_one_way(radius, share, rounding):
    """Two points on a line, at 1 and −1, whose true images lie further out."""
    far, distortion = 1 + radius, 0.01
    margin = 2 * margins.squared_margin(1, radius, rounding, share, distortion)
    assert margin >= (2 * far) ** 2 * (1 + distortion) - 4 + rounding * (2 + margin)
    margin = margins.product_margin(1, radius, rounding, share) ** 2
    assert margin * (1 + 1e-12) >= far**2 - 1 + rounding * (1 + margin)
    margin = 2 * margins.norm_margin(1, radius, rounding, 3)
    assert margin * (1 + 1e-12) >= 3 * 2 * radius + rounding * (3 * 2 + margin)
    assert margins.upper_end(7, margin) >= 7 + 2 * margin

    errors = margins.tree_errors(radius, radius, rounding, distortion, 3)
    assert margins.greatest_distance(50, *errors) >= (50 / (1 - rounding) + 6 * radius) * (1 + distortion)
    assert margins.least_distance(50, *errors) <= (50 / (1 + rounding) - 6 * radius) * (1 - distortion)
    furthest = margins.least_distance(margins.search_radius(50, *errors), *errors)
    assert furthest == pytest.approx(margins.greatest_distance(50, *errors), rel=1e-13)


def test_no_tree_is_built_on_a_distortion_that_its_lemma_does_not_cover():
    rows = table(np.arange(2000.0)[:, None], "X")
    embedding = measure_for("euclidean", rows).embedding(rows)
    assert is_worth_building(embedding, queries=1000, k=1)
    embedding.distortion = 1 / 8
    assert not is_worth_building(embedding, queries=1000, k=1)
