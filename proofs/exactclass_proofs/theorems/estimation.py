"""Means, scatters and covariances. Sums over samples are products with the data matrix."""

from dataclasses import replace
from functools import reduce
from operator import add

from exactclass.formulas import estimation
from exactclass.formulas.estimation import covariance, mean, scatter

from ..kernel.terms import Term, at_least, equal, inv, named, ones, symbol
from ..writing.page import Page, equals, is_at_least, theorem
from .hypotheses import are_class_means, invertible, one_class_each, positive, rows_add_up_to_1
from .notation import Σ, M, N, X, Z, one, squared_length, v, y


def sample_mean() -> Term:
    return named("μ", mean(X, N))


@theorem("A sample covariance is semidefinite")
def covariance_is_semidefinite(page: Page) -> None:
    """A sample covariance is symmetric, and vᵀΣv is the variance along v, which is never below 0."""
    μ = sample_mean()
    C, D = named("Σ", covariance(scatter(X, μ), N)), named("D", X - μ)
    page.state(equal(C.T, C))
    page.state(at_least(v.T @ C @ v, 0), evidently=squared_length(D.T @ v) / N)
    unbiased = v.T @ estimation.unbiased_covariance(scatter(X, μ), N, 1) @ v
    along = squared_length(D.T @ v) / (N - 1)
    has_two = page.state_if(positive(N - 1, "there are two samples or more"), at_least(unbiased, 0), evidently=along)

    page.chain(C.T, equals((D @ D.T).T / N, "the columns of D are the deviations"), equals(C, "(DDᵀ)ᵀ is DDᵀ"))
    page.chain(
        v.T @ C @ v,
        equals(v.T @ D @ D.T @ v / N, "write out Σ"),
        equals(squared_length(D.T @ v) / N, "regroup"),
        is_at_least(0, "a sum of squares"),
    )
    page.chain(unbiased, equals(along, "the same with the unbiased divisor"), is_at_least(0, "N − 1 > 0", has_two))


@theorem("The mean is the best centre")
def mean_minimises_scatter(page: Page) -> None:
    """The scatter about any point is that about the mean and more.

    So its trace is least at the mean. That is the summed squared distance, since tr(vvᵀ) = ‖v‖².
    """
    μ = sample_mean()
    S_y, S, gap = named("S_y", scatter(X, y)), named("S", scatter(X, μ)), μ - y
    page.state(equal(S_y, S + N * (gap @ gap.T)))
    page.state(at_least(S_y.trace(), S.trace()), evidently=N * squared_length(gap))

    D = named("D", X - μ)
    balanced = page.chain(D @ one, equals(X @ one - N * μ, "add up the deviations"), equals(0, "the definition of μ"))
    page.chain(
        S_y,
        equals((D + gap) @ (D + gap).T, "split each deviation from y at the mean"),
        equals(S + D @ one @ gap.T + gap @ (D @ one).T + N * (gap @ gap.T), "multiply out"),
        equals(S + N * (gap @ gap.T), "the deviations from the mean add up to 0", balanced),
    )
    page.chain(
        S_y.trace() - S.trace(),
        equals(N * squared_length(gap), "take the trace, which adds up the squared distances"),
        is_at_least(0, "a sum of squares"),
    )


@theorem("Total scatter is within plus between")
def scatter_decomposition(page: Page) -> None:
    """The scatter about the overall mean is that about the class means, plus that of the class means."""
    each_class, μ = ones("K"), sample_mean()
    has_one_class, are_means = page.assume(rows_add_up_to_1(Z)), page.assume(are_class_means())
    priors = named("Π", Z.T @ Z / N)
    within, between = named("S_w", scatter(X, M @ Z.T)), named("Σ_b", estimation.between_scatter(M, priors))
    page.state(equal(scatter(X, μ), within + N * between))

    E, G = named("D_w", X - M @ Z.T), named("D_b", M - μ)
    page.chain(E @ Z, equals(0, "within each class, the deviations from its mean add up to 0", are_means))
    centre = page.chain(
        M @ priors @ each_class,
        equals(X @ Z @ each_class / N, "a class's size times its mean is its sum", are_means),
        equals(μ, "each sample is in one class", has_one_class),
    )
    page.chain(
        scatter(X, μ),
        equals((E + G @ Z.T) @ (E + G @ Z.T).T, "split each deviation at its class's mean", has_one_class),
        equals(E @ E.T + G @ Z.T @ Z @ G.T, "multiply out: the cross terms hold D_w Z, which is 0", are_means),
        equals(within + N * (G @ priors @ G.T), "the definitions of S_w and Π"),
        equals(within + N * between, "the class means' centre is μ", centre),
    )


@theorem("Why the unbiased divisor is N − K")
def unbiased_divisor(page: Page) -> None:
    """Let each sample be its class's true mean plus an error, and let the errors be the columns of D.

    The scatter about the estimated means is then DHDᵀ, and the trace of H is N − K. If the errors are independent, with
    covariance Σ, the expected value of DHDᵀ is tr(H)·Σ. That last step is not checked, as it takes an expectation.
    """
    D, count, classes = symbol("D", "p", "N"), Z.dimension(), Z.T.dimension()
    name = "ZᵀZ, which holds the sizes of the classes, is invertible"
    has_samples = page.assume(replace(invertible(Z.T @ Z), name=name, solution=one_class_each))
    has_freedom = page.assume(positive(count - classes, "there are more samples than classes"))
    averaging = Z @ inv(Z.T @ Z) @ Z.T
    H, samples = named("H", Z.identity() - averaging), named("X", M @ Z.T + D)
    page.state(equal(scatter(samples, samples @ averaging), D @ H @ D.T))
    page.state(equal(H.trace(), count - classes))
    page.state(equal(estimation.unbiased_covariance(H.trace() * Σ, count, classes), Σ))

    _, cancels = page.axiom("one_sided_inverse", Z.T @ Z, inv(Z.T @ Z), has_samples)
    page.chain(
        scatter(samples, samples @ averaging),
        equals(D @ H @ (D @ H).T, "averaging leaves the true means as they are, so they cancel", has_samples),
        equals(D @ H @ D.T, "HZ is 0, so HHᵀ is H", cancels),
    )
    (turns,) = page.axiom("cyclic_trace", Z, inv(Z.T @ Z) @ Z.T)
    counted = page.chain(
        H.trace(),
        equals(count - (inv(Z.T @ Z) @ Z.T @ Z).trace(), "move the first factor to the end", turns),
        equals(count - classes, "cancel", cancels),
    )
    page.chain(
        estimation.unbiased_covariance(H.trace() * Σ, count, classes),
        equals((count - classes) * Σ / (count - classes), "by the line above", counted),
        equals(Σ, "cancel", has_freedom),
    )


@theorem("Two ways to pool", class_counts=range(1, 9))
def poolings_agree(page: Page, classes: int = 3) -> None:
    """With the default priors and divisor, pooling by priors is pooling by counts. Three classes are printed."""
    counts = [symbol(f"N_{k}") for k in range(1, classes + 1)]
    scatters = [symbol(f"S_{k}", "p", "p") for k in range(1, classes + 1)]
    signs = [page.assume(positive(count)) for count in counts]
    total, within = named("N", reduce(add, counts)), named("S_w", reduce(add, scatters))
    own = [named(f"Σ_{k}", covariance(*pair)) for k, pair in enumerate(zip(scatters, counts, strict=True), 1)]
    priors = [named(f"π_{k}", count / total) for k, count in enumerate(counts, 1)]
    by_priors = estimation.prior_pooled_covariance(own, priors)
    page.state(equal(by_priors, covariance(within, total)))

    page.chain(
        by_priors,
        equals(reduce(add, (each / total for each in scatters)), "each class's size cancels", *signs),
        equals(within / total, "add"),
    )
