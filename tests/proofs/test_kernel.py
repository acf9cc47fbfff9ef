"""The normal form against exact evaluation, the axioms on exact matrices, and what the kernel refuses."""

import dataclasses
import inspect
import random
from contextlib import suppress
from functools import reduce
from itertools import product
from operator import matmul
from unittest.mock import ANY

import numpy as np
import pytest

from exactclass_proofs.checks.numeric import NumericSpace
from exactclass_proofs.kernel.axioms import AXIOMS
from exactclass_proofs.kernel.facts import Fact, assume, axiom, derive, implies
from exactclass_proofs.kernel.normal_form import normal_form
from exactclass_proofs.kernel.terms import (
    Claim,
    ProofError,
    Term,
    at_least,
    det,
    equal,
    greater,
    identity,
    inv,
    lift,
    named,
    ones,
    shape,
    symbol,
)
from exactclass_proofs.writing.search import subterms

A, B, x, y, a, b = (
    symbol("A", "p", "p"),
    symbol("B", "p", "p"),
    symbol("x", "p"),
    symbol("y", "p"),
    symbol("a"),
    symbol("b"),
)


def value_of(polynomial, size, space):
    """Evaluate a normal form from its data alone."""

    def letter_value(letter):
        upright = letter.shape[::-1] if letter.is_transposed else letter.shape
        operands = [symbol(f"argument {i}", *each) for i, (each, _) in enumerate(letter.arguments)]
        values = [value_of(dict(items), each, space) for each, items in letter.arguments]
        value = space._applied(Term(letter.operation, tuple(operands), letter.label, upright), *values)
        return value.T if letter.is_transposed else value

    total = 0 * space[ones(size[0]) @ ones(size[1]).T]
    for (scalars, word), coefficient in polynomial.items():
        for scalar in scalars:
            coefficient *= reduce(matmul, map(letter_value, scalar)).item()
        total = total + coefficient * reduce(matmul, map(letter_value, word), space[identity(size[0])])
    return total


def random_term(rng, rows, columns, depth):
    def part(rows=rows, columns=columns):
        return random_term(rng, rows, columns, depth - 1)

    inner = rng.choice("1pq")
    if depth == 0:
        leaves = [
            symbol(f"{rng.choice('uv')}{rows}{columns}", rows, columns),
            symbol(f"u{columns}{rows}", columns, rows).T,
        ]
        leaves += [identity(rows)] * (rows == columns) + [ones(rows)] * (columns == "1")
        return rng.choice(leaves + [lift(rng.randint(-2, 3))] * (rows == columns == "1"))
    builders = [
        lambda: part() + part(),
        lambda: part() - part(rows, "1"),
        lambda: part("1", columns) + -named("n", part()),
        lambda: part(rows, inner) @ part(inner, columns),
        lambda: part(rows, inner) @ part(inner, columns),
        lambda: part(columns, rows).T,
        lambda: part("1", "1") * part(),
        lambda: part() * part(),
        lambda: part() / part("1", "1"),
        lambda: part() * part(inner, inner).trace(),
        lambda: det(part(inner, inner)) * part(),
        lambda: inv(part(rows, rows)) @ part(),
    ]
    return rng.choice(builders)()


@pytest.mark.parametrize("seed", range(8))
def test_normal_forms_of_random_terms_keep_their_value(seed):
    rng, compared = random.Random(seed), 0
    for trial in range(120):
        term = random_term(rng, rng.choice("1pq"), rng.choice("1pq"), rng.randint(1, 3))
        space = NumericSpace({"1": 1, "p": rng.randint(1, 3), "q": rng.randint(1, 3)}, trial)
        try:
            expected = space[term]
        except ZeroDivisionError:
            continue
        assert (value_of(normal_form(term), shape(term), space) == expected).all()
        compared += 1
    assert compared > 80


def test_short_words_have_one_normal_form_exactly_when_they_are_equal():
    space, rng = NumericSpace({"1": 1, "p": 4}, 0), np.random.default_rng(0)
    for letter in A, B, x, y, a:
        space[letter] = space.numbers(rng.integers(-(10**6), 10**6, space.size_of(letter)).tolist())
    by_form, by_value, letters = {}, {}, [A, A.T, B, x, x.T, y, y.T, a]
    words = letters
    for _ in range(5):
        for term in words:
            form, value = (shape(term), tuple(normal_form(term))), (shape(term), tuple(space[term].flat))
            assert by_form.setdefault(form, value) == value and by_value.setdefault(value, form) == form
        words = [word @ letter for word in words for letter in letters if shape(word)[1] == shape(letter)[0]]
    assert len(by_form) > 1000


def instances(rule):
    """Shapes are tried blindly, so an axiom that forgot to demand a scalar or a square would show."""
    for shapes in product(product("1pq", repeat=2), repeat=len(inspect.signature(rule).parameters)):
        terms = [symbol(f"t{index}", *each) for index, each in enumerate(shapes)]
        with suppress(ProofError):
            yield terms, *rule(*terms)


@pytest.mark.parametrize("name", AXIOMS)
def test_an_axiom_is_built_alike_at_every_shape_so_that_one_lemma_in_coq_serves(name):
    def operations(claims):
        return tuple(
            part.operation for claim in claims for side in (claim.left, claim.right) for part in subterms(side)
        )

    assert len({operations([*premises, *conclusions]) for _, premises, conclusions in instances(AXIOMS[name])}) == 1


@pytest.mark.parametrize("name", AXIOMS)
def test_axioms_hold_on_exact_matrices_of_every_shape_they_accept(name):
    tested = 0
    for terms, premises, conclusions in instances(AXIOMS[name]):
        for seed in range(60):
            space = NumericSpace({"1": 1, "p": 1 + seed % 3, "q": 1 + seed // 3 % 3}, seed)
            if seed % 7 == 0:
                space[terms[seed % 2 * -1]] = 0 * space[terms[seed % 2 * -1]]
            if name == "coordinate_vector" and seed % 2:
                rows = space.size_of(terms[0])[0]
                space[terms[0]] = space.identity(rows)[:, [seed // 9 % rows]]
            try:
                if name == "one_sided_inverse":
                    space[terms[1]] = space[terms[0].T @ inv(terms[0] @ terms[0].T)]
            except ZeroDivisionError:
                continue
            if all(map(space.truth, premises)):
                assert all(map(space.truth, conclusions))
                tested += 1
    assert tested >= 5


def test_the_exponential_of_a_scalar_is_positive():
    assert implies(axiom("exponential", [x, a])[-1].claim, greater(a.exp(), 0))


def test_functions_of_different_sizes_or_arguments_are_different_letters():
    pairs = [
        (identity("p").trace(), identity("q").trace()),
        (det(2 * identity("p")), det(2 * identity("q"))),
        (ones("p").total(), ones("q").total()),
        (inv(A).T, inv(A.T)),
        (inv(x @ x.T) @ x @ x.T, identity("p")),
        (a / a, lift(1)),
        ((a * a).sqrt(), a),
        (a.log(), a.exp()),
        (a / 0, lift(0)),
        (symbol("x", "p").total(), symbol("x", "q").total()),
    ]
    assert all(normal_form(left - right) for left, right in pairs)


HOLE, SCALAR_HOLE = symbol("hole", "p", "p"), symbol("hole")
COMMUTE, POSITIVE, NONNEGATIVE = assume(equal(A @ B, B @ A)), assume(greater(a, 0)), assume(at_least(a, 0))


class EqualToAll(type):
    def __eq__(cls, other):
        return True


def test_a_claim_implies_none_of_another_shape():
    scalar, matrix = equal(a, 0), equal(a * A.identity(), 0)
    assert not implies(scalar, matrix) and not implies(matrix, scalar)


def test_a_certificate_proves_and_remembers_its_grounds():
    fact = derive(equal(A @ A @ B, B @ A @ A), A @ HOLE + HOLE @ A, {HOLE: COMMUTE})
    assert (fact.hypotheses, fact.axioms) == ({COMMUTE.claim}, set())
    _, inverse_is_positive, *_ = axiom("positive_number", [a], [POSITIVE])
    weaker = derive(at_least(1 / a + b, b), lift(0), {}, inverse_is_positive)
    assert (weaker.hypotheses, weaker.axioms) == ({POSITIVE.claim}, {"positive_number"})
    assert derive(at_least(a, a), lift(0), {}).hypotheses == set()


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: derive(equal(A, B), A - B, {}),
        lambda: derive(equal(A, B), HOLE, {HOLE: COMMUTE}),
        lambda: derive(equal(A @ B + A, B @ A), HOLE + A, {HOLE: COMMUTE}),
        lambda: derive(equal(a, 0), SCALAR_HOLE, {SCALAR_HOLE: POSITIVE}),
        lambda: derive(equal(a, 0), SCALAR_HOLE, {SCALAR_HOLE: assume(equal(a * identity("p"), 0))}),
        lambda: derive(equal(a * A.identity(), 0), SCALAR_HOLE, {SCALAR_HOLE: assume(equal(a, 0))}),
        lambda: derive(greater(a, a), lift(0), {}),
        lambda: derive(greater(a, 0), lift(0), {}, NONNEGATIVE),
        lambda: derive(equal(a, 0), lift(0), {}, NONNEGATIVE),
        lambda: derive(at_least(0, a), lift(0), {}, POSITIVE),
        lambda: axiom("positive_number", [a], []),
        lambda: axiom("positive_number", [a], [NONNEGATIVE]),
        lambda: axiom("positive_number", [b], [POSITIVE]),
        lambda: axiom("one_sided_inverse", [a, b], [assume(equal(a * b * A.identity(), A.identity()))]),
        lambda: axiom("one_sided_inverse", [x.T, x], [assume(equal(x.T @ x, 1))]),
        lambda: axiom("positive_number", [a], [type("Forged", (), {"claim": greater(a, 0)})()]),
        lambda: Fact(equal(0, 1), frozenset(), frozenset(), None, object()),
        lambda: Fact(equal(0, 1), frozenset(), frozenset(), None, ANY),
        lambda: axiom("positive_number", [a], [EqualToAll("Forged", (), {"claim": greater(a, 0)})()]),
        lambda: axiom("one_sided_inverse", [A, B], [assume(equal(A @ B - A.identity(), 0))] * 2),
        lambda: greater(x, y),
        lambda: equal(A, x),
        lambda: equal(A, 1),
        lambda: Claim(a, "<", b),
        lambda: x @ y,
        lambda: x + symbol("z", "q"),
        lambda: A * x,
        lambda: a / x,
        lambda: A.dot(x),
        lambda: x.dot(A),
        lambda: det(x),
        lambda: inv(x),
        lambda: Term("identity", dimensions=("p", "q")),
        lambda: Term("ones", dimensions=("p", "q")),
        lambda: Term("negate", [a]),
        lambda: Term("symbol", dimensions=["p", "p"]),
        lambda: a * 0.5,
        lambda: bool(a),
    ],
)
def test_refusals(attempt):
    with pytest.raises(ProofError):
        attempt()


def test_terms_hide_their_shape_and_nothing_can_be_changed():
    assert not hasattr(x, "shape")
    for item, field in (x, "label"), (COMMUTE, "hypotheses"), (COMMUTE.claim, "left"):
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(item, field, None)
