"""What stands in for the inverse of a singular covariance."""

from exactclass.formulas import singular
from exactclass.formulas.protocol import log
from exactclass.formulas.whitening import mapped_covariance

from ..checks.evaluation import Space
from ..kernel.facts import Fact
from ..kernel.terms import Term, at_least, det, equal, greater, identity, inv, named, symbol
from ..writing.page import Hypothesis, Page, equals, exceeds, theorem
from .hypotheses import given_by, invertible, nonzero, orthonormal, positive, positive_determinant
from .notation import Σ, I, squared_length, v

D = symbol("D", "p", "N")


def _semidefinite(page: Page, amount: Term) -> list[Fact]:
    return [
        page.assume(given_by("Σ is semidefinite, as a scatter is", Σ, D @ D.T)),
        page.assume(positive(amount)),
        page.assume(Hypothesis(f"{amount.label} is at most 1", at_least(1, amount))),
        page.assume(nonzero(v)),
    ]


@theorem("Shrinkage makes a covariance definite")
def shrinkage_is_definite(page: Page) -> None:
    """Any shrinkage gives every direction some variance, if any direction had some."""
    a = symbol("a")
    facts = [*_semidefinite(page, a), page.assume(positive(Σ.trace(), "some feature varies"))]
    variance = v.T @ singular.shrunk(Σ, a) @ v
    parts = (1 - a) * squared_length(D.T @ v) + a * (Σ.trace() / Σ.dimension()) * squared_length(v)
    page.state(greater(variance, 0), evidently=parts)

    page.chain(
        variance,
        equals(parts, "multiply out, with Σ = DDᵀ", *facts),
        exceeds(0, "the first part is not negative, and the second is positive", *facts),
    )


@theorem("A ridge makes a covariance definite")
def ridge_is_definite(page: Page) -> None:
    """Any ridge gives every direction some variance."""
    r = symbol("r")
    facts, variance = _semidefinite(page, r), v.T @ singular.ridged(Σ, r) @ v
    parts = (1 - r) * squared_length(D.T @ v) + r * squared_length(v)
    page.state(greater(variance, 0), evidently=parts)

    page.chain(variance, equals(parts, "multiply out, with Σ = DDᵀ", *facts), exceeds(0, "as v is not 0", *facts))


U, B, Λ, M = symbol("U", "p", "r"), symbol("B", "p", "r"), symbol("Λ", "r", "r"), symbol("M", "r", "r")
R = named("R", mapped_covariance(B.T, Σ))


def _of_rank_r(page: Page) -> list[Fact]:
    def eigenvalues(space: Space) -> None:
        space[Λ] = space.positive_diagonal(space.sizes["r"])

    return [
        page.assume(orthonormal(U, "the r columns of U are orthonormal")),
        page.assume(Hypothesis("Λ holds the eigenvalues that are not 0", invertible(Λ).claim, eigenvalues)),
        page.assume(given_by("the spectral theorem", Σ, U @ Λ @ U.T)),
        page.assume(invertible(M)),
        page.assume(given_by("B is any basis of the range of Σ", B, U @ M)),
    ]


@theorem("The pseudo-inverse")
def pseudo_inverse(page: Page) -> None:
    """Solving within any basis of the range inverts the eigenvalues that are not 0, and leaves the rest."""
    facts = _of_rank_r(page)
    pseudo = named("Σ⁺", singular.pseudo_solve(B, R, I))
    page.state(equal(pseudo, U @ inv(Λ) @ U.T))
    page.state(equal(Σ @ pseudo, U @ U.T))

    restricted = page.chain(R, equals(M.T @ Λ @ M, "write out B and Σ; UᵀU is I", *facts))
    _, cancels = page.axiom("one_sided_inverse", M, inv(M), *facts)
    inverse = inv(M) @ inv(Λ) @ inv(M).T
    undoes = page.chain(M.T @ Λ @ M @ inverse, equals(identity("r"), "M and Λ cancel", cancels, *facts))
    is_inverse, _ = page.axiom("one_sided_inverse", R, inverse, restricted, undoes)
    spectral = page.chain(
        pseudo,
        equals(U @ M @ inverse @ (U @ M).T, "so that is the inverse of R", is_inverse, facts[-1]),
        equals(U @ inv(Λ) @ U.T, "M cancels, so the choice of basis does not matter", *facts),
    )
    page.chain(
        Σ @ pseudo,
        equals(U @ Λ @ U.T @ U @ inv(Λ) @ U.T, "write out both", spectral, facts[2]),
        equals(U @ U.T, "which projects on the range", *facts[:2]),
    )


@theorem("The pseudo-determinant")
def pseudo_determinant(page: Page) -> None:
    """In any basis of the range, det(BᵀΣB)/det(BᵀB) is the product of the eigenvalues that are not 0."""
    facts, G = _of_rank_r(page), named("G", B.T @ B)
    signs = page.assume(positive_determinant(G)), page.assume(positive_determinant(Λ))
    page.state(equal(singular.log_pseudo_determinant(R, G), log(det(Λ))))

    products = [page.axiom("determinant", *pair)[0] for pair in ((M.T @ Λ, M), (M.T, Λ), (M.T, M))]
    splits = page.chain(
        det(R),
        equals(det(M.T @ Λ @ M), "write out B and Σ; UᵀU is I", *facts),
        equals(det(M.T @ M) * det(Λ), "the determinant of a product", *products),
        equals(det(G) * det(Λ), "G is MᵀM", *facts),
    )
    _, log_of_product = page.axiom("positive_pair", det(G), det(Λ), *signs)
    page.chain(log(det(R)) - log(det(G)), equals(log(det(Λ)), "take logs", splits, log_of_product))
