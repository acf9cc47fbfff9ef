"""Mahalanobis distance: its special cases, and where it misleads."""

from exactclass.formulas import neighbours
from exactclass.formulas.distances import (
    distance,
    squared_euclidean,
    squared_mahalanobis,
    squared_standardised,
)

from ..kernel.terms import Term, equal, greater, inv, named, ones, symbol
from ..writing.page import Hypothesis, Page, equals, exceeds, theorem
from .hypotheses import eigenvector, invertible, positive
from .notation import Σ, I, d2, squared_length, u, x, λ, μ

t = symbol("t")


@theorem("Two special cases")
def special_cases_of_mahalanobis(page: Page) -> None:
    """In one dimension d² is the standardised distance. With the identity for Σ it is the Euclidean one."""
    m, variance = symbol("m"), symbol("σ²")
    page.state(equal(squared_mahalanobis(t, m, variance), squared_standardised(t, m, variance)))
    page.state(equal(squared_mahalanobis(x, μ, I), squared_euclidean(x, μ)))

    page.chain(
        squared_mahalanobis(t, m, variance),
        equals((t - m) * (t - m) / variance, "numbers commute, and are their own transposes"),
    )
    is_own_inverse, _ = page.axiom("one_sided_inverse", I, I)
    page.chain(squared_mahalanobis(x, μ, I), equals(squared_length(x - μ), "I is its own inverse", is_own_inverse))


@theorem("Distance along an eigenvector")
def distance_along_eigenvector(page: Page, t: Term = t) -> None:
    """A step of length t along an eigenvector of Σ has d² = t²/λ: it is measured in that axis's deviations."""
    is_invertible, (is_eigenvector, is_unit, is_positive) = (
        page.assume(invertible(Σ)),
        eigenvector(page, Σ, u, λ),
    )
    page.state(equal(d2(μ + t * u, μ), t * t / λ))

    _, cancels = page.axiom("one_sided_inverse", Σ, inv(Σ), is_invertible)
    solved = page.chain(
        inv(Σ) @ u,
        equals(inv(Σ) @ (λ * u) / λ, "multiply and divide by λ", is_positive),
        equals(inv(Σ) @ Σ @ u / λ, "u is an eigenvector", is_eigenvector),
        equals(u / λ, "Σ cancels", cancels),
    )
    page.chain(
        d2(μ + t * u, μ),
        equals(t * t * (u.T @ inv(Σ) @ u), "the deviation is t·u"),
        equals(t * t * squared_length(u) / λ, "by the line above", solved),
        equals(t * t / λ, "u has length 1", is_unit),
    )


@theorem("Distance alone prefers the wider class")
def wider_class_always_wins(page: Page) -> None:
    """In one dimension, with equal means, the class with more variance is nearer everywhere but at the mean."""
    m, narrow, wide = symbol("m"), symbol("σ_1²"), symbol("σ_2²")
    signs = (
        page.assume(positive(narrow)),
        page.assume(positive(wide)),
        page.assume(Hypothesis("class 2 is wider", greater(wide, narrow))),
        page.assume(positive((t - m) * (t - m), "t is not the mean")),
    )
    to_narrow, to_wide = squared_mahalanobis(t, m, narrow), squared_mahalanobis(t, m, wide)
    gap = (t - m) * (t - m) * (wide - narrow) / narrow / wide
    page.state(greater(to_narrow, to_wide), evidently=gap)

    page.chain(
        to_narrow - to_wide,
        equals(gap, "bring to a common denominator", *signs),
        exceeds(0, "each factor is positive", *signs),
    )


@theorem("The weights of neighbours")
def neighbour_weights(page: Page) -> None:
    """The two weightings are 1/d and its square. With all weights 1, a class's vote counts its neighbours."""
    squared, members = symbol("s"), symbol("m", "N")
    d = named("d", distance(squared))
    signs = (
        page.assume(positive(squared, "the squared distance is positive")),
        page.assume(positive(d, "so is its root")),
    )
    by_distance, by_square = (
        neighbours.inverse_distance_weight(squared),
        neighbours.inverse_square_weight(squared),
    )
    page.state(equal(by_distance * d, 1))
    page.state(equal(by_square, by_distance * by_distance))
    page.state(equal(neighbours.vote(members, ones("N")), members.total()))

    squared_root, _ = page.axiom("square_root", squared, *signs)
    page.chain(by_distance * d, equals(1, "d cancels", *signs))
    page.chain(
        by_square,
        equals(d * d / d / d / squared, "multiply and divide by d twice", *signs),
        equals(squared / d / d / squared, "d is the root of s", squared_root),
        equals(1 / d * (1 / d), "s cancels", *signs),
    )
    page.chain(members.T @ ones("N"), equals(members.total(), "a number is its own transpose"))
