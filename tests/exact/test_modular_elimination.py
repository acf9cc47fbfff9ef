"""Solves and determinants modulo primes, against FLINT."""

import random
from fractions import Fraction
from math import prod

import numpy as np
import pytest
from flint import fmpz

import exactclass as ec
from exactclass.exact import residues
from exactclass.exact.elimination import Eliminated, Indefinite
from exactclass.exact.multimodular import Multimodular
from exactclass.exact.rational import Rational
from tests import oracle

PRIMES = residues.primes().astype(int).tolist()


def integers(seed, shape, bits):
    rng = random.Random(seed)
    return np.array([rng.randint(-(2**bits), 2**bits) for _ in range(prod(shape))], dtype=object).reshape(shape)


def solved(matrix, columns):
    return oracle.from_flint(oracle.to_flint(matrix).solve(oracle.to_flint(columns)))


def determinant(matrix):
    return oracle.from_flint(oracle.to_flint(matrix).det())


def test_the_primes():
    assert PRIMES[:300] == [n for n in range(2**22, PRIMES[299] - 1, -1) if fmpz(n).is_prime()]
    # There are 295,947 primes below 2^22, and 155,611 below 2^21 (OEIS A007053).
    assert len(PRIMES) == 295_947 - 155_611


@pytest.mark.parametrize("prime", [PRIMES[0], PRIMES[-1]])
def test_residues_of_the_largest_sums(prime):
    top = (2**53 - 2**22) // prime - 1
    values = [sign * (q * prime + r) for sign in (1, -1) for q in range(top - 200, top) for r in (0, prime // 2)]
    values += [value + 1 for value in values]
    found = residues.reduced(np.array(values, dtype=float), np.array(float(prime))).astype(int).tolist()
    assert all((value - each) % prime == 0 and abs(each) < 2**21 for value, each in zip(values, found, strict=True))
    assert residues.MOST_TERMS * (2**21 - 1) ** 2 + 2**21 < 2**53 - 2**22


@pytest.mark.parametrize("count", [1, 2, 40, 600])
def test_integers_come_back_from_their_residues(count):
    half = prod(PRIMES[:count]) // 2
    values = [0, 1, -1, half, -half, half // 3]
    remainders = np.array([[value % prime for value in values] for prime in PRIMES[:count]], dtype=float)
    moduli = residues.primes()[:count]
    assert residues.combined(residues.reduced(remainders, moduli[:, None]), moduli).tolist() == values


@pytest.mark.parametrize(("size", "bits", "count"), [(17, 30, 2), (18, 1, 1), (19, 300, 3), (33, 60, 40), (70, 8, 2)])
def test_against_flint(size, bits, count):
    scales = oracle.fractions(2.0 ** np.random.default_rng(size).integers(-90, 90, size))
    rows = integers(size, (size + 3, size), bits)
    matrix, columns = rows.T @ rows * np.outer(scales, scales) / 7, integers(1, (size, count), 200) * Fraction(1, 3)
    eliminated, solution = Eliminated(Rational.of(matrix)), solved(matrix, columns)
    ours = eliminated.solve(Rational.of(columns))
    assert (ours.fractions() == solution).all()
    assert eliminated.determinant() == Eliminated(Rational.of(matrix)).determinant() == determinant(matrix)


@pytest.mark.parametrize("size", [1, 2, 7])
@pytest.mark.parametrize("bits", range(1, 44, 3))
def test_results_as_large_as_their_bound_allows(size, bits):
    matrix = np.eye(size, dtype=object) * (2**bits - 1)
    columns = np.full((size, 1), 1 - 2 ** (3 * bits), dtype=object)
    expected = (2**bits - 1) ** (size - 1) * columns
    assert (Multimodular(matrix).adjugate_times(columns) == expected).all()


@pytest.mark.parametrize("place", [0, 9, 19])
def test_primes_that_divide_a_leading_minor(place):
    lower = np.tril(integers(place, (20, 20), 3), -1) + np.eye(20, dtype=object)
    pivots = np.ones(20, dtype=object)
    pivots[place] = prod(PRIMES[:60])
    matrix, columns = lower * pivots @ lower.T, integers(0, (20, 2), 9)
    eliminated = Eliminated(Rational(matrix))
    assert (eliminated.solve(Rational(columns)).fractions() == solved(matrix, columns)).all()
    assert eliminated.determinant() == pivots[place]


@pytest.mark.parametrize(
    "matrix",
    [[[-1]], [[1, 2], [2, 1]], [[0, 1], [1, 0]], [[1, 1, 0], [1, 1, 1], [0, 1, 1]], [[1, 2**99], [2**99, 1]]],
)
def test_a_minor_that_is_not_positive(matrix):
    with pytest.raises(Indefinite):
        Multimodular(np.array(matrix, dtype=object)).determinant()


@pytest.mark.parametrize(
    ("size", "bits", "message"), [(10, 300_000, "10 columns"), (20, 60_000, "20 columns"), (700, 160, "3e\\+13")]
)
def test_solves_past_the_limits_are_refused(size, bits, message):
    matrix = Rational(np.eye(size, dtype=object) * 2**bits + 1)
    with pytest.raises(ec.LimitError, match=message):
        Eliminated(matrix).solve(matrix[:, :1])


@pytest.mark.parametrize("model", [ec.LDA, ec.QDA])
def test_a_true_tie_and_its_neighbours(model):
    """The classes mirror each other through the origin."""
    half = np.random.default_rng(0).normal(size=(120, 40)) + 1
    fitted = model().fit(np.vstack([half, -half]), np.repeat([0, 1], 120))
    nudge = oracle.fractions(half).sum(axis=0) / 2**900
    assert fitted.admissible([nudge, 0 * nudge, -nudge]).tolist() == [[True, False], [True, True], [False, True]]
