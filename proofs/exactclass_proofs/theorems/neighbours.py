"""The weights of the nearest neighbours."""

from exactclass.formulas import neighbours

from ..kernel.terms import equal, greater, symbol
from ..writing.page import Hypothesis, Page, equals, exceeds, theorem
from .hypotheses import positive


@theorem("The weights of neighbours")
def neighbour_weights(page: Page) -> None:
    """The two weightings are 1/d and its square. Both are positive, and the nearer of two neighbours weighs more."""
    near, far = symbol("d_1"), symbol("d_2")
    signs = (
        page.assume(positive(near)),
        page.assume(positive(far)),
        page.assume(Hypothesis("neighbour 1 is nearer", greater(far, near))),
    )
    by_distance, by_square = neighbours.inverse_distance_weight, neighbours.inverse_square_weight
    gap = (far - near) / near / far
    gaps = {by_distance: gap, by_square: gap * (1 / near + 1 / far)}
    page.state(equal(by_distance(near) * near, 1))
    page.state(equal(by_square(near), by_distance(near) * by_distance(near)))
    for weight, lead in gaps.items():
        page.state(greater(weight(far), 0), evidently=weight(far))
        page.state(greater(weight(near), weight(far)), evidently=lead)

    page.chain(by_distance(near) * near, equals(1, "the distance is positive, so it cancels", *signs))
    squares = [
        page.chain(
            by_square(d),
            equals(d * d / d / d / (d * d), "multiply and divide by the distance twice", *signs),
            equals(1 / d * (1 / d), "its square cancels", *signs),
        )
        for d in (near, far)
    ]
    for weight, lead in gaps.items():
        page.chain(weight(far), exceeds(0, "a quotient of positive numbers", *signs))
        page.chain(
            weight(near) - weight(far),
            equals(lead, "bring to a common denominator", *signs, *squares),
            exceeds(0, "each factor is positive", *signs),
        )
