"""Cosine distance and the inner product. Any vector but 0 is a positive length times a direction of length 1."""

from dataclasses import replace

from exactclass.formulas.distances import cosine_distance, negated_inner_product, squared_euclidean

from ..checks.evaluation import Space
from ..kernel.facts import Fact
from ..kernel.terms import Term, at_least, equal, greater, named, symbol
from ..writing.page import Hypothesis, Page, equals, exceeds, is_at_least, theorem
from .hypotheses import given_by, has_length_1, nonzero, positive
from .notation import squared_length, x, y

u_1, u_2, h_1, h_2 = symbol("u_1", "p"), symbol("u_2", "p"), symbol("h_1"), symbol("h_2")


def _direction(page: Page, vector: Term) -> Fact:
    def solution(space: Space) -> None:
        space[vector] = space.orthogonal(space.sizes["p"])[:, :1]

    return page.assume(replace(has_length_1(vector), solution=solution))


@theorem("Cosine distance compares directions")
def cosine_compares_directions(page: Page) -> None:
    """Whatever the two lengths, cosine distance is half the squared distance between the two directions.

    So it is symmetric, lies from 0 to 2, and is 0 exactly when the directions are the same.
    """
    units = _direction(page, u_1), _direction(page, u_2)
    signs = page.assume(positive(h_1)), page.assume(positive(h_2))
    x, y = named("x", h_1 * u_1), named("y", h_2 * u_2)
    cosine, halved = named("d_cos(x, y)", cosine_distance(x, y)), squared_euclidean(u_1, u_2) / 2
    opposed = squared_length(u_1 + u_2) / 2
    page.state(equal(cosine, halved))
    page.state(equal(cosine, cosine_distance(y, x)))
    page.state(at_least(cosine, 0), evidently=halved)
    page.state(at_least(2, cosine), evidently=opposed)
    same = given_by("the directions are the same", u_2, u_1)
    is_same = page.state_if(same, equal(cosine, 0))
    is_zero = page.state_if(Hypothesis("the distance is 0", equal(cosine, 0), same.solution), same.claim)

    lengths = h_1 * h_2
    root = named("h_root", (lengths * lengths).sqrt())
    squared_root, is_nonnegative = page.axiom("square_root", lengths * lengths, *signs)
    is_lengths = page.chain(
        (squared_length(x) * squared_length(y)).sqrt(),
        equals(root, "the directions have length 1", *units),
        equals(root * (root + lengths) / (root + lengths), "this sum is positive", is_nonnegative, *signs),
        equals(lengths * (root + lengths) / (root + lengths), "square the root", squared_root),
        equals(lengths, "cancel", is_nonnegative, *signs),
    )
    is_halved = page.chain(
        cosine,
        equals(1 - x.T @ y / lengths, "by the first line", is_lengths),
        equals(1 - u_1.T @ u_2, "the lengths cancel", *signs),
        equals(halved, "the directions have length 1", *units),
    )
    page.chain(cosine, equals(cosine_distance(y, x), "numbers commute, and are their own transposes"))
    page.chain(cosine, equals(halved, "by the second line", is_halved), is_at_least(0, "a sum of squares"))
    page.chain(2 - cosine, equals(opposed, "multiply out", is_halved, *units), is_at_least(0, "a sum of squares"))
    page.chain(cosine, equals(0, "by the second line", is_halved, is_same))
    (vanishes,) = page.axiom("zero_sum_of_squares", u_1 - u_2, is_halved, is_zero)
    page.chain(u_2, equals(u_1, "squares add up to 0 only if each is 0", vanishes))


@theorem("The inner product favours long rows")
def inner_product_favours_length(page: Page) -> None:
    """The negated inner product ranks rows as Euclidean distance does, but for a bonus for each row's own length.

    It is no distance: twice a point is nearer to it than the point itself is.
    """
    rival = symbol("y_rival", "p")
    lead = negated_inner_product(x, rival) - negated_inner_product(x, y)
    nearer, longer = squared_euclidean(x, rival) - squared_euclidean(x, y), squared_length(y) - squared_length(rival)
    page.state(equal(nearer + longer, 2 * lead))
    to_itself, to_twice = negated_inner_product(x, x), negated_inner_product(x, 2 * x)
    has_length = page.state_if(nonzero(x), greater(to_itself, to_twice), evidently=squared_length(x))

    page.chain(nearer + longer, equals(2 * lead, "multiply out: all the squared lengths cancel"))
    page.chain(to_itself - to_twice, equals(squared_length(x), "subtract"), exceeds(0, "x is not 0", has_length))
