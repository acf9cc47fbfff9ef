"""Hypotheses that recur, each with a family of solutions for the checks on matrices."""

from collections.abc import Callable
from functools import partial

import numpy as np

from exactclass.formulas.whitening import mapped_covariance

from ..checks.evaluation import Space
from ..kernel.facts import Fact
from ..kernel.terms import Term, det, equal, greater, inv, named, ones, shape
from ..writing.page import Hypothesis, Page
from ..writing.printing import TEXT
from .notation import Λ, M, U, X, Z, squared_length, π_j, π_k


def symmetric(matrix: Term) -> Hypothesis:
    def solution(space: Space) -> None:
        entries = space[matrix]
        space[matrix] = np.where(np.tri(len(entries), dtype=bool), entries, entries.T)

    return Hypothesis(f"{TEXT.term(matrix)} is symmetric", equal(matrix.T, matrix), solution)


def invertible(matrix: Term) -> Hypothesis:
    return Hypothesis(f"{TEXT.term(matrix)} is invertible", equal(matrix @ inv(matrix), matrix.identity()))


def covariance(page: Page, matrix: Term) -> tuple[Fact, Fact]:
    """Assume of a positive definite matrix all that most proofs need."""
    return page.assume(symmetric(matrix)), page.assume(invertible(matrix))


def positive(scalar: Term, name: str | None = None) -> Hypothesis:
    return Hypothesis(name or f"{TEXT.term(scalar)} is positive", greater(scalar, 0))


def nonzero(column: Term) -> Hypothesis:
    return positive(squared_length(column), f"{TEXT.term(column)} is not 0")


def positive_determinant(matrix: Term) -> Hypothesis:
    return positive(det(matrix), f"{TEXT.term(matrix)} has a positive determinant")


def given_by(name: str, symbol: Term, value: Term) -> Hypothesis:
    def solution(space: Space) -> None:
        space[symbol] = space[value]

    return Hypothesis(name, equal(symbol, value), solution)


def equal_priors() -> Hypothesis:
    return given_by("the priors are equal", π_j, π_k)


def whitens(whitening: Term, matrix: Term) -> Hypothesis:
    def solution(space: Space) -> None:
        # The equation is linear in Σ, and determinants show that it needs an invertible W.
        space[matrix] = space[inv(whitening) @ inv(whitening).T]
        space.suggest_inverse(space[matrix], space[whitening.T @ whitening])

    name = f"{TEXT.term(whitening)} whitens {TEXT.term(matrix)}"
    return Hypothesis(name, equal(mapped_covariance(whitening, matrix), whitening.identity()), solution)


def orthonormal(matrix: Term, name: str | None = None) -> Hypothesis:
    def solution(space: Space) -> None:
        rows, columns = space.size_of(matrix)
        space[matrix] = space.orthogonal(rows)[:, :columns]

    claim = equal(matrix.T @ matrix, matrix.T.identity())
    return Hypothesis(name or f"{TEXT.term(matrix)} is orthogonal", claim, solution)


def has_inverse_root(page: Page, diagonal: Term) -> tuple[Fact, Fact]:
    """Assume that the inverse root whitens, and is symmetric. Coq proves both of a positive diagonal matrix."""

    def solution(space: Space) -> None:
        space[diagonal] = space.positive_diagonal(space.size_of(diagonal)[0])

    root, name = diagonal.inverse_root(), TEXT.term(diagonal)
    undoes = equal(root @ diagonal @ root, diagonal.identity())
    return (
        page.assume(Hypothesis(f"the inverse root of {name} undoes it", undoes, solution)),
        page.assume(Hypothesis("that root is symmetric", equal(root.T, root))),
    )


def eigenvector(page: Page, matrix: Term, vector: Term, value: Term) -> tuple[Fact, Fact, Fact]:
    """Assume a unit eigenvector, with a positive eigenvalue."""

    def solution(space: Space) -> None:
        size = space.size_of(matrix)[0]
        # In a basis that starts with the eigenvector, only the first column is bound.
        axes, values = space.identity(size), space.generic(size, size)
        axes[:, 0] = space.orthogonal(size)[:, 0]
        values[1:, 0] *= 0
        back = space.inverse(axes)
        space[vector], space[value], space[matrix] = axes[:, :1], values[:1, :1], axes @ values @ back
        space.suggest_inverse(space[matrix], space.tidied(axes @ space.inverse(values) @ back))

    name = TEXT.term(vector)
    return (
        page.assume(Hypothesis(f"{name} is an eigenvector", equal(matrix @ vector, value * vector), solution)),
        page.assume(has_length_1(vector)),
        page.assume(positive(value)),
    )


def one_class_each(space: Space, memberships: Term = Z) -> None:
    samples, groups = space.size_of(memberships)
    space[memberships] = space.numbers(np.eye(groups, dtype=int)[np.arange(samples) % groups])


def rows_add_up_to_1(memberships: Term) -> Hypothesis:
    solution = partial(one_class_each, memberships=memberships)
    claim = equal(memberships.total_across(), ones(shape(memberships)[0]))
    return Hypothesis(f"each row of {TEXT.term(memberships)} adds up to 1", claim, solution)


def are_class_means() -> Hypothesis:
    def solution(space: Space) -> None:
        one_class_each(space)
        space[M] = space[X @ Z @ inv(Z.T @ Z)]

    name = "in each class, the samples' means add up to what the samples do"
    return Hypothesis(name, equal(M @ Z.T @ Z, X @ Z), solution)


def has_length_1(vector: Term) -> Hypothesis:
    return Hypothesis(f"{TEXT.term(vector)} has length 1", equal(squared_length(vector), 1))


def coordinate_vector(page: Page, vector: Term, place: int = 0) -> tuple[Fact, Fact]:
    """Assume a column with one 1 among 0s. The checks on matrices put the 1 at this place."""

    def solution(space: Space) -> None:
        space[vector] = space.identity(space.size_of(vector)[0])[:, [place]]

    zero_or_one = Hypothesis(f"each entry of {TEXT.term(vector)} is 0 or 1", equal(vector * vector, vector), solution)
    return page.assume(zero_or_one), page.assume(has_length_1(vector))


def only_scales(page: Page, diagonal: Term, vector: Term) -> tuple[Term, Fact]:
    """Assume of an inverse root what being diagonal gives on a coordinate vector, and name the factor."""
    root = diagonal.inverse_root()
    factor = named("β", vector.T @ root @ vector)
    name = f"the inverse root of {TEXT.term(diagonal)} only scales {TEXT.term(vector)}"
    return factor, page.assume(Hypothesis(name, equal(root @ vector, factor * vector)))


def spectrum(page: Page, matrix: Term, solution: Callable[[Space], None] | None = None) -> list[Fact]:
    """Assume what the spectral theorem gives for a positive definite matrix."""
    name, product = f"U and Λ decompose {TEXT.term(matrix)}", U @ Λ @ U.T
    decomposes = Hypothesis(name, equal(matrix, product), solution) if solution else given_by(name, matrix, product)
    return [page.assume(orthonormal(U)), *has_inverse_root(page, Λ), page.assume(decomposes)]
