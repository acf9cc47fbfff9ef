"""The engine's rules give the answers of the definitions, and never rule one out when they have only bounds.

Each rule is run on two queries at once, to see that they do not mix. `coq/rules` has the same claims for every size.
"""

from itertools import combinations, product
from math import comb
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np

from exactclass.engine import rules
from exactclass.engine.balls import FLOAT
from exactclass.engine.gaussian import decisions
from exactclass.engine.groups import Groups
from exactclass.engine.neighbours import index
from exactclass.engine.neighbours.candidates import Candidates
from exactclass.engine.neighbours.index import Index
from exactclass.engine.neighbours.votes import Votes, WeightedVotes
from exactclass.exact.number import Array

from ..solver.matrices import Symbolic, Unbranched
from ..solver.paths import Run
from ..solver.proposition import proposition
from ..solver.scalars import Truth, all_of, any_of, implies, scalar
from .definitions import agree, are_highest, each_implies, right_lists


def _after_another(other: list[int], own: Any) -> Array:
    """Put another query's numbers before those of this one."""
    return np.array([*map(scalar, other), *own]).view(Unbranched)


def _two_queries(other: int, own: int) -> Groups:
    return Groups(np.repeat([0, 1], [other, own]), 2)


@proposition("Every highest score is marked", rules.highest, decisions._is_final)
def highest_marks_every_maximum(run: Run) -> None:
    """The rule marks the classes that no other outscores. Given only bounds on the scores, it still marks those."""
    K = run.size("K", range(1, 7))
    scores, lower, upper = (run.reals(name, K, 2) for name in ("s", "s_lower", "s_upper"))
    run.assume("each score lies between its bounds", lower <= scores, scores <= upper)
    marks, possible = rules.highest(scores, scores), rules.highest(lower, upper)
    for query in range(2):
        is_best = are_highest(scores[:, query])
        run.claim("a class is marked exactly when no score is above its own", agree(marks[:, query], is_best))
        run.claim("such a class is still marked from the bounds alone", each_implies(is_best, possible[:, query]))
    # The last count would be 1 in a type of 8 or of 16 bits.
    marked = np.arange(2**16 + 1)[:, None] < [1, 2, 2**8 + 1, 2**16 + 1]
    run.claim("bounds settle a query only if they leave one mark", decisions._is_final(marked, FLOAT) == [1, 0, 0, 0])


@proposition("Bounds never misplace a row", rules.nearest, Candidates.cut_offs, Candidates.within, Groups.kth_smallest)
def nearest_places_every_row(run: Run) -> None:
    """The rule marks the rows that are nearer than the n-th nearest, and those that tie with it.

    Given only bounds, it marks as tied whatever it cannot place. The first of the q distinct rows has two copies.
    Bounds are tried on up to three rows, and exact distances on four.
    """
    q = run.size("q", range(1, 5))
    n = run.size("n", range(1, q + 2))
    are_exact = run.option("exact", [True, False] if q < 3 or (q, n) == (3, 2) else [True])
    distances, copies = run.reals("d", q), np.array([2, 1, 1, 1][:q])
    lower, upper = (distances, distances) if are_exact else (run.reals(name, q) for name in ("d_lower", "d_upper"))
    run.assume("each distance lies between its bounds", lower <= distances, distances <= upper)
    queries, ends = _two_queries(2, q), [_after_another([2, 1], end) for end in (lower, upper)]
    nearer, tied = (
        each[2:] for each in rules.nearest(queries, ends[0], ends[1], np.append([3, 1], copies), np.array([2, n]))
    )

    is_nearer = [sum(copies * (distances <= distance)) < n for distance in distances]
    is_further = [sum(copies * (distances < distance)) >= n for distance in distances]
    run.claim("a row that is marked as nearer is so", each_implies(nearer, is_nearer))
    run.claim("a row that has neither mark is further", each_implies(~nearer & ~tied, is_further))
    if are_exact:
        is_tied = [~first & ~second for first, second in zip(is_nearer, is_further, strict=True)]
        run.claim("with exact distances, both marks are exact", agree(nearer, is_nearer), agree(tied, is_tied))
    if q == 2 and n < 3 and not are_exact:
        found = Candidates(queries.of_each, np.arange(-2, q), *map(np.asarray, ends))
        kept = found.within(found.cut_offs(n, 2)).row
        run.claim("a row that a filter drops is further", *(is_further[i] for i in range(q) if i not in kept))


@proposition("The engine finds the neighbours", Index._nearest)
def index_finds_the_neighbours(run: Run) -> None:
    """From a filter's bounds, and then the exact order of what seems tied, the engine finds every right list.

    Of the q distinct rows, the first has two copies. Each row's bounds are exact, or else say nothing.
    """
    q = run.size("q", [3])
    n, distances, copies = run.size("n", range(1, q + 1)), run.reals("d", q), np.array([2, 1, 1])
    run.assume("the distances are from 0 to 1", distances >= 0, distances <= 1)
    is_exact = np.array(run.option("exact", [(0, 0, 0), (1, 0, 1), (0, 1, 1), (1, 1, 1)]), dtype=bool)
    true, rows = np.asarray(distances), np.arange(q)
    found = Candidates(0 * rows, rows, np.where(is_exact, true, 0), np.where(is_exact, true, 1))
    arguments: Any = SimpleNamespace(distinct=SimpleNamespace(copies=copies), measure=None), rows, found, n
    with patch.object(index, "ranks", lambda measure, chosen, queries: true[chosen]):
        near: Any = Index._nearest(*arguments)

    inside, tied = (np.bincount(near.pairs, each, q).astype(int) for each in (near.inside, near.tied))
    row_of_copy = np.repeat(rows, copies)
    lists = right_lists(distances[row_of_copy], n)
    counts = (np.bincount(row_of_copy[list(chosen)], minlength=q) for chosen in lists)
    fits = (((inside <= each) & (each <= inside + tied)).all() for each in counts)
    run.claim("the right lists are those of all rows inside, and otherwise tied ones", agree(fits, lists.values()))
    run.claim("the vacancies are the places that are left", near.vacancies[0] == n - inside.sum())


# How many tied rows each class has.
_TIED = (0,), (2,), (0, 0), (1, 1), (2, 1), (0, 3), (1, 1, 1), (2, 0, 1), (1, 1, 2)


def _votes(run: Run, kind: type[Votes]) -> tuple[Any, Array, int]:
    """Give the votes of a query, its tied rows and its vacancies. A query with two classes and one seat comes first."""
    tied = np.array(run.option("tied rows", _TIED))
    run.size("K", [len(tied)])
    vacancies = run.size("n_vacant", range(1, sum(tied)) or [0])
    votes: Any = kind.__new__(kind)
    votes.queries, votes.tied = _two_queries(2, len(tied)), np.append([2, 0], tied)
    votes.near = SimpleNamespace(vacancies=np.array([1, vacancies]))
    return votes, tied, vacancies


def _can_win(inside: Any, weight: Any, tied: Array, vacancies: int) -> list[Truth]:
    """Say of each class that it wins or draws under some choice of the tied rows."""
    choices = [picks for picks in product(*(range(count + 1) for count in tied)) if sum(picks) == vacancies]
    outcomes = [are_highest(inside + np.array(picks) * weight) for picks in choices]
    return [any_of(wins[k] for wins in outcomes) for k in range(len(tied))]


@proposition("Some choice of tied rows lets a class win", rules.can_win, Votes.decide)
def can_win_is_some_choice(run: Run) -> None:
    """For any votes from nearer rows, the rule marks just the classes that some choice of tied rows lets win or draw.

    Those of them that lead have the highest vote, on average over all the choices.
    """
    votes, tied, vacancies = _votes(run, Votes)
    inside = run.reals("ω_inside", len(tied))
    run.assume("no vote is negative, and some row votes", inside >= 0, sum(inside) + vacancies > 0)
    votes.inside = _after_another([5, 3], inside)
    marks, leaders = (each[2:] for each in votes.decide())
    can_win = _can_win(inside, 1, tied, vacancies)
    run.claim("a class is marked exactly when it wins or draws under some choice", agree(marks, can_win))

    rows = np.repeat(range(len(tied)), tied)
    picks = sum(np.bincount(np.array(each, int), minlength=len(tied)) for each in combinations(rows, vacancies))
    totals = inside * comb(len(rows), vacancies) + picks
    leads = [
        wins & all_of(implies(rival_wins, total >= rival) for rival_wins, rival in zip(can_win, totals, strict=True))
        for wins, total in zip(can_win, totals, strict=True)
    ]
    run.claim("it leads exactly when no other such class has a higher average vote", agree(leaders, leads))


class _Between(Symbolic):
    """Votes that are known by two bounds. Its values are the lower ones, and the upper ones are beneath them."""

    def bounds(self) -> tuple[Array, Array]:
        return self.fractions()[:1], self.fractions()[1:]

    def constant(self, value: Any) -> Any:
        return value if isinstance(value, Symbolic) else _Between(value)


@proposition("Some choice lets a class win a weighted vote", rules.can_win, WeightedVotes._may_win)
def winners_win_by_some_choice(run: Run) -> None:
    """For any weights, the rule marks just the classes that some choice of tied rows lets win or draw.

    Given only bounds on the votes, it still marks those.
    """
    votes, tied, vacancies = _votes(run, WeightedVotes)
    if len(tied) < 3 and not run.option("the other query has vacancies", [True, False]):
        votes.near.vacancies[0] = 0
    inside, (weight,) = run.reals("ω_inside", len(tied)), run.reals("ω_tied", 1)
    are_exact = run.option("exact", [True, False])
    lower, upper = (inside, inside) if are_exact else (run.reals(name, len(tied)) for name in ("ω_lower", "ω_upper"))
    run.assume("each vote lies between its bounds", lower >= 0, lower <= inside, inside <= upper)
    run.assume("a tied row has some weight", weight > 0)
    bounds = _Between([_after_another([5, 3], end) for end in (lower, upper)])
    marks = votes._may_win(bounds, _Between(_after_another([1, 1], [weight] * len(tied))))[2:]
    can_win = _can_win(inside, weight, tied, vacancies)
    run.claim("a class that wins or draws under some choice is marked", each_implies(can_win, marks))
    if are_exact:
        run.claim("with exact votes, no other class is", each_implies(marks, can_win))


@proposition("The best recall", rules.most_right)
def most_right_is_best_overlap(run: Run) -> None:
    """For any counts, the rule gives the most rows of an answer that any one right list holds."""
    names = "n_inside", "n_tied", "N_tied", "n_vacant", "n_shared"
    inside, answered, tied, vacancies, shared = (run.integers(name, 1) for name in names)
    run.assume("the counts fit among the tied rows", answered >= 0, answered <= tied, vacancies >= 0, vacancies <= tied)

    def is_possible(shared: Array) -> Truth:
        """Say that a right list can hold this many answered tied rows, and fill up with unanswered ones."""
        others = vacancies - shared
        return all_of([*(shared >= 0), *(shared <= answered), *(others >= 0), *(others <= tied - answered)])

    most = rules.most_right(inside, answered, vacancies)
    run.claim("some right list holds that many", is_possible(most - inside))
    run.claim("none holds more", implies(is_possible(shared), all_of(inside + shared <= most)))
