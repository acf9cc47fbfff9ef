"""The distances by which neighbours are found, and the weights of their votes."""

from collections.abc import Callable
from dataclasses import dataclass

from ..errors import InputError
from ..exact.number import Array, Number
from ..exact.rational import Rational
from ..formulas import distances, neighbours
from ..formulas.protocol import Invertible


@dataclass(frozen=True)
class Metric:
    """`compared(x, z)` is the distance from x to z, or its square if `is_squared`, which has the same order."""

    compared: Callable[[Rational, Rational], Number]
    is_squared: bool = False
    can_be_negative: bool = False
    needs_direction: bool = False

    def distance(self, compared: Number) -> Number:
        return distances.distance(compared) if self.is_squared else compared

    def require_directions(self, is_zero: Array, name: str) -> None:
        """Refuse rows of zeros, where they have no distance."""
        if self.needs_direction and is_zero.any():
            raise InputError(f"{name}[{is_zero.argmax()}] is all zeros, so it has no direction and no cosine distance")

    def require_weights(self, weights: str) -> None:
        if self.can_be_negative and weights != "uniform":
            raise InputError(f"weights={weights!r} needs distances that are never negative, unlike inner products")


def _cosine(x: Number, z: Number) -> Number:
    return distances.cosine_distance(x, z)


METRICS = {
    "euclidean": Metric(distances.squared_euclidean, is_squared=True),
    "manhattan": Metric(distances.manhattan),
    "chebyshev": Metric(distances.chebyshev),
    "cosine": Metric(_cosine, needs_direction=True),
    "inner-product": Metric(distances.negated_inner_product, can_be_negative=True),
}


def mahalanobis(covariance: Invertible[Number]) -> Metric:
    def compared(x: Number, z: Number) -> Number:
        return distances.squared_mahalanobis(x, z, covariance)

    return Metric(compared, is_squared=True)


# A neighbour's vote, from its distance. Under "uniform" it is 1.
WEIGHTS: dict[str, Callable[[Number], Number] | None] = {
    "uniform": None,
    "distance": neighbours.inverse_distance_weight,
    "squared-distance": neighbours.inverse_square_weight,
}
