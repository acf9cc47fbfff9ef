"""Whitening turns Mahalanobis distance into Euclidean distance, whichever whitening it is."""

from exactclass.formulas.distances import squared_euclidean
from exactclass.formulas.whitening import half_length, map_between, mapped_covariance, separation, whitened

from ..checks.evaluation import Space
from ..kernel.terms import Term, equal, inv, named, symbol
from ..writing.page import Hypothesis, Page, equals, theorem
from .distances import distance_along_eigenvector
from .hypotheses import eigenvector, given_by, invertible, orthonormal, positive, symmetric, whitens
from .notation import Σ, I, Q, W, c, d2, squared_length, u, v, x, z, δ, λ, μ, μ_j, μ_k, π_k
from .scores import equal_priors_pick_nearest_mean


@theorem("A whitening is a root of the inverse")
def whitening_gives_inverse(page: Page, W: Term = W) -> None:
    """A square W with WΣWᵀ = I is invertible, and WᵀW is the inverse of Σ."""
    is_white = page.assume(whitens(W, Σ))
    page.state(equal(W @ inv(W), I))
    page.state(equal(inv(W) @ W, I))
    page.state(equal(Σ @ (W.T @ W), I))
    page.state(equal(W.T @ W, inv(Σ)))

    is_inverse, commutes = page.axiom("one_sided_inverse", W, Σ @ W.T, is_white)
    page.chain(
        W @ inv(W),
        equals(W @ (Σ @ W.T), "W is square and ΣWᵀ is a right inverse of it, so that is its inverse", is_inverse),
        equals(I, "W whitens Σ", is_white),
    )
    undoes = page.chain(Σ @ (W.T @ W), equals(I, "a right inverse of a square matrix is a left inverse", commutes))
    page.chain(inv(W) @ W, equals(I, "that is the same product", is_inverse, undoes))
    inverts_Σ, _ = page.axiom("one_sided_inverse", Σ, W.T @ W, undoes)
    page.chain(W.T @ W, equals(inv(Σ), "WᵀW is a right inverse of Σ, by the second line", inverts_Σ))


@theorem("Whitened distance is Mahalanobis distance")
def whitened_distance(page: Page, W: Term = W, x: Term = x, μ: Term = μ) -> None:
    """Whiten both the point and the mean, and their Euclidean distance is the Mahalanobis distance."""
    is_white = page.assume(whitens(W, Σ))
    euclidean = squared_euclidean(whitened(W, x), whitened(W, μ))
    page.state(equal(euclidean, d2(x, μ)))

    *_, is_inverse = page.recall(whitening_gives_inverse, is_white, W=W)
    page.chain(
        euclidean,
        equals(squared_length(W @ (x - μ)), "take out the common factor W"),
        equals((x - μ).T @ (W.T @ W) @ (x - μ), "a squared length is the transpose times the vector"),
        equals((x - μ).T @ inv(Σ) @ (x - μ), "WᵀW is the inverse of Σ", is_inverse),
        equals(d2(x, μ), "the definition of d²"),
    )


@theorem("LDA is nearest-centroid after whitening")
def lda_is_nearest_whitened_centroid(page: Page) -> None:
    """With equal priors, the class with the higher score is the one whose whitened mean is nearer."""
    facts = page.assume(symmetric(Σ)), page.assume(invertible(Σ)), page.assume(whitens(W, Σ))
    to_j, to_k = (squared_euclidean(whitened(W, x), whitened(W, mean)) for mean in (μ_j, μ_k))
    page.state(equal(δ(μ_j, π_k) - δ(μ_k, π_k), (to_k - to_j) / 2))

    gap, *_ = page.recall(equal_priors_pick_nearest_mean, *facts)
    both = page.recall(whitened_distance, *facts, μ=μ_j) + page.recall(whitened_distance, *facts, μ=μ_k)
    page.chain(
        δ(μ_j, π_k) - δ(μ_k, π_k),
        equals((d2(x, μ_k) - d2(x, μ_j)) / 2, "with equal priors, LDA compares Mahalanobis distances", gap),
        equals((to_k - to_j) / 2, "whitened distance is Mahalanobis distance", *both),
    )


@theorem("Whitening invariance")
def whitening_invariance(page: Page) -> None:
    """Two whitenings of one covariance differ by an orthogonal map, and give the same distances and decisions."""
    W_1, W_2 = symbol("W_1", "p", "p"), symbol("W_2", "p", "p")

    def another_whitening(space: Space) -> None:
        # By the first claim, which is checked for every W_2, there are no others.
        space[W_2] = space.orthogonal(space.sizes["p"]) @ space[W_1]

    def lead(W: Term) -> Term:
        """Give by how much the whitened mean of class j is nearer than that of class k."""
        to_j, to_k = (squared_euclidean(whitened(W, x), whitened(W, mean)) for mean in (μ_j, μ_k))
        return named(f"g_{W.label[-1]}", to_k - to_j)

    Q = named("Q", map_between(W_1, W_2))
    first, second = (squared_euclidean(whitened(each, x), whitened(each, μ)) for each in (W_1, W_2))
    first_is_white = page.assume(whitens(W_1, Σ))
    page.state(equal(Q @ Q.T, mapped_covariance(W_2, Σ)))
    page.state(equal(Q @ W_1, W_2))
    also = Hypothesis("W_2 whitens Σ too", whitens(W_2, Σ).claim, another_whitening)
    second_is_white = page.state_if(also, equal(Q.T @ Q, I), equal(second, first), equal(lead(W_2), lead(W_1)))

    _, cancels, *_ = page.recall(whitening_gives_inverse, first_is_white, W=W_1)
    product = page.chain(
        Q @ Q.T,
        equals(W_2 @ inv(W_1) @ (W_1 @ Σ @ W_1.T) @ inv(W_1).T @ W_2.T, "insert I = W_1ΣW_1ᵀ", first_is_white),
        equals(W_2 @ Σ @ W_2.T, "W_1 cancels on both sides", cancels),
    )
    page.chain(Q @ W_1, equals(W_2 @ inv(W_1) @ W_1, "the definition of Q"), equals(W_2, "W_1 cancels", cancels))
    _, commutes = page.axiom("one_sided_inverse", Q, Q.T, product, second_is_white)
    page.chain(Q.T @ Q, equals(I, "the first line then gives QQᵀ = I, and Q is square", commutes))
    (by_first,) = page.recall(whitened_distance, first_is_white, W=W_1)
    (by_second,) = page.recall(whitened_distance, second_is_white, W=W_2)
    page.chain(
        second,
        equals(d2(x, μ), "whitened distance is Mahalanobis distance", by_second),
        equals(first, "and so it is for the other whitening", by_first),
    )
    firsts, seconds = (
        [page.recall(whitened_distance, is_white, W=each, μ=mean)[0] for mean in (μ_j, μ_k)]
        for each, is_white in ((W_1, first_is_white), (W_2, second_is_white))
    )
    page.chain(
        lead(W_2),
        equals(d2(x, μ_k) - d2(x, μ_j), "the same for two classes", *seconds),
        equals(lead(W_1), "so both whitenings pick the same one", *firsts),
    )


@theorem("Rotating a whitening")
def orthogonal_maps_keep_whiteness(page: Page) -> None:
    """An orthogonal map keeps lengths, and turns one whitening into another."""
    is_orthogonal = page.assume(orthonormal(Q))
    page.state(equal(squared_euclidean(Q @ x, Q @ μ), squared_euclidean(x, μ)))
    is_white = page.state_if(whitens(W, Σ), equal(mapped_covariance(Q @ W, Σ), I))

    page.chain(
        squared_euclidean(Q @ x, Q @ μ),
        equals((x - μ).T @ (Q.T @ Q) @ (x - μ), "take out the common factor Q"),
        equals(squared_length(x - μ), "Q is orthogonal", is_orthogonal),
    )
    _, commutes = page.axiom("one_sided_inverse", Q.T, Q, is_orthogonal)
    page.chain(
        mapped_covariance(Q @ W, Σ),
        equals(Q @ (W @ Σ @ W.T) @ Q.T, "regroup"),
        equals(Q @ Q.T, "W whitens Σ", is_white),
        equals(I, "Q is square, so its left inverse is a right inverse", commutes),
    )


@theorem("Ellipsoids become spheres")
def ellipsoid_becomes_sphere(page: Page) -> None:
    """Whitening maps the ellipsoid d² = c onto the sphere of radius √c about the whitened mean."""
    is_white = page.assume(whitens(W, Σ))
    m, preimage = named("m", whitened(W, μ)), named("y", inv(W) @ z)
    image = squared_euclidean(whitened(W, x), m)
    on_ellipsoid = page.state_if(given_by("x is on the ellipsoid", c, d2(x, μ)), equal(image, c))
    sphere = given_by("z is on the sphere", c, squared_euclidean(z, m))
    on_sphere = page.state_if(sphere, equal(whitened(W, preimage), z), equal(d2(preimage, μ), c))

    (into,) = page.recall(whitened_distance, is_white)
    (back,) = page.recall(whitened_distance, is_white, x=preimage)
    cancels, *_ = page.recall(whitening_gives_inverse, is_white)
    page.chain(
        image,
        equals(d2(x, μ), "whitened distance is Mahalanobis distance", into),
        equals(c, "x is on the ellipsoid", on_ellipsoid),
    )
    page.chain(W @ preimage, equals(z, "W is invertible, so every z is the image of some y", cancels))
    page.chain(
        d2(preimage, μ),
        equals(squared_length(W @ preimage - m), "whitened distance is Mahalanobis distance", back),
        equals(squared_length(z - m), "the image of y is z", cancels),
        equals(c, "z is on the sphere", on_sphere),
    )


@theorem("The axes of a contour")
def contour_axes(page: Page) -> None:
    """Along a unit eigenvector, the contour d² = c lies √(cλ) from the mean."""
    facts, level = (page.assume(invertible(Σ)), *eigenvector(page, Σ, u, λ)), page.assume(positive(c))
    h = named("h", half_length(λ, c))
    page.state(equal(d2(μ + h * u, μ), c))

    (along,) = page.recall(distance_along_eigenvector, *facts, t=h)
    squared_root, _ = page.axiom("square_root", c * λ, level, *facts)
    page.chain(
        d2(μ + h * u, μ),
        equals(h * h / λ, "distance along an eigenvector", along),
        equals(c * λ / λ, "the definition of h", squared_root),
        equals(c, "cancel λ", *facts),
    )


@theorem("Equal distances lie on a plane")
def whitened_boundary_is_bisector(page: Page) -> None:
    """Being equally far from two whitened means is a linear condition on z, and the same as d²_j = d²_k."""
    is_white = page.assume(whitens(W, Σ))
    z, m_j, m_k = named("z", whitened(W, x)), named("m_j", whitened(W, μ_j)), named("m_k", whitened(W, μ_k))
    gap = squared_euclidean(z, m_k) - squared_euclidean(z, m_j)
    page.state(equal(gap, 2 * ((m_j - m_k).T @ (z - (m_j + m_k) / 2))))
    page.state(equal(gap, d2(x, μ_k) - d2(x, μ_j)))

    page.chain(
        gap,
        equals(2 * ((m_j - m_k).T @ z) + squared_length(m_k) - squared_length(m_j), "multiply out: ‖z‖² cancels"),
        equals(2 * ((m_j - m_k).T @ (z - (m_j + m_k) / 2)), "a difference of two squares"),
    )
    both = page.recall(whitened_distance, is_white, μ=μ_j) + page.recall(whitened_distance, is_white, μ=μ_k)
    page.chain(gap, equals(d2(x, μ_k) - d2(x, μ_j), "whitened distance is Mahalanobis distance", *both))


@theorem("Separation adds up")
def separation_sums_to_distance(page: Page) -> None:
    """The parts of the separation between two means, one for each whitened coordinate, add up to d²."""
    is_white = page.assume(whitens(W, Σ))
    parts, gap = separation(W, μ_j, μ_k), W @ (μ_j - μ_k)
    page.state(equal(parts.total(), d2(μ_j, μ_k)))

    (adds_up,) = page.axiom("entrywise_product", gap, gap)
    (is_distance,) = page.recall(whitened_distance, is_white, x=μ_j, μ=μ_k)
    page.chain(
        parts.total(),
        equals(squared_length(gap), "squared entries add up to the squared length", adds_up),
        equals(d2(μ_j, μ_k), "whitened distance is Mahalanobis distance", is_distance),
    )


@theorem("Separation along an eigenvector")
def separation_along_eigenvector(page: Page) -> None:
    """A row of the PCA whitening is uᵀ/√λ. Its part of the separation is the squared gap along u, over λ."""
    root, gap = named("σ", λ.sqrt()), u.T @ (μ_j - μ_k)
    signs = page.assume(positive(λ)), page.assume(positive(root, "so is its root"))
    page.state(equal(separation(u.T / root, μ_j, μ_k), gap * gap / λ))

    squared_root, _ = page.axiom("square_root", λ, *signs)
    page.chain(
        separation(u.T / root, μ_j, μ_k),
        equals(gap * gap * λ / root / root / λ, "multiply and divide by λ", *signs),
        equals(gap * gap * root * root / root / root / λ, "λ is the square of σ", squared_root),
        equals(gap * gap / λ, "σ cancels", *signs),
    )


@theorem("A singular covariance has no whitening")
def singular_has_no_whitening(page: Page) -> None:
    """If Σ has a whitening, then Σv = 0 only for v = 0. So if some other v has Σv = 0, there is none."""

    def null_vector(space: Space) -> None:
        space[v] = 0 * space[v]

    is_white = page.assume(whitens(W, Σ))
    page.state(equal(v, W.T @ W @ (Σ @ v)))
    is_null = page.state_if(Hypothesis("Σ sends v to 0", equal(Σ @ v, 0), null_vector), equal(v, 0))

    _, commutes = page.axiom("one_sided_inverse", W @ Σ, W.T, is_white)
    recovered = page.chain(v, equals(W.T @ W @ (Σ @ v), "Wᵀ is a right inverse of WΣ, and so a left one", commutes))
    page.chain(v, equals(0, "by the line above", recovered, is_null))
