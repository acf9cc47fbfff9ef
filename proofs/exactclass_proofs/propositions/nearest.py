"""`spec.nearest_rows` and `spec.knn`, whole. The code calls the number of neighbours k, and here it is n.

The rows are in no set order. It takes four for a query to have a row inside, a contested tie and a row outside.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any
from unittest.mock import patch

from exactclass.exact.number import Array
from exactclass.exact.rational import Rational
from exactclass.spec import neighbours, rules
from exactclass.spec.metrics import METRICS, WEIGHTS, Metric

from ..solver.matrices import Symbolic
from ..solver.paths import Run
from ..solver.proposition import proposition
from ..solver.scalars import Truth, all_of, any_of, choose, iff, unknown
from .definitions import agree, are_highest, right_lists


def _with_distances(distances: Array, method: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """Answer one query under a new metric, by which it has these distances to the rows.

    The query and each row have one feature, which only tells them apart.
    """
    rows, query = [[Fraction(2 + i)] for i in range(len(distances))], [Fraction(1)]

    def compared(x: Rational, row: Rational) -> Symbolic:
        assert [x.item()] == query
        return Symbolic(distances[rows.index([row.item()])])

    def weight(distance: Symbolic) -> Symbolic:
        if distance.zeros().any():
            raise ZeroDivisionError
        return distance.applied("weight")

    class Doubled(Metric):
        """The distance differs from the value that is compared, as a root does, so one cannot pass for the other."""

        def distance(self, compared: Any) -> Any:
            return compared * 2

    with (
        patch.dict(METRICS, any=Doubled(compared)),
        patch.dict(WEIGHTS, any=weight),
        patch.object(neighbours, "scalar", Symbolic.item),
    ):
        (answer,) = method(rows, *arguments, [query], metric="any", **options)
    return answer


@proposition("The n nearest rows", neighbours.nearest_rows, rules.nearest)
def nearest_gives_every_right_list(run: Run) -> None:
    """A list of n rows is right if no row left out is nearer than one in it. The answer describes all such lists."""
    N = run.size("N", range(1, 5))
    n, distances = run.size("n", range(1, N + 1)), run.reals("d", N)
    inside, tied = _with_distances(distances, neighbours.nearest_rows, k=n)
    lists = right_lists(distances, n)
    run.claim(
        "the right lists are those that hold all the first set, and fill up from the second",
        agree((inside <= set(rows) <= inside | tied for rows in lists), lists.values()),
    )
    run.claim(
        "a row of the second set is in some right list, and not in all",
        not inside & tied and (not tied or 0 < n - len(inside) < len(tied)),
    )


# The class of each row, and the numbers of neighbours. The number of classes differs from some of those.
_CASES = {(0,): [1], (0, 1): [1, 2], (1, 0, 1): [1, 2, 3], (1, 0, 2, 1): [2], (0, 1, 1, 0): [3]}


def _lists_with_all_tied(distances: Array, n: int) -> dict[Sequence[int], Truth]:
    """Say of each set of rows that it is just those which have fewer than n rows nearer than themselves."""
    rows = range(len(distances))
    is_near = [sum((other < distance) * 1 for other in distances) < n for distance in distances]
    sets = (chosen for size in range(n, len(rows) + 1) for chosen in combinations(rows, size))
    return {chosen: all_of(iff(i in chosen, is_near[i]) for i in rows) for chosen in sets}


@proposition("The admissible classes of k-NN", neighbours.knn, neighbours.winners, rules.choices_of_voters, rules.votes)
def knn_admits_what_some_choice_elects(run: Run) -> None:
    """Under any metric and weights, k-NN admits a class exactly when some right list lets it win or draw.

    With ties="all", the only list is that of all the rows that are no further than the n-th. With weights, if any rows
    are at distance 0, they alone vote.
    """
    labels = run.option("classes", _CASES)
    N, n = run.size("N", [len(labels)]), run.size("n", _CASES[labels])
    # Four rows take many paths, so with those each weighting goes with one rule for ties.
    weighting = run.option("weights", ["uniform", "any"])
    ties = run.option("ties", rules.TIES if N < 4 else ["all" if weighting == "uniform" else "exactly-k"])
    distances, classes = run.reals("d", N), range(max(labels) + 1)
    weights: Sequence[Any] = [1] * N
    if weighting == "any":
        weights = [unknown("weight", 2 * distance) for distance in distances]
        run.assume("with weights, no distance is negative", distances >= 0)
        run.assume("weights are positive", *(weight > 0 for weight in weights))
        has_zero = any_of(distances == 0)
        weights = [choose(has_zero, (d == 0) * 1, weight) for d, weight in zip(distances, weights, strict=True)]
    answer = _with_distances(distances, neighbours.knn, labels, k=n, weights=weighting, ties=ties)

    lists = _lists_with_all_tied(distances, n) if ties == "all" else right_lists(distances, n)
    wins = {rows: are_highest(sum(weights[i] for i in rows if labels[i] == k) for k in classes) for rows in lists}
    can_win = [any_of(is_right & wins[rows][k] for rows, is_right in lists.items()) for k in classes]
    run.claim(
        "a class is admissible exactly when it wins or draws in some such list",
        agree((k in answer for k in classes), can_win),
    )
