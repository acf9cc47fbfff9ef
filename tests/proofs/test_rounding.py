"""The symbols for floats hold what real floats compute, and no false inequality is proved."""

import operator
from fractions import Fraction
from math import prod

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from exactclass_proofs.kernel.terms import ProofError
from exactclass_proofs.rounding import unknowns
from exactclass_proofs.rounding.lemmas import FLOAT32
from exactclass_proofs.rounding.reals import ONE, Real, Variable, variable
from exactclass_proofs.rounding.signed import Block, Signed
from exactclass_proofs.rounding.sizes import Count, Size

positive = st.one_of(st.floats(0.1, 10), st.floats(5e-324, 1e-300), st.floats(1e-170, 1e-150))
OPERATIONS = [operator.add, operator.mul, lambda x, y: x / (y + 1.0), lambda x, y: x * 0.25]


def at(real, values):
    def evaluated(terms):
        return sum(coefficient * prod(values[each] for each in monomial) for monomial, coefficient in terms)

    return Fraction(evaluated(real.numerator.items())) / prod(map(evaluated, real.factors.elements()))


@given(st.lists(positive, min_size=4, max_size=4), st.lists(st.sampled_from(OPERATIONS), min_size=3, max_size=3))
@example([1e-200] * 4, [operator.mul] * 3)
def test_a_size_holds_the_float(floats, operations):
    def computed(a, b, c, d):
        return operations[0](operations[1](a, b), operations[2](c, d))

    values = {Variable(): Fraction(each) for each in floats}
    found = computed(*map(Size, values))
    assert at(found.least, values) <= computed(*floats) <= at(found.most(), values)


@given(positive, positive, positive, st.sampled_from([1, -1]))
def test_the_error_of_a_midpoint_is_within_its_bound(a, b, c, sign):
    x, y, z = (Signed(Real.of(each)) for each in (a, sign * b, c))
    exact, computed = Fraction(a) * Fraction(sign * b) - Fraction(c), a * (sign * b) - c
    for found, result in (x * y - z, computed), ((x * y - z).astype(FLOAT32.dtype), float(FLOAT32.dtype(computed))):
        assert abs(Fraction(result) - exact) <= at(unknowns.size_bound(found.value - exact), {})


@given(st.lists(st.integers(-9, 9), min_size=6, max_size=6), st.integers(0, 3), st.integers(0, 40))
def test_a_polynomial_that_passes_is_not_negative_in_the_range(c, low, shift):
    x, y = Variable(low, low + 2), Variable(low)
    a, b = Real.of(x), Real.of(y)
    ratio = (c[0] * a * a + c[1] * a * b + c[2] * b * b + c[3] * a + c[4] * b + c[5] + shift) / (a + 1)
    points = [{x: low + Fraction(i, 4), y: low + j} for i in range(9) for j in (0, Fraction(1, 3), 1, 5, 10**6)]
    assert not ratio.is_never_negative() or all(at(ratio, each) >= 0 for each in points)


def test_the_ends_of_a_range_are_in_it():
    x = variable(1, 3)
    assert (x - 1).is_never_negative() and (3 - x).is_never_negative() and (4 - x).is_positive()
    assert not any(each.is_positive() for each in (x - 1, 3 - x)) and not (2.99 - x).is_never_negative()
    with pytest.raises(ProofError, match="divisor may be 0"):
        1 / (3 - x)


def test_an_unknown_is_taken_at_its_worst():
    error, rough = unknowns.of_size(lambda: ONE), unknowns.between(ONE, lambda: 2 * ONE)
    assert all(map(unknowns.is_never_negative, [1 + error, rough + error, 2 - rough, 4 - rough * rough]))
    assert not any(
        map(unknowns.is_never_negative, [error, 0.99 - error, rough - 1.01, 1.99 - rough, rough * error + 1])
    )
    assert not error.is_never_negative()


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: unknowns.is_never_negative(unknowns.of_size(lambda: -ONE) - 1), "size may be negative"),
        (lambda: FLOAT32.gamma(Real.of(2**25)), "too many terms"),
        (lambda: Count(2**52) * 2 + 1, "too large to be exact"),
        (lambda: abs(Signed.unknown(ONE, FLOAT32)), "only in float64"),
        (lambda: Block.unknown(ONE, shape=(Count(9), 1)) + Size(1), "each entry of a vector"),
    ],
)
def test_no_symbol_is_made_outside_its_lemma(attempt, words):
    with pytest.raises(ProofError, match=words):
        attempt()


def test_a_python_float_takes_the_type_of_an_array_as_in_numpy():
    singles, exact = np.zeros(1, np.float32), Signed(Real.of(0), precision=FLOAT32)
    for number, symbol in (0.1, Size(0.1).as_array(False)), (0.1, 0.1), (np.array([0.1]), Size(0.1)):
        computed, found = singles - number, exact - symbol
        assert found.precision.dtype == computed.dtype
        assert abs(Fraction(computed.item()) + Fraction(0.1)) <= at(unknowns.size_bound(found.value + 0.1), {})
    weak = Count(3) * 0.1
    assert not weak.is_array and (weak * Size(1)).is_array and weak.sqrt().is_array


def test_an_operator_in_place_keeps_the_type_and_spares_the_operands():
    operand = Signed.unknown(ONE, FLOAT32)
    total = other_name = operand + operand
    total += Signed.unknown(ONE)
    assert total.precision is FLOAT32
    with pytest.raises(ProofError, match="has overwritten"):
        other_name + operand
    with pytest.raises(ProofError, match="overwrites an operand"):
        operand += total


@given(st.lists(positive, min_size=3, max_size=3))
@example([5e-324] * 3)
def test_a_raised_sum_is_at_least_the_exact_one_through_underflow(floats):
    values, factor = {Variable(): Fraction(each) for each in floats}, 1 + 2.0**-50
    found = sum(map(Size, values), Size(0)) * factor
    assert at(found.also_least, values) == sum(values.values()) <= sum(floats) * factor
    assert (sum(map(Size, values), Size(0)) * (1 + 2.0**-52)).also_least is None


def test_what_the_symbols_cannot_follow_is_refused():
    x, y = variable(), variable()
    assert unknowns.is_never_negative(x * x + y * y - 2 * x * y, [(ONE, x - y)])
    with pytest.raises(ProofError, match="not a square"):
        unknowns.is_never_negative(-x * x, [(-ONE, x)])
    with pytest.raises(ProofError, match="either way"):
        bool(Size(x) < Size(y))
    total = Size(x, shape=(Count(variable(1, 9)), 1)).sum(axis=-2, keepdims=True)
    with pytest.raises(ProofError, match="two sums"):
        unknowns.is_never_negative((total * total).value)
