"""The votes of the nearest neighbours. Each column lists the neighbours of one query."""

from .distances import distance
from .protocol import Matrix, dot


def inverse_distance_weight(squared_distance: Matrix) -> Matrix:
    """Weigh a neighbour by 1/d."""
    return 1 / distance(squared_distance)


def inverse_square_weight(squared_distance: Matrix) -> Matrix:
    """Weigh a neighbour by 1/d²."""
    return 1 / squared_distance


def vote(members: Matrix, weights: Matrix) -> Matrix:
    """Add up the weights of one class's neighbours; `members` counts them, and is 0 for the others."""
    return dot(members, weights)
