"""Hypotheses that recur, each with its general solution for the checks on matrices."""

import numpy as np

from exactclass.formulas.whitening import mapped_covariance

from ..checks.evaluation import Space
from ..kernel.facts import Fact
from ..kernel.terms import Term, det, equal, greater, inv
from ..writing.page import Hypothesis, Page
from ..writing.printing import TEXT
from .notation import squared_length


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


def whitens(whitening: Term, matrix: Term, name: str | None = None) -> Hypothesis:
    def solution(space: Space) -> None:
        # The equation is linear in Σ, and determinants show that it needs an invertible W.
        space[matrix] = space[inv(whitening) @ inv(whitening).T]
        space.suggest_inverse(space[matrix], space[whitening.T @ whitening])

    name = name or f"{TEXT.term(whitening)} whitens {TEXT.term(matrix)}"
    return Hypothesis(name, equal(mapped_covariance(whitening, matrix), whitening.identity()), solution)


def orthonormal(matrix: Term, name: str | None = None) -> Hypothesis:
    def solution(space: Space) -> None:
        rows, columns = space.size_of(matrix)
        space[matrix] = space.orthogonal(rows)[:, :columns]

    claim = equal(matrix.T @ matrix, matrix.T.identity())
    return Hypothesis(name or f"{TEXT.term(matrix)} is orthogonal", claim, solution)


def has_inverse_root(page: Page, diagonal: Term) -> tuple[Fact, Fact]:
    """Assume what a positive diagonal matrix gives: a symmetric root that undoes it."""

    def solution(space: Space) -> None:
        space[diagonal] = space.positive_diagonal(space.size_of(diagonal)[0])

    root, name = diagonal.inverse_root(), TEXT.term(diagonal)
    undoes = equal(root @ diagonal @ root, diagonal.identity())
    return (
        page.assume(Hypothesis(f"{name} is diagonal and positive, so it has an inverse root", undoes, solution)),
        page.assume(Hypothesis("that root is diagonal too", equal(root.T, root))),
    )


def eigenvector(page: Page, matrix: Term, vector: Term, value: Term) -> tuple[Fact, Fact, Fact]:
    """Assume a unit eigenvector, with a positive eigenvalue."""

    def solution(space: Space) -> None:
        size = space.size_of(matrix)[0]
        # In a basis that starts with the eigenvector, only the first column is bound.
        axes, values = space.orthogonal(size), space.generic(size, size)
        values[1:, 0] *= 0
        space[vector], space[value], space[matrix] = axes[:, :1], values[:1, :1], axes @ values @ axes.T
        space.suggest_inverse(space[matrix], space.tidied(axes @ space.inverse(values) @ axes.T))

    name = TEXT.term(vector)
    return (
        page.assume(Hypothesis(f"{name} is an eigenvector", equal(matrix @ vector, value * vector), solution)),
        page.assume(Hypothesis(f"{name} has length 1", equal(squared_length(vector), 1))),
        page.assume(positive(value)),
    )
