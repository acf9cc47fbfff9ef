"""The weights with which the nearest neighbours vote."""

from .protocol import F


def inverse_distance_weight(distance: F) -> F:
    """Weigh a neighbour by 1/d."""
    return 1 / distance


def inverse_square_weight(distance: F) -> F:
    """Weigh a neighbour by 1/d²."""
    return 1 / (distance * distance)
