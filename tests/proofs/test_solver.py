"""Symbolic numbers against exact ones, that no path is missed, and that false propositions are rejected."""

import operator
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from exactclass.exact.rational import Rational
from exactclass_proofs.results import checked
from exactclass_proofs.solver.matrices import Symbolic, Unbranched
from exactclass_proofs.solver.paths import on_every_path
from exactclass_proofs.solver.proposition import Proposition
from exactclass_proofs.solver.scalars import all_of, iff, implies, maximum, minimum, unknown

COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]
# Each operation on symbols, and the same on fractions.
OPERATIONS = [(each, each) for each in (operator.add, operator.sub, operator.mul, operator.truediv)]
OPERATIONS += [(minimum, min), (maximum, max), (lambda a, b: abs(a) - b,) * 2]
OPERATIONS += [(lambda a, b, compare=compare: compare(a, b) * a,) * 2 for compare in COMPARISONS]


def pinned(run, name, values):
    """Give symbols that z3 alone knows the values of, so that nothing is worked out before it is asked."""
    symbols = run.reals(name, *np.shape(values))
    run.assume("they have these values", symbols == np.array(values, dtype=object))
    return symbols


@pytest.mark.parametrize("seed", range(4))
def test_z3_is_told_what_fractions_compute(seed):
    def write(run):
        run.use_products()
        rng = random.Random(100 * seed + run.size("trial", range(12)))
        values = [Fraction(rng.choice([-3, -1, 1, 2]), rng.choice([1, 2])) for _ in range(3)]
        pairs = list(zip(pinned(run, "x", values), values, strict=True))
        for _ in range(4):
            (a, exact_a), (b, exact_b) = rng.choice(pairs), rng.choice([*pairs, (Fraction(-2, 3),) * 2])
            on_symbols, on_fractions = rng.choice(OPERATIONS)
            if exact_b:
                pairs.append((on_symbols(a, b), Fraction(on_fractions(exact_a, exact_b))))
        for (symbolic, exact), compare, step in product(pairs[3:], COMPARISONS, [0, 1]):
            run.claim("they compare alike", iff(compare(symbolic, exact + step), compare(0, step)))

    assert on_every_path(write).scope() == "trial = 0 to 11"


@pytest.mark.parametrize(
    "operation",
    [
        lambda M: (M - M[:1]).dot(abs(M)).fractions(),
        lambda M: (M @ M.T / 3).largest().fractions(),
        lambda M: (1 / (M + 5)).total_across().fractions(),
        lambda M: M.zeros() * 1,
        lambda M: M.zeros().any(axis=0) * 1,
        lambda M: (M.bounds()[1] >= M.bounds()[0].max(axis=0)) * 1,
    ],
)
def test_symbolic_matrices_do_as_exact_ones(operation):
    values = [[Fraction(-7, 2), 0, Fraction(3, 2)], [Fraction(-1, 2), 0, 3], [-2, 1, 3]]

    def write(run):
        run.use_products()
        found, expected = operation(Symbolic(pinned(run, "X", values))), operation(Rational.of(values))
        run.claim("they agree", found.shape == expected.shape, np.asarray(found, object).view(Unbranched) == expected)

    assert on_every_path(write).claims


def test_elimination_solves_and_gives_the_determinant():
    def write(run):
        matrix = Symbolic([[2, 1, 0], [1, 3, 1], [4, 1, 2]])
        run.claim("it solves", matrix.solve(Symbolic([[4], [10], [12]])).fractions() == [[1], [2], [3]])
        run.claim("the determinant is 12", matrix.log_det().item() == unknown("log", 12))

    assert on_every_path(write).claims


def test_every_way_to_rank_three_numbers_is_one_path():
    seen = []

    def write(run):
        a, b, c = run.reals("x", 3)
        seen.append(tuple(-1 if x < y else 1 if x > y else 0 for x, y in ((a, b), (b, c), (a, c))))
        run.claim("nothing much", a <= a)

    on_every_path(write)
    possible = {tuple(np.sign([a - b, b - c, a - c])) for a, b, c in product(range(3), repeat=3)}
    assert sorted(seen) == sorted(possible) and len(seen) == 13


def false_at_one_point(run, x, y):
    run.claim("x is not this", x != Fraction(10**20 + 1, 3))


def false_on_one_path(run, x, y):
    run.claim("it is not both", not (x > 0 and y > x))


def false_at_one_size(run, x, y):
    run.claim("p is small", run.size("p", range(1, 5)) != 3)


def false_between_whole_numbers(run, x, y):
    run.claim("there is a gap", implies(x > 0, x >= 1))


def false_of_products(run, x, y):
    run.use_products()
    run.claim("squares keep order", implies(x < y, x * x < y * y))


def false_for_a_negative_divisor(run, x, y):
    run.assume("y is not 0", y != 0)
    run.claim("signs are kept", iff(x / y > 0, x > 0))


def false_of_some_function(run, x, y):
    run.claim("it is one to one", implies(unknown("f", x) == unknown("f", y), x == y))


def divides_by_zero(run, x, y):
    run.claim("it cancels", x / x == 1)


def contradicts_itself(run, x, y):
    run.assume("x is less", x < y)
    run.assume("y is less", y < x)
    run.claim("anything", x == 5)


def contradicts_itself_by_a_product(run, x, y):
    run.assume("a square is negative", x * x < 0)
    run.claim("so it is", x * x < 0)


def claims_nothing_on_one_path(run, x, y):
    if x > 0:
        run.claim("x is positive", x > 0)


def claims_a_number(run, x, y):
    run.claim("one", 1)


def holds_a_float(run, x, y):
    run.claim("halves", x * 0.5 == x / 2)


def asks_something_else_each_time(run, x, y, counter=iter(range(100))):  # noqa: B008
    run.claim("true either way", all_of([bool(x > next(counter)) or True]))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (false_at_one_point, "x[0] = (/ 100000000000000000001.0 3.0)"),
        (false_on_one_path, '"it is not both" is false'),
        (false_at_one_size, "is false at p = 3"),
        (false_between_whole_numbers, "is false"),
        (false_of_products, "is false for"),
        (false_for_a_negative_divisor, "is false"),
        (false_of_some_function, "is false"),
        (divides_by_zero, "ZeroDivisionError() for x[0] = 0"),
        (contradicts_itself, "no witness"),
        (contradicts_itself_by_a_product, "no witness"),
        (claims_nothing_on_one_path, "nothing is claimed"),
        (claims_a_number, "made of truths"),
        (holds_a_float, "TypeError"),
        (asks_something_else_each_time, "did not ask the same"),
    ],
    ids=lambda each: getattr(each, "__name__", ""),
)
def test_a_false_proposition_fails(body, words):
    result = checked(Proposition("False", lambda run: body(run, *run.reals("x", 2))))
    assert result.status == "failed" and words in result.failures[0]


def test_a_symbol_needs_a_meaning():
    result = checked(Proposition("Obscure", lambda run: run.claim("a square", abs(run.reals("ξ", 1)) >= 0)))
    assert result.failures == ["names: ξ is not in the glossary"]
