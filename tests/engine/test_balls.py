"""Each operation on each kind of ball holds the exact result, wherever in their balls the operands lie."""

from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest
from flint import arb

from exactclass.engine.balls import FLOAT, FloatBall, enclose
from exactclass.engine.balls.expansion import Expansion
from exactclass.engine.balls.long_ball import LongBall
from exactclass.exact.digits import Digits
from exactclass.exact.number import Undecided, joined
from exactclass.exact.rational import Rational
from tests import oracle
from tests.engine.enclosing import (
    MIDPOINTS,
    PRECISIONS,
    holds,
    holds_function,
    is_within,
    mid_and_radius,
    operand,
    powers_of_two,
)
from tests.generators import pick
from tests.oracle import fractions

each_precision = pytest.mark.parametrize("bits", PRECISIONS)
each_in_floats = pytest.mark.parametrize("bits", PRECISIONS[:-1])


def trials(count):
    return map(np.random.default_rng, range(count))


@each_precision
def test_sums_and_products(bits):
    for rng in trials(60):
        (left, x), (right, y) = operand(rng, bits, (2, 2)), operand(rng, bits, (2, 2))
        assert holds(left + right, x + y) and holds(left - right, x - y) and holds(left * right, x * y)
        assert holds(left @ right, x @ y) and holds(left.dot(right), (x * y).sum(axis=0, keepdims=True))


@each_precision
def test_operations_on_one_ball(bits):
    for rng in trials(40):
        ball, x = operand(rng, bits, (3, 2))
        assert holds(ball.total(), x.sum(axis=0, keepdims=True)) and holds(abs(ball), abs(x))
        assert holds(ball / 3, x / 3) and holds(ball / 2, x / 2) and holds((ball + 1) * 3 - ball * 3, 0 * x + 3)
        assert holds(ball.T @ ball, x.T @ x) and holds(ball.dot(ball), (x * x).sum(axis=0, keepdims=True))
        assert holds(ball.blurred(-3), x + abs(x).max(axis=0) / 8) and holds(ball.shortened(60), x)
        assert holds(joined([ball.constant(1), ball[:1]], axis=-1), np.hstack([[[1]], x[:1]]))


@each_precision
def test_scaling_through_underflow_and_overflow(bits):
    for rng in trials(40):
        (ball, x), exponents = operand(rng, bits, (1, 4)), rng.integers(-1100, 1100, (1, 4))
        assert holds(ball.scaled(exponents), x * powers_of_two(exponents))
        assert holds(ball.scaled(-1040).scaled(1040), x)


@each_precision
def test_what_a_ball_says_of_its_entries(bits):
    for rng in trials(40):
        ball, x = operand(rng, bits, (2, 3))
        lower, upper = (end * Fraction(1, 2**bits) if isinstance(ball, LongBall) else end for end in ball.bounds())
        assert (lower <= x).all() and (x <= upper).all()
        is_known = ball.sizes() < np.inf
        assert (abs(x[is_known]) < powers_of_two(ball.sizes()[is_known])).all()
        assert is_within(ball, int(ball.accuracy())) and not mid_and_radius(ball.midpoint())[1].any()


@each_precision
def test_a_stack_is_treated_matrix_by_matrix(bits):
    for rng in trials(8):
        (stack, x), (lone, y) = operand(rng, bits, (2, 2, 2)), operand(rng, bits, (2, 2))
        assert holds(stack @ lone, x @ y) and holds(lone @ stack, y @ x) and holds(stack @ stack.T, x @ x.mT)
        assert holds(stack.dot(stack), (x * x).sum(axis=1, keepdims=True))
        assert holds(stack.trace(), x.trace(axis1=1, axis2=2)[:, None, None])


@each_precision
def test_conversions_and_mixed_kinds(bits):
    for rng in trials(12):
        ball, x = operand(rng, bits, (1, 3))
        for other in PRECISIONS:
            assert holds(enclose(ball, other), x) and holds(ball + enclose(Fraction(1, 3), other), x + Fraction(1, 3))


@each_precision
def test_exact_numbers_of_any_size(bits):
    for rng in trials(40):
        floats, exponent = pick(rng, MIDPOINTS)(rng, (1, 3)), int(pick(rng, [0, rng.integers(-1200, 1200)]))
        exact = fractions(floats) * Fraction(2) ** exponent
        assert holds(enclose(Rational.of(exact / 3), bits), exact / 3)
        assert holds(enclose(Digits.of_floats(floats).scaled(exponent), bits), exact)
    for whole in 2**53 - 1, 2**53, 2**53 + 1, -(2**53) - 1, 2**62 + 1:
        assert all(holds(enclose(each, bits), fractions([[whole]])) for each in (whole, np.array([[whole]])))


FUNCTIONS = {
    "reciprocal": (lambda x: x != 0, lambda x: 1 / x),
    "sqrt": (lambda x: x >= 0, arb.sqrt),
    "log": (lambda x: x > 0, arb.log),
    "log1p": (lambda x: x > -1, arb.log1p),
    "exp": (lambda x: x < 3000, arb.exp),
}


@each_precision
@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions(bits, name):
    (is_defined, function), answered = FUNCTIONS[name], 0
    for rng in trials(40 if bits < 300 else 16):
        ball, x = operand(rng, bits, (1, 6))
        if is_defined(x).any():
            with suppress(Undecided):
                result = getattr(ball[is_defined(x)][None], name)()
                assert holds_function(result, x[is_defined(x)], function)
                answered += mid_and_radius(result)[2].sum()
    assert answered > 10


@each_in_floats
@pytest.mark.parametrize("exponent", [0, 400])
def test_exponentials_midway_between_the_entries_of_their_table(bits, exponent):
    rng = np.random.default_rng(0)
    steps = (rng.integers(-6_000_000, 2_000_000, (1, 200)) + rng.choice([0, 0.4999, -0.4999], 200)) * np.log(2) / 4096
    result = enclose(steps, bits).exp(exponent)
    assert holds_function(result, fractions(steps), lambda x: x.exp() * 2**exponent)
    assert (result.radius < result.terms[0] * 2.0 ** (14 - bits))[steps > -380].all()


@each_precision
def test_balls_are_tight_on_ordinary_numbers(bits):
    x = enclose(np.random.default_rng(0).uniform(1.5, 3, (4, 4)), bits) / 3
    results = x + x, x * x, x @ x, x.dot(x), x.total(), x.reciprocal(), x.sqrt(), x.log(), x.log1p(), x.exp(), x.pi()
    assert all(is_within(each, min(bits, 160) - 8) for each in results)
    assert holds_function(x.pi(), Fraction(0), lambda _: arb.pi())


@each_in_floats
@pytest.mark.parametrize("length", [1, 127, 3000])
@pytest.mark.parametrize("divisor", [1, Fraction(3**100 + 1, 3**100)], ids=["floats", "long"])
def test_long_products_of_full_mantissas(bits, length, divisor):
    entry = Fraction(1 - 2.0**-53 * 12345679) / divisor
    column = enclose(entry, bits)[np.zeros(length, dtype=int)]
    for result, exact in (column.T @ column, entry**2), (column.dot(column), entry**2), (column.total(), entry):
        assert holds(result, np.array([[exact * length]])) and is_within(result, bits - 13, of=length)


@each_in_floats
def test_a_product_with_the_largest_float(bits):
    left, right = np.array([[np.finfo(float).max, 1e300]]), np.array([[0.3], [0.7]])
    assert holds(enclose(left, bits) @ enclose(right, bits), fractions(left) @ fractions(right))


def test_an_expansion_whose_first_term_is_not_its_largest():
    ball = Expansion(tuple(np.array([[[1.0]], [[-3.0]], [[2.0**-70]]])), np.zeros((1, 1)), 150)
    exact = np.array([[Fraction(1, 2**70) - 2]])
    assert holds(abs(ball), -exact) and holds(ball * ball, exact * exact) and holds(ball @ ball, exact * exact)


@pytest.mark.parametrize("bits", PRECISIONS[1:])
@pytest.mark.parametrize("exponent", [0, -400, 600])
def test_a_certain_rounding_is_right(bits, exponent):
    """The entries are at, or a hair from, points halfway between floats: subnormal, ordinary and past the largest."""
    rng = np.random.default_rng(bits)
    places = rng.choice([-1074, -1074, -1073, -300, 0, 970, 971], 150)
    wholes = np.where(
        places == -1074, rng.choice([0, 1, 2, 2**52 - 1, 2**52], 150), rng.choice([2**52, 2**53 - 1], 150)
    )
    hairs = rng.choice([-1, 0, 1], 150) * powers_of_two(-rng.integers(2, bits, 150))
    exact = (rng.choice([-1, 1], 150) * (fractions(wholes) + Fraction(1, 2) + hairs) * powers_of_two(places))[None]
    floats, is_certain = enclose(exact / Fraction(2) ** exponent, bits).rounded(np.ones((1, 150), dtype=bool), exponent)
    assert floats[is_certain].tolist() == [oracle.rounded(value) for value in exact[is_certain]]
    assert is_certain.sum() > 5


@each_precision
def test_a_rounding_is_certain_only_if_it_is_right_for_the_whole_ball(bits):
    for rng in trials(60):
        (ball, x), exponent = operand(rng, bits, (1, 4)), int(pick(rng, [0, -400, rng.integers(-1100, 1100)]))
        floats, is_certain = ball.rounded(np.ones((1, 4), dtype=bool), exponent)
        assert floats[is_certain].tolist() == [oracle.rounded(each * Fraction(2) ** exponent) for each in x[is_certain]]


@each_in_floats
def test_a_ball_that_has_overflowed_decides_nothing(bits):
    overflowed = enclose(-1e300, bits).scaled(100)
    for ball in overflowed, overflowed.reciprocal(), overflowed @ overflowed, overflowed - overflowed, overflowed * 0:
        assert not mid_and_radius(ball)[2].any() and not ball.rounded(np.array([[True]]))[1].any()
        assert ball.accuracy() == -np.inf and ball.sizes() == np.inf
        assert [end.item() for end in ball.bounds()] == [-np.inf, np.inf]
    with pytest.raises(Undecided):
        enclose(overflowed, 500)


def test_a_reciprocal_or_log_of_a_ball_about_zero_is_unknown():
    about_zero = FloatBall.within(np.array([[1.0]]), 1.0)
    for bits in FLOAT, 72, 150:
        assert not any(mid_and_radius(getattr(enclose(about_zero, bits), f)())[2].any() for f in ("reciprocal", "log"))
    for name in "reciprocal", "log":
        with pytest.raises(Undecided):
            getattr(enclose(about_zero, 500), name)()


@pytest.mark.parametrize("side", [-1, 1])
def test_a_third_term_can_decide_a_rounding(side):
    terms = tuple(np.array([[[1.0]], [[2.0**-53]], [[side * 2.0**-120]]]))
    floats, is_certain = Expansion(terms, np.zeros(()), 150).rounded(np.array([[True]]))
    assert not is_certain or floats == (1 + 2.0**-52 if side > 0 else 1)
