"""The float moments and the Gaussian filters hold the exact values, on hard data and with operands at their edges."""

from fractions import Fraction

import numpy as np
import pytest

from exactclass.engine.balls import EXACT, FLOAT
from exactclass.engine.frames import Frame
from exactclass.engine.gaussian import filters, moments
from exactclass.engine.refinement import FIRST
from exactclass.engine.vectors import DOUBLE, SINGLE, Extent, Vectors, product_error
from exactclass.inputs.numbers import table
from tests import oracle
from tests.engine.enclosing import MIDPOINTS, holds, is_within, operand, powers_of_two, vectors_hold
from tests.generators import TEXTURES, pick
from tests.oracle import fractions

# Numbers that are not floats, and that vary by little more than their rounding.
TEXTURES = TEXTURES | {"far thirds": lambda rng, X: (fractions(np.rint(99 * X)) + 10**14) / 3}


@pytest.mark.parametrize("texture", TEXTURES)
@pytest.mark.parametrize("is_pooled", [True, False])
@pytest.mark.parametrize("is_dense", [True, False])
def test_moments(texture, is_pooled, is_dense, monkeypatch):
    monkeypatch.setattr(moments, "_BLOCK_ROWS", 8)
    rng, counts = np.random.default_rng([*texture.encode()]), np.array([1, 3, 2, 19])
    X = TEXTURES[texture](rng, rng.normal(size=(counts.sum(), 3)).clip(-4, 4))
    X[1:4, 1] = X[1, 1]
    sample = moments.Sample(table(X, "X"), counts, is_pooled, is_dense)
    groups = np.split(fractions(X), counts.cumsum()[:-1])
    means, scatters = np.array([g.sum(axis=0) / len(g) for g in groups]), np.array([*map(oracle.scatter, groups)])
    scatters = scatters.sum(axis=0, keepdims=True) if is_pooled else scatters
    squares = scatters.diagonal(axis1=1, axis2=2)[..., None]
    assert (sample.scatter(EXACT).fractions() == scatters).all() and (sample.constant == (squares == 0)).all()
    for bits in FLOAT, FIRST:
        assert holds(sample.means(Frame.plain(3), bits), means.T)
        assert holds(sample.scatter(bits), scatters) and holds(sample.squares(bits), squares)
        assert holds(sample.all_deviations(bits), (fractions(X) - means.repeat(counts, axis=0)).T)
    if texture in ("plain", "timestamps", "scaled", "thirds"):
        assert is_within(sample.scatter(FLOAT), 40, of=scatters.max())


def test_moments_whose_roundings_all_go_one_way():
    X = np.repeat([[0.0], [0.1], [0.0]], [1500, 1499, 1], axis=0)
    X[1500], exact = 0, Fraction(0.1)
    sample = moments.Sample(table(X, "X"), np.array([3000]), is_dense=True)
    assert holds(sample.means(Frame.plain(1), FLOAT), np.array([[exact * 1498 / 3000]]))
    assert holds(sample.scatter(FLOAT), np.array([[[exact**2 * 1498 * 1502 / 3000]]]))


def in_a_frame(rng):
    """Draw rows, a frame, and the exact rows in that frame."""
    floats = pick(rng, MIDPOINTS[:1] * 4 + MIDPOINTS)(rng, (3, 3))
    rows = pick(rng, [floats, fractions(floats) / 3, np.nan_to_num(floats.astype(np.float32))])
    origin = rows[:1].T.astype(float) * pick(rng, [0, 1, 0.9])
    frame = Frame(origin, rng.integers(-40, 40, (3, 1)) * pick(rng, [0, 0, 1, 25]))
    return table(rows, "X"), frame, (fractions(rows) - fractions(origin.T)) * powers_of_two(frame.exponents.T)


def test_rows_in_a_frame():
    for rng in map(np.random.default_rng, range(150)):
        rows, frame, exact = in_a_frame(rng)
        assert vectors_hold(frame.vectors(rows, SINGLE), exact) and vectors_hold(frame.vectors(rows, DOUBLE), exact)
        assert holds(frame.columns(rows, FLOAT), exact.T) and holds(frame.columns(rows, FIRST), exact.T)


@pytest.mark.parametrize("is_diagonal", [False, True])
def test_the_filters(is_diagonal):
    known = 0
    for rng in map(np.random.default_rng, range(100)):
        rows, frame, x = in_a_frame(rng)
        (matrix, a), (shift, b) = operand(rng, FLOAT, (2, 3, 1 if is_diagonal else 3)), operand(rng, FLOAT, (2, 3, 1))
        images, points = (a * x.T if is_diagonal else a @ x.T) + b, frame.vectors(rows)
        squares = filters.squared_lengths(filters.Affine.of(matrix, shift, is_diagonal), points)
        assert holds(squares, (images * images).sum(axis=1, keepdims=True))
        if not is_diagonal:
            assert holds(filters.linear_scores(filters.Affine.of(matrix[:, :1], shift[:, :1]), points), images[:, 0])
        known += np.isfinite(squares.radius).all()
    assert known > 25


def test_the_filters_where_every_error_points_one_way():
    ball, direction = filters.FloatBall.within, np.array([[3.0, 4.0]])
    points, x = Vectors(100 * direction, Extent.of(np.array([500.0]), np.array([50.0]))), fractions(110 * direction)
    maps, image = (
        filters.Affine.of(ball(direction[None], direction / 4), ball(np.zeros((1, 1, 1)), 0)),
        x @ [[15], [20]] / 4,
    )
    assert holds(filters.linear_scores(maps, points), image)
    assert holds(filters.squared_lengths(maps, points), image[None] ** 2)


def test_the_bound_on_a_product_is_attained():
    left, right = Extent(np.array(2.0), np.array(0.5)), Extent(np.array(3.0), np.array(0.25))
    assert product_error(left, right, 0.125) == pytest.approx(2.5 * 3.25 - 6 + 6 / 8, rel=1e-13)


def test_fractions_whose_floats_are_subnormal_in_a_frame_that_magnifies_them():
    exact, frame = fractions([[1, 2, 4]]) / (3 * 2**1074), Frame.plain(3).scaled(1074)
    rows, magnified = table(exact, "X"), exact * 2**1074
    assert vectors_hold(frame.vectors(rows), magnified) and np.isfinite(frame.vectors(rows).extent.radius).all()
    assert holds(frame.columns(rows, FLOAT), magnified.T)
