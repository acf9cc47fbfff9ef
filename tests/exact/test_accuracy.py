"""The accuracy that the exact helpers state."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactclass as ec
from exactclass.engine.gaussian import spectrum
from exactclass.exact import elementary, rank
from exactclass.exact.diagonal import Diagonal
from exactclass.exact.rational import Rational
from tests.oracle import fractions

numbers = st.builds(lambda a, e: a * Fraction(2) ** e, st.fractions().filter(bool), st.integers(-300, 300))


@pytest.mark.parametrize("size", [1, 2, 5, 8])
@pytest.mark.parametrize("digits", [0, 3, 40, 200])
def test_the_bound_on_eigenvectors(size, digits):
    rng = np.random.default_rng(size)
    root = fractions(rng.normal(size=(size, size))) * [10 ** (digits * j // size) for j in range(size)]
    found = spectrum.spectrum(Rational.of(root @ root.T))
    U, values = found.vectors.fractions(), found.values.entries.fractions()[:, 0]
    assert (np.diff(values) <= 0).all() and (np.diag(U) >= 0).all()
    assert ((U.T @ U - np.eye(size, dtype=object)) ** 2).sum() * values[0] / values[-1] <= Fraction(1, 4**90)
    assert ((U.T @ root @ root.T @ U - np.diag(values)) ** 2 / np.outer(values, values)).sum() <= Fraction(1, 4**80)


def test_eigenvectors_past_their_limits_are_refused():
    assert ec.whitening_matrix(np.diag([1e275, 1e-275]))[0, 1] == 0
    with pytest.raises(ec.LimitError, match="condition numbers"):
        ec.whitening_matrix(np.diag([1e295, 1e-295]))
    with pytest.raises(ec.LimitError, match="1024 features"):
        spectrum.spectrum(Rational(np.zeros((1025, 1), dtype=object)))


@given(numbers, st.integers(0, 400))
def test_rounded_rationals(number, bits):
    exact = Rational.of(number)
    assert Fraction(1, 2) < abs(number) / Fraction(2) ** exact.exponents().item() < 2
    assert exact.truncated(bits).item() * 2**bits == (number * 2**bits + Fraction(1, 2)) // 1
    root = Diagonal(abs(exact)).inverse_root().entries.item()
    assert abs(root * root * abs(number) - 1) < Fraction(2, 2**190)


@pytest.mark.parametrize("bits", [0, 1, 53, 1000, 16384])
def test_decimal_has_digits_to_spare(bits):
    assert 10 < Fraction(10 ** (elementary._context(bits).prec - 1), 2**bits) < 10**4


@given(st.integers(-1448, 1448), st.integers(1, 1448))
def test_small_fractions_are_recovered_from_their_residues(top, bottom):
    prime = 2**22 - 3
    assert rank._small_fraction(top * pow(bottom, -1, prime) % prime, prime) == Fraction(top, bottom)


def test_sums_of_columns_are_found_without_an_exact_solve(monkeypatch):
    monkeypatch.delattr(rank, "Eliminated")
    a, b, c = fractions(np.random.default_rng(0).normal(size=(3, 6)))
    rows = np.array([0 * a, a, b, a / 3 - 5 * b, c, 2 * c])
    assert np.flatnonzero(rank.independent_columns(Rational.of(rows @ rows.T), 6)).tolist() == [1, 2, 4]


@pytest.mark.parametrize("whole", [-64, -9, -2, -1, 0, 1, 2, 5, 30, 700])
def test_logs_and_exponentials_ask_for_the_bits_that_their_bounds_need(whole, monkeypatch):
    asked, context = [], elementary._context
    monkeypatch.setattr(elementary, "_context", lambda bits: asked.append(bits) or context(bits))
    elementary.fixed_exp(whole << 64, 64)
    elementary.fixed_log.__wrapped__(*(Fraction(2) ** whole).as_integer_ratio(), 64)
    of_size, of_result = len(f"{abs(whole) + 2:b}"), (whole + 1) * (2 if whole >= 0 else 1)
    assert asked == [64 + of_result + of_size, 64 + of_size]
