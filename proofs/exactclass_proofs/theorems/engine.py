"""The identities that the engine relies on. Its error bounds are in `bounds`.

It also relies on theorems elsewhere: decisions are unchanged by an affine map, which allows it to
centre and scale; and the posterior and the pseudo-inverse may be written as `formulas` has them.
"""

from exactclass.formulas import estimation, whitening
from exactclass.formulas.distances import expanded_square, minimum_distance_score, squared_euclidean
from exactclass.formulas.protocol import log, solve
from exactclass.formulas.whitening import mapped_covariance

from ..kernel.terms import Term, det, equal, inv, named, symbol
from ..writing.page import Page, equals, theorem
from .hypotheses import are_class_means, invertible, positive_determinant
from .notation import Σ, A, I, M, W, X, Z, lda_score, squared_length, x, y, μ, π_k


def excess() -> Term:
    return named("E", whitening.excess(W, Σ))


@theorem("Solving through a rough whitening")
def solve_through_rough_whitening(page: Page) -> None:
    """Any W that makes I + E invertible will do: Σ⁻¹ = Wᵀ(I + E)⁻¹W."""
    E = excess()
    is_invertible = page.assume(invertible(I + E))
    page.state(equal(W.T @ solve(I + E, W), inv(Σ)))

    _, commutes = page.axiom("one_sided_inverse", W, Σ @ W.T @ inv(I + E), is_invertible)
    undoes = page.chain(
        Σ @ (W.T @ inv(I + E) @ W),
        equals(I, "ΣWᵀ(I + E)⁻¹ is a right inverse of W, and so a left one", commutes),
    )
    is_inverse, _ = page.axiom("one_sided_inverse", Σ, W.T @ inv(I + E) @ W, undoes)
    page.chain(W.T @ inv(I + E) @ W, equals(inv(Σ), "by the line above", is_inverse))


@theorem("The determinant through a rough whitening")
def determinant_through_rough_whitening(page: Page) -> None:
    """The log determinant of Σ is that of I + E, less twice that of W."""
    E, signs = excess(), (page.assume(positive_determinant(Σ)), page.assume(positive_determinant(W)))
    page.state(equal(log(det(Σ)), log(det(I + E)) - 2 * log(det(W))))

    products = page.axiom("determinant", W @ Σ, W.T) + page.axiom("determinant", W, Σ)
    splits = page.chain(det(I + E), equals(det(W) * det(W) * det(Σ), "the determinant of WΣWᵀ", *products))
    logs = [page.axiom("positive_pair", *pair, *signs)[1] for pair in ((det(W), det(W)), (det(W) * det(W), det(Σ)))]
    page.chain(log(det(Σ)), equals(log(det(I + E)) - 2 * log(det(W)), "take logs", splits, *logs))


@theorem("Scatter from sums and products")
def scatter_from_moments(page: Page) -> None:
    """The scatter within the classes follows from the products of the samples, and each class's sum and mean."""
    are_means = page.assume(are_class_means())
    from_moments = estimation.scatter_from_moments(X @ X.T, X @ Z, M)
    page.state(equal(estimation.scatter(X, M @ Z.T), from_moments))

    page.chain(
        estimation.scatter(X, M @ Z.T),
        equals(X @ X.T - M @ (X @ Z).T - (X @ Z - M @ Z.T @ Z) @ M.T, "multiply out"),
        equals(from_moments, "a class's size times its mean is its sum", are_means),
    )


@theorem("Nearest by one product")
def nearest_by_one_product(page: Page) -> None:
    """Up to a term of the query alone, Euclidean distance is linear in the query, as an LDA score is."""
    shared = squared_length(x)
    expanded = expanded_square(shared, x.T @ y, squared_length(y))
    linear = lda_score(x, μ, I, π_k) - log(π_k)
    page.state(equal(squared_euclidean(x, y), expanded))
    page.state(equal(minimum_distance_score(squared_euclidean(x, μ)), linear - shared / 2))

    page.chain(squared_length(x - y), equals(expanded, "multiply out"))
    is_own_inverse, _ = page.axiom("one_sided_inverse", I, I)
    page.chain(
        -squared_length(x - μ) / 2,
        equals(μ.T @ x - squared_length(μ) / 2 - shared / 2, "multiply out"),
        equals(linear - shared / 2, "I is its own inverse", is_own_inverse),
    )


@theorem("Any inverse from a definite one")
def inverse_through_gram_matrix(page: Page) -> None:
    """A square matrix is inverted through the symmetric matrix AAᵀ."""
    is_invertible = page.assume(invertible(A @ A.T))
    page.state(equal(inv(A), A.T @ solve(A @ A.T, I)))

    is_inverse, _ = page.axiom("one_sided_inverse", A, A.T @ inv(A @ A.T), is_invertible)
    page.chain(inv(A), equals(A.T @ inv(A @ A.T), "A times this is I", is_inverse))


@theorem("Newton's steps square the error")
def newton_steps(page: Page) -> None:
    """The steps that refine a Cholesky whitening and an orthogonal matrix leave no first-order error.

    For the whitening, that takes a Θ which adds up to E with its own transpose.
    """
    Θ, E, F = symbol("Θ", "p", "p"), excess(), named("F", A.T @ A - I)
    improved, second_order = named("A_new", A - A @ F / 2), whitening.second_order_excess(E, Θ)
    page.state(equal(whitening.excess((I - Θ) @ W, Σ), E - Θ - Θ.T + second_order))
    page.state(equal(improved.T @ improved, I + F @ F @ (F - 3 * I) / 4))

    page.chain(
        whitening.excess((I - Θ) @ W, Σ),
        equals(mapped_covariance(I - Θ, I + E) - I, "WΣWᵀ is I + E"),
        equals(E - Θ - Θ.T + second_order, "multiply out"),
    )
    page.chain(
        improved.T @ improved,
        equals((I - F / 2) @ (I + F) @ (I - F / 2), "AᵀA is I + F"),
        equals((I - F + F @ F / 4) @ (I + F), "polynomials in F commute"),
        equals(I + F @ F @ (F - 3 * I) / 4, "multiply out"),
    )
