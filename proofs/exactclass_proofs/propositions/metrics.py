"""The distances that take a size or a maximum, and the names by which every distance and weight is chosen."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exactclass.exact.number import Array
from exactclass.formulas import distances
from exactclass.formulas.neighbours import inverse_distance_weight, inverse_square_weight
from exactclass.spec import neighbours
from exactclass.spec.metrics import METRICS, WEIGHTS, Metric

from ..solver.matrices import AnyInverse, Symbolic, on_symbols
from ..solver.paths import Run
from ..solver.proposition import proposition
from ..solver.scalars import Scalar, all_of, any_of, iff, implies, maximum, unknown


def _measured(distance: Callable[..., Any], x: Array, y: Array) -> Any:
    return distance(Symbolic(x[:, None]), Symbolic(y[:, None])).item()


def _gaps(x: Array, y: Array) -> list[Scalar]:
    return [maximum(gap, -gap) for gap in x - y]


def _claim_a_metric(run: Run, distance: Callable[..., Any], x: Array, y: Array) -> None:
    via, direct = run.reals("x_via", len(x)), _measured(distance, x, y)
    run.claim("it is never below 0, and is 0 exactly when x = y", direct >= 0, iff(direct == 0, all_of(x == y)))
    run.claim("it is the same in both directions", direct == _measured(distance, y, x))
    run.claim("no detour is shorter", _measured(distance, x, via) + _measured(distance, via, y) >= direct)


@proposition("Manhattan distance is a metric", distances.manhattan)
def manhattan_is_metric(run: Run) -> None:
    """Manhattan distance adds up the gaps between the features, and meets the axioms of a metric."""
    p = run.size("p", range(1, 6))
    x, y = run.reals("x", p), run.reals("y", p)
    run.claim("it is the sum of the gaps", _measured(distances.manhattan, x, y) == sum(_gaps(x, y)))
    _claim_a_metric(run, distances.manhattan, x, y)


@proposition("Chebyshev distance is a metric", distances.chebyshev)
def chebyshev_is_metric(run: Run) -> None:
    """Chebyshev distance is the widest gap between the features, and meets the axioms of a metric."""
    p = run.size("p", range(1, 6))
    x, y = run.reals("x", p), run.reals("y", p)
    widest, gaps = _measured(distances.chebyshev, x, y), _gaps(x, y)
    run.claim(
        "it is one of the gaps, and none is wider", any_of(g == widest for g in gaps), *(g <= widest for g in gaps)
    )
    _claim_a_metric(run, distances.chebyshev, x, y)
    summed = _measured(distances.manhattan, x, y)
    run.claim("Manhattan distance is from 1 to p times as long", widest <= summed, summed <= p * widest)


@proposition("Each metric's name gives its distance", neighbours._data, Metric.distance)
def metrics_match_their_names(run: Run) -> None:
    """The metric by which neighbours are found measures what its name says. A covariance gives Mahalanobis distance."""
    p = run.size("p", [1, 2])
    x, y, Σ = (np.asarray(each) for each in (run.reals("x", p), run.reals("y", p), run.reals("Σ", p, p)))
    Σ = np.where(np.tri(p, dtype=bool), Σ, Σ.T)
    lengths = unknown("sqrt", (x @ x) * (y @ y))
    name = run.option("metric", [*METRICS, "a covariance"])
    if name == "cosine":
        run.assume("under cosine distance, neither point is 0", lengths > 0, any_of(x), any_of(y))
    definitions: dict[str, Callable[[], Any]] = {
        "euclidean": lambda: unknown("sqrt", (x - y) @ (x - y)),
        "manhattan": lambda: sum(_gaps(x, y)),
        "chebyshev": lambda: Symbolic(_gaps(x, y)).T.largest().item(),
        "cosine": lambda: 1 - x @ y / lengths,
        "inner-product": lambda: -(x @ y),
        "a covariance": lambda: unknown("sqrt", (x - y) @ AnyInverse(Σ).inverse @ (x - y)),
    }
    with on_symbols():
        metric = neighbours._data([y], [x], 1, Σ if name == "a covariance" else name)[2]
    measured = _measured(lambda *pair: metric.distance(metric.compared(*pair)), x, y)
    run.claim("the distance is that of the definition", measured == definitions[name]())


@proposition("A nearer neighbour never weighs less", inverse_distance_weight, inverse_square_weight)
def nearer_never_weighs_less(run: Run) -> None:
    """Each weighting of k-NN is the power of the distance that its name says, so none favours the further row."""
    run.use_products()
    distance = run.reals("d", 2)
    run.assume("the distances are positive", distance > 0)
    powers = {"uniform": 0, "distance": 1, "squared-distance": 2}
    name = run.option("weights", WEIGHTS)
    weigh = WEIGHTS[name]
    first, second = Symbolic.of(weigh(Symbolic(distance))).values[0] if weigh else (1, 1)
    run.claim("the weight is 1, 1/d or 1/d²", first * np.prod([distance[0]] * powers[name], dtype=object) == 1)
    run.claim(
        "it is positive, and no less for a row no further",
        first > 0,
        implies(distance[0] <= distance[1], first >= second),
    )
