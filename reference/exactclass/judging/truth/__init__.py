"""The right answers. This is the only part of `judging` that knows how they are found.

It offers four things, all in plain NumPy arrays with one row for each query:

- the true values of a quantity, to a requested accuracy: `TrueValues.enclose`;
- the exact sign of a sum of true values, for an answer on the very edge of a tolerance: `TrueValues.signs`;
- exact decisions: `ModelTruth.admissible`, and the lists and ranks of `NeighbourTruth`;
- rough parameters in floats, from which allowances are estimated: `Gaussians`, `Covariance` and `Metric`.
"""

from .functions import (
    of_function,
    one_covariance,
    one_gaussian,
    relative_weights,
    rows_by_class,
    two_sets_of_rows,
    whitened_covariance,
)
from .gaussians import GaussianTruth
from .models import ModelTruth
from .neighbours import GraphTruth, Neighbourhoods, NeighbourTruth
from .parameters import Covariance, Gaussians, Metric, Rows, are_floats
from .values import Enclosure, TrueValues, around_nearest

__all__ = [
    "Covariance",
    "Enclosure",
    "GaussianTruth",
    "Gaussians",
    "GraphTruth",
    "Metric",
    "ModelTruth",
    "NeighbourTruth",
    "Neighbourhoods",
    "Rows",
    "TrueValues",
    "are_floats",
    "around_nearest",
    "of_function",
    "one_covariance",
    "one_gaussian",
    "relative_weights",
    "rows_by_class",
    "two_sets_of_rows",
    "whitened_covariance",
]
