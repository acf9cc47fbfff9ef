"""Numbers that are cut into digits stay exact, against Python's fractions."""

from fractions import Fraction

import numpy as np
import pytest

from exactclass.exact.digits import BITS, Digits
from exactclass.exact.ieee import times_power_of_two
from exactclass.exact.number import joined
from exactclass.exact.rational import Rational
from tests.engine.enclosing import MIDPOINTS
from tests.generators import pick
from tests.oracle import fractions


def value(digits):
    """Add the digits up, and check what the class promises of them."""
    assert all((abs(part) <= digits.bound).all() and (part == np.rint(part)).all() for part in digits.parts())
    assert digits.bound <= 2**53
    return sum(fractions(part) * Fraction(2) ** (BITS * i + digits.exponent) for i, part in digits.places.items())


def draw(rng, shape):
    floats = pick(rng, MIDPOINTS)(rng, shape)
    with np.errstate(all="ignore"):
        return Digits.of_floats(floats, pick(rng, [None, 0, int(rng.integers(-1100, 1100))])), fractions(floats)


@pytest.mark.parametrize("seed", range(30))
def test_every_operation(seed):
    rng = np.random.default_rng(seed)
    (left, x), (right, y) = draw(rng, (3, 2)), draw(rng, (3, 2))
    gaps = left - right
    results = [
        (left, x),
        (left + right[:1], x + y[:1]),
        (abs(gaps), abs(x - y)),
        (gaps.total(), (x - y).sum(axis=0)),
        (gaps.largest(), (x - y).max(axis=0)),
        (left * right, x * y),
        (left.T @ right, x.T @ y),
        (gaps.dot(gaps), ((x - y) ** 2).sum(axis=0)),
        (left.gram(), x @ x.T),
        (left.gram() @ left.scaled(-7), x @ x.T @ x / 128),
        (joined([left, right], axis=0), np.vstack([x, y])),
    ]
    for digits, exact in results:
        assert (value(digits) == exact).all() and (Rational.of(digits).fractions() == exact).all()
    assert (gaps.signs() == np.sign(x - y)).all() and (left - left).zeros().all()
    ranks = joined([gaps, gaps[:1]], axis=0).bounds()[0].ravel()
    assert ranks.tolist() == np.unique(np.vstack([x - y, (x - y)[:1]]).ravel(), return_inverse=True)[1].tolist()


@pytest.mark.parametrize("bits", [0, 19, 20, 21, 22, 41, 42, 43, 63, 64, 500])
def test_integers_at_the_edges_of_a_digit(bits):
    integers = np.array([[sign * (2**bits + step) for sign in (1, -1) for step in (-1, 0, 1)]], dtype=object)
    digits = Digits.of_integers(integers)
    assert (value(digits) == integers).all() and (Rational.of(digits).fractions() == integers).all()


@pytest.mark.parametrize("length", [1365, 1366, 4097, 20_000])
def test_sums_of_the_largest_digits_that_would_not_fit_a_float(length):
    column = Digits({place: np.full((length, 1), 2.0**20 - 1) for place in range(3)}, 0, 2.0**20)
    entry = value(column[:1]).item()
    assert value(column.dot(column)) == value(column.T @ column[:]) == length * entry**2
    assert value((column * column).total()) == length * entry**2


def test_repeated_sums_carry_before_they_round():
    total = Digits.of_integers(np.array([[2**20 - 1]], dtype=object))
    for _ in range(40):
        total = total + total + total
    assert value(total) == 3**40 * (2**20 - 1)


def test_a_product_of_very_many_places():
    integer = np.array([[3**56_000]], dtype=object)
    short = Digits({place: np.full((1, 1), 2.0**26 - 1) for place in range(3)}, 0, 2.0**26)
    assert Rational.of(Digits.of_integers(integer) @ short).item() == integer.item() * value(short).item()


@pytest.mark.parametrize("depth", [1, 2, 4])
def test_a_depth_moves_a_number_no_more_than_it_says(depth):
    floats = MIDPOINTS[3](np.random.default_rng(depth), (1, 50))
    assert (abs(value(Digits.of_floats(floats, 60, depth)) - fractions(floats)) <= 2.0 ** (60 - BITS * depth)).all()


@np.errstate(all="ignore")
def test_scaling_is_that_of_ldexp():
    rng = np.random.default_rng(0)
    floats = MIDPOINTS[4](rng, 300)
    for exponents in (
        -2200,
        -1023,
        -1022,
        1022,
        1023,
        1024,
        rng.integers(-1022, 1023, 300),
        rng.integers(-2000, 2000, 300),
    ):
        assert (times_power_of_two(floats, exponents) == np.ldexp(floats, exponents)).all()
