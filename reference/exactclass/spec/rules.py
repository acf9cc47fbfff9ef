"""The rules that turn scores and distances into answers. Numbers compare exactly here, logs and roots included."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TypeAlias

from ..exact.closed_forms import Real

Label: TypeAlias = Hashable
TIES = ("exactly-k", "all")


def highest(scores: Mapping[Label, Real]) -> set[Label]:
    """Every class with the highest score is admissible."""
    best = max(scores.values())
    return {label for label, score in scores.items() if score == best}


def cheapest(posteriors: Mapping[Label, Real], costs: Mapping[Label, Mapping[Label, Real]]) -> set[Label]:
    """Every answer with the least expected cost is admissible. A cost is `costs[truth][answer]`."""
    expected = {answer: sum(costs[truth][answer] * posteriors[truth] for truth in costs) for answer in costs}
    return highest({answer: -cost for answer, cost in expected.items()})


def nearest(distances: Sequence[Real], k: int) -> tuple[list[int], list[int]]:
    """Give the rows that are nearer than the k-th nearest, and those that are just as far as it is."""
    kth = sorted(distances)[k - 1]
    nearer = [row for row, distance in enumerate(distances) if distance < kth]
    tied = [row for row, distance in enumerate(distances) if distance == kth]
    return nearer, tied


def choices_of_voters(distances: Sequence[Real], labels: Sequence[Label], k: int, ties: str) -> Iterator[list[int]]:
    """Yield the right lists of neighbours: all rows nearer than the k-th, and some or all of those that are as far.

    Tied rows of one class vote alike. So only the number taken from each class matters, and one list is given for each
    set of such numbers.
    """
    nearer, tied = nearest(distances, k)
    places = len(tied) if ties == "all" else k - len(nearer)
    tied_by_class = [[row for row in tied if labels[row] == label] for label in dict.fromkeys(labels)]
    for chosen in ways_to_take(tied_by_class, places):
        yield nearer + chosen


def ways_to_take(groups: Sequence[list[int]], count: int) -> Iterator[list[int]]:
    """Yield each way to take `count` rows in all, as so many from the start of each group."""
    if count == 0:
        yield []
    elif count <= sum(map(len, groups)):
        first, *others = groups
        for taken in range(min(len(first), count) + 1):
            for rest in ways_to_take(others, count - taken):
                yield first[:taken] + rest


def votes(weights: Mapping[int, Real], labels: Sequence[Label]) -> dict[Label, Real]:
    """Add up, for each class, the weights of its rows among the voters."""
    return {label: sum(weight for row, weight in weights.items() if labels[row] == label) for label in set(labels)}
