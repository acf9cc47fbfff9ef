"""The usual whitenings do whiten. That the factors they start from exist is a named hypothesis."""

from exactclass.formulas import whitening
from exactclass.formulas.whitening import mapped_covariance

from ..checks.evaluation import Space
from ..kernel.terms import equal, inv, named, symbol
from ..writing.page import Hypothesis, Page, equals, theorem
from .hypotheses import given_by, has_inverse_root, invertible, orthonormal, whitens
from .notation import Λ, Σ, I, L, U, W
from .whitening import whitening_gives_inverse


@theorem("PCA and symmetric whitening")
def spectral_whitenings(page: Page) -> None:
    """Both Λ^(−1/2)Uᵀ and the symmetric matrix Σ^(−1/2) whiten."""
    is_orthogonal, (undoes, is_diagonal) = page.assume(orthonormal(U)), has_inverse_root(page, Λ)
    decomposes = page.assume(given_by("the spectral theorem", Σ, U @ Λ @ U.T))
    P, Z, root = (
        named("P", whitening.pca_whitening(U, Λ)),
        named("Z", whitening.zca_whitening(U, Λ)),
        Λ.inverse_root(),
    )
    page.state(equal(mapped_covariance(P, Σ), I))
    page.state(equal(mapped_covariance(Z, Σ), I))
    page.state(equal(Z.T, Z))
    page.state(equal(Z @ Z, inv(Σ)))

    pca = page.chain(
        P @ Σ @ P.T,
        equals(root @ (U.T @ U) @ Λ @ (U.T @ U) @ root, "write out P and Σ", decomposes, is_diagonal),
        equals(root @ Λ @ root, "U is orthogonal", is_orthogonal),
        equals(I, "each eigenvalue is divided by its root twice", undoes),
    )
    _, commutes = page.axiom("one_sided_inverse", U.T, U, is_orthogonal)
    zca = page.chain(
        Z @ Σ @ Z.T,
        equals(U @ (P @ Σ @ P.T) @ U.T, "Z is P turned back by U"),
        equals(U @ U.T, "P whitens", pca),
        equals(I, "U is square and orthogonal", commutes),
    )
    is_symmetric = page.chain(
        Z.T, equals(U @ root.T @ U.T, "transpose the product"), equals(Z, "the root is diagonal", is_diagonal)
    )
    *_, is_inverse = page.recall(whitening_gives_inverse, zca, W=Z)
    page.chain(Z @ Z, equals(Z.T @ Z, "Z is symmetric", is_symmetric), equals(inv(Σ), "and whitens", is_inverse))


@theorem("Whitening by elimination")
def elimination_whitens(page: Page) -> None:
    """Any T that makes TΣTᵀ diagonal whitens once its rows are scaled: the result C is L⁻¹ for an L with LLᵀ = Σ."""
    T, D = symbol("T", "p", "p"), symbol("D", "p", "p")

    def solution(space: Space) -> None:
        space[Σ] = space[inv(T) @ D @ inv(T).T]

    undoes, is_diagonal = has_inverse_root(page, D)
    eliminates = page.assume(Hypothesis("T makes Σ diagonal", equal(mapped_covariance(T, Σ), D), solution))
    C, root = named("C", whitening.cholesky_whitening(T, D)), D.inverse_root()
    page.state(equal(mapped_covariance(C, Σ), I))
    page.state(equal(inv(C) @ inv(C).T, Σ))

    is_white = page.chain(
        C @ Σ @ C.T,
        equals(root @ (T @ Σ @ T.T) @ root, "write out C", is_diagonal),
        equals(root @ D @ root, "T makes Σ diagonal", eliminates),
        equals(I, "each pivot is divided by its root twice", undoes),
    )
    _, cancels, *_ = page.recall(whitening_gives_inverse, is_white, W=C)
    page.chain(
        inv(C) @ inv(C).T,
        equals(inv(C) @ (C @ Σ @ C.T) @ inv(C).T, "insert I = CΣCᵀ", is_white),
        equals(Σ, "C cancels on both sides", cancels),
    )


@theorem("Cholesky whitenings")
def cholesky_whitenings(page: Page) -> None:
    """If LLᵀ is the covariance then L⁻¹ whitens. If LLᵀ is its inverse then Lᵀ does."""

    def from_precision(space: Space) -> None:
        space[Σ] = space[inv(L).T @ inv(L)]

    is_invertible = page.assume(invertible(L))
    of_covariance = page.state_if(given_by("L is a factor of Σ", Σ, L @ L.T), equal(mapped_covariance(inv(L), Σ), I))
    precision = Hypothesis("L is a factor of the inverse of Σ", equal(L @ L.T @ Σ, I), from_precision)
    of_precision = page.state_if(precision, equal(mapped_covariance(L.T, Σ), I))

    _, cancels = page.axiom("one_sided_inverse", L, inv(L), is_invertible)
    page.chain(
        inv(L) @ Σ @ inv(L).T,
        equals(inv(L) @ L @ (inv(L) @ L).T, "write out Σ", of_covariance),
        equals(I, "L cancels", cancels),
    )
    _, commutes = page.axiom("one_sided_inverse", L, L.T @ Σ, of_precision)
    page.chain(L.T @ Σ @ L, equals(I, "LᵀΣ is a right inverse of L, and so a left one", commutes))


@theorem("Standardise, then whiten")
def standardised_whitenings(page: Page) -> None:
    """A whitening of the correlation matrix, applied after standardising, whitens the covariance."""
    V = symbol("V", "p", "p")
    R, S = named("R", whitening.correlation(Σ, V)), named("S", whitening.standardised_whitening(W, V))

    def solution(space: Space) -> None:
        space[V] = space.positive_diagonal(space.sizes["p"])
        undone = inv(V.inverse_root()) @ inv(W)
        space[Σ] = space[undone @ undone.T]

    is_white = page.assume(Hypothesis("W whitens the correlation matrix", whitens(W, R).claim, solution))
    page.state(equal(mapped_covariance(S, Σ), I))

    page.chain(
        S @ Σ @ S.T,
        equals(W @ (V.inverse_root() @ Σ @ V.inverse_root().T) @ W.T, "write out S"),
        equals(I, "the bracket is R, which W whitens", is_white),
    )


@theorem("Fisher's coordinates")
def fisher_coordinates(page: Page) -> None:
    """The principal axes of the whitened between-class scatter B whiten Σ and make B diagonal."""
    B, V = symbol("B", "p", "p"), named("V", W.T @ U)

    def solution(space: Space) -> None:
        space[Λ] = space.positive_diagonal(space.sizes["p"])
        space[B] = space[mapped_covariance(inv(W) @ U, Λ)]

    is_white, is_orthogonal = page.assume(whitens(W, Σ)), page.assume(orthonormal(U))
    spectral = equal(mapped_covariance(W, B), U @ Λ @ U.T)
    decomposes = page.assume(Hypothesis("the spectral theorem, with Λ diagonal", spectral, solution))
    page.state(equal(mapped_covariance(V.T, Σ), I))
    page.state(equal(mapped_covariance(V.T, B), Λ))

    page.chain(
        V.T @ Σ @ V,
        equals(U.T @ (W @ Σ @ W.T) @ U, "write out V"),
        equals(I, "W whitens Σ, and U is orthogonal", is_white, is_orthogonal),
    )
    page.chain(
        V.T @ B @ V,
        equals(U.T @ U @ Λ @ (U.T @ U), "write out V, and decompose WBWᵀ", decomposes),
        equals(Λ, "U is orthogonal", is_orthogonal),
    )
