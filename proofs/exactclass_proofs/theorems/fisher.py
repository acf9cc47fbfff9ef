"""Fisher's directions, the coordinates along them, and their shares of the spread between the classes."""

from dataclasses import replace

from exactclass.formulas import estimation
from exactclass.formulas.distances import squared_euclidean
from exactclass.formulas.protocol import dot, total
from exactclass.formulas.whitening import mapped_covariance

from ..checks.evaluation import Space
from ..kernel.terms import equal, identity, inv, named, symbol
from ..writing.page import Hypothesis, Page, equals, theorem
from .hypotheses import covariance, given_by, orthonormal, positive, whitens
from .notation import Λ, Σ, I, U, W, d2, e_i, x, μ, μ_j, μ_k
from .scores import symmetric_inverse
from .whitening import whitening_gives_inverse

between = symbol("Σ_b", "p", "p")


@theorem("Fisher's coordinates")
def fisher_coordinates(page: Page) -> None:
    """The principal axes of the whitened class means whiten Σ, turn Σ_b into Λ, and solve Σ_b Φ = ΣΦΛ.

    As Λ is diagonal, each direction by itself solves Fisher's equation, with its entry of Λ.
    """
    Φ = named("Φ", W.T @ U)

    def solution(space: Space) -> None:
        space[Λ] = space.positive_diagonal(space.sizes["p"])
        space[between] = space[mapped_covariance(inv(W) @ U, Λ)]

    def turned(space: Space) -> None:
        # Every W is U times some matrix, and written so it leaves far smaller polynomials in Φ.
        space[U] = space.orthogonal(space.sizes["p"])
        space[W] = space[U @ W]

    is_orthogonal = page.assume(replace(orthonormal(U), solution=turned))
    is_white = page.assume(whitens(W, Σ))
    spectral = equal(mapped_covariance(W, between), U @ Λ @ U.T)
    decomposes = page.assume(Hypothesis("U and Λ decompose Σ_b, once that is whitened", spectral, solution))
    page.state(equal(mapped_covariance(Φ.T, Σ), I))
    page.state(equal(mapped_covariance(Φ.T, between), Λ))
    page.state(equal(between @ Φ, Σ @ Φ @ Λ))
    spread = named("λ_i", e_i.T @ Λ @ e_i)

    def first_coordinate(space: Space) -> None:
        space[e_i] = space.identity(space.sizes["p"])[:, :1]

    only_scales = Hypothesis(
        "Λ only scales e_i, as a diagonal matrix does", equal(Λ @ e_i, spread * e_i), first_coordinate
    )
    is_diagonal = page.state_if(only_scales, equal(between @ (Φ @ e_i), spread * (Σ @ (Φ @ e_i))))

    whitened = page.chain(
        Φ.T @ Σ @ Φ,
        equals(U.T @ (W @ Σ @ W.T) @ U, "write out Φ"),
        equals(I, "W whitens Σ, and U is orthogonal", is_white, is_orthogonal),
    )
    diagonalised = page.chain(
        Φ.T @ between @ Φ,
        equals(U.T @ U @ Λ @ (U.T @ U), "write out Φ, and decompose", decomposes),
        equals(Λ, "U is orthogonal", is_orthogonal),
    )
    _, commutes = page.axiom("one_sided_inverse", Φ.T, Σ @ Φ, whitened)
    solves = page.chain(
        between @ Φ,
        equals(Σ @ Φ @ (Φ.T @ between @ Φ), "by the first line, ΣΦ is the inverse of Φᵀ", commutes),
        equals(Σ @ Φ @ Λ, "by the second", diagonalised),
    )
    page.chain(
        between @ (Φ @ e_i),
        equals(Σ @ Φ @ (Λ @ e_i), "by the line above", solves),
        equals(spread * (Σ @ (Φ @ e_i)), "Λ only scales e_i", is_diagonal),
    )


@theorem("Fisher's coordinates lose nothing")
def fisher_coordinates_keep_decisions(page: Page) -> None:
    """If r directions span the gap between two means, their coordinates tell the two apart just as d² does.

    So the other directions may be dropped. The coordinates have their origin at the centre μ.
    """
    Φ, η = symbol("Φ_r", "p", "r"), symbol("η", "r")

    def first_rows_of_a_whitening(space: Space) -> None:
        whitening = space.generic(*space.size_of(Σ))
        space[Φ], space[Σ] = whitening[: space.sizes["r"]].T, space.inverse(whitening.T @ whitening)
        space.suggest_inverse(space[Σ], whitening.T @ whitening)

    facts = covariance(page, Σ)
    name = "the directions are uncorrelated, with variance 1"
    is_white = page.assume(Hypothesis(name, equal(mapped_covariance(Φ.T, Σ), identity("r")), first_rows_of_a_whitening))
    spans = page.assume(given_by("the means differ by a mixture of the columns of ΣΦ_r", μ_j, μ_k + Σ @ Φ @ η))
    of_x, of_j, of_k = (named(f"φ({z.label})", estimation.fisher_coordinates(Φ.T, z, μ)) for z in (x, μ_j, μ_k))
    lead = squared_euclidean(of_x, of_k) - squared_euclidean(of_x, of_j)
    page.state(equal(lead, d2(x, μ_k) - d2(x, μ_j)))
    page.state(equal(estimation.fisher_coordinates(Φ.T, μ + x, μ), Φ.T @ x))

    gap, from_middle = named("v", μ_j - μ_k), 2 * x - μ_j - μ_k
    is_symmetric, cancels = page.recall(symmetric_inverse, *facts)
    solves = page.chain(
        Φ @ Φ.T @ gap,
        equals(Φ @ (Φ.T @ Σ @ Φ) @ η, "write out v", spans),
        equals(Φ @ η, "the directions are white", is_white),
        equals(inv(Σ) @ (Σ @ Φ @ η), "multiply by Σ and its inverse", cancels),
        equals(inv(Σ) @ gap, "that is v again", spans),
    )
    page.chain(
        lead,
        equals(from_middle.T @ (Φ @ Φ.T @ gap), "a difference of two squares"),
        equals(from_middle.T @ (inv(Σ) @ gap), "by the first line", solves),
        equals(d2(x, μ_k) - d2(x, μ_j), "and again, as Σ⁻¹ is symmetric", is_symmetric),
    )
    page.chain(estimation.fisher_coordinates(Φ.T, μ + x, μ), equals(Φ.T @ x, "the centre cancels"))


@theorem("The shares of the spread")
def shares_of_the_spread(page: Page) -> None:
    """The spreads of the means along p white directions add up to tr(Σ⁻¹Σ_b), and their shares are parts of that."""
    Φ = symbol("Φ", "p", "p")
    spreads, whole = named("λ_b", dot(Φ, between @ Φ).T), (inv(Σ) @ between).trace()
    is_white = page.assume(whitens(Φ.T, Σ))
    is_positive = page.assume(positive(whole, "there is some spread"))
    page.state(equal(total(spreads), whole))
    page.state(equal(estimation.shares(spreads), spreads / whole))
    page.state(equal(total(estimation.shares(spreads)), 1))

    (adds_up,) = page.axiom("entrywise_product", Φ, between @ Φ)
    (cycles,) = page.axiom("cyclic_trace", Φ.T @ between, Φ)
    *_, is_inverse = page.recall(whitening_gives_inverse, is_white, W=Φ.T)
    is_whole = page.chain(
        total(spreads),
        equals((Φ.T @ between @ Φ).trace(), "the spreads are the diagonal of this matrix", adds_up),
        equals((Φ @ Φ.T @ between).trace(), "the trace is cyclic", cycles),
        equals(whole, "ΦΦᵀ is the inverse of Σ", is_inverse),
    )
    shared = page.chain(estimation.shares(spreads), equals(spreads / whole, "by the first line", is_whole))
    page.chain(
        total(estimation.shares(spreads)),
        equals(whole / whole, "by both lines", shared, is_whole),
        equals(1, "cancel", is_positive),
    )
