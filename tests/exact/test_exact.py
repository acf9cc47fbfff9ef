"""Exact products, solves, ranks, signs and roundings, against FLINT."""

import decimal
import random
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from exactclass import LimitError
from exactclass.exact import elementary, signs
from exactclass.exact.closed_forms import exp, log, reciprocal, sign, sqrt
from exactclass.exact.elimination import Eliminated
from exactclass.exact.rank import independent_columns
from exactclass.exact.rational import Rational, integer_product
from exactclass.exact.rounding import nearest_float
from tests import oracle

positive = st.fractions(Fraction(1, 1000), 1000, max_denominator=1000)


def random_integers(seed, shape, bits):
    rng = random.Random(seed)
    return np.array([rng.randint(-(2**bits), 2**bits) for _ in range(np.prod(shape))], dtype=object).reshape(shape)


@pytest.mark.parametrize("bits", [0, 1, 7, 20, 21, 22, 41, 42, 200])
def test_product_by_digits(bits):
    left, right = random_integers(1, (17, 18), bits), random_integers(2, (18, 16), 3 * bits)
    left[0], left[1], right[:, 0] = 2**bits, -(2**bits), 2 ** (3 * bits) - 1
    assert (integer_product(left, right) == left @ right).all()


@given(st.integers(0, 99), st.integers(1, 5), arrays(int, 5, elements=st.integers(-90, 90)))
def test_solve_and_determinant(seed, size, exponents):
    rows = random_integers(seed, (size + 3, size), 20) * oracle.fractions(2.0 ** exponents[:size])
    matrix, columns = rows.T @ rows / 7, random_integers(seed + 1, (size, 1), 30)
    eliminated, theirs = Eliminated(Rational.of(matrix)), oracle.to_flint(matrix)
    for _ in range(size + 1):  # the last goes through the inverse
        solution = eliminated.solve(Rational.of(columns)).fractions()
        assert (solution == oracle.from_flint(theirs.solve(oracle.to_flint(columns)))).all()
    assert exp(eliminated.log_det().values.item()) == oracle.from_flint(theirs.det())


@given(st.integers(0, 999), st.integers(1, 6), st.integers(0, 6), st.sampled_from([0, 1, 3, 60]))
def test_rank(seed, size, rank, bits):
    factor = random_integers(seed, (size, rank), bits) if rank else np.zeros((size, 1), dtype=object)
    matrix = factor @ factor.T
    chosen = independent_columns(Rational(matrix), size)
    assert chosen.sum() == oracle.to_flint(matrix).rank() == oracle.to_flint(matrix[:, chosen]).rank()


@pytest.mark.parametrize("matrix", [[[1, 1], [1, 2**22 - 2]], [[2**22 - 3, 0], [0, 1]]])
def test_rank_survives_a_prime_that_divides_the_determinant(matrix):
    assert independent_columns(Rational.of(np.array(matrix)), 2).all()


@given(positive, st.integers(-3000, 3000), st.fractions(-300, 300), st.sampled_from([8, 64, 500]))
def test_fixed_point_functions(fraction, exponent, argument, bits):
    fraction *= Fraction(2) ** exponent
    whole = int(argument * 2**bits)
    with ctx.workprec(2000), decimal.localcontext(prec=2, rounding=decimal.ROUND_UP, traps=[decimal.Inexact]):
        unit = arb(2) ** bits
        pairs = [
            (elementary.fixed_log(*fraction.as_integer_ratio(), bits), oracle.ball(fraction).log()),
            (elementary.fixed_exp(whole, bits), (whole / unit).exp()),
            (elementary.fixed_pi(bits), arb.pi()),
        ]
        assert all(abs(ours - theirs * unit) < elementary.ERROR for ours, theirs in pairs)


@given(positive, positive)
def test_true_zeros(a, b):
    assert sign(sqrt(a * a * b) + sqrt(b) - sqrt((a + 1) ** 2 * b)) == 0
    assert sign(log(a) + log(b) - log(a * b * 4) + log(Fraction(16)) * Fraction(1, 2)) == 0
    assert sign(exp(a) * sqrt(8 * b) * reciprocal(1 + exp(b)) - sqrt(2 * b) * 2 * reciprocal(exp(-a) + exp(b - a))) == 0


def test_signs_that_floats_cannot_see():
    with ctx.workprec(3000):
        below = Fraction(int((arb(3).log() * 2**2000).floor().unique_fmpz()), 2**2000)
    assert sign(log(Fraction(3)) - below) == 1
    assert sign(log(Fraction(3)) - below - Fraction(1, 2**2000)) == -1
    big = Fraction(10**40)
    assert sign(sqrt(big + 1) + sqrt(big + 3) - 2 * sqrt(big + 2)) == -1  # the root is concave
    assert sign(sqrt(Fraction(8)) - 2 * sqrt(Fraction(2)) + exp(-big) - 3 * exp(-big - 1)) == -1  # e < 3


@given(positive, positive, st.fractions(-760, 720, max_denominator=100))
def test_nearest_float_of_closed_forms(a, b, q):
    ours = [nearest_float(value) for value in (sqrt(a) - sqrt(b), log(a) + q, exp(q) * b)]
    x, y, z = (lambda value=value: oracle.ball(value) for value in (a, b, q))
    assert ours == oracle.nearest(lambda: [x().sqrt() - y().sqrt(), x().log() + z(), z().exp() * y()]).tolist()


@pytest.mark.parametrize(
    ("halfway", "even", "above"),
    [
        (1 + Fraction(1, 2**53), 1.0, 1 + 2.0**-52),
        (1 + Fraction(3, 2**53), 1 + 2.0**-51, 1 + 2.0**-51),
        (Fraction(1, 2**1075), 0.0, 5e-324),
        (Fraction(2**1024 - 2**970), np.inf, np.inf),
    ],
)
def test_halfway_goes_to_even_and_the_least_excess_goes_up(halfway, even, above):
    disguised = (sqrt(Fraction(2)) + sqrt(Fraction(8))) * reciprocal(sqrt(Fraction(18))) * halfway
    assert nearest_float(disguised) == even == -nearest_float(-disguised)
    assert nearest_float(disguised + exp(Fraction(-(10**9)))) == above
    assert nearest_float(disguised - exp(Fraction(-(10**9)))) == np.nextafter(above, 0)


def test_a_disguised_zero_rounds_to_zero_and_a_log_subtracts():
    assert str(nearest_float(sqrt(Fraction(8)) - 2 * sqrt(Fraction(2)))) == "0.0"
    assert nearest_float(1 - log(Fraction(2))) == 0.3068528194400547
    for beyond in lambda: log(Fraction(2)) * 3, lambda: sqrt(sqrt(Fraction(2))), lambda: sqrt(1 + exp(Fraction(1))):
        with pytest.raises((TypeError, LimitError), match="no closed form"):
            beyond()


def test_values_that_agree_past_the_limit_are_refused(monkeypatch):
    monkeypatch.setattr(signs, "MOST_BITS", 256)
    assert sign(exp(Fraction(1, 2**240)) + exp(Fraction(-1, 2**241)) - 2) == 1
    with pytest.raises(LimitError, match="agree to 256 bits"):
        sign(exp(Fraction(1, 2**270)) + exp(Fraction(-1, 2**271)) - 2)
    # Two terms can be compared without digits, if one is at least the other in both its parts.
    hair, e = Fraction(1, 2**900), exp(Fraction(1))
    for larger in e * exp(hair), e * sqrt(1 + hair), e * exp(hair) * sqrt(1 + hair):
        assert (sign(larger - e), sign(e - larger), sign(-larger - e), sign(larger + e)) == (1, -1, -1, 1)
