"""The identity plus a singular covariance, handled through a matrix that is only as large as its rank."""

from exactclass.formulas import low_rank
from exactclass.formulas.protocol import solve
from exactclass.formulas.whitening import mapped_covariance

from ..kernel.terms import det, equal, inv, named, symbol
from ..writing.page import Page, equals, theorem
from .hypotheses import invertible
from .notation import I

L_r = symbol("L_r", "p", "r")
Σ_r, C_r = named("Σ_r", I + L_r @ L_r.T), named("C_r", L_r.T.identity() + L_r.T @ L_r)


@theorem("Woodbury's identity")
def woodbury_identity(page: Page) -> None:
    """The inverse of the identity plus a covariance of rank r needs only a rough whitening of size r."""
    W_r = symbol("W_r", "r", "r")
    rough = named("C_whitened", mapped_covariance(W_r, low_rank.capacitance(L_r)))
    is_invertible, correction = page.assume(invertible(rough)), low_rank.woodbury_correction(L_r, W_r)
    candidate = I - correction.T @ solve(rough, correction)
    page.state(equal(inv(Σ_r), candidate))

    _, commutes = page.axiom("one_sided_inverse", W_r, C_r @ W_r.T @ inv(rough), is_invertible)
    undoes = page.chain(
        Σ_r @ candidate,
        equals(Σ_r - L_r @ (C_r @ W_r.T @ inv(rough) @ W_r) @ L_r.T, "multiply out: Σ_r L_r is L_r C_r"),
        equals(I, "the middle is I, as a right inverse of W_r is a left one too", commutes),
    )
    is_inverse, _ = page.axiom("one_sided_inverse", Σ_r, candidate, undoes)
    page.chain(inv(Σ_r), equals(candidate, "by the line above", is_inverse))


@theorem("Sylvester's identity")
def sylvester_identity(page: Page) -> None:
    """The identity plus a covariance of rank r has the determinant of a matrix of size r."""
    shipped = det(low_rank.capacitance(L_r))
    page.state(equal(shipped, det(Σ_r)))

    page.chain(shipped, equals(det(Σ_r), "swap the two factors", *page.axiom("cyclic_determinant", L_r.T, L_r)))
