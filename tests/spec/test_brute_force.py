"""k-NN as `spec` defines it, against trying every list of k rows."""

from fractions import Fraction
from itertools import combinations, permutations

import numpy as np
import pytest

from exactclass import spec

POWERS = {"uniform": 0, "distance": 1, "squared-distance": 2}


def right_lists(distances, k):
    """A list is right if no row outside it is nearer than one inside."""
    rows = range(len(distances))
    return [
        set(chosen)
        for chosen in combinations(rows, k)
        if all(distances[inside] <= distances[row] for inside in chosen for row in rows if row not in chosen)
    ]


def winners(distances, labels, lists, power):
    admissible = set()
    for voters in lists:
        at_zero = [row for row in voters if power and distances[row] == 0]
        votes = dict.fromkeys(labels, 0)
        for row in at_zero or voters:
            votes[labels[row]] += 1 if at_zero else Fraction(1, distances[row] ** power)
        admissible |= {label for label, vote in votes.items() if vote == max(votes.values())}
    return admissible


@pytest.mark.parametrize("weights", POWERS)
def test_rows_on_a_line(weights):
    for rng in map(np.random.default_rng, range(60)):
        X, y, k = rng.integers(-4, 5, (7, 1)), rng.integers(3, size=7).tolist(), int(rng.integers(1, 8))
        distances = abs(X[:, 0]).tolist()
        lists = right_lists(distances, k)
        in_any, in_all = set.union(*lists), set.intersection(*lists)
        assert spec.nearest_rows(X, [[0]], k) == [(in_all, in_any - in_all)]
        assert spec.knn(X, y, [[0]], k, weights) == [winners(distances, y, lists, POWERS[weights])]
        assert spec.knn(X, y, [[0]], k, weights, ties="all") == [winners(distances, y, [in_any], POWERS[weights])]


def test_a_tied_row_has_its_own_weight_and_not_that_of_the_last_row():
    # Two tied rows of "b" draw with "a", as 1/2 + 1/2 = 1/1. With the last row's weight of 1/9 they would lose.
    assert spec.knn([[1], [2], [-2], [2], [9]], list("abbcc"), [[0]], 3, "distance") == [{"a", "b"}]


def test_the_rows_need_not_be_sorted():
    """One row is inside, two tie for the other place, and one is outside."""
    for rows in permutations([(1, "a"), (2, "b"), (-2, "a"), (3, "c")]):
        assert spec.knn([[x] for x, _ in rows], [label for _, label in rows], [[0]], k=2) == [{"a", "b"}]


@pytest.mark.parametrize(("k", "expected"), [(1, "a"), (2, "a"), (4, "ab"), (5, "b")])
def test_k_is_not_the_number_of_classes(k, expected):
    assert spec.knn([[1], [2], [3], [4], [5], [6]], list("aabbbc"), [[0]], k) == [set(expected)]


@pytest.mark.parametrize(("k", "expected"), [(259, "a"), (260, "ab"), (400, "b")])
def test_counts_past_127(k, expected):
    X, y = [[1]] * 130 + [[2]] * 290 + [[-2]], ["a"] * 130 + ["b"] * 290 + ["c"]
    assert spec.knn(X, y, [[0]], k) == [set(expected)]
